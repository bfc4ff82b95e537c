//! The slots of a sketch: Fast Similarity Sketching (Dahlgaard, Knudsen and Thorup, FOCS 2017), as a stream.
//!
//! In each of 2k rounds every element throws a dart with a random rank: at a random slot in the first k rounds,
//! and at slot i in round k + i. A slot keeps its least (round, rank). Two sets then agree in a slot exactly when
//! the winner of their union is in both, which happens with probability J.
//!
//! Once round 0 has hit every slot, after about k ln k elements, no later round can matter and an element costs
//! one comparison. Until then elements wait in a bounded list and play their later rounds together, so the result
//! depends on neither order nor batching.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};

use aes::Aes128Enc;
use aes::cipher::{Array, BlockCipherEncrypt, KeyInit};
use hushmatch_base::Seed;

/// A slot's value is its round above this many bits of rank.
const RANK_BITS: u32 = 43;
const ROUND_ONE: u64 = 1 << RANK_BITS;
const EMPTY: u64 = u64::MAX;

/// How many elements may wait for their later rounds.
const MAX_WAITING: usize = 1 << 20;

/// Blocks encrypted at a time: a multiple of the width of every AES back end, and well inside the L1 cache.
pub const BATCH: usize = 960;

/// What AES takes and gives.
pub type Block = [u8; 16];

/// AES-128 on batches, with the widest instructions that the processor has.
#[derive(Clone)]
pub struct Cipher(Aes128Enc);

impl Cipher {
    pub fn new(secret: &Seed, purpose: &str) -> Self {
        let seed = secret.derive(purpose, &[]);
        Self(Aes128Enc::new((&seed.expose().as_chunks::<16>().0[0]).into()))
    }

    pub fn encrypt(&self, blocks: &mut [Block]) {
        self.0.encrypt_blocks(Array::cast_slice_from_core_mut(blocks));
    }
}

/// The block of two words.
#[inline]
pub fn join(low: u64, high: u64) -> Block {
    (u128::from(high) << 64 | u128::from(low)).to_le_bytes()
}

fn split(block: &Block) -> (u64, u64) {
    let whole = u128::from_le_bytes(*block);
    (whole as u64, (whole >> 64) as u64)
}

/// Slots that any number of threads lower at once. Nearly every dart only reads, so they share one copy.
pub struct Table {
    slots: Box<[AtomicU64]>,
    /// How many slots round 0 has yet to hit.
    open: AtomicUsize,
    waiting: Mutex<Vec<u64>>,
    later_rounds: Cipher,
}

impl Table {
    pub fn new(slots: usize, later_rounds: Cipher) -> Self {
        Self {
            slots: (0..slots).map(|_| AtomicU64::new(EMPTY)).collect(),
            open: AtomicUsize::new(slots),
            waiting: Mutex::default(),
            later_rounds,
        }
    }

    /// Adds elements by their keyed hashes, which are also their darts of round 0.
    pub fn add(&self, hashes: &[Block]) {
        let slots = &*self.slots;
        let mut hit = 0;
        for hash in hashes {
            let (slot, rank) = aim(hash, slots.len());
            hit += usize::from(lower(&slots[slot], rank));
        }
        if hit > 0 {
            self.open.fetch_sub(hit, Relaxed);
        }
        if self.open.load(Relaxed) > 0 {
            let mut waiting = self.waiting();
            if waiting.len() + hashes.len() > MAX_WAITING {
                self.shorten(&mut waiting, MAX_WAITING / 2);
            }
            waiting.extend(hashes.iter().map(|hash| split(hash).0));
        }
    }

    /// Adds the set that another table's [`values`](Self::values) stand for.
    pub fn merge(&self, values: &[u64]) {
        let hit = self.slots.iter().zip(values).filter(|&(slot, &value)| lower(slot, value)).count();
        self.open.fetch_sub(hit, Relaxed);
    }

    /// The value of each slot.
    pub fn values(&self) -> Vec<u64> {
        let mut waiting = self.waiting();
        self.shorten(&mut waiting, 0);
        self.slots.iter().map(|slot| slot.load(Relaxed)).collect()
    }

    /// The values to compare. The empty set stands in as a set of one reserved element, so that it equals
    /// itself, shares nothing with any other, and needs no special case that the server could notice.
    pub fn signature(&self) -> Vec<u64> {
        let values = self.values();
        if values[0] != EMPTY {
            return values;
        }
        let stand_in = Self::new(values.len(), self.later_rounds.clone());
        let mut hash = [Block::default()];
        self.later_rounds.encrypt(&mut hash);
        stand_in.add(&hash);
        stand_in.values()
    }

    fn waiting(&self) -> MutexGuard<'_, Vec<u64>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Leaves at most `limit` elements waiting: by dropping repeats if that is enough, and otherwise none.
    fn shorten(&self, waiting: &mut Vec<u64>, limit: usize) {
        if self.open.load(Relaxed) > 0 {
            waiting.sort_unstable();
            waiting.dedup();
            if waiting.len() <= limit {
                return;
            }
            self.play_later_rounds(waiting);
        }
        waiting.clear();
    }

    /// Plays rounds 1, 2, ... for `elements`, until every slot holds a dart of an earlier round.
    fn play_later_rounds(&self, elements: &[u64]) {
        let (slots, k) = (&*self.slots, self.slots.len() as u64);
        let mut throws = (1..2 * k).flat_map(|round| elements.iter().map(move |&element| (element, round)));
        let (mut darts, mut rounds) = (Vec::with_capacity(BATCH), Vec::with_capacity(BATCH));
        // Values only fall and rounds only rise, so a slot that is out of reach stays so.
        let mut out_of_reach = 0;
        while out_of_reach < slots.len() {
            darts.clear();
            rounds.clear();
            for (element, round) in throws.by_ref().take(BATCH) {
                darts.push(join(element, round));
                rounds.push(round);
            }
            let Some(&last) = rounds.last() else { break };
            self.later_rounds.encrypt(&mut darts);
            for (dart, &round) in darts.iter().zip(&rounds) {
                let (random_slot, rank) = aim(dart, slots.len());
                let slot = round.checked_sub(k).map_or(random_slot, |slot| slot as usize);
                lower(&slots[slot], round << RANK_BITS | rank);
            }
            let settled = |slot: &&AtomicU64| slot.load(Relaxed) >> RANK_BITS < last;
            out_of_reach += slots[out_of_reach..].iter().take_while(settled).count();
        }
    }
}

/// A dart's slot and rank.
fn aim(dart: &Block, slots: usize) -> (usize, u64) {
    let (low, high) = split(dart);
    (((u128::from(low) * slots as u128) >> 64) as usize, high >> (64 - RANK_BITS))
}

/// Lowers a slot to `value`, and tells whether this was its first hit of round 0.
fn lower(slot: &AtomicU64, value: u64) -> bool {
    value < slot.load(Relaxed) && slot.fetch_min(value, Relaxed) >= ROUND_ONE && value < ROUND_ONE
}

/// Minus the log of the chance that one element misses a slot until `value`. In a set of n elements, each slot's
/// exposure is exponential with rate n.
pub fn exposure(value: u64, slots: usize) -> f64 {
    let k = slots as f64;
    let round = (value >> RANK_BITS) as f64;
    let rank = ((value % ROUND_ONE) as f64 + 0.5) / ROUND_ONE as f64;
    let whole_rounds = (1.0 - 1.0 / k).powf(round.min(k)).ln();
    let last_round = (-if round < k { rank / k } else { rank }).ln_1p();
    -(whole_rounds + last_round)
}

#[cfg(test)]
mod tests {
    use hushmatch_base::Prg;

    use super::*;

    /// The definition: every element plays every round.
    fn by_definition(hashes: &[Block], k: usize, cipher: &Cipher) -> Vec<u64> {
        let mut values = vec![EMPTY; k];
        for hash in hashes {
            let mut darts: Vec<_> = (0..2 * k as u64).map(|round| join(split(hash).0, round)).collect();
            cipher.encrypt(&mut darts);
            darts[0] = *hash;
            for (round, dart) in darts.iter().enumerate() {
                let (slot, rank) = aim(dart, k);
                let slot = if round < k { slot } else { round - k };
                values[slot] = values[slot].min((round as u64) << RANK_BITS | rank);
            }
        }
        values
    }

    #[test]
    fn stopping_early_and_in_between_changes_nothing() {
        let cipher = Cipher::new(&Seed::from_bytes([1; 32]), "test");
        let mut prg = Prg::stream(&[2; 32], 0);
        for k in [1, 2, 7, 64, 1000] {
            for n in [0, 1, 2, 5, 100, 3000] {
                let mut hashes = vec![Block::default(); n];
                prg.fill(&mut hashes);
                let (at_once, in_steps) = (Table::new(k, cipher.clone()), Table::new(k, cipher.clone()));
                at_once.add(&hashes);
                for step in hashes.rchunks(n / 7 + 1) {
                    in_steps.add(step);
                    in_steps.values();
                }
                let expected = by_definition(&hashes, k, &cipher);
                assert_eq!(at_once.values(), expected, "{n} elements in {k} slots");
                assert_eq!(in_steps.values(), expected, "{n} elements in {k} slots");
            }
        }
    }
}
