//! One multiplication of ciphertexts on top of any scheme: Catalano and Fiore, "Using linearly-homomorphic
//! encryption to evaluate degree-2 functions on encrypted data" (CCS 2015).
//!
//! 1. A value m is split into a public share a = m − b and an encrypted share Enc(b), with b uniform.
//! 2. In m₁m₂ = a₁a₂ + a₁b₂ + a₂b₁ + b₁b₂, the first three terms are linear in the encrypted shares.
//! 3. The last is left to the key's holder: a product carries the pair Enc(b₁), Enc(b₂) along.
//!
//! Encrypting and computing need only the public key. An owner who searches their own data can leave most of this
//! out: see [`owned`].
//!
//! ```
//! use hushmatch_additive::catalano_fiore::Linear;
//! use hushmatch_additive::{Scheme, SecretKey};
//!
//! let key = SecretKey::generate(Scheme::JoyeLibert, 2048)?;
//! let x = Linear::encrypt(key.public_key(), &6.into())?;
//! let y = Linear::encrypt(key.public_key(), &(-7).into())?;
//! assert_eq!(x.mul(&y)?.add(&x.into())?.decrypt(&key)?, (-36).into());
//! # Ok::<(), hushmatch_additive::Error>(())
//! ```
//!
//! A product has another type, so a second multiplication does not compile:
//!
//! ```compile_fail,E0308
//! use hushmatch_additive::catalano_fiore::Linear;
//!
//! fn cube(x: &Linear) {
//!     let square = x.mul(x).unwrap();
//!     x.mul(&square);
//! }
//! ```

pub mod owned;

use std::fmt;

use dashu_int::IBig;
use hushmatch_base::{Prg, on_all_cores};
use rayon::prelude::*;

use crate::arithmetic::nat::Nat;
use crate::{Ciphertext, Error, PublicKey, Result, SecretKey};

/// An encrypted integer that can still be multiplied by another.
#[derive(Clone)]
pub struct Linear {
    public: Nat,
    hidden: Ciphertext,
}

impl Linear {
    /// Encrypts `value`, or refuses it if it lies outside the plaintext space.
    pub fn encrypt(key: &PublicKey, value: &IBig) -> Result<Self> {
        Ok(Self { public: key.residue(value)?, hidden: key.wrap(key.group().identity()) }.rerandomise())
    }

    /// The signed value inside.
    pub fn decrypt(&self, key: &SecretKey) -> Result<IBig> {
        Ok(key.public_key().signed(&(&self.public + &key.open(&self.hidden)?)))
    }

    /// The key that it is under.
    pub fn public_key(&self) -> &PublicKey {
        self.hidden.public_key()
    }

    /// Encrypts the sum.
    pub fn add(&self, other: &Self) -> Result<Self> {
        Ok(Self::new(&self.public + &other.public, self.hidden.add(&other.hidden)?))
    }

    /// Encrypts the difference.
    pub fn sub(&self, other: &Self) -> Result<Self> {
        self.add(&other.neg())
    }

    /// Encrypts the negative.
    pub fn neg(&self) -> Self {
        Self::new(self.public_key().modulus() - &self.public, self.hidden.neg())
    }

    /// Encrypts the sum with a `constant`, which must lie in the plaintext space.
    pub fn add_constant(&self, constant: &IBig) -> Result<Self> {
        Ok(Self::new(&self.public + &self.public_key().residue(constant)?, self.hidden.clone()))
    }

    /// Encrypts the product with a `constant`, which must lie in the plaintext space.
    pub fn mul_constant(&self, constant: &IBig) -> Result<Self> {
        Ok(Self::new(
            &self.public * &self.public_key().residue(constant)?,
            self.hidden.mul_constant(constant)?,
        ))
    }

    /// Encrypts the product.
    pub fn mul(&self, other: &Self) -> Result<Quadratic> {
        let key = self.public_key();
        key.expect(other.public_key())?;
        let known = key.wrap(key.embed(&(&(&self.public * &other.public) % key.modulus())));
        let linear = known.plus(&self.hidden.times(&other.public)).plus(&other.hidden.times(&self.public));
        Ok(Quadratic { linear, pairs: vec![[self.hidden.clone(), other.hidden.clone()]] })
    }

    /// A fresh encryption of the same value, with fresh shares.
    pub fn rerandomise(&self) -> Self {
        let (key, prg) = (self.public_key(), &mut Prg::from_os());
        let mask = Nat::random_below(key.modulus(), prg);
        Self::new(
            &self.public + &(key.modulus() - &mask),
            self.hidden.plus(&key.hide(&key.embed(&mask), prg)),
        )
    }

    /// Its one encoding: the encrypted share, then the public one.
    pub fn to_bytes(&self) -> Vec<u8> {
        [&self.hidden.to_bytes()[..], &self.public.to_bytes(share_bytes(self.public_key()))].concat()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, refusing anything out of range or under another key.
    pub fn from_bytes(key: &PublicKey, bytes: &[u8]) -> Result<Self> {
        let (hidden, public) = bytes.split_at(bytes.len().min(Ciphertext::encoded_len(key)));
        let hidden = Ciphertext::from_bytes(key, hidden)?;
        let public = (public.len() == share_bytes(key)).then(|| Nat::from_bytes(public));
        let public = public.filter(|share| share < key.modulus()).ok_or(Error::MalformedCiphertext)?;
        Ok(Self { public, hidden })
    }

    fn new(public: Nat, hidden: Ciphertext) -> Self {
        Self { public: &public % hidden.key.modulus(), hidden }
    }
}

impl fmt::Debug for Linear {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Linear({}, ..)", self.public_key().scheme())
    }
}

fn share_bytes(key: &PublicKey) -> usize {
    key.modulus().bits().div_ceil(8) as usize
}

/// An encrypted sum of products. It grows by two ciphertexts for each, and cannot be multiplied by a ciphertext.
#[derive(Debug, Clone)]
pub struct Quadratic {
    linear: Ciphertext,
    pairs: Vec<[Ciphertext; 2]>,
}

impl From<Linear> for Quadratic {
    fn from(value: Linear) -> Self {
        Self { linear: value.hidden.plus(&value.public_key().embed(&value.public)), pairs: Vec::new() }
    }
}

impl Quadratic {
    /// The signed value inside. Uses all cores.
    pub fn decrypt(&self, key: &SecretKey) -> Result<IBig> {
        let product = |[first, second]: &[Ciphertext; 2]| Ok(&key.open(first)? * &key.open(second)?);
        let products: Vec<Nat> = on_all_cores(|| self.pairs.par_iter().map(product).collect::<Result<_>>())?;
        let modulus = key.public_key().modulus();
        let sum = products.iter().fold(key.open(&self.linear)?, |sum, product| &(&sum + product) % modulus);
        Ok(key.public_key().signed(&sum))
    }

    /// The key that it is under.
    pub fn public_key(&self) -> &PublicKey {
        self.linear.public_key()
    }

    /// Encrypts the sum.
    pub fn add(&self, other: &Self) -> Result<Self> {
        Ok(Self { linear: self.linear.add(&other.linear)?, pairs: [&self.pairs[..], &other.pairs].concat() })
    }

    /// Encrypts the difference.
    pub fn sub(&self, other: &Self) -> Result<Self> {
        self.add(&other.neg())
    }

    /// Encrypts the negative.
    pub fn neg(&self) -> Self {
        let pairs = self.pairs.iter().map(|[first, second]| [first.neg(), second.clone()]);
        Self { linear: self.linear.neg(), pairs: pairs.collect() }
    }

    /// Encrypts the sum with a `constant`, which must lie in the plaintext space.
    pub fn add_constant(&self, constant: &IBig) -> Result<Self> {
        Ok(Self { linear: self.linear.add_constant(constant)?, pairs: self.pairs.clone() })
    }

    /// Encrypts the product with a `constant`, which must lie in the plaintext space.
    pub fn mul_constant(&self, constant: &IBig) -> Result<Self> {
        let pairs =
            self.pairs.iter().map(|[first, second]| Ok([first.mul_constant(constant)?, second.clone()]));
        Ok(Self { linear: self.linear.mul_constant(constant)?, pairs: pairs.collect::<Result<_>>()? })
    }

    /// A fresh encryption of the same value, which shows the key's holder only that value and the number of pairs.
    pub fn rerandomise(&self) -> Self {
        let (key, prg) = (self.public_key(), &mut Prg::from_os());
        let mut excess = key.wrap(key.group().identity());
        // (b₁ + r₁)(b₂ + r₂) exceeds b₁b₂ by r₂(b₁ + r₁) + r₁b₂.
        let mut shift = |[first, second]: &[Ciphertext; 2]| {
            let masks = [(); 2].map(|()| Nat::random_below(key.modulus(), prg));
            let pair = [(first, &masks[0]), (second, &masks[1])]
                .map(|(share, mask)| share.plus(&key.hide(&key.embed(mask), prg)));
            excess = excess.plus(&pair[0].times(&masks[1])).plus(&second.times(&masks[0]));
            pair
        };
        let pairs = self.pairs.iter().map(&mut shift).collect();
        Self { linear: self.linear.plus(&excess.neg().element).rerandomise(), pairs }
    }

    /// Its one encoding: the number of pairs in eight bytes, the linear part, then the pairs.
    pub fn to_bytes(&self) -> Vec<u8> {
        let parts =
            std::iter::once(&self.linear).chain(self.pairs.as_flattened()).flat_map(Ciphertext::to_bytes);
        (self.pairs.len() as u64).to_le_bytes().into_iter().chain(parts).collect()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, refusing anything out of range or under another key.
    pub fn from_bytes(key: &PublicKey, bytes: &[u8]) -> Result<Self> {
        let (count, bytes) = bytes.split_first_chunk().ok_or(Error::MalformedCiphertext)?;
        let parts = bytes.chunks(Ciphertext::encoded_len(key)).map(|part| Ciphertext::from_bytes(key, part));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        match parts.split_first().map(|(linear, rest)| (linear, rest.as_chunks())) {
            Some((linear, (pairs, []))) if pairs.len() as u64 == u64::from_le_bytes(*count) => {
                Ok(Self { linear: linear.clone(), pairs: pairs.to_vec() })
            }
            _ => Err(Error::MalformedCiphertext),
        }
    }
}

/// The squared Euclidean distance between two encrypted vectors. Uses all cores.
pub fn squared_distance(a: &[Linear], b: &[Linear]) -> Result<Quadratic> {
    let square = |(a, b): (&Linear, &Linear)| a.sub(b).and_then(|difference| difference.mul(&difference));
    let sum = || a.par_iter().zip(b).map(square).try_reduce_with(|a, b| a.add(&b));
    (a.len() == b.len()).then(|| on_all_cores(sum)).flatten().ok_or(Error::Lengths(a.len(), b.len()))?
}
