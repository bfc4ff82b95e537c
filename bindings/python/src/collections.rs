//! Galleries and vaults.

use std::path::PathBuf;

use hushmatch::files::VectorFile;
use hushmatch::{
    Added, GalleryOptions, GallerySearch, GallerySettings, Match, Source, Values, VaultOptions, VaultSearch,
    Vectors,
};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::convert::{Memory, Options, json, raise};
use crate::key::Key;
use crate::watch::{Callback, watch};

/// Rows or queries.
#[derive(FromPyObject)]
enum Rows {
    /// The values, whether they are doubles, how many make a row, and the labels.
    Array(Memory, bool, usize, Option<Vec<String>>),
    /// A file of vectors, and one of labels.
    File(PathBuf, Option<PathBuf>),
}

impl Rows {
    fn read<T>(&mut self, then: impl FnOnce(&dyn Source) -> hushmatch::Result<T>) -> hushmatch::Result<T> {
        match self {
            Self::Array(memory, doubles, dimensions, labels) => {
                let values: Values =
                    if *doubles { memory.view::<f64>()?.into() } else { memory.view::<f32>()?.into() };
                then(
                    &labels
                        .take()
                        .into_iter()
                        .try_fold(Vectors::new(values, *dimensions)?, Vectors::with_labels)?,
                )
            }
            Self::File(path, labels) => {
                then(&labels.iter().fold(VectorFile::open(path)?, VectorFile::labels))
            }
        }
    }
}

type Found = Vec<Vec<(String, Option<f64>, Option<u64>)>>;

fn found(results: Vec<Vec<Match>>) -> Found {
    let fields = |Match { label, distance, squared }| (label, distance, squared);
    results.into_iter().map(|matches| matches.into_iter().map(fields).collect()).collect()
}

fn counts(Added { added, rows }: Added) -> (u64, u64) {
    (added, rows)
}

#[pyclass(frozen)]
pub struct Gallery(hushmatch::Gallery);

#[pymethods]
impl Gallery {
    #[new]
    fn new(location: &str, options: Options<'_>) -> PyResult<Self> {
        let gallery = hushmatch::Gallery::open(options.place(location)?).map_err(raise)?;
        Ok(Self(options.get::<PathBuf>("home")?.iter().fold(gallery, |gallery, home| gallery.home(home))))
    }

    fn add(
        &self,
        py: Python<'_>,
        mut rows: Rows,
        options: Options<'_>,
        progress: Callback,
    ) -> PyResult<(u64, u64)> {
        let options = GalleryOptions {
            metric: options.parse("metric")?,
            scale: options.get("scale")?,
            precision: options.parse("precision")?,
            threshold: options.get("threshold")?,
            max_k: options.get("max_k")?,
        };
        watch(py, progress, |observer| rows.read(|rows| self.0.observed(observer).add_with(rows, &options)))
            .map(counts)
    }

    fn search(
        &self,
        py: Python<'_>,
        mut rows: Rows,
        options: Options<'_>,
        progress: Callback,
    ) -> PyResult<Found> {
        let usual = GallerySearch::default();
        let options = GallerySearch {
            k: options.get("k")?.unwrap_or(usual.k),
            engine: options.parse("engine")?.unwrap_or(usual.engine),
            key_bits: options.get("key_bits")?,
        };
        watch(py, progress, |observer| {
            rows.read(|rows| self.0.observed(observer).search_with(rows, &options))
        })
        .map(found)
    }

    fn remove(&self, py: Python<'_>, labels: Vec<String>) -> PyResult<u64> {
        watch(py, None, |observer| self.0.observed(observer).remove(&labels))
    }

    fn set(&self, py: Python<'_>, options: Options<'_>) -> PyResult<()> {
        let settings = GallerySettings {
            threshold: options.has("threshold")?.then_some(options.get("threshold")?),
            max_k: options.get("max_k")?,
            serve_dgk: options.get("serve_dgk")?,
        };
        watch(py, None, |observer| self.0.observed(observer).set(&settings))
    }

    fn info(&self, py: Python<'_>) -> PyResult<String> {
        watch(py, None, |observer| Ok(json(&self.0.observed(observer).info()?)))
    }
}

#[pyclass(frozen)]
pub struct Vault(hushmatch::Vault);

#[pymethods]
impl Vault {
    #[new]
    fn new(location: &str, key: &Key, options: Options<'_>) -> PyResult<Self> {
        let vault = hushmatch::Vault::open(options.place(location)?, &key.0).map_err(raise)?;
        Ok(Self(options.get::<PathBuf>("home")?.iter().fold(vault, |vault, home| vault.home(home))))
    }

    fn add(
        &self,
        py: Python<'_>,
        mut rows: Rows,
        options: Options<'_>,
        progress: Callback,
    ) -> PyResult<(u64, u64)> {
        let options = VaultOptions {
            metric: options.parse("metric")?,
            scale: options.get("scale")?,
            precision: options.parse("precision")?,
            engine: options.parse("engine")?,
            key_bits: options.get("key_bits")?,
        };
        watch(py, progress, |observer| rows.read(|rows| self.0.observed(observer).add_with(rows, &options)))
            .map(counts)
    }

    fn search(
        &self,
        py: Python<'_>,
        mut rows: Rows,
        options: Options<'_>,
        progress: Callback,
    ) -> PyResult<Found> {
        let k = options.get("k")?.unwrap_or(VaultSearch::default().k);
        let options = VaultSearch { k, threshold: options.get("threshold")? };
        watch(py, progress, |observer| {
            rows.read(|rows| self.0.observed(observer).search_with(rows, &options))
        })
        .map(found)
    }

    fn remove(&self, py: Python<'_>, labels: Vec<String>) -> PyResult<u64> {
        watch(py, None, |observer| self.0.observed(observer).remove(&labels))
    }

    /// Appends the values to `values`, and returns whether they are doubles, how many make a row, and the labels.
    fn export(
        &self,
        py: Python<'_>,
        values: Py<PyByteArray>,
        progress: Callback,
    ) -> PyResult<(bool, usize, Vec<String>)> {
        let (mut doubles, mut labels, mut appended) = (false, Vec::new(), Ok(()));
        let exported = watch(py, progress, |observer| {
            let vault = self.0.observed(observer);
            let dimensions = vault.info()?.dimensions as usize;
            vault.export(&mut |batch| {
                doubles = matches!(batch.values(), Values::F64(_));
                labels.extend_from_slice(batch.labels().unwrap_or_default());
                appended = Python::attach(|py| {
                    values.call_method1(py, "extend", (batch.values().bytes(),)).map(drop)
                });
                appended.as_ref().map_or(Err(hushmatch::Error::Cancelled), |()| Ok(()))
            })?;
            Ok(dimensions)
        });
        Ok((doubles, appended.and(exported)?, labels))
    }

    fn rekey(&self, py: Python<'_>, key: &Key, progress: Callback) -> PyResult<()> {
        watch(py, progress, |observer| self.0.observed(observer).rekey(&key.0).map(drop))
    }

    fn trust(&self, py: Python<'_>) -> PyResult<()> {
        watch(py, None, |observer| self.0.observed(observer).trust())
    }

    fn info(&self, py: Python<'_>) -> PyResult<String> {
        watch(py, None, |observer| Ok(json(&self.0.observed(observer).info()?)))
    }
}
