//! The integers modulo an odd number, in Montgomery form and constant time.

use std::hint::black_box;
use std::sync::Arc;

use hushmatch_base::Prg;

use super::group::{Element, Group, concat, zeros};
use super::montgomery::{Kernel, fastest};
use super::nat::Nat;

/// Z/nZ. A residue x is kept as x·R mod n, where R = 2^(64·width). As a [`Group`] it is the units.
pub struct Ring {
    modulus: Nat,
    /// −1/n mod 2^64.
    inverse: u64,
    kernel: Kernel,
    /// R and R² mod n.
    one: Element,
    radix: Element,
}

impl Ring {
    /// `None` unless `modulus` is odd and more than one.
    pub fn new(modulus: &Nat) -> Option<Arc<Self>> {
        let modulus = modulus.trimmed();
        if !modulus.is_odd() || modulus.bits() < 2 {
            return None;
        }
        // Each of Newton's steps doubles the number of correct bits.
        let low = modulus.limbs()[0];
        let inverse = (0..6).fold(1u64, |x, _| x.wrapping_mul(2u64.wrapping_sub(low.wrapping_mul(x))));
        let bits = 64 * modulus.limbs().len() as u32;
        let [one, radix] =
            [bits, 2 * bits].map(|bits| concat(&[(&Nat::power_of_two(bits) % &modulus).limbs()]));
        Some(Arc::new(Self {
            modulus,
            inverse: inverse.wrapping_neg(),
            kernel: fastest(one.len()),
            one,
            radix,
        }))
    }

    pub fn modulus(&self) -> &Nat {
        &self.modulus
    }

    /// The residue of a number of any size, by Horner's rule in R.
    pub fn enter(&self, number: &Nat) -> Element {
        let digits = number.limbs().chunks(self.width()).rev().map(|digit| self.scale(digit, &self.radix));
        digits.reduce(|high, low| self.add(&self.mul(&high, &self.radix), &low)).expect("a number has a limb")
    }

    /// The least number that has residue `a`.
    pub fn leave(&self, a: &[u64]) -> Nat {
        Nat::from_limbs(&self.scale(&[1], a))
    }

    /// Maps residues of `whole`, side by side, into this ring, whose modulus divides that of `whole`.
    pub fn project(&self, whole: &Self, residues: &[u64]) -> Element {
        let parts: Vec<_> =
            residues.chunks(whole.width()).map(|part| self.enter(&whole.leave(part))).collect();
        concat(&parts.iter().map(|part| &part[..]).collect::<Vec<_>>())
    }

    /// `number`·`a`/R, for any `number` that is no wider than the modulus.
    pub fn scale(&self, number: &[u64], a: &[u64]) -> Element {
        let mut padded = zeros(self.width());
        padded[..number.len()].copy_from_slice(number);
        self.mul(&padded, a)
    }

    pub fn random(&self, prg: &mut Prg) -> Element {
        self.enter(&Nat::random(self.modulus.bits() + 128, prg))
    }

    pub fn add(&self, a: &[u64], b: &[u64]) -> Element {
        let mut sum = concat(&[a]);
        let carry = add_masked(&mut sum, b, u64::MAX);
        reduce_once(&mut sum, carry, self.modulus.limbs());
        sum
    }

    pub fn sub(&self, a: &[u64], b: &[u64]) -> Element {
        let mut difference = concat(&[a]);
        let borrow = sub_masked(&mut difference, b, u64::MAX);
        add_masked(&mut difference, self.modulus.limbs(), mask(borrow));
        difference
    }
}

impl Group for Ring {
    fn width(&self) -> usize {
        self.one.len()
    }

    fn identity(&self) -> Element {
        self.one.clone()
    }

    fn mul_into(&self, product: &mut [u64], a: &[u64], b: &[u64]) {
        let overflow = (self.kernel)(product, a, b, self.modulus.limbs(), self.inverse);
        reduce_once(product, overflow, self.modulus.limbs());
    }

    fn invert(&self, a: &[u64]) -> Element {
        self.leave(a)
            .invert(&self.modulus)
            .map_or_else(|| zeros(self.width()), |inverse| self.enter(&inverse))
    }

    fn encoded_len(&self) -> usize {
        self.modulus.bits().div_ceil(8) as usize
    }

    fn encode(&self, a: &[u64], out: &mut Vec<u8>) {
        out.extend_from_slice(&self.leave(a).to_bytes(self.encoded_len()));
    }

    fn decode(&self, bytes: &[u8]) -> Option<Element> {
        let number = Nat::from_bytes(bytes);
        (number < self.modulus).then(|| self.enter(&number))
    }

    fn is_invertible(&self, a: &[u64]) -> bool {
        Nat::from_limbs(a).invert(&self.modulus).is_some()
    }
}

/// Brings t + overflow·R, which is below 2n, below n.
fn reduce_once(t: &mut [u64], overflow: bool, n: &[u64]) {
    let below = t.iter().zip(n).fold(false, |borrow, (t, n)| t.borrowing_sub(*n, borrow).1);
    sub_masked(t, n, mask(overflow | !below));
}

/// All ones or all zeros, hidden from the optimiser so that it does not become a branch.
fn mask(set: bool) -> u64 {
    black_box(u64::from(set).wrapping_neg())
}

fn add_masked(a: &mut [u64], b: &[u64], mask: u64) -> bool {
    let mut carry = false;
    a.iter_mut().zip(b).for_each(|(a, b)| (*a, carry) = a.carrying_add(b & mask, carry));
    carry
}

fn sub_masked(a: &mut [u64], b: &[u64], mask: u64) -> bool {
    let mut borrow = false;
    a.iter_mut().zip(b).for_each(|(a, b)| (*a, borrow) = a.borrowing_sub(b & mask, borrow));
    borrow
}

#[cfg(test)]
mod tests {
    use dashu_int::UBig;

    use super::*;

    #[test]
    fn agrees_with_plain_integers_at_every_width() {
        let prg = &mut Prg::stream(&[1; 32], 0);
        for bits in (2..200).step_by(7).chain((1..=50).map(|limbs| 64 * limbs)).chain([4096, 6144, 12288]) {
            let random = &(&Nat::random(bits - 1, prg) * &Nat::from(2)) + 3;
            for modulus in [random, &Nat::power_of_two(bits) - 1] {
                let ring = Ring::new(&modulus).unwrap();
                let n = UBig::from(&modulus);
                let numbers =
                    [Nat::from(0), &modulus - 1, Nat::random(bits, prg), Nat::random(3 * bits, prg)];
                for (a, b) in numbers.iter().flat_map(|a| numbers.iter().map(move |b| (a, b))) {
                    let (x, y) = (ring.enter(a), ring.enter(b));
                    let (a, b) = (UBig::from(a) % &n, UBig::from(b) % &n);
                    let found = [ring.mul(&x, &y), ring.add(&x, &y), ring.sub(&x, &y)];
                    let expected = [&a * &b % &n, (&a + &b) % &n, (&a + &n - &b) % &n];
                    assert_eq!(found.map(|z| UBig::from(&ring.leave(&z))), expected, "{bits} bits");
                }
            }
        }
    }
}
