//! Montgomery multiplication, where nearly all of this crate's time goes. No branch or address depends on a value.

/// Sets `t`, and the bit above it that is returned, to a number below 2n that is a·b/R modulo n.
///
/// All four have the same width, a·b < R·n, and `inverse` is −1/n mod 2^64.
pub type Kernel = fn(t: &mut [u64], a: &[u64], b: &[u64], n: &[u64], inverse: u64) -> bool;

/// The best kernel that this machine has for numbers of `width` limbs.
pub fn fastest(width: usize) -> Kernel {
    #[cfg(target_arch = "x86_64")]
    let special = adx::kernel;
    #[cfg(not(target_arch = "x86_64"))]
    let special = |_| None;
    special(width).unwrap_or(portable)
}

/// For each limb of b: add its product with a, add the multiple of n that clears the lowest limb, and drop that limb.
fn portable(t: &mut [u64], a: &[u64], b: &[u64], n: &[u64], inverse: u64) -> bool {
    let width = n.len();
    let (t, a, b) = (&mut t[..width], &a[..width], &b[..width]);
    t.fill(0);
    let mut overflow = false;
    for &b in b {
        let (low, mut carry) = a[0].carrying_mul_add(b, t[0], 0);
        let m = low.wrapping_mul(inverse);
        let (_, mut reduction_carry) = n[0].carrying_mul_add(m, low, 0);
        for j in 1..width {
            let sum;
            (sum, carry) = a[j].carrying_mul_add(b, t[j], carry);
            (t[j - 1], reduction_carry) = n[j].carrying_mul_add(m, sum, reduction_carry);
        }
        (t[width - 1], overflow) = carry.carrying_add(reduction_carry, overflow);
    }
    overflow
}

/// The same steps with the two independent carry flags of ADX, which compilers do not use.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod adx {
    use super::Kernel;

    /// There is one for each power of p and of n in keys of 2,048, 3,072 and 4,096 bits.
    pub fn kernel(width: usize) -> Option<Kernel> {
        macro_rules! widths {
            ($($width:literal)*) => {
                match width {
                    $($width => Some(unrolled::<$width> as Kernel),)*
                    _ => None,
                }
            };
        }
        let supported = is_x86_feature_detected!("adx") && is_x86_feature_detected!("bmi2");
        widths!(16 24 32 48 64 72 96 128 144 192).filter(|_| supported)
    }

    fn unrolled<const WIDTH: usize>(t: &mut [u64], a: &[u64], b: &[u64], n: &[u64], inverse: u64) -> bool {
        let t: &mut [u64; WIDTH] = t.first_chunk_mut().expect("the product has the kernel's width");
        let [a, b, n]: [&[u64; WIDTH]; 3] =
            [a, b, n].map(|operand| operand.first_chunk().expect("an operand has the kernel's width"));
        t.fill(0);
        let mut overflow = false;
        for &b in b {
            let carry = row::<WIDTH, 0>(t, a, b);
            let reduction_carry = row::<WIDTH, 1>(t, n, t[0].wrapping_mul(inverse));
            (t[WIDTH - 1], overflow) = carry.carrying_add(reduction_carry, overflow);
        }
        overflow
    }

    /// Adds a·b to `t`, drops the lowest `DROP` limbs and returns the limb that is carried out.
    #[inline(always)]
    fn row<const WIDTH: usize, const DROP: usize>(t: &mut [u64; WIDTH], a: &[u64; WIDTH], b: u64) -> u64 {
        const { assert!(WIDTH.is_multiple_of(2) && DROP <= 1) };
        let carry;
        // SAFETY: only `kernel` hands this code out, after it has seen ADX and BMI2. Offsets run from 0 to
        // 8·(WIDTH − 1), so every access is inside `t` or `a`; the one store that would fall below `t` is left out.
        unsafe {
            std::arch::asm!(
                "xor {carry:e}, {carry:e}",
                ".set row_offset, 0",
                ".rept {pairs}",
                "mulx {high}, {low}, [{a} + row_offset]",
                "adcx {low}, {carry}",
                "adox {low}, [{t} + row_offset]",
                ".if row_offset >= {drop}",
                "mov [{t} + row_offset - {drop}], {low}",
                ".endif",
                "mulx {carry}, {low}, [{a} + row_offset + 8]",
                "adcx {low}, {high}",
                "adox {low}, [{t} + row_offset + 8]",
                "mov [{t} + row_offset + 8 - {drop}], {low}",
                ".set row_offset, row_offset + 16",
                ".endr",
                "mov {low:e}, 0",
                "adcx {carry}, {low}",
                "adox {carry}, {low}",
                pairs = const WIDTH / 2,
                drop = const 8 * DROP,
                t = in(reg) t.as_mut_ptr(),
                a = in(reg) a.as_ptr(),
                in("rdx") b,
                carry = out(reg) carry,
                low = out(reg) _,
                high = out(reg) _,
                options(nostack),
            );
        }
        carry
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fastest_kernel_matches_its_portable_twin() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for width in (8..=192).step_by(8) {
            for saturated in [0, 5, 9, 10] {
                let mut limb = |_| if rng.u8(..10) < saturated { u64::MAX } else { rng.u64(..) };
                let [a, b, n] = [(); 3].map(|()| (0..width).map(&mut limb).collect::<Vec<_>>());
                let inverse = rng.u64(..);
                let [fast, plain] = [fastest(width), portable].map(|kernel| {
                    let mut t = vec![1; width];
                    (kernel(&mut t, &a, &b, &n, inverse), t)
                });
                assert_eq!(fast, plain, "{width} limbs");
            }
        }
    }
}
