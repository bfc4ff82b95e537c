//! Queries: polynomials encrypted under a secret t that serves no other query.
//!
//! Plaintext j becomes m_j = plaintext + noise, and is sent as β_j = m_j + α_j·t with α_j from a public seed. For
//! any P_j, the sums c₀ = Σ P_j·β_j and c₁ = Σ P_j·α_j then satisfy c₀ − c₁·t = Σ P_j·m_j.

use hushmatch_base::{Prg, Seed, on_all_cores, random_bytes};
use rayon::prelude::*;

use crate::buffer::Buffer;
use crate::poly::{Coefficients, Ntt, Poly};
use crate::ring::Ring;
use crate::{matrix, sample, wire};

const SEED_BYTES: usize = 32;

/// The length of an encryption of `polys` polynomials.
pub fn bytes(ring: Ring, polys: usize) -> usize {
    SEED_BYTES + polys * wire::poly_bytes(ring)
}

/// Each α_j. The seed is hashed, so whoever chooses it cannot choose them.
struct Masks(Ring, Seed);

impl Masks {
    fn new(ring: Ring, seed: [u8; SEED_BYTES]) -> Self {
        Self(ring, Seed::from_bytes(seed).derive("lattice query masks", &[]))
    }

    fn get(&self, j: usize) -> Poly<Ntt> {
        Poly::uniform(self.0, &mut Prg::stream(self.1.expose(), j as u64))
    }
}

/// The secret t of one query.
pub struct Secret(Poly<Ntt>);

impl Secret {
    /// Encrypts `polys` polynomials under a fresh secret, on all cores, and shows each m_j to `inspect`.
    pub fn encrypt(
        ring: Ring,
        polys: usize,
        plaintext: impl Fn(usize) -> Poly<Coefficients> + Sync,
        inspect: impl Fn(usize, &Poly<Ntt>) + Sync,
    ) -> (Vec<u8>, Self) {
        let secret = Poly::ternary(ring, &mut Prg::from_os());
        let (seed, noise) = (random_bytes(), Seed::random());
        let masks = Masks::new(ring, seed);
        let mut message = vec![0; bytes(ring, polys)];
        message[..SEED_BYTES].copy_from_slice(&seed);
        let encrypt = |(j, out): (usize, &mut [u8])| {
            let noise = sample::noise(&mut Prg::stream(noise.expose(), j as u64));
            let mut poly = plaintext(j).plus_small(&noise).ntt();
            inspect(j, &poly);
            poly.add_product(&masks.get(j), &secret);
            wire::write_poly(&poly, out);
        };
        on_all_cores(|| {
            message[SEED_BYTES..].par_chunks_mut(wire::poly_bytes(ring)).enumerate().for_each(encrypt)
        });
        (message, Self(secret))
    }

    /// c₁·t, from the fractions of c₁.
    pub fn times(&self, c1: &[u64]) -> Poly<Ntt> {
        let ring = self.0.ring();
        let mut product = Poly::zero(ring);
        product.add_product(&Poly::from_fractions(ring, c1).ntt(), &self.0);
        product
    }
}

/// An encryption as it arrived.
pub struct Encrypted<'a> {
    masks: Masks,
    polys: &'a [u8],
}

impl<'a> Encrypted<'a> {
    /// `None` unless `message` is as long as an encryption of `polys` polynomials.
    pub fn new(ring: Ring, polys: usize, message: &'a [u8]) -> Option<Self> {
        let (seed, rest) = message.split_first_chunk().filter(|_| message.len() == bytes(ring, polys))?;
        Some(Self { masks: Masks::new(ring, *seed), polys: rest })
    }

    pub fn alpha(&self, j: usize) -> Poly<Ntt> {
        self.masks.get(j)
    }

    /// `None` if it is malformed.
    pub fn beta(&self, j: usize) -> Option<Poly<Ntt>> {
        let ring = self.masks.0;
        wire::read_poly(ring, self.polys.chunks(wire::poly_bytes(ring)).nth(j)?)
    }
}

/// An encrypted query, decoded and laid out for the scan.
pub struct Query {
    pub(crate) ring: Ring,
    pub(crate) polys: usize,
    pub(crate) beta: Buffer<u8>,
    pub(crate) alpha: Buffer<u8>,
}

impl Query {
    /// Lays out the first `polys` polynomials of `encrypted`, passing each β_j through `adjust`.
    pub(crate) fn new(
        encrypted: &Encrypted<'_>,
        polys: usize,
        adjust: impl Fn(usize, Poly<Ntt>) -> Poly<Ntt> + Sync,
    ) -> Option<Self> {
        let ring = encrypted.masks.0;
        let [mut beta, mut alpha] = [(); 2].map(|()| Buffer::zeroed(matrix::bytes(ring, polys, 1)));
        matrix::fill(&mut beta, polys, 1, |j| Some(adjust(j, encrypted.beta(j)?)), Poly::vectors)?;
        matrix::fill(&mut alpha, polys, 1, |j| Some(encrypted.alpha(j)), Poly::vectors)?;
        Some(Self { ring, polys, beta, alpha })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Mutex;

    use super::*;

    #[test]
    fn no_secret_mask_or_noise_is_zero_or_used_twice() {
        const RING: Ring = Ring::Q60;
        let seen = Mutex::new(HashSet::from([Poly::<Ntt>::zero(RING).vectors().to_vec()]));
        let fresh = |poly: &Poly<Ntt>| assert!(seen.lock().unwrap().insert(poly.vectors().to_vec()));
        for _ in 0..2 {
            // With no plaintext, each m_j is its noise.
            let (message, secret) = Secret::encrypt(RING, 3, |_| Poly::zero(RING), |_, noise| fresh(noise));
            fresh(&secret.0);
            let encrypted = Encrypted::new(RING, 3, &message).unwrap();
            (0..3)
                .flat_map(|j| [encrypted.alpha(j), encrypted.beta(j).unwrap()])
                .for_each(|poly| fresh(&poly));
        }
    }
}
