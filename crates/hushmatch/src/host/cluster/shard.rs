//! The shard's half: it keeps its blocks of each vault in memory, and scans them.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use hushmatch_protocols::vault::engine::Prepared;

use super::holder;
use super::job::{Fault, Id, Job, RELEASE, Reply, Task, pack, unpack};
use crate::Result;
use crate::host::Host;
use crate::host::vault::Searchable;
use crate::host::warm::{Loaded, lock};
use crate::store::Store;

/// How many searches a shard remembers. Forgetting one that is still running costs only time.
const SEARCHES: usize = 64;

/// One of a [`Cluster`](super::Cluster)'s workers. It sees only ciphertexts, and has nothing that the store has not.
pub struct Shard {
    host: Host,
    number: usize,
    shards: NonZeroUsize,
    searches: Mutex<VecDeque<(Id, Arc<Mutex<Kept>>)>>,
}

/// What one search's jobs share.
#[derive(Default)]
struct Kept {
    vault: Option<Arc<Searchable>>,
    pass: Option<Id>,
    queries: Vec<Prepared>,
}

impl Shard {
    /// Shard `number` of `shards`, which keeps up to `memory` bytes of blocks and reads the rest for each pass.
    pub fn new(store: Arc<dyn Store>, memory: u64, number: usize, shards: NonZeroUsize) -> Self {
        Self { host: Host::new(store, memory), number, shards, searches: Mutex::default() }
    }

    /// Does a job and returns its reply, in which any failure is told. `fetch` gives the queries that were submitted
    /// with the job, and is called once a pass.
    pub fn run(&self, job: &[u8], fetch: &dyn Fn() -> Result<Vec<u8>>) -> Vec<u8> {
        let foreign = || Fault::Other("its job was damaged, or it runs another release of hushmatch".into());
        pack(job, &unpack(RELEASE, job).ok_or_else(foreign).and_then(|job| self.work(&job, fetch)))
    }

    fn work(&self, job: &Job, fetch: &dyn Fn() -> Result<Vec<u8>>) -> Reply {
        match &job.task {
            Task::Hold => drop(self.vault(job, &mut lock(&self.kept(job.search)))?),
            Task::Scan { pass, blocks } => return self.scan(job, pass, blocks, fetch),
            Task::Release => lock(&self.searches).retain(|(search, _)| *search != job.search),
        }
        Ok(Vec::new())
    }

    fn scan(&self, job: &Job, pass: &Id, numbers: &[u32], fetch: &dyn Fn() -> Result<Vec<u8>>) -> Reply {
        let kept = self.kept(job.search);
        let mut kept = lock(&kept);
        let vault = self.vault(job, &mut kept)?;
        if kept.pass != Some(*pass) {
            kept.pass = None;
            kept.queries.clear();
            let queries = unpack(pass, &fetch()?).ok_or(Fault::Other("its queries were damaged".into()))?;
            kept.queries = prepare(&vault, queries)?;
            kept.pass = Some(*pass);
        }
        let block = |&number: &u32| vault.collection().blocks().get(number as usize).copied();
        let blocks: Vec<_> = numbers.iter().map(block).collect::<Option<_>>().ok_or(Fault::OtherState)?;
        Ok(vault.scan(&kept.queries, &blocks)?)
    }

    fn kept(&self, search: Id) -> Arc<Mutex<Kept>> {
        let mut searches = lock(&self.searches);
        let at = searches.iter().position(|(other, _)| *other == search);
        let (_, kept) = at.and_then(|at| searches.remove(at)).unwrap_or_default();
        searches.push_front((search, kept.clone()));
        searches.truncate(SEARCHES);
        kept
    }

    /// The state of the vault that `job` names: the search's own, the last one loaded, or the store's.
    fn vault(&self, job: &Job, kept: &mut Kept) -> Result<Arc<Searchable>, Fault> {
        let is_named = |vault: &Arc<Searchable>| vault.collection().revision.0 == job.revision;
        let mut vault = kept.vault.take().or_else(|| self.host.warm.latest(&job.name).filter(is_named));
        if vault.is_none() {
            let is_ours = |block| holder(&job.name, block, self.shards) == self.number;
            let load =
                |vault, before: Option<&_>, budget| Searchable::load_some(vault, before, budget, is_ours);
            vault = self.host.loaded_by(&job.name, load)?.filter(is_named);
        }
        Ok(kept.vault.insert(vault.ok_or(Fault::OtherState)?).clone())
    }
}

fn prepare(vault: &Searchable, queries: Vec<Vec<u8>>) -> Result<Vec<Prepared>> {
    queries.into_iter().map(|query| Ok(vault.scanner.prepare(&query)?)).collect()
}
