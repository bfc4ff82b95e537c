//! Catalano-Fiore inner products where one owner encrypts both the rows and the query, and reads the answer.
//!
//! 1. A row x is split as a = x − b, with b from a secret stream, as in Barbosa, Catalano and Fiore, "Labeled
//!    homomorphic encryption" (ESORICS 2017). The owner can make b again, so answers need not carry the pairs.
//! 2. The query q is split with a public share of zero, which leaves Enc(q). Of the product's four terms only
//!    ⟨a, q⟩ and ⟨b, q⟩ remain. Neither uses Enc(b), so it is neither made nor stored.
//! 3. The evaluator computes Enc(⟨a, q⟩) for each row, and packs as many as fit into one plaintext.
//! 4. The owner decrypts, and adds ⟨b, q⟩.
//!
//! Shares live modulo the plaintext modulus if that is small. Otherwise they live modulo a power of two just wide
//! enough for the result, and the plaintext holds ⟨a, q⟩ as an integer. Either way a is uniform whatever x is.

use crypto_bigint::{Limb, NonZero, U128};
use hushmatch_base::{Prg, on_all_cores};
use rayon::prelude::*;

use crate::arithmetic::group::Element;
use crate::arithmetic::nat::Nat;
use crate::arithmetic::powers::{Exponents, combine, shift};
use crate::{Error, PublicKey, Result, SecretKey};

/// The bits of a plaintext that each packed result gets. Shares are below 2^31 and a query is at most 2^16 values
/// of 16 bits, so a result fits with its sign.
const SLOT_BITS: u32 = 64;

/// What the owner and the evaluator agree on.
#[derive(Debug, Clone)]
pub struct InnerProducts {
    key: PublicKey,
    dimensions: usize,
    /// The modulus of the shares.
    modulus: u64,
    /// The results in one plaintext.
    slots: usize,
}

/// A query as the evaluator holds it.
pub struct EncryptedQuery(Vec<Element>);

impl InnerProducts {
    /// Refuses what [`new`](Self::new) would: vectors must have 1 to 2^16 values, and `bound` must be below 2^30,
    /// which every scheme's plaintext space holds.
    pub fn check(dimensions: usize, bound: u32) -> Result<()> {
        if !(1..=1 << 16).contains(&dimensions) {
            return Err(Error::Dimensions(dimensions));
        }
        if bound < 1 << 30 { Ok(()) } else { Err(Error::OutOfRange { bits: 31 }) }
    }

    /// For vectors of `dimensions` values whose inner products lie within ±`bound`.
    pub fn new(key: &PublicKey, dimensions: usize, bound: u32) -> Result<Self> {
        Self::check(dimensions, bound)?;
        let (modulus, slots) = match key.modulus().bits() / SLOT_BITS {
            0 => (key.modulus().limbs()[0], 1),
            slots => ((2 * u64::from(bound) + 2).next_power_of_two(), slots as usize),
        };
        Ok(Self { key: key.clone(), dimensions, modulus, slots })
    }

    /// The length of `rows` encrypted rows.
    pub fn rows_bytes(&self, rows: usize) -> usize {
        rows * self.dimensions * self.share_bytes()
    }

    /// The length of an encrypted query.
    pub fn query_bytes(&self) -> usize {
        self.dimensions * self.key.group().encoded_len()
    }

    /// The length of the answer from `rows` rows.
    pub fn answer_bytes(&self, rows: usize) -> usize {
        rows.div_ceil(self.slots) * self.key.group().encoded_len()
    }

    /// Encrypts `rows`, given one after another. `masks` must be secret, and must never encrypt anything else.
    pub fn encrypt_rows(&self, rows: &[i16], mut masks: Prg) -> Vec<u8> {
        let share = |&value: &i16| self.reduce(i64::from(value) - masks.below(self.modulus) as i64);
        rows.iter()
            .map(share)
            .flat_map(|share| share.to_le_bytes().into_iter().take(self.share_bytes()))
            .collect()
    }

    /// Encrypts a query with fresh randomness, on all cores.
    pub fn encrypt_query(&self, key: &SecretKey, query: &[i16]) -> Vec<u8> {
        let encrypt = |prg: &mut Prg, &value: &i16| {
            self.encode(&key.hide(&self.key.embed(&self.key.small_residue(value.into())), prg))
        };
        on_all_cores(|| query.par_iter().map_init(Prg::from_os, encrypt).flatten_iter().collect())
    }

    /// Decodes what [`encrypt_query`](Self::encrypt_query) made.
    pub fn decode_query(&self, bytes: &[u8]) -> Result<EncryptedQuery> {
        let group = self.key.group();
        let decode = || bytes.chunks(group.encoded_len()).map(|value| group.decode(value)).collect();
        (bytes.len() == self.query_bytes())
            .then(decode)
            .flatten()
            .map(EncryptedQuery)
            .ok_or(Error::MalformedCiphertext)
    }

    /// The encrypted inner products of `query` with each of the whole encrypted `rows`, on all cores.
    pub fn evaluate(&self, query: &EncryptedQuery, rows: &[u8]) -> Vec<u8> {
        let group = self.key.group();
        let shares = rows[..rows.len() - rows.len() % self.rows_bytes(1)].chunks(self.share_bytes());
        let shares: Vec<_> =
            shares.map(|share| share.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte))).collect();
        let results = combine(group, &query.0, &shares, self.share_bits(), Exponents::Public);
        let pack = |results: &[Element]| {
            let packed = results
                .iter()
                .cloned()
                .rev()
                .reduce(|high, low| group.mul(&shift(group, &high, SLOT_BITS), &low));
            self.encode(&packed.expect("a chunk is not empty"))
        };
        on_all_cores(|| results.par_chunks(self.slots).flat_map_iter(pack).collect())
    }

    /// The inner products of `query` with the `rows` rows that were encrypted under `masks`, on all cores.
    ///
    /// Nothing is verified: a wrong `answer` gives wrong values, or `None` for the rows that it cannot be decrypted for.
    pub fn decrypt(
        &self,
        key: &SecretKey,
        query: &[i16],
        rows: usize,
        mut masks: Prg,
        answer: &[u8],
    ) -> Vec<Option<i64>> {
        let group = self.key.group();
        let open = |bytes: &[u8]| Some(self.key.centred(&key.trapdoor.decrypt(&group.decode(bytes)?)?));
        let packed: Vec<_> =
            on_all_cores(|| answer.par_chunks_exact(group.encoded_len()).map(open).collect());
        let half = (self.modulus / 2) as i64;
        let result = |row: usize| {
            let terms = query.iter().map(|&value| i64::from(value) * masks.below(self.modulus) as i64);
            let hidden = self.reduce(terms.map(i128::from).sum::<i128>() + i128::from(half));
            let public = slot(packed.get(row / self.slots)?.as_ref()?, row % self.slots);
            Some(self.reduce(i128::from(public) + i128::from(hidden)) as i64 - half)
        };
        (0..rows).map(result).collect()
    }

    fn share_bits(&self) -> u32 {
        (self.modulus - 1).ilog2() + 1
    }

    fn share_bytes(&self) -> usize {
        self.share_bits().div_ceil(8) as usize
    }

    /// A `value` within ±2^80, modulo the shares' modulus, in constant time.
    fn reduce(&self, value: impl Into<i128>) -> u64 {
        let positive = value.into() + (i128::from(self.modulus) << 80);
        let modulus = NonZero::new(Limb(self.modulus)).expect("the modulus is at least two");
        U128::from_u128(positive as u128).rem_limb(modulus).0
    }

    fn encode(&self, element: &[u64]) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.key.group().encode(element, &mut bytes);
        bytes
    }
}

/// A signed digit of a number in two's complement. A negative digit borrowed one from the digit above it.
fn slot(packed: &Nat, index: usize) -> i64 {
    let limbs = packed.limbs();
    limbs[index].wrapping_add(index.checked_sub(1).map_or(0, |below| limbs[below] >> 63)) as i64
}
