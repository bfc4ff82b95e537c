//! Eight 32-bit lanes. Each kernel is written once over [`Lanes`], and `on_best_lanes!` picks the instructions.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;

#[cfg(target_arch = "x86_64")]
pub use avx2::with_avx2;
use bytemuck::Pod;
pub use portable::Portable;

/// The words in a [`Vector`].
pub const LANES: usize = 8;

/// One register's worth of words, in memory.
pub type Vector = [u32; LANES];

/// An instruction set. All arithmetic wraps, and none of it branches.
pub trait Lanes: Copy {
    /// Eight 32-bit words.
    type Words: Pod;
    /// Eight 64-bit sums, in whatever order suits the instructions.
    type Sums: Pod;

    fn splat(self, word: u32) -> Self::Words;
    fn add(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn sub(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn min(self, a: Self::Words, b: Self::Words) -> Self::Words;
    /// The low half of each product.
    fn mul_low(self, a: Self::Words, b: Self::Words) -> Self::Words;
    /// The high half of each product.
    fn mul_high(self, a: Self::Words, b: Self::Words) -> Self::Words;
    /// `sums + a·b`.
    fn mul_add(self, sums: Self::Sums, a: Self::Words, b: Self::Words) -> Self::Sums;
    /// `sums − ⌊sums / 2^32⌋·multiple`.
    fn fold(self, sums: Self::Sums, multiple: u32) -> Self::Sums;
    /// The low halves and the high halves.
    fn halves(self, sums: Self::Sums) -> [Self::Words; 2];
    fn transpose(self, rows: [Self::Words; LANES]) -> [Self::Words; LANES];
    /// Hints that the cache line at `address` is needed soon.
    fn prefetch(self, address: *const u8);
}

/// The best [`Lanes`] that this processor has.
pub enum Best {
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
    Portable,
}

impl Best {
    #[inline]
    pub fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = pulp::x86::V3::try_new() {
            return Self::Avx2(avx2);
        }
        #[cfg(target_arch = "aarch64")]
        if let Some(neon) = pulp::aarch64::Neon::try_new() {
            return Self::Neon(neon);
        }
        Self::Portable
    }
}

/// Evaluates `body` with `lanes` bound to the [`Best`] lanes.
///
/// Whatever `body` calls must be `#[inline(always)]`, or it is compiled without those instructions. Plain loops
/// in it are vectorised with them too.
macro_rules! on_best_lanes {
    (|$lanes:pat_param| $body:expr) => {
        match $crate::simd::Best::detect() {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Best::Avx2(avx2) => $crate::simd::with_avx2(
                avx2,
                #[inline(always)]
                |$lanes| $body,
            ),
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Best::Neon($lanes) => $body,
            $crate::simd::Best::Portable => {
                let $lanes = $crate::simd::Portable;
                $body
            }
        }
    };
}
