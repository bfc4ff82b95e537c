//! The key of vaults and sets, which users hold directly.

use std::path::PathBuf;

use hushmatch::files;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::convert::raise;

/// The one secret behind a vault, or shared by the two parties of a set comparison.
///
/// A pickle of it holds the secret, as a worker process needs.
#[pyclass(frozen, eq, module = "hushmatch")]
#[derive(PartialEq)]
pub struct Key(pub hushmatch::Key);

#[pymethods]
impl Key {
    /// A fresh key from the operating system's generator.
    #[staticmethod]
    fn generate() -> Self {
        Self(hushmatch::Key::generate())
    }

    /// Reads a file that `save` or `hushmatch keygen` wrote.
    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        files::load_key(path).map(Self).map_err(raise)
    }

    /// Writes a new file that only its owner can read. An existing file is never overwritten.
    fn save(&self, path: PathBuf) -> PyResult<()> {
        files::save_key(&self.0, path).map_err(raise)
    }

    /// Reads what `expose_text` returned.
    #[staticmethod]
    fn from_text(text: &str) -> PyResult<Self> {
        hushmatch::Key::from_text(text).map(Self).map_err(|error| raise(error.into()))
    }

    /// The secret as one line of text, for a secrets manager.
    fn expose_text<'py>(&self, py: Python<'py>) -> Bound<'py, PyString> {
        PyString::new(py, &self.0.expose_text())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (Bound<'py, PyString>,))> {
        Ok((py.get_type::<Self>().getattr("from_text")?, (self.expose_text(py),)))
    }

    fn __repr__(&self) -> &'static str {
        "Key(<secret>)"
    }
}
