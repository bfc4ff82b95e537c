//! The twin that runs anywhere, and that the others are tested against.

use std::array::from_fn;

use super::{LANES, Lanes, Vector};

/// Plain Rust.
#[derive(Clone, Copy)]
pub struct Portable;

impl Lanes for Portable {
    type Words = Vector;
    type Sums = [u64; LANES];

    #[inline(always)]
    fn splat(self, word: u32) -> Vector {
        [word; LANES]
    }

    #[inline(always)]
    fn add(self, a: Vector, b: Vector) -> Vector {
        from_fn(|i| a[i].wrapping_add(b[i]))
    }

    #[inline(always)]
    fn sub(self, a: Vector, b: Vector) -> Vector {
        from_fn(|i| a[i].wrapping_sub(b[i]))
    }

    #[inline(always)]
    fn min(self, a: Vector, b: Vector) -> Vector {
        from_fn(|i| a[i].min(b[i]))
    }

    #[inline(always)]
    fn mul_low(self, a: Vector, b: Vector) -> Vector {
        from_fn(|i| a[i].wrapping_mul(b[i]))
    }

    #[inline(always)]
    fn mul_high(self, a: Vector, b: Vector) -> Vector {
        from_fn(|i| ((u64::from(a[i]) * u64::from(b[i])) >> 32) as u32)
    }

    #[inline(always)]
    fn mul_add(self, sums: Self::Sums, a: Vector, b: Vector) -> Self::Sums {
        from_fn(|i| sums[i].wrapping_add(u64::from(a[i]) * u64::from(b[i])))
    }

    #[inline(always)]
    fn fold(self, sums: Self::Sums, multiple: u32) -> Self::Sums {
        from_fn(|i| sums[i].wrapping_sub((sums[i] >> 32) * u64::from(multiple)))
    }

    #[inline(always)]
    fn halves(self, sums: Self::Sums) -> [Vector; 2] {
        [from_fn(|i| sums[i] as u32), from_fn(|i| (sums[i] >> 32) as u32)]
    }

    #[inline(always)]
    fn transpose(self, rows: [Vector; LANES]) -> [Vector; LANES] {
        from_fn(|column| from_fn(|row| rows[row][column]))
    }

    #[inline(always)]
    fn prefetch(self, _: *const u8) {}
}
