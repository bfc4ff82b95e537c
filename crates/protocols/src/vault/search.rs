//! The owner's half of one pass over a vault.

use hushmatch_base::on_all_cores;
use rayon::prelude::*;
use subtle::Choice;

use super::block::Index;
use super::check::Tally;
use super::engine::{Encryptor, Opener};
use super::owner::Owner;
use crate::quantise::Probe;
use crate::{Error, Result};

/// A row whose score has been verified.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    /// Its label.
    pub label: String,
    /// Its exact score.
    pub score: u32,
}

/// A score, then a block and a row in it: sorting these sends ties to the earlier row.
type Candidate = (u32, u32, u32);

/// What stays the same through all the passes of a call.
pub struct Search<'a> {
    owner: &'a Owner,
    indexes: &'a [Index],
    encryptor: Box<dyn Encryptor>,
    k: usize,
}

impl<'a> Search<'a> {
    /// A search for the `k` nearest rows, given every block's index.
    pub fn new(owner: &'a Owner, indexes: &'a [Index], k: usize) -> Result<Self> {
        Ok(Self { owner, indexes, encryptor: owner.encryptor()?, k })
    }

    /// How many queries share a pass.
    pub fn queries_a_pass(&self) -> usize {
        self.owner.layout.queries_a_pass(self.encryptor.query_bytes())
    }

    /// Runs one pass. `server` gets each encrypted query, and then gives the answers from runs of blocks.
    ///
    /// The outer error is the server's own, and means that nothing was checked. The inner one is a failed check.
    pub fn pass<S: Server>(
        &self,
        probes: &[Probe],
        server: &mut S,
    ) -> std::result::Result<Result<Vec<Vec<Found>>>, S::Error> {
        let mut openers = Vec::new();
        for probe in probes {
            let (query, opener) = self.encryptor.encrypt_query(&probe.query.values);
            server.ask(&query)?;
            openers.push(opener);
        }

        let entries = &self.owner.manifest.blocks;
        let answer_bytes = |block: usize| self.encryptor.answer_bytes(entries[block].rows as usize);
        let mut totals = vec![(Tally::default(), Vec::new()); probes.len()];
        let run_length = self.owner.layout.blocks_a_run(&*self.encryptor, probes.len());
        for run in Vec::from_iter(0..entries.len()).chunks(run_length) {
            let answers =
                server.answers(run.iter().map(|&block| probes.len() * answer_bytes(block)).sum())?;
            let mut rest = &answers[..];
            let jobs: Vec<_> =
                (run.iter().flat_map(|&block| (0..probes.len()).map(move |query| (block, query))))
                    .map(|(block, query)| {
                        (block, query, rest.split_off(..answer_bytes(block)).expect("summed above"))
                    })
                    .collect();
            let open = |&(block, query, answer): &(usize, usize, &[u8])| {
                (query, self.open(block, &probes[query], &*openers[query], answer))
            };
            for (query, (tally, nearest)) in on_all_cores(|| jobs.par_iter().map(open).collect::<Vec<_>>()) {
                totals[query].0.add(tally);
                totals[query].1.extend(nearest);
                if totals[query].1.len() / 2 > self.k {
                    keep_least(&mut totals[query].1, self.k);
                }
            }
        }

        let confirms = |(probe, (tally, _)): (&Probe, &(Tally, _))| {
            self.owner.manifest.combination.confirms(&probe.query.values, *tally)
        };
        if !bool::from(probes.iter().zip(&totals).map(confirms).fold(Choice::from(1), |all, one| all & one)) {
            return Ok(Err(Error::Unverified(
                "the server's answer failed its check; run `vault rekey` before searching this vault again",
            )));
        }
        Ok(Ok(totals.into_iter().map(|(_, nearest)| self.label(nearest)).collect()))
    }

    fn open(
        &self,
        block: usize,
        probe: &Probe,
        opener: &dyn Opener,
        answer: &[u8],
    ) -> (Tally, Vec<Candidate>) {
        let entry = &self.owner.manifest.blocks[block];
        let mut products = opener.open(&entry.seed, entry.rows as usize, answer);
        let bound = self.owner.layout.shape.precision.max_norm().pow(2);
        let tally = entry.weights(&self.owner.key).tally(&mut products, bound);
        let scores = (products.iter().zip(&self.indexes[block].offsets)).map(|(&product, &offset)| {
            (i64::from(offset) + i64::from(probe.query.offset) - 2 * product) as u32
        });
        let mut nearest: Vec<_> = (scores.zip(0..).filter(|&(_, row)| entry.is_live(row as usize)))
            .map(|(score, row)| (score, block as u32, row))
            .collect();
        keep_least(&mut nearest, self.k);
        nearest.shrink_to_fit();
        (tally, nearest)
    }

    fn label(&self, mut nearest: Vec<Candidate>) -> Vec<Found> {
        keep_least(&mut nearest, self.k);
        nearest.sort_unstable();
        let found = |(score, block, row): Candidate| Found {
            label: self.indexes[block as usize].labels.get(row as usize).into_owned(),
            score,
        };
        nearest.into_iter().map(found).collect()
    }
}

/// The server, as one pass sees it.
pub trait Server {
    /// Why it did not answer.
    type Error;

    /// Sends one encrypted query.
    fn ask(&mut self, query: &[u8]) -> std::result::Result<(), Self::Error>;

    /// Receives the answers from the next run of blocks: exactly `len` bytes, free of faults in transit.
    fn answers(&mut self, len: usize) -> std::result::Result<Vec<u8>, Self::Error>;
}

fn keep_least(candidates: &mut Vec<Candidate>, k: usize) {
    if candidates.len() > k {
        candidates.select_nth_unstable(k);
        candidates.truncate(k);
    }
}
