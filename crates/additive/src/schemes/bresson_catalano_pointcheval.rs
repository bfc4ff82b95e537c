//! Bresson, Catalano and Pointcheval, "A simple public-key cryptosystem with a double trapdoor decryption
//! mechanism and its applications" (Asiacrypt 2003).
//!
//! m, modulo n, is encrypted as (g^r, h^r·(1 + mn)) mod n², under the decisional Diffie-Hellman assumption among
//! the squares, which g generates. The factors of n are the paper's second trapdoor: they are wiped as soon as n
//! is made.

use super::families::{elgamal, safe_elgamal};
use super::{Additive, Encryption, Numbers, SLACK_BITS, Trapdoor};
use crate::Result;
use crate::arithmetic::binomial::Binomial;
use crate::arithmetic::nat::Nat;
use crate::arithmetic::primes::Search;

pub struct BressonCatalanoPointcheval;

impl Additive for BressonCatalanoPointcheval {
    fn generate(&self, bits: u32, search: &mut Search) -> Result<Numbers> {
        safe_elgamal::generate(bits, |_| 2.into(), search)
    }

    fn encryption(&self, bits: u32, public: &[Nat]) -> Option<Encryption> {
        safe_elgamal::encryption(bits, public, 2 * bits + SLACK_BITS)
    }

    fn trapdoor(&self, _: u32, public: &[Nat], secret: &[Nat]) -> Option<Box<dyn Trapdoor>> {
        let f = Binomial::new(&public[0], 1)?;
        elgamal::trapdoor(f.ring.clone(), secret, move |power| f.log(power))
    }
}
