//! What several schemes have in common.

use std::sync::Arc;

use hushmatch_base::Prg;

use super::{Encryption, Numbers, Trapdoor};
use crate::Result;
use crate::arithmetic::binomial::Binomial;
use crate::arithmetic::crt::{Crt, SplitBase};
use crate::arithmetic::group::{Element, Group, Pairs, concat};
use crate::arithmetic::logarithm::Logarithm;
use crate::arithmetic::nat::{Nat, product};
use crate::arithmetic::powers::{FixedBase, pow};
use crate::arithmetic::primes::{Form, Search};
use crate::arithmetic::ring::Ring;

/// Why building on fresh primes cannot fail.
pub const FRESH: &str = "fresh primes are odd and distinct";

/// `n`, if it has the length that its key claims.
pub fn sized(n: &Nat, bits: u32) -> Option<&Nat> {
    (n.bits() == bits).then_some(n)
}

/// The two numbers of a secret key, if their product is `n`.
pub fn factors_of<'a>(n: &Nat, secret: &'a [Nat]) -> Option<[&'a Nat; 2]> {
    let [p, q] = secret else { return None };
    (&(p * q) == n).then_some([p, q])
}

/// A trapdoor that works modulo a power of each prime, and joins the two results.
pub struct BothPrimes<F> {
    /// Each gives the plaintext modulo its prime's share of the plaintext space.
    pub sides: [F; 2],
    pub plaintexts: Crt,
    pub noise: SplitBase,
}

impl<F: Trapdoor> Trapdoor for BothPrimes<F> {
    fn decrypt(&self, ciphertext: &[u64]) -> Option<Nat> {
        let [p, q] = self.sides.each_ref().map(|side| side.decrypt(ciphertext));
        Some(self.plaintexts.join(&[p?, q?]))
    }

    fn noise(&self, prg: &mut Prg) -> Option<Element> {
        Some(self.noise.random(prg))
    }
}

/// Keys (n, g) with secret (p, q), where m is encrypted as g^m·x^M mod n for a random x.
pub mod residues {
    use super::*;

    /// The key whose g is, modulo each prime, no power of any of that prime's `degrees`.
    pub fn key([p, q]: [Nat; 2], degrees: [&[u64]; 2], search: &mut Search) -> Numbers {
        let parts = [(&p, degrees[0]), (&q, degrees[1])].map(|(prime, degrees)| {
            let field = Ring::new(prime).expect(FRESH);
            field.leave(&search.non_residue(&field, degrees))
        });
        Numbers { public: vec![&p * &q, Crt::new(&p, &q).expect(FRESH).join(&parts)], secret: vec![p, q] }
    }

    /// The ring of n, and g.
    pub fn parse(bits: u32, public: &[Nat]) -> Option<(Arc<Ring>, Element)> {
        let [n, g] = public else { return None };
        let ring = Ring::new(sized(n, bits)?)?;
        ring.import(g).map(|g| (ring, g))
    }

    /// What finds m modulo the product of `factors`, which divides one less than the prime on that `side`.
    pub fn logarithm(
        bits: u32,
        public: &[Nat],
        secret: &[Nat],
        side: usize,
        factors: &[u64],
    ) -> Option<Logarithm> {
        let (ring, g) = parse(bits, public)?;
        let prime = factors_of(ring.modulus(), secret)?[side];
        Logarithm::new(&ring, &g, prime, &(prime - 1) / &product(factors), factors)
    }

    pub fn encryption(bits: u32, public: &[Nat], modulus: Nat) -> Option<Encryption> {
        let (ring, g) = parse(bits, public)?;
        let g = FixedBase::new(ring.clone(), g, modulus.bits());
        Some(Encryption {
            group: ring.clone(),
            modulus: modulus.clone(),
            embed: Box::new(move |m| g.pow(m)),
            noise: Box::new(move |prg| pow(&*ring, &ring.random(prg), &modulus)),
        })
    }
}

/// Keys (g, h = g^x) with secret x, where m is encrypted as (g^r, f^m·h^r) and logarithms to the base f are easy.
pub mod elgamal {
    use super::*;

    /// The key that has g and h after the `parameters` of its group.
    pub fn key(group: &dyn Group, mut parameters: Vec<Nat>, g: &[u64], x: Nat) -> Numbers {
        parameters.extend([group.export(g), group.export(&pow(group, g, &x))]);
        Numbers { public: parameters, secret: vec![x] }
    }

    pub fn encryption(
        group: Arc<dyn Group>,
        [g, h]: [&Nat; 2],
        randomiser_bits: u32,
        modulus: Nat,
        power_of_f: impl Fn(&Nat) -> Element + Send + Sync + 'static,
    ) -> Option<Encryption> {
        let pairs = Arc::new(Pairs(group.clone()));
        let key =
            FixedBase::new(pairs.clone(), concat(&[&group.import(g)?, &group.import(h)?]), randomiser_bits);
        Some(Encryption {
            group: pairs,
            modulus,
            embed: Box::new(move |m| concat(&[&group.identity(), &power_of_f(m)])),
            noise: Box::new(move |prg| key.random(prg)),
        })
    }

    pub fn trapdoor(
        group: Arc<dyn Group>,
        secret: &[Nat],
        log_to_f: impl Fn(&[u64]) -> Option<Nat> + Send + Sync + 'static,
    ) -> Option<Box<dyn Trapdoor>> {
        let [x] = secret else { return None };
        let x = x.clone();
        Some(Box::new(move |ciphertext: &[u64]| {
            let (first, second) = ciphertext.split_at(group.width());
            log_to_f(&group.mul(second, &pow(&*group, &group.invert(first), &x)))
        }))
    }
}

/// ElGamal modulo n² with f = 1 + n, where n is a product of safe primes that nobody keeps.
pub mod safe_elgamal {
    use super::*;

    /// The key whose g is a random residue to the power `exponent(n)`, and whose x is below n²/4.
    pub fn generate(bits: u32, exponent: fn(&Nat) -> Nat, search: &mut Search) -> Result<Numbers> {
        let [p, q] = search.factors(bits, [&Form::safe(); 2])?;
        let n = &p * &q;
        let ring = Ring::new(&n.pow(2)).expect(FRESH);
        let g = pow(&*ring, &ring.random(&mut search.prg), &exponent(&n));
        let x = Nat::random_below(&ring.modulus().half().half(), &mut search.prg);
        Ok(elgamal::key(&*ring, vec![n], &g, x))
    }

    pub fn encryption(bits: u32, public: &[Nat], randomiser_bits: u32) -> Option<Encryption> {
        let [n, g, h] = public else { return None };
        let f = Binomial::new(sized(n, bits)?, 1)?;
        elgamal::encryption(f.ring.clone(), [g, h], randomiser_bits, n.clone(), move |m| f.power(m))
    }
}
