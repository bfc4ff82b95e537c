//! Vaults scanned by shards, over a cluster that lives in this process and misbehaves on request.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use hushmatch::host::Host;
use hushmatch::host::cluster::{Cluster, Handle, Shard};
use hushmatch::store::{Revision, Store, Turn};
use hushmatch::*;

use crate::support::{Site, files, random_rows};

/// A shard's view of the store, which notes the blocks that it reads.
struct Watched(Arc<dyn Store>, Mutex<Vec<String>>);

impl Store for Watched {
    fn location(&self) -> String {
        self.0.location()
    }

    fn get(&self, key: &str) -> Result<Option<(Vec<u8>, Revision)>> {
        self.0.get(key)
    }

    fn get_range(&self, key: &str, range: Range<u64>) -> Result<Option<Vec<u8>>> {
        self.1.lock().unwrap().push(key.into());
        self.0.get_range(key, range)
    }

    fn put(&self, _: &str, _: Vec<u8>) -> Result<()> {
        panic!("a shard only reads")
    }

    fn replace(&self, _: &str, _: Option<&Revision>, _: Vec<u8>) -> Result<bool> {
        panic!("a shard only reads")
    }

    fn delete(&self, _: &str) -> Result<()> {
        panic!("a shard only reads")
    }

    fn list(&self, directory: &str) -> Result<Vec<String>> {
        self.0.list(directory)
    }

    fn try_turn(&self, _: &str) -> Result<Option<Turn>> {
        panic!("a shard only reads")
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Leg {
    Queries,
    Job,
    Reply,
}

/// Sees each message on its way, and may change it or fail.
type Meddler = Box<dyn FnMut(&Nearby, Leg, &mut Vec<u8>) -> Result<()> + Send>;

struct Nearby {
    stores: Vec<Arc<Watched>>,
    memory: u64,
    shards: Mutex<Vec<Shard>>,
    fetches: AtomicUsize,
    meddler: Mutex<Option<Meddler>>,
}

impl Nearby {
    fn new(store: &Arc<dyn Store>, shards: usize, memory: u64) -> Arc<Self> {
        let stores = (0..shards).map(|_| Arc::new(Watched(store.clone(), Mutex::default()))).collect();
        let (shards, fetches, meddler) = Default::default();
        let cluster = Self { stores, memory, shards, fetches, meddler };
        cluster.restart();
        Arc::new(cluster)
    }

    fn restart(&self) {
        let start =
            |(at, store): (_, &Arc<Watched>)| Shard::new(store.clone(), self.memory, at, self.shards());
        *self.shards.lock().unwrap() = self.stores.iter().enumerate().map(start).collect();
    }

    fn host(self: &Arc<Self>, site: &Site) -> Arc<Host> {
        Arc::new(Host::new(site.store(), u64::MAX).with_cluster(self.clone()))
    }

    fn meddle(&self, meddler: impl FnMut(&Self, Leg, &mut Vec<u8>) -> Result<()> + Send + 'static) {
        *self.meddler.lock().unwrap() = Some(Box::new(meddler));
    }

    fn carry(&self, leg: Leg, bytes: &[u8]) -> Result<Vec<u8>> {
        let mut bytes = bytes.to_vec();
        self.meddler.lock().unwrap().as_mut().map_or(Ok(()), |meddler| meddler(self, leg, &mut bytes))?;
        Ok(bytes)
    }

    /// How many different blocks each shard has read since this was last asked.
    fn blocks_read(&self) -> Vec<usize> {
        let count = |store: &Arc<Watched>| {
            std::collections::HashSet::<_>::from_iter(store.1.lock().unwrap().drain(..)).len()
        };
        self.stores.iter().map(count).collect()
    }
}

impl Cluster for Nearby {
    fn shards(&self) -> NonZeroUsize {
        self.stores.len().try_into().unwrap()
    }

    fn put(&self, bytes: &[u8]) -> Result<Handle> {
        Ok(Box::new(self.carry(Leg::Queries, bytes)?))
    }

    fn submit(&self, shard: usize, job: &[u8], queries: Option<&Handle>) -> Result<Handle> {
        let fetch = || {
            self.fetches.fetch_add(1, Relaxed);
            Ok(queries.unwrap().downcast_ref::<Vec<u8>>().unwrap().clone())
        };
        let job = self.carry(Leg::Job, job)?;
        Ok(Box::new(self.shards.lock().unwrap()[shard].run(&job, &fetch)))
    }

    fn get(&self, reply: &Handle) -> Result<Vec<u8>> {
        self.carry(Leg::Reply, reply.downcast_ref::<Vec<u8>>().unwrap())
    }
}

fn rows(seed: u64, count: usize, dimensions: usize) -> Vectors<'static> {
    Vectors::from_rows(&random_rows(&mut fastrand::Rng::with_seed(seed), count, dimensions)).unwrap()
}

fn search(vault: &Vault, queries: &Vectors<'_>) -> Result<Vec<Vec<Match>>> {
    vault.search_with(queries, &VaultSearch { k: 5, threshold: None })
}

fn filled(count: usize, dimensions: usize) -> Site {
    let site = Site::new();
    let options = VaultOptions { scale: Some(40.0), ..Default::default() };
    site.vault().add_with(&rows(1, count, dimensions), &options).unwrap();
    site
}

#[test]
fn any_number_of_shards_answers_as_one_host_does() {
    // Several rounds in the first pass, and a second pass.
    let (site, queries) = (filled(9000, 1024), rows(2, 33, 1024));
    let expected = search(&site.vault(), &queries).unwrap();
    for (shards, memory) in [(1, u64::MAX), (2, 10 << 20), (5, 0)] {
        let cluster = Nearby::new(&site.store(), shards, memory);
        let host = cluster.host(&site);
        assert_eq!(search(&site.vault_via(host.clone()), &queries).unwrap(), expected);
        assert_eq!(cluster.fetches.load(Relaxed), 2 * shards, "each shard fetches each pass once");
        assert!(host.warm_bytes() < 100_000, "the host holds only the manifest");
    }
    let (site, queries) = (filled(3, 4), rows(2, 2, 4));
    let idle_shards = site.vault_via(Nearby::new(&site.store(), 7, u64::MAX).host(&site));
    assert_eq!(search(&idle_shards, &queries), search(&site.vault(), &queries));
}

#[test]
fn blocks_are_shared_evenly_and_only_changed_ones_are_read_again() {
    let (site, queries) = (filled(3000, 64), rows(2, 1, 64));
    let cluster = Nearby::new(&site.store(), 3, u64::MAX);
    let vault = site.vault_via(cluster.host(&site));
    search(&vault, &queries).unwrap();
    let (read, before) = (cluster.blocks_read(), files(&site.path("store/v")));
    assert_eq!(read.iter().sum::<usize>(), before.len() - 1);
    assert!(read.iter().all(|&count| count > 0 && count.abs_diff(read[0]) <= 1), "{read:?}");

    vault.add(&rows(3, 300, 64)).unwrap();
    let new = files(&site.path("store/v")).keys().filter(|path| !before.contains_key(*path)).count();
    assert_eq!(search(&vault, &queries), search(&site.vault(), &queries));
    assert!((1..=2).contains(&new) && cluster.blocks_read().iter().sum::<usize>() == new);

    vault.remove(&["7"]).unwrap();
    assert_eq!(search(&vault, &queries), search(&site.vault(), &queries));
    assert_eq!(cluster.blocks_read(), [0; 3]);
}

#[test]
fn shards_may_restart_before_every_message() {
    let (site, queries) = (filled(3000, 64), rows(2, 33, 64));
    let cluster = Nearby::new(&site.store(), 2, u64::MAX);
    cluster.meddle(|cluster, _, _| {
        cluster.restart();
        Ok(())
    });
    let found = search(&site.vault_via(cluster.host(&site)), &queries).unwrap();
    assert_eq!(found, search(&site.vault(), &queries).unwrap());
}

#[test]
fn a_writer_may_replace_the_last_block_during_a_search() {
    for restart in [false, true] {
        let (site, query) = (filled(3000, 64), rows(2, 1, 64));
        let before = search(&site.vault(), &query).unwrap();
        let cluster = Nearby::new(&site.store(), 2, u64::MAX);
        let mut write = Some(site.vault());
        cluster.meddle(move |cluster, leg, _| {
            if let Some(writer) = write.take_if(|_| leg == Leg::Queries) {
                writer.add(&rows(2, 1, 64))?;
                restart.then(|| cluster.restart());
            }
            Ok(())
        });
        let found = search(&site.vault_via(cluster.host(&site)), &query).unwrap();
        // Shards that hold the old state finish with it. If they have lost it, the search starts again.
        let after = search(&site.vault(), &query).unwrap();
        assert_ne!(before, after);
        assert_eq!(found, if restart { after } else { before });
    }
}

#[test]
fn no_fault_of_the_cluster_looks_like_a_failed_check() {
    let (site, query) = (filled(3000, 64), rows(2, 1, 64));
    let expected = search(&site.vault(), &query).unwrap();
    let refused = |cluster: &Arc<Nearby>, cause: &str| {
        let error = search(&site.vault_via(cluster.host(&site)), &query).unwrap_err();
        assert!(matches!(error, Error::Connection(_) | Error::Storage(_)), "{error:?}");
        assert!(error.to_string().contains(cause), "{error}");
    };

    let cluster = Nearby::new(&site.store(), 2, u64::MAX);
    for target in [Leg::Queries, Leg::Job, Leg::Reply] {
        cluster.meddle(move |_, leg, bytes| {
            let middle = bytes.len() / 2;
            bytes[middle] ^= u8::from(leg == target);
            Ok(())
        });
        refused(&cluster, "damaged");
        cluster.meddle(
            move |_, leg, _| if leg == target { Err(Error::Connection("lost".into())) } else { Ok(()) },
        );
        refused(&cluster, "lost");
    }
    let mut first = None;
    cluster.meddle(move |_, leg, bytes| {
        if leg == Leg::Reply {
            *bytes = first.get_or_insert(bytes.clone()).clone();
        }
        Ok(())
    });
    refused(&cluster, "damaged");

    let copy = Site::new();
    refused(&Nearby::new(&copy.store(), 2, u64::MAX), "does not see the server's store");
    copy.store().replace("v/manifest", None, site.store().get("v/manifest").unwrap().unwrap().0).unwrap();
    refused(&Nearby::new(&copy.store(), 2, u64::MAX), "is missing or damaged");

    cluster.meddle(|_, _, _| Ok(()));
    assert_eq!(search(&site.vault_via(cluster.host(&site)), &query).unwrap(), expected);
}
