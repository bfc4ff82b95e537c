use crate::{MAX_BITS, MIN_BITS};

/// Why a key could not be made or used. No message holds a secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The name is none of [`Scheme::ALL`](crate::Scheme::ALL).
    #[error("`{0}` is not a scheme; the schemes are {names}", names = crate::Scheme::ALL.map(crate::Scheme::name).join(", "))]
    UnknownScheme(String),
    /// The key is too small to be safe, or too large to be practical.
    #[error("a key must have from {MIN_BITS} to {MAX_BITS} bits, not {0}")]
    KeySize(u32),
    /// The caller stopped key generation.
    #[error("cancelled")]
    Cancelled,
    /// The bytes are not a key of the kind asked for.
    #[error("the key is malformed")]
    MalformedKey,
    /// The bytes are not a ciphertext, or the ciphertext encrypts nothing.
    #[error("the ciphertext is malformed")]
    MalformedCiphertext,
    /// A ciphertext met a key, or another ciphertext, that it does not belong with.
    #[error("the ciphertext is under another key")]
    WrongKey,
    /// A value lies outside the plaintext space.
    #[error("the value does not fit this key's plaintext space of {bits} bits, one of which is the sign")]
    OutOfRange {
        /// The length of the plaintext modulus.
        bits: u32,
    },
    /// Two vectors are empty or differ in length.
    #[error("the vectors have {0} and {1} values; they need the same number, and at least one")]
    Lengths(usize, usize),
    /// Vectors are empty, or too long for their inner products to be packed.
    #[error("a vector must have from 1 to 65,536 values, not {0}")]
    Dimensions(usize),
}

/// The result of an operation on keys or ciphertexts.
pub type Result<T> = std::result::Result<T, Error>;
