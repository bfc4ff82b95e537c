//! Paillier against an independent implementation, in both directions.

use fast_paillier::DecryptionKey;
use fast_paillier::backend::Integer;
use hushmatch_additive::{Ciphertext, IBig};

use crate::{FULL, extremes, random_plaintext};

fn from_le(bytes: &[u8]) -> Integer {
    Integer::from_bytes_msf(&bytes.iter().rev().copied().collect::<Vec<_>>())
}

fn theirs(value: &IBig) -> Integer {
    Integer::from_str_radix(&value.to_string(), 10).unwrap()
}

#[test]
fn paillier_agrees_with_fast_paillier() {
    let key = &FULL[0];
    // After the scheme and the size come the public numbers, then p and q.
    let (_, secret): (Vec<Vec<u8>>, Vec<Vec<u8>>) =
        borsh::BorshDeserialize::deserialize(&mut &key.expose_bytes()[5..]).unwrap();
    let oracle = DecryptionKey::from_primes(from_le(&secret[0]), from_le(&secret[1])).unwrap();

    let rng = &mut fastrand::Rng::with_seed(4);
    let random = [(); 2].map(|()| random_plaintext(key.public_key(), rng));
    for value in [IBig::ZERO, IBig::NEG_ONE].iter().chain(&extremes(key.public_key())).chain(&random) {
        let mut bytes = key.public_key().encrypt(value).unwrap().to_bytes();
        assert!(oracle.decrypt(&from_le(&bytes[16..])).unwrap() == theirs(value));

        let nonce = from_le(&rng.u128(..).to_le_bytes());
        let ciphertext = oracle.encrypt_with(&theirs(value), &nonce).unwrap().to_bytes_msf();
        let digits = ciphertext.into_iter().rev().chain(std::iter::repeat(0));
        bytes[16..].iter_mut().zip(digits).for_each(|(byte, digit)| *byte = digit);
        assert_eq!(
            key.decrypt(&Ciphertext::from_bytes(key.public_key(), &bytes).unwrap()).as_ref(),
            Ok(value)
        );
    }
}
