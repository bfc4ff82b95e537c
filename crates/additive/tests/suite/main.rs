//! One suite for all ten schemes: on published keys of full size, and on small fresh ones.

mod catalano_fiore;
mod comparison;
mod encoding;
mod laws;
mod oracle;

use std::sync::LazyLock;

use hushmatch_additive::{IBig, PublicKey, Scheme, SecretKey, UBig};

/// A 2,048-bit key of each scheme, in the order of [`Scheme::ALL`].
static FULL: LazyLock<[SecretKey; 10]> = LazyLock::new(|| {
    let read =
        |scheme| std::fs::read(format!("{}/tests/keys/{scheme}.key", env!("CARGO_MANIFEST_DIR"))).unwrap();
    Scheme::ALL.map(|scheme| SecretKey::from_bytes(&read(scheme)).unwrap())
});

/// A fresh small key of each scheme.
static SMALL: LazyLock<[SecretKey; 10]> =
    LazyLock::new(|| Scheme::ALL.map(|scheme| SecretKey::generate_insecure(scheme).unwrap()));

/// The least and the greatest plaintext.
fn extremes(key: &PublicKey) -> [IBig; 2] {
    let modulus = IBig::from(key.plaintext_modulus());
    let least = -(&modulus >> 1usize);
    [least.clone(), least + modulus - 1]
}

/// `value` as the plaintext space reads it.
fn wrapped(key: &PublicKey, value: IBig) -> IBig {
    let (modulus, [least, _]) = (IBig::from(key.plaintext_modulus()), extremes(key));
    ((value - &least) % &modulus + &modulus) % modulus + least
}

fn random_plaintext(key: &PublicKey, rng: &mut fastrand::Rng) -> IBig {
    let bytes: Vec<u8> = (0..600).map(|_| rng.u8(..)).collect();
    wrapped(key, UBig::from_le_bytes(&bytes).into())
}
