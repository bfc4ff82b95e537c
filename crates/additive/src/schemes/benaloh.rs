//! Benaloh, "Dense probabilistic encryption" (SAC 1994), with the keys of Fousse, Lafourcade and Alnuaimi,
//! "Benaloh's dense probabilistic encryption revisited" (Africacrypt 2011).
//!
//! m, modulo r, is encrypted as y^m·x^r mod n, under the assumption that r-th powers look like other residues.
//! r divides p − 1 exactly once and does not divide q − 1. The correction asks that y be no ℓ-th power for any
//! prime ℓ that divides r; ours is prime, which leaves one condition.

use super::families::residues;
use super::{Additive, Encryption, Numbers, Trapdoor};
use crate::Result;
use crate::arithmetic::nat::Nat;
use crate::arithmetic::primes::{Form, Search};

/// The least prime of 32 bits.
const R: u64 = (1 << 31) + 11;

pub struct Benaloh;

impl Additive for Benaloh {
    fn generate(&self, bits: u32, search: &mut Search) -> Result<Numbers> {
        let (once, never) = (|p: &Nat| p.rem_small(R * R) != 1, |q: &Nat| q.rem_small(R) != 1);
        let forms = [&Form::above_multiple_of(&R.into()).such_that(&once), &Form::any().such_that(&never)];
        Ok(residues::key(search.factors(bits, forms)?, [&[R], &[]], search))
    }

    fn encryption(&self, bits: u32, public: &[Nat]) -> Option<Encryption> {
        residues::encryption(bits, public, R.into())
    }

    fn trapdoor(&self, bits: u32, public: &[Nat], secret: &[Nat]) -> Option<Box<dyn Trapdoor>> {
        let logarithm = residues::logarithm(bits, public, secret, 0, &[R])?;
        Some(Box::new(move |ciphertext: &[u64]| logarithm.solve_vartime(ciphertext)))
    }
}
