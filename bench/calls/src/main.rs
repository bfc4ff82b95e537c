//! Times library calls on rows in memory: a request a line in, a reply a line out. The twin of `suite/worker.py`.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, io};

use hushmatch::files::{VectorFile, load_key};
use hushmatch::{
    Gallery, GalleryOptions, GallerySearch, Metric, Source, Values, Vault, VaultOptions, VaultSearch, Vectors,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
struct Request {
    place: String,
    /// Only a vault has one.
    key: Option<PathBuf>,
    #[serde(flatten)]
    call: Call,
}

#[derive(Deserialize)]
#[serde(tag = "verb", rename_all = "snake_case")]
enum Call {
    Add { argument: PathBuf, labels: PathBuf, metric: Option<Metric> },
    Search { argument: PathBuf, k: usize },
    Remove { argument: String },
    Info,
}

enum Handle {
    Gallery(Gallery),
    Vault(Vault),
}

impl Handle {
    fn open(place: &str, key: Option<&Path>) -> Result<Self> {
        Ok(match key {
            None => Self::Gallery(Gallery::open(place)?),
            Some(key) => Self::Vault(Vault::open(place, &load_key(key)?)?),
        })
    }

    fn answer(&self, call: Call) -> Result<Value> {
        match call {
            Call::Add { argument, labels, metric } => {
                let rows = load(&argument)?.with_labels(fs::read_to_string(labels)?.lines())?;
                timed(|| match self {
                    Self::Gallery(it) => it.add_with(&rows, &GalleryOptions { metric, ..Default::default() }),
                    Self::Vault(it) => it.add_with(&rows, &VaultOptions { metric, ..Default::default() }),
                })
            }
            Call::Search { argument, k } => {
                let queries = load(&argument)?;
                timed(|| match self {
                    Self::Gallery(it) => it.search_with(&queries, &GallerySearch { k, ..Default::default() }),
                    Self::Vault(it) => it.search_with(&queries, &VaultSearch { k, ..Default::default() }),
                })
            }
            Call::Remove { argument } => timed(|| match self {
                Self::Gallery(it) => it.remove(&[argument]),
                Self::Vault(it) => it.remove(&[argument]),
            }),
            Call::Info => timed(|| match self {
                Self::Gallery(it) => it.info(),
                Self::Vault(it) => it.info(),
            }),
        }
    }
}

fn load(path: &Path) -> Result<Vectors<'static>> {
    let (mut values, mut dimensions) = (Values::default(), 0);
    VectorFile::open(path)?.read(&mut |batch| {
        dimensions = batch.dimensions();
        values.extend(batch.values());
        Ok(())
    })?;
    Ok(Vectors::new(values, dimensions)?)
}

fn timed<T: Serialize>(call: impl FnOnce() -> hushmatch::Result<T>) -> Result<Value> {
    let start = Instant::now();
    let result = call()?;
    Ok(json!({ "seconds": start.elapsed().as_secs_f64(), "result": result }))
}

fn main() -> Result<()> {
    let mut handles = HashMap::new();
    for line in io::stdin().lines() {
        let Request { place, key, call } = serde_json::from_str(&line?)?;
        let handle = match handles.entry(place.clone()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Handle::open(&place, key.as_deref())?),
        };
        println!("{}", handle.answer(call)?);
    }
    Ok(())
}
