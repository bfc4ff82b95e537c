//! Paillier, "Public-key cryptosystems based on composite degree residuosity classes" (Eurocrypt 1999).
//!
//! m is encrypted as (1 + n)^m·h^r mod n², under the decisional composite residuosity assumption. The key's h is a
//! random n-th power: a fixed base, so that tables apply, with r long enough to cover all that h generates. Any
//! other n-th power decrypts too. Decryption works modulo both primes, since an answer modulo p alone would give p
//! away to whoever chose the ciphertext.

use std::sync::Arc;

use super::families::{BothPrimes, FRESH, factors_of, sized};
use super::{Additive, Encryption, Numbers, SLACK_BITS, Trapdoor};
use crate::Result;
use crate::arithmetic::binomial::Binomial;
use crate::arithmetic::crt::{Crt, Half, SplitBase};
use crate::arithmetic::group::{Element, Group};
use crate::arithmetic::nat::Nat;
use crate::arithmetic::powers::{FixedBase, pow};
use crate::arithmetic::primes::{Form, Search};
use crate::arithmetic::ring::Ring;

pub const PAILLIER: CompositeResiduosity = CompositeResiduosity { s: 1 };

/// Plaintexts modulo n^s and ciphertexts modulo n^(s+1). The key is (n, h), with secret (p, q).
pub struct CompositeResiduosity {
    pub s: u32,
}

impl CompositeResiduosity {
    fn parse(&self, bits: u32, public: &[Nat]) -> Option<(Binomial, Element)> {
        let [n, h] = public else { return None };
        let g = Binomial::new(sized(n, bits)?, self.s)?;
        g.ring.import(h).map(|h| (g, h))
    }
}

impl Additive for CompositeResiduosity {
    fn generate(&self, bits: u32, search: &mut Search) -> Result<Numbers> {
        let [p, q] = search.factors(bits, [&Form::any(); 2])?;
        let n = &p * &q;
        let Binomial { ring, order, .. } = Binomial::new(&n, self.s).expect(FRESH);
        let h = pow(&*ring, &ring.random(&mut search.prg), &order);
        Ok(Numbers { public: vec![n, ring.export(&h)], secret: vec![p, q] })
    }

    fn encryption(&self, bits: u32, public: &[Nat]) -> Option<Encryption> {
        let (g, h) = self.parse(bits, public)?;
        let h = FixedBase::new(g.ring.clone(), h, bits + SLACK_BITS);
        Some(Encryption {
            group: g.ring.clone(),
            modulus: g.order.clone(),
            embed: Box::new(move |m| g.power(m)),
            noise: Box::new(move |prg| h.random(prg)),
        })
    }

    fn trapdoor(&self, bits: u32, public: &[Nat], secret: &[Nat]) -> Option<Box<dyn Trapdoor>> {
        let (g, h) = self.parse(bits, public)?;
        let [p, q] =
            factors_of(&public[0], secret)?.map(|prime| Side::new(&g.ring, prime, self.s, &public[0]));
        let sides = [p?, q?];
        let halves = sides.each_ref().map(|Side { units, exponent, .. }| Half {
            ring: units.ring.clone(),
            group: units.ring.clone(),
            order: exponent.clone(),
        });
        Some(Box::new(BothPrimes {
            plaintexts: Crt::new(&sides[0].units.order, &sides[1].units.order)?,
            noise: SplitBase::new(&halves, &h, bits + SLACK_BITS)?,
            sides,
        }))
    }
}

/// Decryption modulo one prime's power.
struct Side {
    whole: Arc<Ring>,
    units: Binomial,
    /// p − 1, which removes the noise.
    exponent: Nat,
    /// The inverse of the logarithm that the plaintext 1 gives.
    scale: Nat,
}

impl Side {
    fn new(whole: &Arc<Ring>, prime: &Nat, s: u32, n: &Nat) -> Option<Self> {
        let (units, exponent) = (Binomial::new(prime, s)?, prime - 1);
        let scale = (&units.log(&units.ring.enter(&(n + 1)))? * &exponent).invert(&units.order)?;
        Some(Self { whole: whole.clone(), units, exponent, scale })
    }
}

impl Trapdoor for Side {
    fn decrypt(&self, ciphertext: &[u64]) -> Option<Nat> {
        let ring = &*self.units.ring;
        let log = self.units.log(&pow(ring, &ring.project(&self.whole, ciphertext), &self.exponent))?;
        Some(&(&log * &self.scale) % &self.units.order)
    }
}
