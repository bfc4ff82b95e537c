//! Damgård, Geisler and Krøigaard, "Efficient and secure comparison for on-line auctions" (ACISP 2007), with the
//! keys of their "A correction to 'Efficient and secure comparison for on-line auctions'" (2008).
//!
//! m, modulo u, is encrypted as g^m·h^r mod n. Modulo p the order of g is u·v_p and that of h is the secret prime
//! v_p; likewise modulo q, with another prime v_q. The assumption is that powers of h look like powers of g.
//! Raising to v_p modulo p removes the noise, so testing for zero is one short exponentiation.
//!
//! The paper's u is a small prime. Ours must hold whole distances, so it is the product of two: decrypting then
//! takes some 200 multiplications, where a prime of that size would take 60,000.

use std::sync::Arc;

use hushmatch_base::Prg;

use super::families::{FRESH, factors_of, residues};
use super::{Additive, Encryption, Numbers, Trapdoor};
use crate::Result;
use crate::arithmetic::crt::{Crt, Half, SplitBase};
use crate::arithmetic::group::{Element, Group};
use crate::arithmetic::logarithm::Logarithm;
use crate::arithmetic::nat::Nat;
use crate::arithmetic::powers::{FixedBase, pow};
use crate::arithmetic::primes::{Form, Search};
use crate::arithmetic::ring::Ring;

/// The prime factors of u, the smaller first.
pub const FACTORS: [u64; 2] = [131_063, 131_071];
/// The plaintext modulus u, just under 2^34.
pub const MODULUS: u64 = FACTORS[0] * FACTORS[1];

/// The key is (n, g, h), with secret (p, q, v_p, v_q).
pub struct Dgk;

/// The length t of v_p and v_q: twice the security level.
fn subgroup_bits(bits: u32) -> u32 {
    match bits {
        ..1024 => 128,
        1024..=2048 => 224,
        2049..=3072 => 256,
        _ => 320,
    }
}

/// 2.5t, which is t/2 more than the order of h has.
fn randomiser_bits(bits: u32) -> u32 {
    5 * subgroup_bits(bits) / 2
}

fn parse(bits: u32, public: &[Nat]) -> Option<(Arc<Ring>, Element, Element)> {
    let (h, rest) = public.split_last()?;
    let (ring, g) = residues::parse(bits, rest)?;
    ring.import(h).map(|h| (ring, g, h))
}

impl Additive for Dgk {
    fn generate(&self, bits: u32, search: &mut Search) -> Result<Numbers> {
        let [v_p, v_q] = search.factors(2 * subgroup_bits(bits), [&Form::any(); 2])?;
        let forms = [&v_p, &v_q].map(|v| Form::above_multiple_of(&(v * &MODULUS.into())));
        let [p, q] = search.factors(bits, forms.each_ref())?;
        let crt = Crt::new(&p, &q).expect(FRESH);
        let [g, h] = [MODULUS, 1].map(|u| {
            crt.join(&[(&p, &v_p), (&q, &v_q)].map(|(prime, v)| {
                let field = Ring::new(prime).expect(FRESH);
                let cofactor = &(prime - 1) / &(v * &u.into());
                field.leave(&pow(&*field, &search.non_residue(&field, &FACTORS), &cofactor))
            }))
        });
        Ok(Numbers { public: vec![&p * &q, g, h], secret: vec![p, q, v_p, v_q] })
    }

    fn encryption(&self, bits: u32, public: &[Nat]) -> Option<Encryption> {
        let (ring, g, h) = parse(bits, public)?;
        let g = FixedBase::new(ring.clone(), g, MODULUS.ilog2() + 1);
        let h = FixedBase::new(ring.clone(), h, randomiser_bits(bits));
        Some(Encryption {
            group: ring,
            modulus: MODULUS.into(),
            embed: Box::new(move |m| g.pow(m)),
            noise: Box::new(move |prg| h.random(prg)),
        })
    }

    fn trapdoor(&self, bits: u32, public: &[Nat], secret: &[Nat]) -> Option<Box<dyn Trapdoor>> {
        let (ring, g, h) = parse(bits, public)?;
        let [primes @ .., v_p, v_q] = secret else { return None };
        let [p, q] = factors_of(ring.modulus(), primes)?;
        let half = |prime: &Nat, v: &Nat| {
            let ring = Ring::new(prime).filter(|_| v.bits() == subgroup_bits(bits))?;
            Some(Half { group: ring.clone(), ring, order: v.clone() })
        };
        Some(Box::new(Subgroups {
            h: SplitBase::new(&[half(p, v_p)?, half(q, v_q)?], &h, randomiser_bits(bits))?,
            logarithm: Logarithm::new(&ring, &g, p, v_p.clone(), &FACTORS)?,
        }))
    }
}

struct Subgroups {
    h: SplitBase,
    logarithm: Logarithm,
}

impl Trapdoor for Subgroups {
    fn decrypt(&self, ciphertext: &[u64]) -> Option<Nat> {
        self.logarithm.solve_vartime(ciphertext)
    }

    fn is_zero(&self, ciphertext: &[u64]) -> bool {
        self.logarithm.is_zero(ciphertext)
    }

    fn noise(&self, prg: &mut Prg) -> Option<Element> {
        Some(self.h.random(prg))
    }
}
