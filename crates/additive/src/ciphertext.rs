//! Ciphertexts, and what can be done to them without the secret key.

use std::fmt;

use dashu_int::IBig;
use dashu_int::ops::UnsignedAbs;
use hushmatch_base::Prg;

use crate::arithmetic::group::Element;
use crate::arithmetic::nat::Nat;
use crate::arithmetic::powers::{pow, pow_bounded};
use crate::keys::Fingerprint;
use crate::{Error, PublicKey, Result};

/// An encrypted integer, which knows its key.
///
/// Arithmetic is deterministic, so its result can betray what went into it to anyone who saw the operands, and to
/// the key's holder. [`rerandomise`](Self::rerandomise) a result before it is handed over.
#[derive(Clone)]
pub struct Ciphertext {
    pub(crate) key: PublicKey,
    pub(crate) element: Element,
}

impl Ciphertext {
    /// The key that it is under.
    pub fn public_key(&self) -> &PublicKey {
        &self.key
    }

    /// Encrypts the sum.
    pub fn add(&self, other: &Self) -> Result<Self> {
        self.key.expect(&other.key)?;
        Ok(self.plus(&other.element))
    }

    /// Encrypts the difference.
    pub fn sub(&self, other: &Self) -> Result<Self> {
        self.add(&other.neg())
    }

    /// Encrypts the negative.
    pub fn neg(&self) -> Self {
        self.key.wrap(self.key.group().invert(&self.element))
    }

    /// Encrypts the sum with a `constant`, which must lie in the plaintext space.
    pub fn add_constant(&self, constant: &IBig) -> Result<Self> {
        Ok(self.plus(&self.key.embed(&self.key.residue(constant)?)))
    }

    /// Encrypts the product with a `constant`, which must lie in the plaintext space. The time taken shows the
    /// constant's length and sign.
    pub fn mul_constant(&self, constant: &IBig) -> Result<Self> {
        self.key.residue(constant)?;
        let product =
            self.key.wrap(pow(self.key.group(), &self.element, &Nat::from(&constant.unsigned_abs())));
        Ok(if *constant < IBig::ZERO { product.neg() } else { product })
    }

    /// A fresh encryption of the same value.
    pub fn rerandomise(&self) -> Self {
        self.key.wrap(self.key.hide(&self.element, &mut Prg::from_os()))
    }

    /// Its one encoding: 16 bytes that name the key, then a group element of fixed length.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = self.key.fingerprint().to_vec();
        self.key.group().encode(&self.element, &mut bytes);
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, refusing anything outside the group or under another key.
    pub fn from_bytes(key: &PublicKey, bytes: &[u8]) -> Result<Self> {
        let (fingerprint, element): (&Fingerprint, _) =
            bytes.split_first_chunk().ok_or(Error::MalformedCiphertext)?;
        if fingerprint != key.fingerprint() {
            return Err(Error::WrongKey);
        }
        key.group()
            .decode_strictly(element)
            .map(|element| key.wrap(element))
            .ok_or(Error::MalformedCiphertext)
    }

    pub(crate) fn encoded_len(key: &PublicKey) -> usize {
        size_of::<Fingerprint>() + key.group().encoded_len()
    }

    pub(crate) fn plus(&self, element: &[u64]) -> Self {
        self.key.wrap(self.key.group().mul(&self.element, element))
    }

    /// The element that encrypts the product with a secret plaintext.
    pub(crate) fn times(&self, plaintext: &Nat) -> Element {
        pow_bounded(self.key.group(), &self.element, plaintext.limbs(), self.key.modulus().bits())
    }
}

impl fmt::Debug for Ciphertext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ciphertext({}, ..)", self.key.scheme())
    }
}
