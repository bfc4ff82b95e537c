//! Polynomials and fractions as bytes.

use bytemuck::cast;

use crate::buffer::Wiped;
use crate::poly::{Ntt, Poly};
use crate::prime::PRIME_BITS;
use crate::ring::{DEGREE, Ring};
use crate::simd::{LANES, Vector};

/// Sixteen vectors travel as fifteen: the last is dealt out over the two spare bits of the others.
const CARRIERS: usize = 15;

type Packed = [[u8; size_of::<Vector>()]; CARRIERS];

/// The length of a packed polynomial.
pub fn poly_bytes(ring: Ring) -> usize {
    ring.vectors() / (CARRIERS + 1) * size_of::<Packed>()
}

pub fn write_poly(poly: &Poly<Ntt>, out: &mut [u8]) {
    let runs = poly.vectors().as_chunks::<{ CARRIERS + 1 }>().0;
    on_best_lanes!(|_| for (run, packed) in runs.iter().zip(bytemuck::cast_slice_mut::<_, Packed>(out)) {
        for i in 0..CARRIERS {
            let mut words = run[i];
            for lane in 0..LANES {
                words[lane] |= run[CARRIERS][lane] >> (2 * i) << PRIME_BITS;
            }
            packed[i] = cast(words);
        }
    });
}

/// `None` if a residue is not below its prime.
pub fn read_poly(ring: Ring, bytes: &[u8]) -> Option<Poly<Ntt>> {
    let mut poly = Poly::zero(ring);
    let runs = poly.vectors_mut().as_chunks_mut::<{ CARRIERS + 1 }>().0;
    on_best_lanes!(|_| for (run, packed) in runs.iter_mut().zip(bytemuck::cast_slice::<_, Packed>(bytes)) {
        let mut dealt = [0; LANES];
        for i in 0..CARRIERS {
            let mut words: Vector = cast(packed[i]);
            for lane in 0..LANES {
                dealt[lane] |= words[lane] >> PRIME_BITS << (2 * i);
                words[lane] &= (1 << PRIME_BITS) - 1;
            }
            run[i] = words;
        }
        run[CARRIERS] = dealt;
    });
    let reduced = poly.residues().all(|(prime, residue)| {
        on_best_lanes!(|_| residue.as_flattened().iter().fold(0, |largest, &word| word.max(largest)))
            < prime.0
    });
    reduced.then_some(poly)
}

/// How many of a fraction's top bits are sent in a response.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Response {
    Bits32,
    Bits40,
}

impl Response {
    /// The bytes of one fraction.
    pub fn bytes(self) -> usize {
        match self {
            Self::Bits32 => 4,
            Self::Bits40 => 5,
        }
    }

    /// The bytes of a whole polynomial.
    pub fn poly_bytes(self) -> usize {
        DEGREE * self.bytes()
    }

    /// Rounds as many `fractions` as fill `out`.
    pub fn write<'a>(self, fractions: impl Iterator<Item = &'a u64>, out: &mut [u8]) {
        match self {
            Self::Bits32 => write_fractions::<4>(fractions, out),
            Self::Bits40 => write_fractions::<5>(fractions, out),
        }
    }

    pub fn read(self, bytes: &[u8]) -> Wiped<u64> {
        match self {
            Self::Bits32 => read_fractions::<4>(bytes),
            Self::Bits40 => read_fractions::<5>(bytes),
        }
    }
}

fn write_fractions<'a, const BYTES: usize>(fractions: impl Iterator<Item = &'a u64>, out: &mut [u8]) {
    for (out, fraction) in out.as_chunks_mut::<BYTES>().0.iter_mut().zip(fractions) {
        let rounded = fraction.wrapping_add(1 << (63 - 8 * BYTES));
        out.copy_from_slice(&rounded.to_le_bytes()[8 - BYTES..]);
    }
}

fn read_fractions<const BYTES: usize>(bytes: &[u8]) -> Wiped<u64> {
    let mut fractions = Wiped::zeroed(bytes.len() / BYTES);
    for (fraction, top) in fractions.iter_mut().zip(bytes.as_chunks::<BYTES>().0) {
        let mut bytes = [0; 8];
        bytes[8 - BYTES..].copy_from_slice(top);
        *fraction = u64::from_le_bytes(bytes);
    }
    fractions
}
