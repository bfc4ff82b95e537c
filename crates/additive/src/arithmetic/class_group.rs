//! The class group of an imaginary quadratic order, as reduced binary quadratic forms.
//!
//! Composition follows Cohen, "A Course in Computational Algebraic Number Theory", section 5.4, with the idea of
//! Shanks's NUCOMP: most of the reduction is done beforehand, by Euclid's algorithm on numbers of half the size.
//!
//! **Not constant-time.** Every composition runs Euclid's algorithm on its operands.

use std::sync::Arc;

use dashu_int::ops::{BitTest, DivEuclid, ExtendedGcd, Gcd, RemEuclid, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::group::{Element, Group, zeros};
use super::nat::Nat;

/// The form ax² + bxy + cy².
struct Form {
    a: IBig,
    b: IBig,
    c: IBig,
}

impl Form {
    fn is_reduced(&self) -> bool {
        -&self.a < self.b && self.b <= self.a && (self.a < self.c || self.a == self.c && self.b >= IBig::ZERO)
    }

    fn reduced(mut self) -> Self {
        loop {
            // Substituting x + shift·y for x brings b into (−a, a].
            let shift = (&self.a - &self.b).div_euclid(&self.a << 1);
            let step = &self.a * &shift;
            let middle = self.b + &step;
            (self.c, self.b) = (self.c + shift * &middle, middle + step);
            if self.is_reduced() {
                return self;
            }
            self = Self { a: self.c, b: -self.b, c: self.a };
        }
    }

    fn compose(&self, other: &Self) -> Self {
        // The composite is [v₂R² + b₂Ry + e·y²]/v₁ at R = v₁x + ry.
        let mean = (&self.b + &other.b) >> 1;
        let (common, y1, _) = (&other.a).gcd_ext(&self.a);
        let (divisor, x2, y2) = match common.is_one() {
            true => (common, IBig::ZERO, IBig::ONE),
            false => (&mean).gcd_ext(&IBig::from(common)),
        };
        let (v1, v2, e) = (&self.a / &divisor, &other.a / &divisor, &other.c * &divisor);
        let r = (y1 * y2 * (mean - &other.b) - x2 * &other.c).rem_euclid(&v1);

        // Two short vectors (R, y) are a basis in which it is all but reduced.
        let balance = (2 * v1.bit_len() + e.bit_len()).saturating_sub(v2.bit_len()) / 4;
        let Euclid { remainders: [r0, r1], cofactors: [y0, y1], flipped } =
            Euclid::until(v1.clone(), r.into(), balance);
        let (along_r, along_y) = (&v2 * &r0, &other.b * &r0 + &e * &y0);
        let a = (&along_r * &r0 + &along_y * &y0) / &v1;
        let c = ((v2 * &r1 + &other.b * &y1) * &r1 + e * &y1 * &y1) / &v1;
        // Since R₀y₁ − R₁y₀ = ±v₁, the cross term needs only one of the two products with b₂.
        let twice = ((along_r * r1 + along_y * y1) << 1) / v1;
        let b = if flipped { -twice } else { twice } - &other.b;
        Self { a, b, c }.reduced()
    }
}

/// Euclid's algorithm part of the way, with Lehmer's speed-up.
struct Euclid {
    remainders: [IBig; 2],
    /// What the second input is multiplied by in each remainder.
    cofactors: [IBig; 2],
    /// Whether the number of steps is odd.
    flipped: bool,
}

impl Euclid {
    /// Runs on `larger` > `smaller` ≥ 0 until the smaller remainder has about `bits` bits.
    fn until(larger: IBig, smaller: IBig, bits: usize) -> Self {
        let mut state =
            Self { remainders: [larger, smaller], cofactors: [IBig::ZERO, IBig::ONE], flipped: false };
        while state.remainders[1].bit_len() > bits {
            let (matrix, steps) = state.leading_steps(bits);
            let quotient = (steps == 0).then(|| &state.remainders[0] / &state.remainders[1]);
            for pair in [&mut state.remainders, &mut state.cofactors] {
                *pair = match &quotient {
                    Some(quotient) => [pair[1].clone(), &pair[0] - quotient * &pair[1]],
                    None => matrix.map(|[left, right]| &pair[0] * left + &pair[1] * right),
                };
            }
            state.flipped ^= steps.max(1) % 2 == 1;
        }
        state
    }

    /// The steps that the leading 62 bits settle, as a matrix, and their number (Knuth's Algorithm 4.5.2L).
    fn leading_steps(&self, bits: usize) -> ([[i64; 2]; 2], u32) {
        let dropped = self.remainders[0].bit_len().saturating_sub(62);
        let [mut x, mut y] = self.remainders.each_ref().map(|r| i64::try_from(r >> dropped).unwrap_or(0));
        let floor = 1 << bits.saturating_sub(dropped).min(62);
        let ([[mut a, mut b], [mut c, mut d]], mut steps) = ([[1, 0], [0, 1]], 0);
        while y >= floor && y + c > 0 && y + d > 0 {
            let quotient = (x + a) / (y + c);
            if quotient != (x + b) / (y + d) {
                break;
            }
            (a, b, c, d) = (c, d, a - quotient * c, b - quotient * d);
            (x, y, steps) = (y, x - quotient * y, steps + 1);
        }
        ([[a, b], [c, d]], steps)
    }
}

/// The classes of primitive forms of one discriminant. An element is a and a + b of the reduced form.
pub struct ClassGroup {
    discriminant: IBig,
    /// A bound on the length of a + b.
    bits: usize,
}

impl ClassGroup {
    /// The group of discriminant −`magnitude`, which must be 1 modulo 4.
    pub fn new(magnitude: &Nat) -> Option<Arc<Self>> {
        let bits = magnitude.bits() as usize / 2 + 2;
        (magnitude.rem_small(4) == 3)
            .then(|| Arc::new(Self { discriminant: -IBig::from(UBig::from(magnitude)), bits }))
    }

    /// The class of the form that starts with `a` and `b`, if there is such a primitive form.
    pub fn class(&self, a: IBig, b: IBig) -> Option<Element> {
        self.form(a, b).map(|form| self.pack(&form.reduced()))
    }

    /// The a and b of the reduced form in a class.
    pub fn coefficients(&self, class: &[u64]) -> (IBig, IBig) {
        let [a, sum] =
            <[_; 2]>::from(class.split_at(class.len() / 2)).map(|limbs| IBig::from(UBig::from_words(limbs)));
        let b = sum - &a;
        (a, b)
    }

    fn form(&self, a: IBig, b: IBig) -> Option<Form> {
        let form = (a > IBig::ZERO).then(|| self.complete(a, b))?;
        let fits = &form.b * &form.b - ((&form.a * &form.c) << 2) == self.discriminant;
        (fits && IBig::from((&form.a).gcd(&form.b)).gcd(&form.c).is_one()).then_some(form)
    }

    fn complete(&self, a: IBig, b: IBig) -> Form {
        Form { c: (&b * &b - &self.discriminant) / (&a << 2), a, b }
    }

    fn unpack(&self, class: &[u64]) -> Form {
        let (a, b) = self.coefficients(class);
        self.complete(a, b)
    }

    fn pack(&self, form: &Form) -> Element {
        let mut class = zeros(self.width());
        for (limbs, number) in class.chunks_mut(self.width() / 2).zip([form.a.clone(), &form.a + &form.b]) {
            limbs.iter_mut().zip(number.unsigned_abs().as_words()).for_each(|(limb, word)| *limb = *word);
        }
        class
    }
}

impl Group for ClassGroup {
    fn width(&self) -> usize {
        2 * self.bits.div_ceil(64)
    }

    fn identity(&self) -> Element {
        self.pack(&self.complete(IBig::ONE, IBig::ONE))
    }

    fn mul_into(&self, product: &mut [u64], a: &[u64], b: &[u64]) {
        product.copy_from_slice(&self.pack(&self.unpack(a).compose(&self.unpack(b))));
    }

    fn invert(&self, class: &[u64]) -> Element {
        let form = self.unpack(class);
        self.pack(&Form { b: -form.b, ..form }.reduced())
    }

    fn encoded_len(&self) -> usize {
        2 * self.bits.div_ceil(8)
    }

    fn encode(&self, class: &[u64], out: &mut Vec<u8>) {
        for limbs in class.chunks(class.len() / 2) {
            out.extend_from_slice(&Nat::from_limbs(limbs).to_bytes(self.encoded_len() / 2));
        }
    }

    fn decode(&self, bytes: &[u8]) -> Option<Element> {
        let [a, sum] =
            <[_; 2]>::from(bytes.split_at(bytes.len() / 2)).map(|half| IBig::from(UBig::from_le_bytes(half)));
        let b = sum - &a;
        self.form(a, b).filter(Form::is_reduced).map(|form| self.pack(&form))
    }
}

#[cfg(test)]
mod tests {
    use super::super::powers::pow;
    use super::*;

    /// Every reduced primitive form, found by trying all coefficients.
    fn classes(group: &ClassGroup, magnitude: i64) -> Vec<Element> {
        let pairs = (1..=magnitude.isqrt()).flat_map(|a| (-a..=a).map(move |b| (a, b)));
        let forms = pairs.filter_map(|(a, b)| group.form(a.into(), b.into())).filter(Form::is_reduced);
        forms.map(|form| group.pack(&form)).collect()
    }

    #[test]
    fn small_groups_have_their_known_orders_and_obey_the_group_laws() {
        // The last is the order of conductor 5 in the field of discriminant −55, so it has 4·5 classes.
        for (magnitude, order) in [(3, 1), (23, 3), (47, 5), (71, 7), (163, 1), (1375, 20)] {
            let group = ClassGroup::new(&magnitude.into()).unwrap();
            let all = classes(&group, magnitude as i64);
            assert_eq!(all.len() as u64, order);
            for a in &all {
                assert_eq!(pow(&*group, a, &order.into()), group.identity());
                assert_eq!(group.mul(a, &group.invert(a)), group.identity());
                for (b, c) in all.iter().zip(all.iter().rev()) {
                    assert!(all.contains(&group.mul(a, b)));
                    assert_eq!(group.mul(&group.mul(a, b), c), group.mul(&group.mul(c, b), a));
                }
            }
        }
    }
}
