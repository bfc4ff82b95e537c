//! Finding lines and spelling integers, in a few instructions each.

use std::iter;
use std::ops::Range;

/// Whether `bytes` are UTF-8 with no NUL, which would betray UTF-16 or a binary file.
pub fn is_text(bytes: &[u8]) -> bool {
    // One pass settles it for ASCII: only NUL and the bytes from 0x80 up have a top bit here.
    let bits = bytes.iter().fold(0, |bits, &byte| bits | byte | byte.wrapping_sub(1));
    bits < 0x80 || (!bytes.contains(&0) && str::from_utf8(bytes).is_ok())
}

/// Where each line that is not blank lies, less the white space around it. LF, CR or the end of `text` ends one.
#[inline(always)]
pub fn line_spans(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let (mut start, mut group, mut ends) = (0, 0, line_ends(text));
    iter::from_fn(move || {
        loop {
            while ends == 0 {
                group += 64;
                ends = line_ends(text.get(group..)?);
            }
            let line = start..group + ends.trailing_zeros() as usize;
            (start, ends) = (line.end + 1, ends & (ends - 1));
            match &text[line.clone()] {
                [] => {}
                [b'!'..=u8::MAX, .., b'!'..=u8::MAX] => return Some(line),
                padded => {
                    let (end, len) = (line.start + padded.trim_ascii_end().len(), padded.trim_ascii().len());
                    if len > 0 {
                        return Some(end - len..end);
                    }
                }
            }
        }
    })
}

/// One bit for each line's end among the next 64 bytes.
#[inline(always)]
fn line_ends(text: &[u8]) -> u64 {
    let Some(group) = text.first_chunk::<64>() else {
        return text.iter().rev().fold(1, |bits, &byte| bits << 1 | u64::from(is_line_end(byte)));
    };
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::core_arch::x86::Sse2::try_new() {
        let [lf, cr] = [b'\n', b'\r'].map(|byte| simd._mm_set1_epi8(byte as i8));
        return group.as_chunks::<16>().0.iter().rev().fold(0, |bits, &bytes| {
            let bytes = bytemuck::cast(bytes);
            let ends = simd._mm_or_si128(simd._mm_cmpeq_epi8(bytes, lf), simd._mm_cmpeq_epi8(bytes, cr));
            bits << 16 | u64::from(simd._mm_movemask_epi8(ends) as u16)
        });
    }
    portable_line_ends(group)
}

/// The comparisons compile to vector instructions on any processor, and a product gathers eight flags.
#[inline(always)]
fn portable_line_ends(group: &[u8; 64]) -> u64 {
    let flags: [u8; 64] = std::array::from_fn(|at| is_line_end(group[at]).into());
    let gather = |&flags| u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, flags| bits << 8 | gather(flags))
}

fn is_line_end(byte: u8) -> bool {
    (byte == b'\n') | (byte == b'\r')
}

/// The decimal digits of a number below 10^15, the first in the lowest byte, and how many there are.
#[inline(always)]
pub fn digits(value: u64) -> (u128, usize) {
    const E8: u64 = 100_000_000;
    const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);
    let eight = |value: u32| {
        let [first, second] = [value / 10_000, value % 10_000].map(|four| FOUR_DIGITS[four as usize]);
        u64::from(second) << 32 | u64::from(first)
    };
    let significant = |digits: u64| {
        let zeros = (digits | 1 << 56).trailing_zeros() & !7;
        ((digits | ZEROS) >> zeros, 64 - zeros)
    };
    if value < E8 {
        let (text, bits) = significant(eight(value as u32));
        return (text.into(), bits as usize / 8);
    }
    let ((head, bits), tail) = (significant(eight((value / E8) as u32)), eight((value % E8) as u32) | ZEROS);
    (u128::from(tail >> (64 - bits)) << 64 | u128::from(tail << bits | head), bits as usize / 8 + 8)
}

/// The digits of each number below 10,000, one a byte.
static FOUR_DIGITS: [u32; 10_000] = {
    let mut table = [0; 10_000];
    let mut n = 0;
    while n < 10_000 {
        table[n as usize] = (n / 1000) | (n / 100 % 10) << 8 | (n / 10 % 10) << 16 | (n % 10) << 24;
        n += 1;
    }
    table
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kernels_find_the_same_line_ends() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let group = std::array::from_fn(|_| rng.u8(8..16) | rng.u8(..2) << 7);
            assert_eq!(line_ends(&group), portable_line_ends(&group));
        }
    }
}
