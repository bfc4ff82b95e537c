use std::convert::Infallible;

use bytemuck::Pod;
use ctr::cipher::{KeyIvInit, StreamCipher};

use crate::Seed;

/// Bytes straight from the operating system's generator.
///
/// # Panics
/// If the system has no generator: nothing can be done safely without one.
pub fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system has a random generator");
    bytes
}

/// A cryptographic random stream: AES-256 in counter mode.
///
/// It is not `Clone`, so no stretch of it is used twice. Make one for each job and keep none in a long-lived
/// handle, where a forked process would inherit it.
pub struct Prg(ctr::Ctr64LE<aes::Aes256>);

impl Prg {
    /// A stream that nobody can repeat.
    pub fn from_os() -> Self {
        Self::new(&Seed::random())
    }

    /// The stream that `seed` determines.
    pub fn new(seed: &Seed) -> Self {
        Self::stream(seed.expose(), 0)
    }

    /// One of the 2^64 independent streams under `key`, which may be public.
    pub fn stream(key: &[u8; 32], index: u64) -> Self {
        let start = (u128::from(index) << 64).to_le_bytes();
        Self(ctr::Ctr64LE::new(key.into(), &start.into()))
    }

    /// Overwrites `out` with the next bytes of the stream.
    pub fn fill<T: Pod>(&mut self, out: &mut [T]) {
        self.fill_bytes(bytemuck::cast_slice_mut(out));
    }

    /// The next value. Prefer [`fill`](Self::fill) for many.
    pub fn draw<T: Pod>(&mut self) -> T {
        let mut value = [T::zeroed()];
        self.fill(&mut value);
        value[0]
    }

    /// A number below `bound`, in constant time and within 2^-64 of uniform.
    pub fn below(&mut self, bound: u64) -> u64 {
        let [low, high] = self.draw::<[u64; 2]>().map(|half| u128::from(half) * u128::from(bound));
        ((high + (low >> 64)) >> 64) as u64
    }

    /// Puts `items` in a uniformly random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }

    // Not generic, so that the cipher is compiled once, here, and optimised in every profile.
    fn fill_bytes(&mut self, out: &mut [u8]) {
        self.0.write_keystream(out);
    }
}

impl rand_core::TryRng for Prg {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.draw())
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.draw())
    }

    fn try_fill_bytes(&mut self, out: &mut [u8]) -> Result<(), Infallible> {
        self.fill(out);
        Ok(())
    }
}

impl rand_core::TryCryptoRng for Prg {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn starts_with_aes_256_of_zero() {
        let first = Prg::stream(&[0; 32], 0).draw::<[u8; 16]>();
        assert_eq!(u128::from_be_bytes(first), 0xdc95c078a2408989ad48a21492842087);
        assert_ne!(Prg::stream(&[0; 32], 1).draw::<[u8; 16]>(), first);
    }

    #[test]
    fn below_is_even() {
        let mut prg = Prg::stream(&[1; 32], 0);
        let mut counts = [0; 3];
        (0..3000).for_each(|_| counts[prg.below(3) as usize] += 1);
        assert!(counts.iter().all(|count| (900..1100).contains(count)), "{counts:?}");
    }
}
