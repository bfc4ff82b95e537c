//! Scanning vaults on many machines.
//!
//! A [`Host`](super::Host) with a [`Cluster`] holds no vault's blocks. They are dealt to [`Shard`]s like cards, so
//! that an add moves none of them and every shard has an equal part of any stretch of the vault.
//!
//! 1. The host reads the manifest, and tells each shard to hold that state until the search ends.
//! 2. For each pass, it puts the encrypted queries in the cluster once. Each shard fetches and decodes them once.
//! 3. It cuts the vault into rounds of one job a shard, and sends answers on in order while the next round runs.
//!
//! A job says all that is needed to do it, so the cluster may repeat it, or give it to a shard that has just started.
//! Whatever comes back is checked against its job first, since a wrong answer would make the owner re-key the vault.

mod job;
mod search;
mod shard;

use std::any::Any;
use std::num::NonZeroUsize;

pub(super) use search::Search;
pub use shard::Shard;

use crate::Result;

/// A cluster's own reference to bytes that it has or will have. Dropping it lets them go, but cancels nothing.
pub type Handle = Box<dyn Any>;

/// What places [`Shard`]s, restarts them, and moves bytes. It needs to understand none of them.
pub trait Cluster: Send + Sync {
    /// How many shards there are, which never changes.
    fn shards(&self) -> NonZeroUsize;

    /// Keeps `bytes` where any shard can fetch them.
    fn put(&self, bytes: &[u8]) -> Result<Handle>;

    /// Starts [`Shard::run`] on a shard without waiting, and lets it fetch what was [`put`](Self::put) as `queries`.
    fn submit(&self, shard: usize, job: &[u8], queries: Option<&Handle>) -> Result<Handle>;

    /// Waits for what a [`submit`](Self::submit)ted job returns.
    fn get(&self, reply: &Handle) -> Result<Vec<u8>>;
}

/// The shard that holds a vault's block number `block`. Vaults start on different shards, or small ones would share one.
fn holder(name: &str, block: usize, shards: NonZeroUsize) -> usize {
    (crc32fast::hash(name.as_bytes()) as usize % shards + block) % shards
}
