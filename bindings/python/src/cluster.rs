//! The two ends of `hushmatch.ray`: a Python object as the server's cluster, and a shard for its actors.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::sync::Arc;

use hushmatch::host::cluster::{self, Cluster, Handle};
use hushmatch::{Error, Result, store};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

use crate::convert::raise;

/// Runs the command line, on the cluster that `start` returns.
#[pyfunction]
pub fn run_on_cluster(py: Python<'_>, arguments: Vec<OsString>, start: Py<PyAny>) -> u8 {
    py.detach(|| {
        hushmatch_cli::run_on_cluster(arguments, |options, store, memory| {
            let (shards, address) = (options.shards, options.address.as_deref());
            let plan = (store, memory, shards, address, options.shard_cpus, options.shard_timeout);
            Ok(Arc::new(Actors { shards, object: in_python(|py| start.call1(py, plan))? }))
        })
    })
}

struct Actors {
    shards: NonZeroUsize,
    object: Py<PyAny>,
}

impl Cluster for Actors {
    fn shards(&self) -> NonZeroUsize {
        self.shards
    }

    fn put(&self, bytes: &[u8]) -> Result<Handle> {
        Ok(Box::new(in_python(|py| self.object.call_method1(py, "put", (bytes,)))?))
    }

    fn submit(&self, shard: usize, job: &[u8], queries: Option<&Handle>) -> Result<Handle> {
        let arguments = (shard, job, queries.map(reference));
        Ok(Box::new(in_python(|py| self.object.call_method1(py, "submit", arguments))?))
    }

    fn get(&self, reply: &Handle) -> Result<Vec<u8>> {
        in_python(|py| self.object.call_method1(py, "get", (reference(reply),))?.extract(py))
    }
}

#[pyclass(frozen)]
pub struct Shard(cluster::Shard);

#[pymethods]
impl Shard {
    #[new]
    fn new(store: &str, memory: u64, number: usize, shards: NonZeroUsize) -> PyResult<Self> {
        Ok(Self(cluster::Shard::new(store::open(store).map_err(raise)?, memory, number, shards)))
    }

    fn run(&self, py: Python<'_>, job: &[u8], fetch: Py<PyAny>) -> Vec<u8> {
        py.detach(|| self.0.run(job, &|| in_python(|py| fetch.call0(py)?.extract(py))))
    }
}

fn reference(handle: &Handle) -> &Py<PyAny> {
    handle.downcast_ref().expect("this cluster made the handle")
}

fn in_python<T>(call: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T> {
    let told = |py: Python<'_>| {
        call(py).map_err(|error| match error.is_instance_of::<PyException>(py) {
            true => Error::Connection(error.value(py).to_string()),
            false => Error::Cancelled,
        })
    };
    Python::try_attach(told).unwrap_or(Err(Error::Cancelled))
}
