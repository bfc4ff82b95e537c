//! The gallery on DGK, after Erkin et al., "Privacy-preserving face recognition" (PETS 2009). The building blocks
//! are in [`hushmatch_additive::comparison`].
//!
//! 1. The client sends its public key, and for each query the encrypted values and offset.
//! 2. The server turns them into each row's encrypted score, which is linear in the query.
//! 3. A tournament finds the least score and its row, still encrypted.
//! 4. An equality test turns the row into a one-hot vector, which picks out the label.
//! 5. One more comparison, against the cutoff, leaves either that label or zeros for the client to decrypt.
//! 6. The one-hot vector lifts the winner's score above all others, and steps 3 to 6 run again until k are found.
//!
//! The client chooses the key, and a malformed one can read the rows: the server must trust its clients that far.

use hushmatch_additive::comparison::{Evaluator, KeyHolder};
use hushmatch_additive::{Ciphertext, IBig, MAX_KEY_BYTES, PublicKey, Scheme, SecretKey, check_bits};
use hushmatch_base::on_all_cores;
use hushmatch_twoparty::channel::ChannelExt;
use hushmatch_twoparty::{Channel, Error::Violation};
use rayon::prelude::*;
use zeroize::Zeroizing;

use super::engine::{Labels, Query, Shape, Table};
use crate::{Error, Result};

/// The most rows, values (rows times dimensions) and comparisons (rows times k) in one search.
const MAX_ROWS: u64 = 1 << 16;
const MAX_VALUES: u64 = 1 << 26;
const MAX_COMPARISONS: u64 = 1 << 19;

/// The bytes of a label that one plaintext holds.
const WORD: usize = size_of::<u32>();

/// Refuses a search that this engine cannot run, before any work.
pub fn check(shape: &Shape, k: usize, bits: u32) -> Result<()> {
    check_bits(bits)?;
    let k = rounds(shape, k).max(1) as u64;
    let most = MAX_ROWS.min(MAX_VALUES / u64::from(shape.dimensions.max(1))).min(MAX_COMPARISONS / k);
    if u64::from(shape.rows) > most {
        let Shape { rows, dimensions, .. } = shape;
        return Err(Error::Input(format!(
            "with k = {k} the `dgk` engine searches at most {most} rows of {dimensions} values, not {rows}; use `lattice`"
        )));
    }
    Ok(())
}

/// The key under which a client asks. It may serve any number of searches.
#[derive(Debug)]
pub struct ClientKey(SecretKey);

impl ClientKey {
    /// Makes a key, calling `keep_going` several times a second and stopping once it says no.
    pub fn generate(bits: u32, keep_going: &(dyn Fn() -> bool + Sync)) -> Result<Self> {
        Ok(Self(SecretKey::generate_while(Scheme::Dgk, bits, keep_going)?))
    }
}

/// The client's half. `done` gets the labels of each query in turn.
pub fn ask(
    channel: &mut dyn Channel,
    key: &ClientKey,
    shape: &Shape,
    k: usize,
    queries: &[Query],
    done: &mut dyn FnMut(Labels),
) -> Result<()> {
    let public = key.0.public_key();
    check(shape, k, public.bits())?;
    channel.send_value(&public.to_bytes())?;
    let mut holder = KeyHolder::new(channel, &key.0)?;
    let (rows, words) = (shape.rows as usize, label_words(shape));
    for query in queries {
        let terms = score_terms(shape, query);
        holder.send(&terms)?;
        holder.weighted_sums(rows, terms.len())?;
        let mut labels = Labels::new();
        for round in 0..rounds(shape, k) {
            holder.minimum(rows, 2, score_bits(shape, round))?;
            holder.one_hot(rows)?;
            holder.weighted_sums(words, rows)?;
            holder.minimum(2, 2 + words, score_bits(shape, 0))?;
            if let [1, words @ ..] = &holder.receive(1 + words)?[..] {
                let bytes = words.iter().flat_map(|&word| (word as u32).to_le_bytes());
                labels.push(bytes.take(shape.label_bytes as usize).collect());
            }
        }
        done(labels);
    }
    Ok(())
}

/// The server's half, for `queries` queries.
pub fn answer(channel: &mut dyn Channel, table: &Table, k: usize, cutoff: u32, queries: usize) -> Result<()> {
    let shape = &table.shape;
    let key: Vec<u8> = channel.recv_value(MAX_KEY_BYTES)?;
    let key = PublicKey::from_bytes(&key)
        .map_err(|_| Violation("the public key is malformed or of a refused size"))?;
    check(shape, k, key.bits())?;
    let evaluator = &mut Evaluator::new(channel, &key)?;

    let bits = score_bits(shape, 0);
    let rows = evaluator.constants(&Vec::from_iter(0..shape.rows));
    // A record at the cutoff, with no flag and no label. It comes first, so it wins a tie.
    let nobody =
        evaluator.constants(&[&[cutoff.min(1 << bits)][..], &vec![0; 1 + label_words(shape)]].concat());
    for _ in 0..queries {
        let mut scores = scores(evaluator, table)?;
        for round in 0..rounds(shape, k) {
            let records =
                scores.iter().zip(&rows).map(|(score, row)| vec![score.clone(), row.clone()]).collect();
            let least = evaluator.minimum(records, score_bits(shape, round))?;
            let one_hot = evaluator.one_hot(&least[1], rows.len())?;
            let winner =
                [&least[..1], &evaluator.constants(&[1]), &label(evaluator, table, &one_hot)?].concat();
            let shown = evaluator.minimum(vec![nobody.clone(), winner], bits)?;
            evaluator.send(&shown[1..])?;
            if round + 1 < rounds(shape, k) {
                scores = lifted(&scores, &one_hot, bits)?;
            }
        }
    }
    Ok(())
}

fn rounds(shape: &Shape, k: usize) -> usize {
    k.min(shape.rows as usize)
}

/// Lifted scores need one more bit.
fn score_bits(shape: &Shape, round: usize) -> u32 {
    shape.precision.distance_bits() + u32::from(round > 0)
}

fn label_words(shape: &Shape) -> usize {
    (shape.label_bytes as usize).div_ceil(WORD)
}

/// What a row weighs to make its score: −2q for each value, then the rest. The server adds N to its values to make
/// the weights natural numbers, and the last term takes that out again.
fn score_terms(shape: &Shape, query: &Query) -> Zeroizing<Vec<i64>> {
    let doubled = || query.values.iter().map(|&value| -2 * i64::from(value));
    let rest = i64::from(query.offset) - i64::from(shape.precision.max_norm()) * doubled().sum::<i64>();
    Zeroizing::new(doubled().chain([rest]).collect())
}

fn scores(evaluator: &mut Evaluator, table: &Table) -> Result<Vec<Ciphertext>> {
    let (dimensions, norm) = (table.shape.dimensions as usize, table.shape.precision.max_norm());
    let terms = evaluator.receive(dimensions + 1)?;
    let weight = |row: usize, term: usize| match table.values[row * dimensions..][..dimensions].get(term) {
        Some(&value) => norm.wrapping_add_signed(value.into()),
        None => 1,
    };
    let mut scores = evaluator.constants(&table.offsets);
    evaluator.weighted_sums(&mut scores, &terms, (2 * norm).ilog2() + 1, &weight)?;
    Ok(scores)
}

/// The words of the label that `one_hot` picks.
fn label(evaluator: &mut Evaluator, table: &Table, one_hot: &[Ciphertext]) -> Result<Vec<Ciphertext>> {
    let len = table.shape.label_bytes as usize;
    let weight = |word: usize, row: usize| {
        let bytes = table.labels[row * len..][WORD * word..len].iter().take(WORD);
        bytes.rev().fold(0, |high, &byte| high << 8 | u32::from(byte))
    };
    let mut words = evaluator.constants(&vec![0; label_words(&table.shape)]);
    evaluator.weighted_sums(&mut words, one_hot, u32::BITS, &weight)?;
    Ok(words)
}

/// `scores`, with 2^`bits` added to the one that `one_hot` picks.
fn lifted(scores: &[Ciphertext], one_hot: &[Ciphertext], bits: u32) -> Result<Vec<Ciphertext>> {
    let height = IBig::from(1u64 << bits);
    let lift = |(score, picked): (&Ciphertext, &Ciphertext)| Ok(score.add(&picked.mul_constant(&height)?)?);
    on_all_cores(|| scores.par_iter().zip(one_hot).map(lift).collect())
}
