//! NEON, which every 64-bit Arm processor has. Eight words take two registers, and eight sums four.

use std::arch::aarch64::{uint32x4_t, uint64x2_t};

use bytemuck::cast;
use pulp::aarch64::Neon;

use super::{LANES, Lanes};

type Words = [uint32x4_t; 2];
type Sums = [uint64x2_t; 4];

/// Transposes one quarter of the square: `rows`, in their `half`.
#[inline(always)]
fn transpose_quarter(Neon { neon, .. }: Neon, rows: &[Words], half: usize) -> [uint32x4_t; 4] {
    let pair = |a: usize| {
        [neon.vtrn1q_u32(rows[a][half], rows[a + 1][half]), neon.vtrn2q_u32(rows[a][half], rows[a + 1][half])]
    };
    let [a, b, c, d]: Sums = cast([pair(0), pair(2)]);
    cast([neon.vtrn1q_u64(a, c), neon.vtrn1q_u64(b, d), neon.vtrn2q_u64(a, c), neon.vtrn2q_u64(b, d)])
}

impl Lanes for Neon {
    type Words = Words;
    type Sums = Sums;

    #[inline(always)]
    fn splat(self, word: u32) -> Words {
        [self.neon.vdupq_n_u32(word); 2]
    }

    #[inline(always)]
    fn add(self, a: Words, b: Words) -> Words {
        [self.neon.vaddq_u32(a[0], b[0]), self.neon.vaddq_u32(a[1], b[1])]
    }

    #[inline(always)]
    fn sub(self, a: Words, b: Words) -> Words {
        [self.neon.vsubq_u32(a[0], b[0]), self.neon.vsubq_u32(a[1], b[1])]
    }

    #[inline(always)]
    fn min(self, a: Words, b: Words) -> Words {
        [self.neon.vminq_u32(a[0], b[0]), self.neon.vminq_u32(a[1], b[1])]
    }

    #[inline(always)]
    fn mul_low(self, a: Words, b: Words) -> Words {
        [self.neon.vmulq_u32(a[0], b[0]), self.neon.vmulq_u32(a[1], b[1])]
    }

    #[inline(always)]
    fn mul_high(self, a: Words, b: Words) -> Words {
        self.halves(self.mul_add(cast([0u64; LANES]), a, b))[1]
    }

    #[inline(always)]
    fn mul_add(self, sums: Sums, a: Words, b: Words) -> Sums {
        let neon = self.neon;
        [
            neon.vmlal_u32(sums[0], neon.vget_low_u32(a[0]), neon.vget_low_u32(b[0])),
            neon.vmlal_high_u32(sums[1], a[0], b[0]),
            neon.vmlal_u32(sums[2], neon.vget_low_u32(a[1]), neon.vget_low_u32(b[1])),
            neon.vmlal_high_u32(sums[3], a[1], b[1]),
        ]
    }

    #[inline(always)]
    fn fold(self, mut sums: Sums, multiple: u32) -> Sums {
        for sum in &mut sums {
            *sum =
                self.neon.vmlsl_u32(*sum, self.neon.vshrn_n_u64::<32>(*sum), self.neon.vdup_n_u32(multiple));
        }
        sums
    }

    #[inline(always)]
    fn halves(self, sums: Sums) -> [Words; 2] {
        let (neon, [a, b, c, d]) = (self.neon, cast::<_, [uint32x4_t; 4]>(sums));
        [[neon.vuzp1q_u32(a, b), neon.vuzp1q_u32(c, d)], [neon.vuzp2q_u32(a, b), neon.vuzp2q_u32(c, d)]]
    }

    #[inline(always)]
    fn transpose(self, rows: [Words; LANES]) -> [Words; LANES] {
        let mut columns = rows;
        for (top, half) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let quarter = transpose_quarter(self, &rows[4 * top..], half);
            for i in 0..4 {
                columns[4 * half + i][top] = quarter[i];
            }
        }
        columns
    }

    #[inline(always)]
    fn prefetch(self, _: *const u8) {}
}
