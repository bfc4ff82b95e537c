//! AVX2, whose widening multiplication reads only the even lanes: sums are kept as `[even, odd]`.

use std::arch::x86_64::{__m256i, _MM_HINT_T0};

use pulp::x86::V3;

use super::{LANES, Lanes};

const ODD_LANES: i32 = 0b1010_1010;

/// Compiles `work` with AVX2. The bound makes it a true `FnOnce`: any other closure is called through a shim that
/// need not be inlined, and then every instruction becomes a call.
#[inline(always)]
pub fn with_avx2<R>(simd: V3, work: impl FnOnce(V3) -> R) -> R {
    simd.vectorize(
        #[inline(always)]
        move || work(simd),
    )
}

/// Copies each odd lane over the even lane below it.
#[inline(always)]
fn odd(simd: V3, words: __m256i) -> __m256i {
    simd.avx2._mm256_shuffle_epi32::<0b11_11_01_01>(words)
}

#[inline(always)]
fn products(simd: V3, a: __m256i, b: __m256i) -> [__m256i; 2] {
    [simd.avx2._mm256_mul_epu32(a, b), simd.avx2._mm256_mul_epu32(odd(simd, a), odd(simd, b))]
}

impl Lanes for V3 {
    type Words = __m256i;
    type Sums = [__m256i; 2];

    #[inline(always)]
    fn splat(self, word: u32) -> __m256i {
        self.avx._mm256_set1_epi32(word as i32)
    }

    #[inline(always)]
    fn add(self, a: __m256i, b: __m256i) -> __m256i {
        self.avx2._mm256_add_epi32(a, b)
    }

    #[inline(always)]
    fn sub(self, a: __m256i, b: __m256i) -> __m256i {
        self.avx2._mm256_sub_epi32(a, b)
    }

    #[inline(always)]
    fn min(self, a: __m256i, b: __m256i) -> __m256i {
        self.avx2._mm256_min_epu32(a, b)
    }

    #[inline(always)]
    fn mul_low(self, a: __m256i, b: __m256i) -> __m256i {
        self.avx2._mm256_mullo_epi32(a, b)
    }

    #[inline(always)]
    fn mul_high(self, a: __m256i, b: __m256i) -> __m256i {
        self.halves(products(self, a, b))[1]
    }

    #[inline(always)]
    fn mul_add(self, sums: Self::Sums, a: __m256i, b: __m256i) -> Self::Sums {
        let [even, odd] = products(self, a, b);
        [self.avx2._mm256_add_epi64(sums[0], even), self.avx2._mm256_add_epi64(sums[1], odd)]
    }

    #[inline(always)]
    fn fold(self, mut sums: Self::Sums, multiple: u32) -> Self::Sums {
        for sum in &mut sums {
            let excess = self.avx2._mm256_mul_epu32(odd(self, *sum), self.splat(multiple));
            *sum = self.avx2._mm256_sub_epi64(*sum, excess);
        }
        sums
    }

    #[inline(always)]
    fn halves(self, sums: Self::Sums) -> [__m256i; 2] {
        let raised = self.avx2._mm256_slli_epi64::<32>(sums[1]);
        [
            self.avx2._mm256_blend_epi32::<ODD_LANES>(sums[0], raised),
            self.avx2._mm256_blend_epi32::<ODD_LANES>(odd(self, sums[0]), sums[1]),
        ]
    }

    #[inline(always)]
    fn transpose(self, rows: [__m256i; LANES]) -> [__m256i; LANES] {
        let (mut pairs, mut fours, mut columns) = (rows, rows, rows);
        for i in [0, 2, 4, 6] {
            pairs[i] = self.avx2._mm256_unpacklo_epi32(rows[i], rows[i + 1]);
            pairs[i + 1] = self.avx2._mm256_unpackhi_epi32(rows[i], rows[i + 1]);
        }
        for (to, from) in [(0, 0), (2, 1), (4, 4), (6, 5)] {
            fours[to] = self.avx2._mm256_unpacklo_epi64(pairs[from], pairs[from + 2]);
            fours[to + 1] = self.avx2._mm256_unpackhi_epi64(pairs[from], pairs[from + 2]);
        }
        for i in 0..4 {
            columns[i] = self.avx2._mm256_permute2x128_si256::<0x20>(fours[i], fours[i + 4]);
            columns[i + 4] = self.avx2._mm256_permute2x128_si256::<0x31>(fours[i], fours[i + 4]);
        }
        columns
    }

    #[inline(always)]
    fn prefetch(self, address: *const u8) {
        self.sse._mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
}
