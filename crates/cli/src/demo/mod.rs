//! `hushmatch demo`: all three jobs on a built-in sample, against a real server whose wire and disk are watched.

mod relay;
mod report;
mod sample;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, io, thread};

use hushmatch::sets::{CompareOptions, SketchOptions};
use hushmatch::{
    Error, Gallery, GalleryOptions, Key, Match, Metric, Place, Result, Sketch, Vault, VaultOptions,
};
use hushmatch_server::{Config, Server};

use crate::output::Output;
use relay::Relay;
use report::{Comparison, Cost, Search, Stored};
use sample::{PASSAGES, Sample};

const K: usize = 3;
const METRIC: Option<Metric> = Some(Metric::Cosine);

pub fn run(output: Output) -> Result<()> {
    let folder = tempfile::tempdir().map_err(Error::storage("create", "a temporary folder"))?;
    let demo = Demo::start(folder.path())?;
    let (first, second) = demo.sample.questions.split_at(demo.sample.questions.len() / 2);
    report::introduction(output, demo.sample.passages.rows())?;

    // Both keep their state in the temporary folder, and not in the user's.
    let gallery = Gallery::open(demo.place("gallery"))?.home(folder.path().join("home"));
    gallery.add_with(&demo.sample.passages, &GalleryOptions { metric: METRIC, ..Default::default() })?;
    report::gallery(output, &demo.ask(first, |query| gallery.search(query, K))?, &demo.stored("gallery")?)?;

    let vault = Vault::open(demo.place("vault"), &Key::generate())?.home(folder.path().join("home"));
    vault.add_with(&demo.sample.passages, &VaultOptions { metric: METRIC, ..Default::default() })?;
    report::vault(output, &demo.ask(second, |query| vault.search(query, K))?, &demo.stored("vault")?)?;

    report::sets(output, &demo.compare()?)
}

struct Demo {
    sample: Sample,
    store: PathBuf,
    server: Server,
    relay: Relay,
}

impl Demo {
    fn start(folder: &Path) -> Result<Self> {
        let store = folder.join("store");
        let server =
            Server::start(Config { listen: "127.0.0.1:0".into(), ..Config::new(store.to_string_lossy()) })?;
        let relay = Relay::start(server.url())
            .map_err(|cause| Error::Connection(format!("cannot listen on loopback: {cause}")))?;
        Ok(Self { sample: Sample::load(folder)?, store, server, relay })
    }

    fn place(&self, name: &str) -> Place {
        Place::new(format!("{}/{name}", self.relay.url))
            .token(self.server.first_token().expect("the store is new"))
    }

    fn measure<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, Cost)> {
        let (start, before) = (Instant::now(), self.relay.counts());
        let result = work()?;
        let (seconds, after) = (start.elapsed().as_secs_f64(), self.relay.counts());
        Ok((result, Cost { seconds, server_received: after.0 - before.0, server_sent: after.1 - before.1 }))
    }

    fn ask(
        &self,
        questions: &[(&'static str, Vec<f64>)],
        search: impl Fn(&[f64]) -> Result<Vec<Match>>,
    ) -> Result<Vec<Search>> {
        let ask = |(question, query): &(&'static str, Vec<f64>)| {
            let (matches, cost) = self.measure(|| search(query))?;
            Ok(Search { question, matches, cost })
        };
        questions.iter().map(ask).collect()
    }

    /// Searches a collection's files for the passages, as a curious operator would.
    fn stored(&self, name: &str) -> Result<Stored> {
        let folder = self.store.join(name);
        let bytes = all_bytes(&folder).map_err(Error::storage("read", folder.display()))?;
        let shortest = PASSAGES.lines().map(str::len).min().unwrap_or(1);
        let runs = bytes.split(|byte| !matches!(byte, b' '..=b'~')).filter(|run| run.len() >= shortest);
        let text = runs.map(String::from_utf8_lossy).collect::<Vec<_>>().join("\n");
        let readable = PASSAGES.lines().filter(|passage| text.contains(passage)).count();
        Ok(Stored { bytes: bytes.len() as u64, passages: self.sample.passages.rows(), readable })
    }

    /// Compares the first three quarters of the passages with the last three quarters.
    fn compare(&self) -> Result<Comparison> {
        let (key, all) = (Key::generate(), PASSAGES.lines().collect::<Vec<_>>());
        let size = all.len() * 3 / 4;
        let (north, south) = (&all[..size], &all[all.len() - size..]);
        let party = |set: &[&str], me, peer| {
            let sketch = Sketch::new(&key, "clinics", SketchOptions::default())?;
            sketch.update(set);
            sketch.compare(self.place("clinics"), &CompareOptions::new(me, peer))
        };
        let (similarity, cost) = self.measure(|| {
            thread::scope(|scope| {
                scope.spawn(|| party(south, "south", "north"));
                party(north, "north", "south")
            })
        })?;
        let [north, south] = [north, south].map(HashSet::<&&str>::from_iter);
        let exact = north.intersection(&south).count() as f64 / north.union(&south).count() as f64;
        Ok(Comparison { size, similarity, exact, cost })
    }
}

fn all_bytes(path: &Path) -> io::Result<Vec<u8>> {
    if !path.is_dir() {
        return fs::read(path);
    }
    Ok(path.read_dir()?.map(|entry| all_bytes(&entry?.path())).collect::<io::Result<Vec<_>>>()?.concat())
}
