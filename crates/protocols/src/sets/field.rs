//! Arithmetic modulo the prime 2^127 − 1, without branches.

use std::ops::{Add, Mul, Sub};

use super::table::Block;

const P: u128 = (1 << 127) - 1;

/// A residue, always below the prime.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fp(u128);

impl Fp {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);

    pub fn new(value: u128) -> Self {
        let folded = (value & P) + (value >> 127);
        Self((folded + ((folded + 1) >> 127)) & P)
    }

    /// Within 2^-126 of uniform if the block is.
    pub fn from_block(block: Block) -> Self {
        Self::new(u128::from_le_bytes(block))
    }

    pub fn to_block(self) -> Block {
        self.0.to_le_bytes()
    }

    /// Itself, or one in place of zero.
    pub fn nonzero(self) -> Self {
        Self(self.0 | self.0.wrapping_sub(1) >> 127)
    }

    /// The inverse, by Fermat's little theorem.
    pub fn inverse(self) -> Self {
        let step = |power: Self, bit: u32| {
            if (P - 2) >> bit & 1 == 1 { power * power * self } else { power * power }
        };
        (0..127).rev().fold(Self::ONE, step)
    }
}

impl Add for Fp {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.0 + other.0)
    }
}

impl Sub for Fp {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.0 + (P - other.0))
    }
}

impl Mul for Fp {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let [(a0, a1), (b0, b1)] = [self.0, other.0].map(|x| (u128::from(x as u64), x >> 64));
        let middle = a0 * b1 + a1 * b0;
        let (low, carry) = (a0 * b0).overflowing_add(middle << 64);
        let high = a1 * b1 + (middle >> 64) + u128::from(carry);
        // 2^128 is 2 here.
        Self::new(low) + Self::new(2 * high)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_agree_with_doubling_and_adding() {
        let mut rng = fastrand::Rng::with_seed(1);
        let edges = [0, 1, 2, P - 1, P, P + 1, u128::MAX, 1 << 64, u64::MAX.into()];
        let values: Vec<u128> = edges.into_iter().chain((0..40).map(|_| rng.u128(..))).collect();
        for &a in &values {
            for &b in &values {
                let step = |sum: u128, bit: u32| (2 * sum % P + (b >> bit & 1) * (a % P)) % P;
                assert_eq!((Fp::new(a) * Fp::new(b)).0, (0..128).rev().fold(0, step));
                assert_eq!((Fp::new(a) - Fp::new(b) + Fp::new(b)).0, a % P);
            }
            assert_eq!(Fp::new(a).nonzero().inverse() * Fp::new(a).nonzero(), Fp::ONE);
        }
    }
}
