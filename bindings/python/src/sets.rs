//! Sketches.

use std::path::PathBuf;

use hushmatch::sets::{Array, CompareOptions, SketchOptions};
use pyo3::prelude::*;

use crate::convert::{Memory, Options, json, raise, usage};
use crate::elements;
use crate::key::Key;
use crate::watch::{Callback, watch};

#[pyclass(frozen)]
pub struct Sketch(hushmatch::Sketch);

#[pymethods]
impl Sketch {
    #[new]
    fn new(key: &Key, room: &str, options: Options<'_>) -> PyResult<Self> {
        let usual = SketchOptions::default();
        let options = SketchOptions {
            slots: options.get("slots")?.unwrap_or(usual.slots),
            fold: options.get("fold")?.unwrap_or(usual.fold),
        };
        hushmatch::Sketch::new(&key.0, room, options).map(Self).map_err(raise)
    }

    /// The room, the slots and whether it folds.
    fn settings(&self) -> (&str, u32, bool) {
        (self.0.room(), self.0.options().slots, self.0.options().fold)
    }

    fn update(&self, elements: &Bound<'_, PyAny>) -> PyResult<()> {
        elements::feed(elements, &mut self.0.feeder())
    }

    /// Adds a NumPy array, by its type's kind and size.
    fn update_numpy(&self, py: Python<'_>, data: Memory, kind: char, size: usize) -> PyResult<()> {
        let array = match (kind, size) {
            ('i', 4) => data.view().map(Array::I32),
            ('u', 4) => data.view().map(Array::U32),
            ('i', 8) => data.view().map(Array::I64),
            ('u', 8) => data.view().map(Array::U64),
            ('S', width) => data.view().map(|bytes| Array::Padded { width, bytes }),
            ('U', _) => data.view().map(|points| Array::PaddedUtf32 { width: size / 4, points }),
            _ => return Err(usage(format!("arrays of type {kind}{size} are not taken"))),
        };
        py.detach(|| self.0.update_array(array?)).map_err(raise)
    }

    /// Adds Arrow's strings, whose offsets have 64 bits if they are `large` and otherwise 32.
    fn update_arrow(&self, py: Python<'_>, offsets: Memory, large: bool, data: Memory) -> PyResult<()> {
        let bytes = data.view().map_err(raise)?;
        let array = if large {
            offsets.view().map(|offsets| Array::LargePacked { offsets, bytes })
        } else {
            offsets.view().map(|offsets| Array::Packed { offsets, bytes })
        };
        py.detach(|| self.0.update_array(array?)).map_err(raise)
    }

    fn update_from_file(
        &self,
        py: Python<'_>,
        path: PathBuf,
        column: Option<&str>,
        progress: Callback,
    ) -> PyResult<()> {
        watch(py, progress, |observer| match column {
            Some(column) => self.0.observed(observer).update_from_column(path, column),
            None => self.0.observed(observer).update_from_file(path),
        })
    }

    fn merge(&self, py: Python<'_>, other: &Self) -> PyResult<()> {
        py.detach(|| self.0.merge(&other.0)).map_err(raise)
    }

    fn compare(&self, py: Python<'_>, server: &str, options: Options<'_>) -> PyResult<String> {
        let place = options.place(server)?;
        let options = CompareOptions {
            me: options.get("me")?.unwrap_or_default(),
            peer: options.get("peer")?.unwrap_or_default(),
            check: options.parse("check")?.unwrap_or_default(),
            timeout: options.seconds("timeout")?,
        };
        watch(py, None, |observer| Ok(json(&self.0.observed(observer).compare(place, &options)?)))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(raise)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, key: &Key) -> PyResult<Self> {
        py.detach(|| hushmatch::Sketch::load(path, &key.0)).map(Self).map_err(raise)
    }

    fn to_bytes(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| self.0.to_bytes())
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8], key: &Key) -> PyResult<Self> {
        py.detach(|| hushmatch::Sketch::from_bytes(bytes, &key.0)).map(Self).map_err(raise)
    }
}
