//! The rings Z_Q\[X\]/(X^4096 + 1), with Q a product of two or three primes.

use std::sync::OnceLock;

use crate::ntt::Transform;
use crate::prime::Prime;
use crate::simd::LANES;

/// The coefficients in a polynomial.
pub const DEGREE: usize = 4096;

/// The vectors in a polynomial modulo one prime.
pub const VECTORS: usize = DEGREE / LANES;

/// The three largest primes below 2^30 that are 1 modulo 2·[`DEGREE`].
const PRIMES: [Prime; 3] = [Prime(1_073_692_673), Prime(1_073_668_097), Prime(1_073_651_713)];

/// A ring, named by the bits of its modulus. The Homomorphic Encryption Security Standard (2018, table 1) allows
/// this degree 109 bits for 128-bit security with ternary secrets, and 75 bits for 192-bit security.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ring {
    Q60,
    Q90,
}

impl Ring {
    pub fn primes(self) -> &'static [Prime] {
        match self {
            Self::Q60 => &PRIMES[..2],
            Self::Q90 => &PRIMES,
        }
    }

    pub fn modulus(self) -> u128 {
        self.primes().iter().map(|prime| u128::from(prime.0)).product()
    }

    /// The vectors in a polynomial.
    pub fn vectors(self) -> usize {
        self.primes().len() * VECTORS
    }

    /// Each prime's transform.
    pub fn transforms(self) -> impl Iterator<Item = &'static Transform> {
        static TRANSFORMS: [OnceLock<Transform>; PRIMES.len()] = [const { OnceLock::new() }; _];
        self.primes().iter().zip(&TRANSFORMS).map(|(&prime, slot)| slot.get_or_init(|| Transform::new(prime)))
    }
}
