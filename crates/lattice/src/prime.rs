//! Arithmetic modulo one prime just below 2^30.

use bytemuck::{Zeroable, cast};

use crate::simd::{Lanes, Vector};

/// The bits of each prime. Four times a prime still fits a word, which lets sums stay unreduced.
pub const PRIME_BITS: u32 = 30;

/// How many products of residues may be added to a folded sum. With p = 2^30 − δ, a folded sum is below
/// (4δ + 1)·2^32, and sixteen products are below 2^64 − 8δ·2^32 + 16δ².
pub const LAZY_PRODUCTS: usize = 16;

/// A prime, with variable-time arithmetic for public constants.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Prime(pub u32);

impl Prime {
    pub fn reduce(self, value: u128) -> u32 {
        (value % u128::from(self.0)) as u32
    }

    pub fn mul(self, a: u32, b: u32) -> u32 {
        (u64::from(a) * u64::from(b) % u64::from(self.0)) as u32
    }

    pub fn pow(self, base: u32, exponent: u32) -> u32 {
        (0..u32::BITS).rev().fold(1, |power, bit| {
            let square = self.mul(power, power);
            if exponent >> bit & 1 == 1 { self.mul(square, base) } else { square }
        })
    }

    pub fn invert(self, value: u32) -> u32 {
        self.pow(value, self.0 - 2)
    }

    /// Prepares a residue for Shoup's multiplication.
    pub fn factor(self, value: u32) -> Factor<u32> {
        Factor { value, quotient: ((u64::from(value) << 32) / u64::from(self.0)) as u32 }
    }
}

/// A constant multiplier, or one for each lane, with ⌊value·2^32 / p⌋.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Factor<T> {
    pub value: T,
    pub quotient: T,
}

/// Constant-time arithmetic modulo a prime p, on eight lanes.
#[derive(Clone, Copy)]
pub struct Field<L: Lanes> {
    pub lanes: L,
    pub p: L::Words,
    pub two_p: L::Words,
    four_p: u32,
    two_to_32: Factor<Vector>,
}

impl<L: Lanes> Field<L> {
    #[inline(always)]
    pub fn new(lanes: L, prime: Prime) -> Self {
        let four_p = 4 * prime.0;
        Self {
            lanes,
            p: lanes.splat(prime.0),
            two_p: lanes.splat(2 * prime.0),
            four_p,
            two_to_32: prime.factor(four_p.wrapping_neg()).splat(),
        }
    }

    /// Subtracts `bound` from the lanes that reach it.
    #[inline(always)]
    pub fn lower(self, x: L::Words, bound: L::Words) -> L::Words {
        self.lanes.min(x, self.lanes.sub(x, bound))
    }

    /// From below 4p to below p.
    #[inline(always)]
    pub fn canonical(self, x: L::Words) -> L::Words {
        self.lower(self.lower(x, self.two_p), self.p)
    }

    /// Any word times `factor`, below 2p.
    #[inline(always)]
    pub fn mul(self, x: L::Words, factor: &Factor<Vector>) -> L::Words {
        let lanes = self.lanes;
        let quotient = lanes.mul_high(x, cast(factor.quotient));
        lanes.sub(lanes.mul_low(x, cast(factor.value)), lanes.mul_low(quotient, self.p))
    }

    /// Makes room for [`LAZY_PRODUCTS`] more products.
    #[inline(always)]
    pub fn fold(self, sums: L::Sums) -> L::Sums {
        self.lanes.fold(sums, self.four_p)
    }

    /// Any sums, below p.
    #[inline(always)]
    pub fn reduce(self, sums: L::Sums) -> L::Words {
        let [low, high] = self.lanes.halves(sums);
        let low = self.lower(self.lower(low, self.two_p), self.two_p);
        self.canonical(self.lanes.add(low, self.mul(high, &self.two_to_32)))
    }

    /// `x + a·b` for residues, below p.
    #[inline(always)]
    pub fn mul_add(self, x: L::Words, a: L::Words, b: L::Words) -> L::Words {
        let product = self.reduce(self.lanes.mul_add(Zeroable::zeroed(), a, b));
        self.lower(self.lanes.add(x, product), self.p)
    }
}

impl Factor<u32> {
    /// The same factor in every lane.
    #[inline(always)]
    pub fn splat(self) -> Factor<Vector> {
        Factor { value: [self.value; _], quotient: [self.quotient; _] }
    }
}
