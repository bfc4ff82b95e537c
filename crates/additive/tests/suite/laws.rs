use std::sync::atomic::{AtomicU32, Ordering};

use hushmatch_additive::{Error, IBig, Scheme, SecretKey};

use crate::{FULL, SMALL, extremes, random_plaintext, wrapped};

#[test]
fn arithmetic_under_encryption_is_arithmetic_modulo_the_plaintext_space() {
    let rng = &mut fastrand::Rng::with_seed(1);
    for (key, rounds) in SMALL.iter().map(|key| (key, 6)).chain(FULL.iter().map(|key| (key, 1))) {
        let public = key.public_key();
        for _ in 0..rounds {
            let [a, b, c] = [(); 3].map(|()| random_plaintext(public, rng));
            let (x, y) = (public.encrypt(&a).unwrap(), key.encrypt(&b).unwrap());
            let cases = [
                (x.add(&y), &a + &b),
                (x.sub(&y).and_then(|z| z.add_constant(&c)), &a - &b + &c),
                (y.mul_constant(&c), &b * &c),
            ];
            for (found, expected) in cases {
                assert_eq!(key.decrypt(&found.unwrap()), Ok(wrapped(public, expected)), "{key:?}");
            }
        }
    }
}

#[test]
fn the_edges_of_the_plaintext_space_come_back_and_what_lies_beyond_is_refused() {
    for key in &*SMALL {
        let public = key.public_key();
        let [least, greatest] = extremes(public);
        let one = key.encrypt(&IBig::ONE).unwrap();
        for value in [&least, &IBig::NEG_ONE, &IBig::ZERO, &IBig::ONE, &greatest] {
            for ciphertext in [public.encrypt(value), one.mul_constant(value)] {
                assert_eq!(key.decrypt(&ciphertext.unwrap()).as_ref(), Ok(value), "{key:?}");
            }
        }
        assert_eq!([&one, &one.sub(&one).unwrap()].map(|x| key.is_zero(x)), [Ok(false), Ok(true)], "{key:?}");
        for value in [least - 1, greatest + 1] {
            for refused in [
                public.encrypt(&value),
                key.encrypt(&value),
                one.add_constant(&value),
                one.mul_constant(&value),
            ] {
                assert!(matches!(refused, Err(Error::OutOfRange { .. })), "{key:?}");
            }
        }
    }
}

#[test]
fn no_ciphertext_is_ever_made_twice() {
    for key in &*SMALL {
        let (public, seven) = (key.public_key(), IBig::from(7));
        let first = public.encrypt(&seven).unwrap();
        let mut all = vec![first.rerandomise(), first.rerandomise(), first, public.encrypt(&seven).unwrap()];
        all.extend([(); 2].map(|()| key.encrypt(&seven).unwrap()));
        assert!(all.iter().all(|ciphertext| key.decrypt(ciphertext).as_ref() == Ok(&seven)), "{key:?}");
        let distinct: std::collections::HashSet<_> =
            all.iter().map(|ciphertext| ciphertext.to_bytes()).collect();
        assert_eq!(distinct.len(), all.len(), "{key:?}");
    }
}

#[test]
fn a_ciphertext_under_another_key_is_refused() {
    for (ours, theirs) in SMALL.iter().zip(&*FULL) {
        let [x, y] = [ours, theirs].map(|key| key.encrypt(&IBig::ONE).unwrap());
        assert_eq!(ours.decrypt(&y), Err(Error::WrongKey));
        assert_eq!(x.add(&y).unwrap_err(), Error::WrongKey);
    }
}

#[test]
fn key_generation_refuses_bad_sizes_and_stops_when_told() {
    for scheme in Scheme::ALL {
        for bits in [0, 512, 2047, 4097, u32::MAX] {
            assert_eq!(SecretKey::generate(scheme, bits).unwrap_err(), Error::KeySize(bits));
        }
        let calls = AtomicU32::new(0);
        let first_time = || calls.fetch_add(1, Ordering::Relaxed) == 0;
        assert_eq!(SecretKey::generate_while(scheme, 2048, &first_time).unwrap_err(), Error::Cancelled);
    }
}

#[test]
fn a_key_may_have_any_size_in_range() {
    for scheme in [Scheme::Paillier, Scheme::Dgk] {
        let key = SecretKey::from_bytes(&SecretKey::generate(scheme, 2049).unwrap().expose_bytes()).unwrap();
        assert_eq!(key.decrypt(&key.encrypt(&(-9).into()).unwrap()), Ok((-9).into()));
    }
}

#[test]
fn schemes_go_by_name() {
    for scheme in Scheme::ALL {
        assert_eq!(scheme.to_string().parse(), Ok(scheme));
    }
    assert!("rsa".parse::<Scheme>().unwrap_err().to_string().contains("paillier, damgard-jurik"));
}
