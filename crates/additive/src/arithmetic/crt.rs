//! The Chinese remainder theorem, which lets a key's holder work on numbers of half the size.

use std::sync::Arc;

use hushmatch_base::Prg;

use super::group::{Element, Group, zeros};
use super::nat::Nat;
use super::powers::FixedBase;
use super::ring::Ring;

/// Joins residues modulo two odd coprime numbers.
pub struct Crt {
    whole: Arc<Ring>,
    /// The residues that are (1, 0) and (0, 1), with the extra factor R that [`Ring::scale`] takes away.
    basis: [Element; 2],
}

impl Crt {
    pub fn new(p: &Nat, q: &Nat) -> Option<Self> {
        let whole = Ring::new(&(p * q))?;
        let first = whole.enter(&(q * &q.invert(p)?));
        let second = whole.sub(&whole.identity(), &first);
        Some(Self { basis: [first, second].map(|unit| whole.enter(&Nat::from_limbs(&unit))), whole })
    }

    /// The residue of the number with these remainders, in the ring of the product.
    pub fn residue(&self, remainders: &[Nat; 2]) -> Element {
        let part = |side: usize| {
            self.whole.scale(remainders[side].resized(self.whole.width()).limbs(), &self.basis[side])
        };
        self.whole.add(&part(0), &part(1))
    }

    /// The least number with these remainders.
    pub fn join(&self, remainders: &[Nat; 2]) -> Nat {
        self.whole.leave(&self.residue(remainders))
    }
}

/// One of the two factors of a group whose elements are residues side by side.
pub struct Half {
    pub ring: Arc<Ring>,
    pub group: Arc<dyn Group>,
    /// A multiple of the order that encryptions of zero have here.
    pub order: Nat,
}

/// Random powers of a fixed base, distributed exactly as [`FixedBase::random`] has them but computed in halves.
pub struct SplitBase {
    crt: Crt,
    halves: [(Arc<Ring>, Nat, FixedBase); 2],
    bits: u32,
}

impl SplitBase {
    pub fn new(halves: &[Half; 2], base: &[u64], bits: u32) -> Option<Self> {
        let crt = Crt::new(halves[0].ring.modulus(), halves[1].ring.modulus())?;
        let halves = halves.each_ref().map(|Half { ring, group, order }| {
            let powers = FixedBase::new(group.clone(), ring.project(&crt.whole, base), order.bits());
            (ring.clone(), order.trimmed(), powers)
        });
        Some(Self { crt, halves, bits })
    }

    pub fn random(&self, prg: &mut Prg) -> Element {
        let exponent = Nat::random(self.bits, prg);
        let [first, second] = self.halves.each_ref().map(|(ring, order, powers)| {
            let power = powers.pow(&(&exponent % order));
            power.chunks(ring.width()).map(|part| ring.leave(part)).collect::<Vec<_>>()
        });
        let width = self.crt.whole.width();
        let mut power = zeros(first.len() * width);
        for (part, remainders) in power.chunks_mut(width).zip(first.into_iter().zip(second)) {
            part.copy_from_slice(&self.crt.residue(&remainders.into()));
        }
        power
    }
}
