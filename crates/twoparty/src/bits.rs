//! Vectors of bits, and words packed to their width.

use std::fmt;
use std::ops::{BitAnd, BitXor, Not};

/// A vector of bits, 64 to a limb: usually one party's shares of as many secret bits.
///
/// `^`, `&` and `!` work on references, lane by lane, and are local.
#[derive(Clone, Default)]
pub struct Bits {
    /// Zero beyond `len`.
    limbs: Vec<u64>,
    len: usize,
}

impl Bits {
    /// `len` zeros.
    pub fn zeros(len: usize) -> Self {
        Self::from_limbs(Vec::new(), len)
    }

    /// How many bits there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The bit at `at`, as 0 or 1.
    #[inline]
    pub fn get(&self, at: usize) -> u32 {
        (self.limbs[at / 64] >> (at % 64)) as u32 & 1
    }

    /// Each bit, as 0 or 1.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        (0..self.len).map(|at| self.get(at))
    }

    /// The `len` bits from `start` on, with zeros past the end.
    pub fn slice(&self, start: usize, len: usize) -> Self {
        let limb = |at: usize| u128::from(self.limbs.get(at).copied().unwrap_or(0));
        let limbs = (start / 64..).take(len.div_ceil(64));
        Self::from_limbs(
            limbs.map(|at| ((limb(at) | limb(at + 1) << 64) >> (start % 64)) as u64).collect(),
            len,
        )
    }

    /// All of `parts`, one after another.
    pub fn concat<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        for part in parts {
            let (start, shift) = (all.len / 64, all.len % 64);
            all.limbs.resize(start + part.limbs.len() + 1, 0);
            for (at, &limb) in (start..).zip(&part.limbs) {
                let wide = u128::from(limb) << shift;
                all.limbs[at] |= wide as u64;
                all.limbs[at + 1] = (wide >> 64) as u64;
            }
            all.len += part.len;
        }
        Self::from_limbs(all.limbs, all.len)
    }

    /// Cuts or pads `limbs` to `len` bits.
    pub(crate) fn from_limbs(mut limbs: Vec<u64>, len: usize) -> Self {
        limbs.resize(len.div_ceil(64), 0);
        if let Some(last) = limbs.last_mut() {
            *last &= u64::MAX >> (len.wrapping_neg() % 64);
        }
        Self { limbs, len }
    }

    /// The first `len` bits of `bytes`.
    pub(crate) fn from_bytes(bytes: &[u8], len: usize) -> Self {
        Self::from_limbs(bytemuck::pod_collect_to_vec(bytes), len)
    }

    /// All ones if the bit at `at` is set, without a branch.
    pub(crate) fn mask(&self, at: usize) -> u32 {
        crate::ot::block::mask(self.get(at).into()) as u32
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.limbs)[..self.len.div_ceil(8)]
    }

    /// The low `count` bit planes of `words`: plane `i` holds bit `i` of each.
    pub(crate) fn planes(words: &[u32], count: usize) -> Vec<Self> {
        let mut planes = vec![Vec::new(); count];
        for words in words.chunks(128) {
            let mut square = [0; 64];
            for (at, &word) in words.iter().enumerate() {
                square[at % 64] |= u64::from(word) << (at / 64 * 32);
            }
            transpose(&mut square);
            for (bit, plane) in planes.iter_mut().enumerate() {
                plane.extend([square[bit], square[32 + bit]]);
            }
        }
        planes.into_iter().map(|limbs| Self::from_limbs(limbs, words.len())).collect()
    }

    fn zip(&self, other: &Self, gate: impl Fn(u64, u64) -> u64) -> Self {
        assert_eq!(self.len, other.len, "both sides of a gate have as many lanes");
        Self {
            limbs: self.limbs.iter().zip(&other.limbs).map(|(&a, &b)| gate(a, b)).collect(),
            len: self.len,
        }
    }
}

/// Collects the lowest bit of each word.
impl FromIterator<u32> for Bits {
    fn from_iter<I: IntoIterator<Item = u32>>(words: I) -> Self {
        let (mut limbs, mut limb, mut len) = (Vec::new(), 0, 0);
        for word in words {
            limb |= u64::from(word & 1) << (len % 64);
            len += 1;
            if len % 64 == 0 {
                limbs.push(std::mem::take(&mut limb));
            }
        }
        limbs.push(limb);
        Self::from_limbs(limbs, len)
    }
}

impl BitXor for &Bits {
    type Output = Bits;

    fn bitxor(self, other: Self) -> Bits {
        self.zip(other, |a, b| a ^ b)
    }
}

impl BitAnd for &Bits {
    type Output = Bits;

    fn bitand(self, other: Self) -> Bits {
        self.zip(other, |a, b| a & b)
    }
}

impl Not for &Bits {
    type Output = Bits;

    fn not(self) -> Bits {
        Bits::from_limbs(self.limbs.iter().map(|limb| !limb).collect(), self.len)
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bits").field("len", &self.len).finish_non_exhaustive()
    }
}

/// Transposes a square of bits, by swapping ever smaller corners.
pub(crate) fn transpose(square: &mut [u64; 64]) {
    for width in [32, 16, 8, 4, 2, 1] {
        let low_halves = u64::MAX / ((1 << width) + 1);
        for rows in square.chunks_exact_mut(2 * width) {
            let (upper, lower) = rows.split_at_mut(width);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let swap = (*upper >> width ^ *lower) & low_halves;
                *upper ^= swap << width;
                *lower ^= swap;
            }
        }
    }
}

/// The low `bits` of each word, with no gaps.
pub(crate) fn pack(words: &[u32], bits: u32) -> Vec<u8> {
    assert!((1..=32).contains(&bits), "words have 1 to 32 bits");
    let len = (words.len() * bits as usize).div_ceil(8);
    let mut bytes = vec![0; len + 8];
    let (mut at, mut held, mut count) = (0, 0, 0);
    for &word in words {
        held |= u64::from(word & u32::MAX >> (32 - bits)) << count;
        count += bits;
        bytes[at..at + 8].copy_from_slice(&held.to_le_bytes());
        at += count as usize / 8;
        held >>= count & !7;
        count %= 8;
    }
    bytes.truncate(len);
    bytes
}

/// The `count` words that [`pack`] made `bytes` from.
pub(crate) fn unpack(bytes: &[u8], bits: u32, count: usize) -> Vec<u32> {
    let padded = [bytes, &[0; 8]].concat();
    let word = |start: usize| bytemuck::pod_read_unaligned::<u64>(&padded[start / 8..][..8]) >> (start % 8);
    (0..count).map(|at| word(at * bits as usize) as u32 & u32::MAX >> (32 - bits)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_plain_vectors() {
        let mut rng = fastrand::Rng::with_seed(1);
        for len in 0..300 {
            let words: Vec<u32> = (0..len).map(|_| rng.u32(..)).collect();
            let bits = rng.u32(1..=32);
            let low: Vec<u32> = words.iter().map(|word| word & u32::MAX >> (32 - bits)).collect();
            assert_eq!(unpack(&pack(&words, bits), bits, len), low);
            for (bit, plane) in Bits::planes(&words, 32).iter().enumerate() {
                assert!(plane.iter().eq(words.iter().map(|word| word >> bit & 1)));
            }
            let (all, cut) = (Bits::from_iter(words), rng.usize(..=len));
            assert!(all.slice(cut, len).iter().eq(all.iter().skip(cut).chain(vec![0; cut])));
            let joined = Bits::concat([&all.slice(0, cut), &Bits::zeros(0), &all.slice(cut, len - cut)]);
            assert_eq!(joined.as_bytes(), all.as_bytes());
        }
    }
}
