//! Protocol 2 of Qiu et al.: a second round on padded sets, whose result must fit the first.
//!
//! 1. Round one gives σ₁ for A and B, whose mean size is n.
//! 2. Round two gives σ₂ for A ∪ S₀ ∪ S₁ and B ∪ S₀ ∪ S₂, where the dummy sets are disjoint and of size t.
//! 3. With f(σ) = ((2n + t)σ + t) / (3tσ + 2n + 3t) and ε = 1/√k, the parties require
//!    f(σ₁ − ε) − ε ≤ σ₂ ≤ f(σ₁ + ε) + ε.
//!
//! We take t = n, since any other choice lets the server solve f for n. That makes f public, so a server can fit
//! its second lie to its first.
//!
//! The dummy sets are never listed. A slot's [`exposure`] under t elements is exponential with rate t, so one
//! draw a slot stands for a whole set, and the time between the rounds does not tell the server n.

use hushmatch_base::{Prg, Seed};

use super::table::exposure;

/// A signature, measured before connecting.
pub struct Exposures(Vec<f64>);

impl Exposures {
    pub fn new(signature: &[u64]) -> Self {
        Self(signature.iter().map(|&value| exposure(value, signature.len())).collect())
    }

    /// The likeliest size of the set.
    pub fn size(&self) -> u64 {
        (self.0.len() as f64 / self.0.iter().sum::<f64>()).round().max(1.0) as u64
    }

    /// Turns `signature` into that of the set with S₀ and this party's own dummies, each of `size` elements.
    pub fn pad(&self, signature: &mut [u64], secret: &Seed, first: bool, size: f64) {
        // A slot that dummies win holds their set's mark, so the parties' logarithms need not agree to the bit.
        let sets = [0, 1 + u8::from(first)];
        let [shared, own] = sets.map(|set| dummy_exposures(secret, set, signature.len(), size));
        let [shared_mark, own_mark] = sets.map(|set| u64::MAX - u64::from(set));
        for (slot, value) in signature.iter_mut().enumerate() {
            let mark = if shared[slot] < own[slot] { shared_mark } else { own_mark };
            *value = if self.0[slot] < shared[slot].min(own[slot]) { *value } else { mark };
        }
    }
}

fn dummy_exposures(secret: &Seed, set: u8, slots: usize, size: f64) -> Vec<f64> {
    let mut words = vec![0u64; slots];
    Prg::new(&secret.derive("dummies", &[&[set]])).fill(&mut words);
    words.into_iter().map(|word| -((word as f64 + 0.5) / 2f64.powi(64)).ln() / size).collect()
}

/// The map f, for t = n.
pub fn padded_similarity(similarity: f64) -> f64 {
    (3.0 * similarity + 1.0) / (3.0 * similarity + 5.0)
}

/// Whether the counts of the two rounds fit each other.
pub fn consistent(plain: u32, padded: u32, slots: u32) -> bool {
    let [plain, padded] = [plain, padded].map(|count| f64::from(count) / f64::from(slots));
    let margin = f64::from(slots).sqrt().recip();
    (padded_similarity(plain - margin) - margin..=padded_similarity(plain + margin) + margin)
        .contains(&padded)
}
