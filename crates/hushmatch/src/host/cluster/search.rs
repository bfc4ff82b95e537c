//! The host's half: one search, cut into jobs, and their answers put back in order.

use std::collections::VecDeque;
use std::ops::Range;

use hushmatch_base::random_bytes;

use super::job::{Fault, Id, Job, RELEASE, Reply, Task, pack, unpack};
use super::{Cluster, Handle, holder};
use crate::host::vault::Searchable;
use crate::host::warm::Loaded;
use crate::{Error, Result, wire};

/// The most bytes of answers in one round, unless a single block from each shard gives more.
const ROUND_BYTES: usize = 32 << 20;

/// How many rounds are under way at once, so that a shard has its next job before it ends one.
const ROUNDS_AHEAD: usize = 2;

/// A search of one state of a vault, which the shards keep until this is dropped.
pub struct Search<'a> {
    cluster: &'a dyn Cluster,
    vault: &'a Searchable,
    id: Id,
}

/// A job under way.
struct Started {
    shard: usize,
    job: Vec<u8>,
    reply: Handle,
}

impl<'a> Search<'a> {
    /// The shards load while the client encrypts. One that cannot will say so when it is asked to scan.
    pub fn begin(cluster: &'a dyn Cluster, vault: &'a Searchable) -> Result<Self> {
        let search = Self { cluster, vault, id: random_bytes() };
        search.shards().try_for_each(|shard| search.start(shard, Task::Hold, None).map(drop))?;
        Ok(search)
    }

    pub fn pass(&self, queries: Vec<Vec<u8>>) -> Result<Pass<'_>> {
        let (vault, id, shards) = (self.vault, random_bytes(), self.cluster.shards().get());
        let answer_bytes = queries.len() * vault.scanner.answer_bytes(vault.layout.shape.block_rows as usize);
        let blocks_a_job = (ROUND_BYTES / shards / answer_bytes).clamp(1, vault.blocks_a_run(queries.len()));
        Ok(Pass {
            search: self,
            id,
            count: queries.len(),
            queries: self.cluster.put(&pack(&id, &queries))?,
            round: shards * blocks_a_job,
            ahead: 0..0,
            lanes: (0..shards).map(|_| Lane::default()).collect(),
        })
    }

    fn blocks(&self) -> usize {
        self.vault.collection().blocks().len()
    }

    fn holder(&self, block: usize) -> usize {
        holder(&self.vault.collection().name, block, self.cluster.shards())
    }

    /// The shards that have a block.
    fn shards(&self) -> impl Iterator<Item = usize> {
        (0..self.blocks()).take(self.cluster.shards().get()).map(|block| self.holder(block))
    }

    fn start(&self, shard: usize, task: Task, queries: Option<&Handle>) -> Result<Started> {
        let vault = self.vault.collection();
        let job = Job { search: self.id, name: vault.name.clone(), revision: vault.revision.0.clone(), task };
        let job = pack(RELEASE, &job);
        Ok(Started { shard, reply: self.cluster.submit(shard, &job, queries)?, job })
    }

    fn finish(&self, Started { shard, job, reply }: Started) -> Result<Vec<u8>> {
        let failed = |cause: &str| format!("shard {shard} of the server's cluster failed: {cause}");
        let reply =
            self.cluster.get(&reply).map_err(|error| Error::Connection(failed(&error.to_string())))?;
        match unpack::<Reply>(&job, &reply) {
            Some(Ok(answers)) => Ok(answers),
            Some(Err(Fault::OtherState)) if self.vault.collection().is_outdated()? => Err(wire::contended()),
            Some(Err(Fault::OtherState)) => Err(Error::Storage(failed("it does not see the server's store"))),
            Some(Err(Fault::Storage(cause))) => Err(Error::Storage(failed(&cause))),
            Some(Err(Fault::Other(cause))) => Err(Error::Connection(failed(&cause))),
            None => Err(Error::Connection(failed("its reply was damaged"))),
        }
    }
}

impl Drop for Search<'_> {
    fn drop(&mut self) {
        // A shard that cannot be told has lost the search anyway, or will forget it in time.
        self.shards().for_each(|shard| drop(self.start(shard, Task::Release, None)));
    }
}

/// The answers to some queries, from the first block to the last.
pub struct Pass<'a> {
    search: &'a Search<'a>,
    id: Id,
    count: usize,
    queries: Handle,
    /// How many blocks a round has.
    round: usize,
    /// The blocks whose jobs have started, and whose answers have not been taken.
    ahead: Range<usize>,
    lanes: Vec<Lane>,
}

/// What is coming from one shard.
#[derive(Default)]
struct Lane {
    answers: Vec<u8>,
    taken: usize,
    jobs: VecDeque<Started>,
}

impl Pass<'_> {
    /// The answers from the next `blocks` blocks.
    pub fn answers(&mut self, blocks: usize) -> Result<Vec<u8>> {
        let (search, mut answers) = (self.search, Vec::new());
        for _ in 0..blocks {
            while self.ahead.end < search.blocks() && self.ahead.len() < ROUNDS_AHEAD * self.round {
                self.start_round()?;
            }
            let block = self.ahead.next().expect("the vault has that many blocks");
            let lane = &mut self.lanes[search.holder(block)];
            if lane.taken == lane.answers.len() {
                lane.answers = search.finish(lane.jobs.pop_front().expect("the block's job has started"))?;
                lane.taken = 0;
            }
            let rows = search.vault.collection().blocks()[block].rows as usize;
            let len = self.count * search.vault.scanner.answer_bytes(rows);
            let cut_short =
                || Error::Connection("a shard of the server's cluster gave too few answers".into());
            answers.extend(lane.answers[lane.taken..].get(..len).ok_or_else(cut_short)?);
            lane.taken += len;
        }
        Ok(answers)
    }

    fn start_round(&mut self) -> Result<()> {
        let (start, shards) = (self.ahead.end, self.lanes.len());
        let end = self.search.blocks().min(start + self.round);
        for first in (start..end).take(shards) {
            let shard = self.search.holder(first);
            let blocks = (first as u32..end as u32).step_by(shards).collect();
            let job = self.search.start(shard, Task::Scan { pass: self.id, blocks }, Some(&self.queries))?;
            self.lanes[shard].jobs.push_back(job);
        }
        self.ahead.end = end;
        Ok(())
    }
}
