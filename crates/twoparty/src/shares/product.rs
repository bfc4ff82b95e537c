//! The one primitive: shares of one party's bit b times the other's value x, from one transfer and one flight.
//!
//! The transfer gives the first party a random bit c and the pad m_c, and the second both pads. At the same time
//! the first sends e = b ⊕ c and the second z = x + m₀ − m₁. Now m_c + c·z = m₀ + c·x, and b = e + (1 − 2e)·c.
//! Each party plays both parts at once.

use super::Party;
use crate::bits::{pack, unpack};
use crate::ot::Piece;
use crate::ot::block::Block;
use crate::ot::cipher::Tweak;
use crate::{Bits, Result};

/// Products of words, ready for their flight.
pub(super) struct Products {
    /// Each c.
    random: Bits,
    /// Each x, m₀ and m_c.
    words: [Vec<u32>; 3],
    bits: u32,
    /// Each e.
    pub flips: Bits,
    /// Each z, packed.
    pub masked: Vec<u8>,
}

impl Products {
    /// Shares of our bits times their records, and of their bits times ours, from their `flips` and `masked`.
    pub fn finish(self, flips: &[u8], masked: &[u8]) -> [Vec<u32>; 2] {
        let [mut offered, zero, mut chosen] = self.words;
        let their_flips = Bits::from_bytes(flips, self.flips.len());
        let masked = unpack(masked, self.bits, offered.len());
        let len = offered.len() / self.flips.len().max(1);
        for record in 0..self.flips.len() {
            let [random, flip, their_flip] =
                [&self.random, &self.flips, &their_flips].map(|bits| bits.mask(record));
            for at in record * len..(record + 1) * len {
                chosen[at] = negate_if(flip, chosen[at].wrapping_add(masked[at] & random));
                offered[at] = (offered[at] & their_flip).wrapping_sub(negate_if(their_flip, zero[at]));
            }
        }
        [chosen, offered]
    }
}

impl Party<'_> {
    /// Shares of our `choices` times their records of `words`, and of their choices times our records.
    pub(super) fn multiply(&mut self, choices: &Bits, words: Vec<u32>, bits: u32) -> Result<[Vec<u32>; 2]> {
        let products = self.prepare(choices, words, bits)?;
        let [flips, masked] = self.swap([products.flips.as_bytes(), &products.masked])?;
        Ok(products.finish(&flips, &masked))
    }

    /// The part of [`multiply`](Self::multiply) before its flight.
    pub(super) fn prepare(&mut self, choices: &Bits, words: Vec<u32>, bits: u32) -> Result<Products> {
        let len = words.len() / choices.len().max(1);
        assert!(
            len * choices.len() == words.len() && (len > 0 || choices.is_empty()),
            "each bit has a record"
        );
        let pieces = self.supply.draw(self.channel, choices.len(), |piece| {
            let [zero, mut masked, chosen] =
                pads(&piece).map(|(keys, offset, tweak)| piece.hash.hash_words(keys, offset, tweak, 0..len));
            for ((masked, &zero), &word) in masked.iter_mut().zip(&zero).zip(&words[piece.start * len..]) {
                *masked = word.wrapping_add(zero).wrapping_sub(*masked);
            }
            (random_choices(&piece), zero, chosen, pack(&masked, bits))
        })?;
        let random = Bits::concat(pieces.iter().map(|piece| &piece.0));
        let [mut zero, mut chosen] = [(); 2].map(|()| Vec::with_capacity(words.len()));
        let mut masked = Vec::new();
        for piece in pieces {
            zero.extend(piece.1);
            chosen.extend(piece.2);
            masked.extend(piece.3);
        }
        Ok(Products { flips: choices ^ &random, random, words: [words, zero, chosen], bits, masked })
    }

    /// The same for two vectors of bits, of which the second may cover only the first lanes.
    pub(super) fn multiply_bits(&mut self, choices: &Bits, offers: [&Bits; 2]) -> Result<[[Bits; 2]; 2]> {
        let pieces = self.supply.draw(self.channel, choices.len(), |piece| {
            (
                random_choices(&piece),
                pads(&piece).map(|(keys, offset, tweak)| piece.hash.hash_bits(keys, offset, tweak)),
            )
        })?;
        let random = Bits::concat(pieces.iter().map(|piece| &piece.0));
        let pads = [0, 1].map(|at| {
            [0, 1, 2].map(|pad| {
                let mut limbs = Vec::new();
                pieces.iter().for_each(|piece| limbs.extend(piece.1[pad].iter().map(|both| both[at])));
                Bits::from_limbs(limbs, offers[at].len())
            })
        });
        let masked = [0, 1].map(|at| &(offers[at] ^ &pads[at][0]) ^ &pads[at][1]);
        let [flips, masked @ ..] =
            self.swap([(choices ^ &random).as_bytes(), masked[0].as_bytes(), masked[1].as_bytes()])?;
        Ok([0, 1].map(|at| {
            let ([zero, _, chosen], len) = (&pads[at], offers[at].len());
            let (flips, masked) = (Bits::from_bytes(&flips, len), Bits::from_bytes(&masked[at], len));
            [chosen ^ &(&random.slice(0, len) & &masked), zero ^ &(&flips & offers[at])]
        }))
    }
}

/// What is hashed to give m₀, m₁ and m_c.
fn pads<'a>(piece: &Piece<'a>) -> [(&'a [Block], Block, Tweak); 3] {
    let [sent, received] = piece.tweaks;
    [(piece.sent, [0; 2], sent), (piece.sent, piece.delta, sent), (piece.received, [0; 2], received)]
}

fn random_choices(piece: &Piece<'_>) -> Bits {
    let limb = |keys: &[Block]| keys.iter().enumerate().fold(0, |limb, (at, key)| limb | (key[0] & 1) << at);
    Bits::from_limbs(piece.received.chunks(64).map(limb).collect(), piece.received.len())
}

/// `change(mask, word)` for each word, with the mask of its record's bit.
pub(super) fn by_record(bits: &Bits, words: &[u32], change: impl Fn(u32, u32) -> u32) -> Vec<u32> {
    let mut changed = words.to_vec();
    for (at, record) in changed.chunks_mut((words.len() / bits.len().max(1)).max(1)).enumerate() {
        let mask = bits.mask(at);
        record.iter_mut().for_each(|word| *word = change(mask, *word));
    }
    changed
}

/// `-word` if `mask` is all ones, and `word` if it is zero.
#[inline(always)]
pub(super) fn negate_if(mask: u32, word: u32) -> u32 {
    (word ^ mask).wrapping_sub(mask)
}
