//! The residues that are 1 modulo n, among which powers and logarithms are short polynomials.

use std::sync::Arc;

use super::group::{Element, Group};
use super::nat::Nat;
use super::ring::Ring;

/// The subgroup of order n^s that 1 + n generates modulo n^(s+1), for s of 1 or 2.
#[derive(Clone)]
pub struct Binomial {
    pub ring: Arc<Ring>,
    /// n^s.
    pub order: Nat,
    n: Nat,
    half: Element,
}

impl Binomial {
    pub fn new(n: &Nat, s: u32) -> Option<Self> {
        let ring = Ring::new(&n.pow(s + 1))?;
        let half = ring.enter(&(ring.modulus() + 1).half());
        Some(Self { ring, order: n.pow(s), n: n.trimmed(), half })
    }

    /// (1 + n)^m = 1 + mn + mn·(mn − n)/2.
    pub fn power(&self, m: &Nat) -> Element {
        let ring = &self.ring;
        let n = ring.enter(&self.n);
        let linear = ring.mul(&ring.enter(m), &n);
        let quadratic = ring.mul(&ring.mul(&linear, &ring.sub(&linear, &n)), &self.half);
        ring.add(&ring.add(&ring.identity(), &linear), &quadratic)
    }

    /// An isomorphism onto Z/n^s: the series log(1 + t) = t − t²/2, over n. For s = 1 it undoes [`Self::power`].
    pub fn log(&self, x: &[u64]) -> Option<Nat> {
        let ring = &self.ring;
        let t = ring.sub(x, &ring.identity());
        let series = ring.sub(&t, &ring.mul(&ring.mul(&t, &t), &self.half));
        let (log, rest) = ring.leave(&series).div_rem(&self.n);
        (rest.is_zero() & (&ring.leave(&t) % &self.n).is_zero()).then_some(log)
    }
}
