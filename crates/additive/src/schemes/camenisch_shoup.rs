//! Camenisch and Shoup, "Practical verifiable encryption and decryption of discrete logarithms" (Crypto 2003).
//!
//! m, modulo n, is encrypted as (g^r, y^r·(1 + n)^m) mod n², where g is a random 2n-th power, under the decisional
//! composite residuosity assumption. The paper's third component, which stops chosen-ciphertext attacks, would
//! also stop addition. It is left out, so this variant resists chosen plaintexts only.

use super::families::{elgamal, safe_elgamal};
use super::{Additive, Encryption, Numbers, SLACK_BITS, Trapdoor};
use crate::Result;
use crate::arithmetic::binomial::Binomial;
use crate::arithmetic::nat::Nat;
use crate::arithmetic::powers::pow;
use crate::arithmetic::primes::Search;

pub struct CamenischShoup;

impl Additive for CamenischShoup {
    fn generate(&self, bits: u32, search: &mut Search) -> Result<Numbers> {
        safe_elgamal::generate(bits, |n| n + n, search)
    }

    fn encryption(&self, bits: u32, public: &[Nat]) -> Option<Encryption> {
        safe_elgamal::encryption(bits, public, bits + SLACK_BITS)
    }

    fn trapdoor(&self, _: u32, public: &[Nat], secret: &[Nat]) -> Option<Box<dyn Trapdoor>> {
        let f = Binomial::new(&public[0], 1)?;
        // Squaring first keeps an element of order two from testing the secret's parity.
        let half = (&f.order + 1).half();
        elgamal::trapdoor(f.ring.clone(), secret, move |power| {
            Some(&(&f.log(&pow(&*f.ring, power, &2.into()))? * &half) % &f.order)
        })
    }
}
