//! The threads that do this process's network I/O, started on first use.

use std::sync::mpsc::{self, RecvTimeoutError};

use hushmatch_base::PerProcess;
use hushmatch_twoparty::channel::CANCEL_POLL;
use tokio::runtime::{Builder, Runtime};

use crate::{Error, Result};

/// Runs `work` to its end, or until `cancelled`. Unlike `block_on`, it may be called inside another runtime.
pub fn run<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
    cancelled: &dyn Fn() -> bool,
) -> Result<T> {
    static RUNTIME: PerProcess<Runtime> = PerProcess::empty();
    let runtime = RUNTIME.get(|| {
        let mut builder = Builder::new_multi_thread();
        builder.worker_threads(2).thread_name("hushmatch-io").enable_all();
        builder.build().expect("the process can start threads")
    });
    let (done, outcome) = mpsc::sync_channel(1);
    let task = runtime.spawn(async move { done.send(work.await).is_ok() });
    while !cancelled() {
        match outcome.recv_timeout(CANCEL_POLL) {
            Ok(value) => return Ok(value),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => panic!("a network task panicked"),
        }
    }
    task.abort();
    Err(Error::Cancelled)
}
