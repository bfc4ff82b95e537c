use hushmatch_additive::catalano_fiore::owned::InnerProducts;
use hushmatch_additive::{Ciphertext, Error, IBig, PublicKey, Scheme, SecretKey};

use crate::{FULL, SMALL};

#[test]
fn an_exported_public_key_encrypts_and_holds_no_secret() {
    for (key, scheme) in FULL.iter().zip(Scheme::ALL) {
        let (exported, whole) = (key.public_key().to_bytes(), key.expose_bytes());
        let public = PublicKey::from_bytes(&exported).unwrap();
        assert_eq!((public.scheme(), public.bits(), &public), (scheme, 2048, key.public_key()));
        let sent = public.encrypt(&(-5).into()).unwrap().to_bytes();
        assert_eq!(key.decrypt(&Ciphertext::from_bytes(key.public_key(), &sent).unwrap()), Ok((-5).into()));

        let secret_part = &whole[exported.len()..whole.len() - 32];
        assert!(secret_part.chunks_exact(16).all(|run| exported.windows(16).all(|window| window != run)));
        assert_eq!(PublicKey::from_bytes(&whole[..whole.len() - 32]), Err(Error::MalformedKey));
        assert_eq!(SecretKey::from_bytes(&exported).unwrap_err(), Error::MalformedKey);
        assert_eq!(format!("{key:?}"), format!("SecretKey({scheme}, 2048 bits, ..)"));
    }
}

#[test]
fn weak_and_damaged_keys_are_refused() {
    for (small, full) in SMALL.iter().zip(&*FULL) {
        let mut weak = small.public_key().to_bytes();
        assert_eq!(PublicKey::from_bytes(&weak), Err(Error::KeySize(512)));
        assert_eq!(SecretKey::from_bytes(&small.expose_bytes()).unwrap_err(), Error::KeySize(512));
        weak[1..5].copy_from_slice(&2048u32.to_le_bytes());
        assert_eq!(PublicKey::from_bytes(&weak), Err(Error::MalformedKey), "a false claim of size");

        let public = full.public_key().to_bytes();
        for bytes in [&public[..0], &public[..public.len() - 1], &[&public[..], &[0]].concat()] {
            assert_eq!(PublicKey::from_bytes(bytes), Err(Error::MalformedKey));
        }
        let mut secret = full.expose_bytes();
        secret[public.len() + 9] ^= 1;
        assert_eq!(SecretKey::from_bytes(&secret).unwrap_err(), Error::MalformedKey);
    }
}

#[test]
fn an_altered_public_key_is_refused_or_harmless() {
    let rng = &mut fastrand::Rng::with_seed(2);
    let mut accepted = 0;
    for key in &*FULL {
        let (bytes, ciphertext) = (key.public_key().to_bytes(), key.encrypt(&IBig::ONE).unwrap().to_bytes());
        for round in 0..30 {
            let mut altered = bytes.clone();
            altered[if round < 16 { round } else { rng.usize(..bytes.len()) }] ^= rng.u8(1..);
            if let Ok(other) = PublicKey::from_bytes(&altered) {
                assert_eq!(other.to_bytes(), altered, "a key has one encoding");
                assert_eq!(Ciphertext::from_bytes(&other, &ciphertext).unwrap_err(), Error::WrongKey);
                let products = InnerProducts::new(&other, 1, 100).unwrap();
                if let Ok(query) = products.decode_query(&ciphertext[16..]) {
                    let rows = vec![0xab; products.rows_bytes(2)];
                    assert_eq!(products.evaluate(&query, &rows).len(), products.answer_bytes(2));
                    accepted += 1;
                }
            }
        }
    }
    assert!(accepted > 0);
}

#[test]
fn ciphertexts_out_of_range_are_refused() {
    for key in &*SMALL {
        let public = key.public_key();
        let bytes = key.encrypt(&IBig::ONE).unwrap().to_bytes();
        assert_eq!(Ciphertext::from_bytes(public, &bytes).unwrap().to_bytes(), bytes);
        let filled = |byte| [&bytes[..16], &vec![byte; bytes.len() - 16]].concat();
        let mut bad =
            vec![Vec::new(), bytes[..bytes.len() - 1].to_vec(), [&bytes[..], &[0]].concat(), filled(0xff)];
        // On the curve, all zeros is the neutral point.
        bad.extend((public.scheme() != Scheme::EllipticCurvePaillier).then(|| filled(0)));
        for bytes in bad {
            assert_eq!(
                Ciphertext::from_bytes(public, &bytes).unwrap_err(),
                Error::MalformedCiphertext,
                "{key:?}"
            );
        }
    }
}

#[test]
fn an_altered_ciphertext_never_gives_the_same_plaintext() {
    let rng = &mut fastrand::Rng::with_seed(3);
    for key in &*SMALL {
        let bytes = key.encrypt(&IBig::ONE).unwrap().to_bytes();
        for _ in 0..8 {
            let mut altered = bytes.clone();
            altered[rng.usize(16..bytes.len())] ^= rng.u8(1..);
            let read = Ciphertext::from_bytes(key.public_key(), &altered).and_then(|read| key.decrypt(&read));
            assert_ne!(read, Ok(IBig::ONE), "{key:?}");
        }
    }
}
