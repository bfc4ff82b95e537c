//! `python -m hushmatch.ray`: the `serve` command, with a cluster that the caller starts.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::sync::Arc;

use clap::{Args, Parser};
use hushmatch::host::cluster::Cluster;
use hushmatch::{Result, store};

use crate::serve::{Serve, positive};

/// Private similarity search, with vaults held and scanned by a Ray cluster.
#[derive(Parser)]
#[command(name = "hushmatch.ray", bin_name = "python -m hushmatch.ray", version)]
enum Command {
    /// Serve a store to clients on the network; --memory applies to each shard too
    #[group(skip)]
    Serve {
        #[command(flatten)]
        serve: Serve,
        #[command(flatten)]
        options: ClusterOptions,
    },
}

/// What the command line says of the cluster.
#[derive(Args)]
#[command(next_help_heading = "Cluster")]
pub struct ClusterOptions {
    /// How many Ray actors share the blocks of each vault
    #[arg(long, value_name = "N", value_parser = shards)]
    pub shards: NonZeroUsize,
    /// The Ray cluster to join, from one of its nodes [default: start a local one]
    #[arg(long, value_name = "RAY_ADDRESS")]
    pub address: Option<String>,
    /// Cores that each shard reserves and uses [default: reserve none, and share out all]
    #[arg(long, value_name = "N", value_parser = positive())]
    pub shard_cpus: Option<u32>,
    /// How long a shard may take to start, or to load its blocks and answer
    #[arg(long, value_name = "SECONDS", value_parser = positive(), default_value_t = 300)]
    pub shard_timeout: u32,
}

fn shards(text: &str) -> Result<NonZeroUsize, String> {
    const MOST: usize = 4096;
    let shards = text.parse().ok().filter(|shards: &NonZeroUsize| shards.get() <= MOST);
    shards.ok_or_else(|| format!("give a number from 1 to {MOST}"))
}

/// Like [`run`](crate::run), for `serve` on a cluster. `start` is given the store's location and each shard's memory.
pub fn run_on_cluster(
    arguments: impl IntoIterator<Item = OsString>,
    start: impl FnOnce(&ClusterOptions, &str, u64) -> Result<Arc<dyn Cluster>>,
) -> u8 {
    crate::exit_status(arguments, |Command::Serve { serve, options }| {
        let config = serve.config();
        // In full, since a shard has another working directory.
        let location = store::open(&config.store)?.location();
        let cluster = start(&options, &location, config.limits.memory)?;
        crate::serve::run(config, |host| host.with_cluster(cluster))
    })
}
