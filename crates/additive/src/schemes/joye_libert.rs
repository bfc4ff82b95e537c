//! Joye and Libert, "Efficient cryptosystems from 2^k-th power residue symbols" (Eurocrypt 2013).
//!
//! m, modulo 2^k, is encrypted as y^m·x^(2^k) mod n, under variants of the quadratic residuosity assumption.
//! p is 1 modulo 2^k, q is 3 modulo 4, and y is a square modulo neither, so every ciphertext has Jacobi symbol 1.
//! The key gives away the low k bits of p, so k stays far below the quarter of n's length that would factor it.

use super::families::residues;
use super::{Additive, Encryption, Numbers, Trapdoor};
use crate::Result;
use crate::arithmetic::nat::Nat;
use crate::arithmetic::primes::{Form, Search};

const K: u32 = 128;

pub struct JoyeLibert;

impl Additive for JoyeLibert {
    fn generate(&self, bits: u32, search: &mut Search) -> Result<Numbers> {
        let forms = [&Form::congruent(1, Nat::power_of_two(K)), &Form::congruent(3, 4)];
        Ok(residues::key(search.factors(bits, forms)?, [&[2], &[2]], search))
    }

    fn encryption(&self, bits: u32, public: &[Nat]) -> Option<Encryption> {
        residues::encryption(bits, public, Nat::power_of_two(K))
    }

    fn trapdoor(&self, bits: u32, public: &[Nat], secret: &[Nat]) -> Option<Box<dyn Trapdoor>> {
        let bytewise = residues::logarithm(bits, public, secret, 0, &[256; K as usize / 8])?;
        Some(Box::new(move |ciphertext: &[u64]| bytewise.solve_vartime(ciphertext)))
    }
}
