//! The party with the key, who sees only uniform values.

use hushmatch_twoparty::{Channel, Error, Result};
use subtle::{Choice, ConstantTimeEq};

use super::link::Link;
use super::{RADIX, Scale, levels, tiles};
use crate::SecretKey;
use crate::arithmetic::group::{Element, select};

/// The side of a conversation that holds the secret key.
pub struct KeyHolder<'a> {
    link: Link<'a>,
    key: &'a SecretKey,
}

impl<'a> KeyHolder<'a> {
    /// Refuses a key of any scheme but DGK.
    pub fn new(channel: &'a mut dyn Channel, key: &'a SecretKey) -> Result<Self> {
        Ok(Self { link: Link::new(channel, key.public_key(), Some(key))?, key })
    }

    /// Sends `values` encrypted, modulo the plaintext space.
    pub fn send(&mut self, values: &[i64]) -> Result<()> {
        let key = self.key.public_key();
        self.link.send(values, 1, |&value, _| vec![key.embed(&key.small_residue(value))])
    }

    /// Receives and decrypts `count` values, as natural numbers.
    pub fn receive(&mut self, count: usize) -> Result<Vec<u64>> {
        self.link.receive(count, 1, |_, value, _| Some(self.key.trapdoor.decrypt(&value[0])?.limbs()[0]))
    }

    /// Waits while the evaluator makes `sums` weighted sums of `terms` terms.
    pub fn weighted_sums(&mut self, sums: usize, terms: usize) -> Result<()> {
        tiles(sums, terms).try_for_each(|_| match self.link.channel.recv()?[..] {
            [] => Ok(()),
            _ => Err(Error::Violation("a message has the wrong length")),
        })
    }

    /// Helps to find the least of `records` records of `fields` fields, whose first is below 2^`bits`.
    ///
    /// # Panics
    /// If `bits` is over [`MAX_VALUE_BITS`](super::MAX_VALUE_BITS).
    pub fn minimum(&mut self, records: usize, fields: usize, bits: u32) -> Result<()> {
        levels(records).try_for_each(|pairs| self.lesser(pairs, fields, Scale::new(bits)))
    }

    /// Helps to turn an encrypted index into a one-hot vector of `len` entries.
    pub fn one_hot(&mut self, len: usize) -> Result<()> {
        let (trapdoor, bit) = (&self.key.trapdoor, self.bits());
        let zeros = self.link.receive(len, 1, |_, value, _| Some(u8::from(trapdoor.is_zero(&value[0]))))?;
        self.link.send(&zeros, 1, |&zero, _| vec![bit(zero.into())])
    }

    fn lesser(&mut self, pairs: usize, fields: usize, scale: Scale) -> Result<()> {
        let (trapdoor, bit) = (&self.key.trapdoor, self.bits());
        let shares = self.link.receive(pairs, 1, |_, z, _| Some(scale.shrink(&trapdoor.decrypt(&z[0])?)))?;
        self.link.send(&shares, RADIX * scale.digits(), |z, _| {
            let digits = (0..scale.digits()).map(|place| z.digit(place));
            digits
                .flat_map(|digit| (0..RADIX as u64).map(move |value| value.ct_eq(&digit)))
                .map(&bit)
                .collect()
        })?;
        let products = self.link.receive(pairs, scale.digits() + fields, |pair, received, _| {
            let (sums, differences) = received.split_at(scale.digits());
            let found = sums.iter().fold(false, |found, sum| found | trapdoor.is_zero(sum));
            let (share, zero) = (Choice::from(shares[pair].top ^ u8::from(found)), bit(0.into()));
            // Encrypted anew, not echoed: re-randomising leaves a factor from outside the ciphertexts' subgroup
            // in place, and whether it came back would show the share.
            let product = |difference: &Element| {
                Some(select(share, &self.key.public_key().embed(&trapdoor.decrypt(difference)?), &zero))
            };
            differences.iter().map(product).chain([Some(bit(share))]).collect::<Option<Vec<_>>>()
        })?;
        self.link.send(&products, fields + 1, |products, _| products.clone())
    }

    /// What embeds a secret bit.
    fn bits(&self) -> impl Fn(Choice) -> Element + use<> {
        let key = self.key.public_key();
        let (zero, one) = (key.group().identity(), key.embed(&1.into()));
        move |bit| select(bit, &one, &zero)
    }
}
