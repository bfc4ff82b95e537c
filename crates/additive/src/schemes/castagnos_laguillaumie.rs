//! Castagnos and Laguillaumie, "Linearly homomorphic encryption from DDH" (CT-RSA 2015), with the generator of
//! Castagnos, Laguillaumie and Tucker, "Practical fully secure unrestricted inner product functional encryption
//! modulo p" (Asiacrypt 2018).
//!
//! In the class group of discriminant −p³q the form f = (p², p) has order p, and f^m = (p², p·L) where L is the odd
//! inverse of m modulo p. m is encrypted as (g^r, f^m·h^r), where g is a p-th power, under the assumption that such
//! powers look like other squares. Both primes are public: nothing here rests on factoring.
//!
//! **Not constant-time**, like all arithmetic in class groups.

use std::sync::Arc;

use dashu_int::ops::RemEuclid;
use dashu_int::{IBig, UBig};

use super::families::{FRESH, elgamal, sized};
use super::{Additive, Encryption, Numbers, SLACK_BITS, Trapdoor};
use crate::Result;
use crate::arithmetic::class_group::ClassGroup;
use crate::arithmetic::group::{Element, Group};
use crate::arithmetic::nat::Nat;
use crate::arithmetic::powers::pow;
use crate::arithmetic::primes::{Form, Search};
use crate::arithmetic::ring::Ring;

/// The length of p.
const PLAINTEXT_BITS: u32 = 192;

/// The key is (p, q, g, h), with secret x.
pub struct CastagnosLaguillaumie;

/// The length of pq that is as hard as factoring `bits` bits. The middle two are from Biasse, Jacobson and
/// Silvester, "Security estimates for quadratic field based cryptosystems" (ACISP 2010); the last is ours, and lies
/// above the line to their next level.
fn discriminant_bits(bits: u32) -> u32 {
    match bits {
        ..1024 => 512,
        1024..=2048 => 1348,
        2049..=3072 => 1827,
        _ => 2400,
    }
}

/// The class number is below √(pq)·ln(pq), which bounds the order of g.
fn exponent_bits(bits: u32) -> u32 {
    discriminant_bits(bits).div_ceil(2) + 11 + SLACK_BITS
}

/// The subgroup that f generates.
struct Easy {
    group: Arc<ClassGroup>,
    p: Nat,
}

impl Easy {
    fn new(bits: u32, p: &Nat, q: &Nat) -> Option<Self> {
        let fundamental = sized(p, PLAINTEXT_BITS)? * q;
        let group = ClassGroup::new(&(sized(&fundamental, discriminant_bits(bits))? * &p.pow(2)))?;
        Some(Self { group, p: p.clone() })
    }

    fn p(&self) -> IBig {
        UBig::from(&self.p).into()
    }

    fn power(&self, m: &Nat) -> Element {
        let form = m.invert(&self.p).and_then(|inverse| {
            let odd = IBig::from(UBig::from(&inverse)) - if inverse.is_odd() { IBig::ZERO } else { self.p() };
            self.group.class(self.p().pow(2), odd * self.p())
        });
        form.unwrap_or_else(|| self.group.identity())
    }

    fn log(&self, power: &[u64]) -> Option<Nat> {
        let (a, b) = self.group.coefficients(power);
        if a.is_one() {
            return Some(0.into());
        }
        (a == self.p().pow(2)).then(|| Nat::from(&(b / self.p()).rem_euclid(self.p())).invert(&self.p))?
    }
}

impl Additive for CastagnosLaguillaumie {
    fn generate(&self, bits: u32, search: &mut Search) -> Result<Numbers> {
        // With pq ≡ 3 mod 4 and q no square modulo p, the squares have odd order. With pq ≡ 7 mod 8, 2 splits.
        let p = search.prime(PLAINTEXT_BITS, &Form::congruent(1, 8))?;
        let field = Ring::new(&p).expect(FRESH);
        let no_square = |q: &Nat| pow(&*field, &field.enter(q), &p.half()) != field.identity();
        let q = search
            .prime(discriminant_bits(bits) - PLAINTEXT_BITS, &Form::congruent(7, 8).such_that(&no_square))?;
        let group = Easy::new(bits, &p, &q).expect("the primes have the right form").group;
        let above_two = group.class(2.into(), 1.into()).expect("the discriminant is 1 modulo 8");
        let g = pow(&*group, &above_two, &(&p + &p));
        Ok(elgamal::key(&*group, vec![p, q], &g, Nat::random(exponent_bits(bits), &mut search.prg)))
    }

    fn encryption(&self, bits: u32, public: &[Nat]) -> Option<Encryption> {
        let [p, q, g, h] = public else { return None };
        let f = Easy::new(bits, p, q)?;
        elgamal::encryption(f.group.clone(), [g, h], exponent_bits(bits), p.clone(), move |m| f.power(m))
    }

    fn trapdoor(&self, bits: u32, public: &[Nat], secret: &[Nat]) -> Option<Box<dyn Trapdoor>> {
        let f = Easy::new(bits, &public[0], &public[1])?;
        elgamal::trapdoor(f.group.clone(), secret, move |power| f.log(power))
    }
}
