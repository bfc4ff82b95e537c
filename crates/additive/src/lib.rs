//! Ten additively homomorphic schemes behind one pair of key types, with one multiplication by
//! [Catalano-Fiore](catalano_fiore) on all of them, and [comparison] on DGK.
//!
//! ```
//! use hushmatch_additive::{Ciphertext, PublicKey, Scheme, SecretKey};
//!
//! let secret = SecretKey::generate(Scheme::Paillier, 2048)?;
//! let sent = secret.encrypt(&20.into())?.to_bytes();
//!
//! // Anyone with the public key can compute.
//! let public = PublicKey::from_bytes(&secret.public_key().to_bytes())?;
//! let x = Ciphertext::from_bytes(&public, &sent)?;
//! let result = x.mul_constant(&(-3).into())?.add(&public.encrypt(&18.into())?)?.rerandomise();
//!
//! assert_eq!(secret.decrypt(&result)?, (-42).into());
//! # Ok::<(), hushmatch_additive::Error>(())
//! ```
//!
//! # Security
//!
//! Every scheme resists chosen plaintexts only. Ciphertexts are malleable by design, so whoever can have
//! ciphertexts of their own decrypted may learn other plaintexts or the key.
//!
//! Arithmetic on keys and randomisers is constant-time, with these exceptions: the search for primes, everything in
//! class groups ([`Scheme::CastagnosLaguillaumie`]), and the table look-ups of decryption by discrete logarithm
//! ([`Scheme::Dgk`], [`Scheme::Benaloh`], [`Scheme::NaccacheStern`] and [`Scheme::JoyeLibert`]). An [`IBig`] that
//! goes in or comes out is an ordinary integer, whose length and sign can show. No audit has been done.

mod arithmetic;
mod ciphertext;
mod error;
mod keys;
mod schemes;

pub mod catalano_fiore;
pub mod comparison;

pub use ciphertext::Ciphertext;
pub use dashu_int::{IBig, UBig};
pub use error::{Error, Result};
pub use keys::{DEFAULT_BITS, MAX_BITS, MAX_KEY_BYTES, MIN_BITS, PublicKey, SecretKey, check_bits};
pub use schemes::Scheme;
