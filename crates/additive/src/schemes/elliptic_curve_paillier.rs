//! Galbraith, "Elliptic curve Paillier schemes" (Journal of Cryptology, 2002).
//!
//! On a curve modulo n² the points P_m = (mn : 1 : 0) add as their m do modulo n. m is encrypted as P_m + rQ, where
//! Q is a multiple of n, under the elliptic analogue of the composite residuosity assumption. Multiplying by the
//! curve's secret order modulo n removes rQ.
//!
//! The curve is y² = x³ + b and both primes are 5 modulo 12. So it has p + 1 points modulo p, with no counting, and
//! that is twice an odd number: Q is also a double, which keeps every ciphertext where addition is complete.

use std::sync::Arc;

use super::families::{BothPrimes, FRESH, factors_of, sized};
use super::{Additive, Encryption, Numbers, SLACK_BITS, Trapdoor};
use crate::Result;
use crate::arithmetic::crt::{Crt, Half, SplitBase};
use crate::arithmetic::curve::Curve;
use crate::arithmetic::group::{Element, Group, zeros};
use crate::arithmetic::nat::Nat;
use crate::arithmetic::powers::{FixedBase, pow};
use crate::arithmetic::primes::{Form, Search};
use crate::arithmetic::ring::Ring;

/// The key is (n, b, Q), with secret (p, q).
pub struct EllipticCurvePaillier;

fn parse(bits: u32, public: &[Nat]) -> Option<(Arc<Ring>, Arc<Curve>, Element)> {
    let [n, b, point] = public else { return None };
    let ring = Ring::new(&sized(n, bits)?.pow(2))?;
    let curve = Curve::new(ring.clone(), ring.import(b)?);
    curve.import(point).map(|point| (ring, curve, point))
}

impl Additive for EllipticCurvePaillier {
    fn generate(&self, bits: u32, search: &mut Search) -> Result<Numbers> {
        let [p, q] = search.factors(bits, [&Form::congruent(5, 12); 2])?;
        let n = &p * &q;
        let ring = Ring::new(&n.pow(2)).expect(FRESH);
        let (curve, point) =
            Curve::through(ring.clone(), &ring.random(&mut search.prg), &ring.random(&mut search.prg));
        let point = pow(&*curve, &curve.mul(&point, &point), &n);
        Ok(Numbers { public: vec![n, ring.export(curve.b()), curve.export(&point)], secret: vec![p, q] })
    }

    fn encryption(&self, bits: u32, public: &[Nat]) -> Option<Encryption> {
        let (ring, curve, point) = parse(bits, public)?;
        let point = FixedBase::new(curve.clone(), point, bits + SLACK_BITS);
        let n = public[0].clone();
        Some(Encryption {
            group: curve.clone(),
            modulus: n.clone(),
            embed: Box::new(move |m| curve.point(&ring.enter(&(m * &n)), &zeros(ring.width()))),
            noise: Box::new(move |prg| point.random(prg)),
        })
    }

    fn trapdoor(&self, bits: u32, public: &[Nat], secret: &[Nat]) -> Option<Box<dyn Trapdoor>> {
        let (whole, curve, point) = parse(bits, public)?;
        let [p, q] = factors_of(&public[0], secret)?;
        let side = |prime: &Nat, other: &Nat| {
            let ring = Ring::new(&prime.pow(2))?;
            let curve = Curve::new(ring.clone(), ring.project(&whole, curve.b()));
            Some(Side {
                whole: whole.clone(),
                ring,
                curve,
                prime: prime.clone(),
                scale: other.invert(prime)?,
            })
        };
        let sides = [side(p, q)?, side(q, p)?];
        let halves = sides.each_ref().map(|side| Half {
            ring: side.ring.clone(),
            group: side.curve.clone(),
            order: &side.prime + 1,
        });
        let noise = SplitBase::new(&halves, &point, bits + SLACK_BITS)?;
        Some(Box::new(BothPrimes { sides, plaintexts: Crt::new(p, q)?, noise }))
    }
}

/// Decryption modulo p², where (p + 1)·ciphertext = (m·q·p : 1 : 0).
struct Side {
    whole: Arc<Ring>,
    ring: Arc<Ring>,
    curve: Arc<Curve>,
    prime: Nat,
    /// 1/q modulo p.
    scale: Nat,
}

impl Trapdoor for Side {
    fn decrypt(&self, ciphertext: &[u64]) -> Option<Nat> {
        let multiple = pow(&*self.curve, &self.ring.project(&self.whole, ciphertext), &(&self.prime + 1));
        let [x, z] = self.curve.normalise(&multiple).map(|coordinate| self.ring.leave(&coordinate));
        let (scaled, rest) = x.div_rem(&self.prime);
        (rest.is_zero() & z.is_zero()).then(|| &(&scaled * &self.scale) % &self.prime)
    }
}
