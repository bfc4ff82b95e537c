//! Polynomials, by their coefficients or by their values. All arithmetic on them takes constant time.
//!
//! Outside this module a large coefficient is a *fraction*: a `u64` f that stands for f/2^64 of the modulus.
//! Fractions wrap as residues do, and keeping their top bits is what the literature calls switching the modulus.

use std::marker::PhantomData;

use bytemuck::cast;
use hushmatch_base::Prg;

use crate::buffer::Wiped;
use crate::ntt::Residue;
use crate::prime::{Field, Prime};
use crate::ring::{DEGREE, Ring, VECTORS};
use crate::sample;
use crate::simd::{LANES, Lanes, Vector};

/// The form in which a polynomial is encoded and decoded.
pub enum Coefficients {}

/// The form in which polynomials multiply point by point.
pub enum Ntt {}

/// An element of a [`Ring`], as its residues below each prime. It is wiped on drop.
pub struct Poly<Form> {
    ring: Ring,
    vectors: Wiped<Vector>,
    form: PhantomData<Form>,
}

impl<Form> Poly<Form> {
    pub fn zero(ring: Ring) -> Self {
        Self { ring, vectors: Wiped::zeroed(ring.vectors()), form: PhantomData }
    }

    pub fn ring(&self) -> Ring {
        self.ring
    }

    /// The residues, one after another.
    pub fn vectors(&self) -> &[Vector] {
        &self.vectors
    }

    /// The same, for callers that keep each word below its prime.
    pub fn vectors_mut(&mut self) -> &mut [Vector] {
        &mut self.vectors
    }

    pub fn residues(&self) -> impl Iterator<Item = (Prime, &Residue)> {
        self.ring.primes().iter().copied().zip(self.vectors.as_chunks().0)
    }

    fn residues_mut(&mut self) -> impl Iterator<Item = (Prime, &mut Residue)> {
        self.ring.primes().iter().copied().zip(self.vectors.as_chunks_mut().0)
    }
}

impl Poly<Coefficients> {
    /// The polynomial with these [`DEGREE`] coefficients.
    pub fn from_small(ring: Ring, small: &[i16]) -> Self {
        Self::zero(ring).plus_small(small)
    }

    /// Adds a polynomial with small coefficients.
    pub fn plus_small(mut self, small: &[i16]) -> Self {
        for (prime, residue) in self.residues_mut() {
            on_best_lanes!(|lanes| {
                let field = Field::new(lanes, prime);
                for (x, small) in residue.iter_mut().zip(small.as_chunks().0) {
                    *x = cast(field.canonical(lanes.add(cast(*x), cast(raise(small, prime)))));
                }
            });
        }
        self
    }

    /// `scale` times a polynomial with small coefficients.
    pub fn from_scaled(ring: Ring, small: &[i16], scale: u128) -> Self {
        let mut poly = Self::zero(ring);
        for (prime, residue) in poly.residues_mut() {
            let scale = prime.factor(prime.reduce(scale)).splat();
            on_best_lanes!(|lanes| {
                let field = Field::new(lanes, prime);
                for (x, small) in residue.iter_mut().zip(small.as_chunks().0) {
                    *x = cast(field.lower(field.mul(cast(raise(small, prime)), &scale), field.p));
                }
            });
        }
        poly
    }

    /// The polynomial with the coefficients y = ⌊f·Q / 2^64⌋.
    ///
    /// With r = f·Q mod 2^64 we have y·2^64 = f·Q − r, so y = −r / 2^64 modulo each prime.
    pub fn from_fractions(ring: Ring, fractions: &[u64]) -> Self {
        let mut poly = Self::zero(ring);
        let modulus = ring.modulus() as u64;
        let mut halves = Wiped::<u32>::zeroed(2 * DEGREE);
        let (lows, highs) = halves.split_at_mut(DEGREE);
        on_best_lanes!(|_| for ((low, high), fraction) in lows.iter_mut().zip(&mut *highs).zip(fractions) {
            let remainder = fraction.wrapping_mul(modulus);
            (*low, *high) = (remainder as u32, (remainder >> 32) as u32);
        });
        for (prime, residue) in poly.residues_mut() {
            let unit = prime.invert(prime.reduce(1 << 32));
            let [for_low, for_high] =
                [prime.mul(unit, unit), unit].map(|f| prime.factor(prime.0 - f).splat());
            on_best_lanes!(|lanes| {
                let field = Field::new(lanes, prime);
                for ((x, &low), &high) in
                    residue.iter_mut().zip(lows.as_chunks::<LANES>().0).zip(highs.as_chunks::<LANES>().0)
                {
                    let sum = lanes.add(field.mul(cast(low), &for_low), field.mul(cast(high), &for_high));
                    *x = cast(field.canonical(sum));
                }
            });
        }
        poly
    }

    /// The coefficients as fractions, each at most a few units too low.
    ///
    /// By the Chinese remainder theorem x/Q = Σ x_p·θ_p modulo 1, where θ_p = ((Q/p)^-1 mod p) / p. Each θ_p is
    /// taken to 96 bits.
    pub fn fractions(&self) -> Wiped<u64> {
        let mut fractions = Wiped::<u64>::zeroed(DEGREE);
        for (prime, residue) in self.residues() {
            let cofactor = prime.reduce(self.ring.modulus() / u128::from(prime.0));
            let theta = (u128::from(prime.invert(cofactor)) << 96) / u128::from(prime.0);
            let (top, tail) = ((theta >> 32) as u64, u64::from(theta as u32));
            on_best_lanes!(|_| for (fraction, &x) in fractions.iter_mut().zip(residue.as_flattened()) {
                let x = u64::from(x);
                *fraction =
                    fraction.wrapping_add(x.wrapping_mul(top)).wrapping_add(x.wrapping_mul(tail) >> 32);
            });
        }
        fractions
    }

    pub fn ntt(&self) -> Poly<Ntt> {
        Poly { ring: self.ring, vectors: self.batch_ntt(1), form: PhantomData }
    }

    /// The values of `batch` polynomials in X^batch, in the order of [`Transform::forward`](crate::ntt::Transform).
    pub fn batch_ntt(&self, batch: usize) -> Wiped<Vector> {
        let mut vectors = Wiped::zeroed(self.ring.vectors());
        let pairs = self.residues().zip(vectors.as_chunks_mut::<VECTORS>().0);
        for (transform, ((_, coefficients), values)) in self.ring.transforms().zip(pairs) {
            on_best_lanes!(|lanes| transform.forward(lanes, coefficients, batch, values));
        }
        vectors
    }
}

impl Poly<Ntt> {
    pub fn uniform(ring: Ring, prg: &mut Prg) -> Self {
        let mut poly = Self::zero(ring);
        poly.residues_mut()
            .for_each(|(prime, residue)| sample::uniform(prg, prime, residue.as_flattened_mut()));
        poly
    }

    pub fn ternary(ring: Ring, prg: &mut Prg) -> Self {
        Poly::from_small(ring, &sample::ternary(prg)).ntt()
    }

    pub fn plus(mut self, other: &Self) -> Self {
        for ((prime, sum), (_, other)) in self.residues_mut().zip(other.residues()) {
            on_best_lanes!(|lanes| {
                let field = Field::new(lanes, prime);
                for (x, &y) in sum.iter_mut().zip(other) {
                    *x = cast(field.lower(lanes.add(cast(*x), cast(y)), field.p));
                }
            });
        }
        self
    }

    /// Adds `a·b`.
    pub fn add_product(&mut self, a: &Self, b: &Self) {
        for ((prime, sum), ((_, a), (_, b))) in self.residues_mut().zip(a.residues().zip(b.residues())) {
            on_best_lanes!(|lanes| {
                let field = Field::new(lanes, prime);
                for v in 0..VECTORS {
                    sum[v] = cast(field.mul_add(cast(sum[v]), cast(a[v]), cast(b[v])));
                }
            });
        }
    }

    pub fn coefficients(mut self) -> Poly<Coefficients> {
        let mut poly = Poly::zero(self.ring);
        let transforms = self.ring.transforms();
        for (transform, ((_, values), (_, out))) in
            transforms.zip(self.residues_mut().zip(poly.residues_mut()))
        {
            on_best_lanes!(|lanes| transform.inverse(lanes, values, out));
        }
        poly
    }
}

/// Small values plus p, which makes them positive and leaves them below 2p.
#[inline(always)]
fn raise(small: &[i16; LANES], prime: Prime) -> Vector {
    let mut words = [prime.0; LANES];
    for i in 0..LANES {
        words[i] = words[i].wrapping_add_signed(small[i].into());
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn multiplies_as_the_schoolbook_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        let [a, b] = [(); 2].map(|()| (0..DEGREE).map(|_| rng.i16(..)).collect::<Vec<_>>());
        let mut expected = vec![0i64; DEGREE];
        for (i, j) in (0..DEGREE).flat_map(|i| (0..DEGREE).map(move |j| (i, j))) {
            let sign = if i + j < DEGREE { 3 } else { -3 };
            expected[(i + j) % DEGREE] += sign * i64::from(a[i]) * i64::from(b[j]);
        }
        let mut product = Poly::zero(Ring::Q90);
        product
            .add_product(&Poly::from_small(Ring::Q90, &a).ntt(), &Poly::from_scaled(Ring::Q90, &b, 3).ntt());
        for (prime, residue) in product.coefficients().residues() {
            let expected = expected.iter().map(|x| x.rem_euclid(prime.0.into()) as u32);
            assert!(expected.eq(residue.as_flattened().iter().copied()));
        }
    }

    #[test]
    fn fractions_survive_the_ring() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut fractions: Vec<_> = (0..DEGREE).map(|_| rng.u64(..)).collect();
        fractions[..3].copy_from_slice(&[0, u64::MAX, 1 << 63]);
        for (ring, tolerance) in [(Ring::Q60, 20), (Ring::Q90, 5)] {
            let back = Poly::from_fractions(ring, &fractions).fractions();
            assert!(fractions.iter().zip(back.iter()).all(|(f, back)| f.wrapping_sub(*back) <= tolerance));
        }
    }
}
