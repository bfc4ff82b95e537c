//! Minimum and equality on DGK ciphertexts, between an [`Evaluator`] who has the ciphertexts and a [`KeyHolder`] who
//! has the key. If both follow the protocol, neither learns anything. After Damgård, Geisler and Krøigaard, as used
//! by Erkin et al., "Privacy-preserving face recognition" (PETS 2009).
//!
//! Each method of one party runs against the method of the same name, or the mirror image, of the other.
//!
//! **The lesser of x and y**, both below 2^ℓ, takes two round trips for any number of pairs.
//!
//! 1. Let w = K·(2(y − x) + 1) with K = ⌊u/2^(ℓ+2)⌋, which is negative just when y < x. The evaluator sends
//!    z = w + r for r uniform modulo u, which hides w perfectly.
//! 2. The holder scales z, and the evaluator r, from modulo u down to ℓ + 3 bits. The wrap around u becomes the wrap
//!    of a subtraction, and K keeps w so far from 0 and u/2 that rounding cannot change its sign. That sign is the
//!    XOR of the two top bits and of whether z's other bits are less than r's; they are never equal.
//! 3. The holder encrypts those bits of z as digits in base 4, each one-hot. For each place the evaluator sums
//!    what is zero only if all higher digits agree and z's digit is the smaller, or, on a coin's toss, the larger.
//!    It multiplies the sums by random units and shuffles them. Whether one is zero is the holder's share t of the sign.
//! 4. With them come the differences between the two records, masked, and turned by the evaluator's share. The
//!    holder returns fresh encryptions of t and of t times each, from which the evaluator builds the lesser
//!    record.
//!
//! **A one-hot vector** for an encrypted index takes one. The evaluator sends index − i times a random unit for
//! every i, shuffled; the holder returns an encrypted one for the zero and an encrypted zero for the rest.

mod evaluator;
mod holder;
mod link;

use std::ops::Range;

pub use evaluator::Evaluator;
pub use holder::KeyHolder;

use crate::arithmetic::nat::Nat;
use crate::schemes::dgk::{FACTORS, MODULUS};

/// The most bits in values that are compared.
pub const MAX_VALUE_BITS: u32 = MODULUS.ilog2() - 2;

/// The longest one-hot vector: below it, a difference of indices is zero or a unit.
pub const MAX_ONE_HOT: usize = FACTORS[0] as usize;

const DIGIT_BITS: u32 = 2;
const RADIX: usize = 1 << DIGIT_BITS;

/// How values below 2^`bits` are compared.
#[derive(Clone, Copy)]
struct Scale {
    bits: u32,
}

impl Scale {
    fn new(bits: u32) -> Self {
        assert!(bits <= MAX_VALUE_BITS, "values of {bits} bits do not fit the plaintext space");
        Self { bits }
    }

    /// K.
    fn stretch(self) -> u64 {
        MODULUS >> (self.bits + 2)
    }

    fn digits(self) -> usize {
        (self.bits + 2).div_ceil(DIGIT_BITS) as usize
    }

    fn shrink(self, residue: &Nat) -> Share {
        let scaled = (&(residue * &Nat::from(1 << (self.bits + 3))) / &MODULUS.into()).limbs()[0];
        Share { top: (scaled >> (self.bits + 2)) as u8, rest: scaled & ((1 << (self.bits + 2)) - 1) }
    }
}

/// z or r, scaled down.
struct Share {
    top: u8,
    rest: u64,
}

impl Share {
    fn digit(&self, place: usize) -> u64 {
        self.rest >> (DIGIT_BITS * place as u32) & (RADIX as u64 - 1)
    }
}

/// The pairs in each level of a tournament among `records` records.
fn levels(records: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(records), |left| Some(left.div_ceil(2)))
        .map(|left| left / 2)
        .take_while(|&pairs| pairs > 0)
}

/// `0..len` in ranges of `size`.
fn pieces(len: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(size).map(move |start| start..len.min(start + size))
}

/// A matrix of weights, cut into tiles of sums and terms that take about a second each.
fn tiles(sums: usize, terms: usize) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let width = terms.clamp(1, 1 << 9);
    pieces(sums, (1 << 16) / width)
        .flat_map(move |sums| pieces(terms, width).map(move |terms| (sums.clone(), terms)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scaling_keeps_the_sign_under_every_kind_of_mask() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for scale in (1..=MAX_VALUE_BITS).map(Scale::new) {
            let top = (1i64 << scale.bits) - 1;
            for difference in [-top - 1, -top, -1, 0, 1, top] {
                let w = (scale.stretch() as i64 * (2 * difference + 1)).rem_euclid(MODULUS as i64) as u64;
                let edges = [0, 1, MODULUS / 2, MODULUS / 2 + 1, MODULUS - 1, MODULUS - w, MODULUS - w - 1];
                for r in edges.into_iter().chain((0..50).map(|_| rng.u64(..MODULUS))) {
                    let [z, r] = [(w + r) % MODULUS, r].map(|residue| scale.shrink(&residue.into()));
                    assert_ne!(z.rest, r.rest);
                    assert_eq!((z.top != r.top) != (z.rest < r.rest), difference < 0);
                }
            }
        }
    }
}
