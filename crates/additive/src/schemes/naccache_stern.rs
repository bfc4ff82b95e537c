//! Naccache and Stern, "A new public key cryptosystem based on higher residues" (CCS 1998), in its probabilistic
//! variant.
//!
//! m, modulo σ, is encrypted as g^m·x^σ mod n, under the assumption that σ-th powers look like other residues.
//! σ is the product of the odd primes up to 173. Every other one divides p − 1 and the rest divide q − 1, each
//! dividing φ(n) exactly once, so m is found one small prime at a time.

use super::families::residues;
use super::{Additive, Encryption, Numbers, Trapdoor};
use crate::Result;
use crate::arithmetic::crt::Crt;
use crate::arithmetic::nat::{Nat, product};
use crate::arithmetic::primes::{Form, Search, odd_primes_below};

pub struct NaccacheStern;

fn small_primes() -> Vec<u64> {
    odd_primes_below(174)
}

/// The small primes of p, and those of q.
fn shares() -> [Vec<u64>; 2] {
    [0, 1].map(|side| small_primes().into_iter().skip(side).step_by(2).collect())
}

impl Additive for NaccacheStern {
    fn generate(&self, bits: u32, search: &mut Search) -> Result<Numbers> {
        let (all, shares) = (&small_primes(), shares());
        let parts = shares.each_ref().map(|share| product(share));
        let no_more = parts.each_ref().map(|part| {
            move |prime: &Nat| {
                let rest = &(prime - 1) / part;
                all.iter().all(|&small| rest.rem_small(small) != 0)
            }
        });
        let forms = [0, 1].map(|side| Form::above_multiple_of(&parts[side]).such_that(&no_more[side]));
        Ok(residues::key(search.factors(bits, forms.each_ref())?, [&shares[0], &shares[1]], search))
    }

    fn encryption(&self, bits: u32, public: &[Nat]) -> Option<Encryption> {
        residues::encryption(bits, public, product(&small_primes()))
    }

    fn trapdoor(&self, bits: u32, public: &[Nat], secret: &[Nat]) -> Option<Box<dyn Trapdoor>> {
        let shares = shares();
        let [p, q] = [0, 1].map(|side| residues::logarithm(bits, public, secret, side, &shares[side]));
        let (p, q, crt) = (p?, q?, Crt::new(&product(&shares[0]), &product(&shares[1]))?);
        Some(Box::new(move |ciphertext: &[u64]| {
            Some(crt.join(&[p.solve_vartime(ciphertext)?, q.solve_vartime(ciphertext)?]))
        }))
    }
}
