//! Long calls: the work runs on a thread of its own, while the caller's waits without the GIL and wakes to run
//! signal handlers and the progress callback. An exception from either cancels the work and is raised after it.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use hushmatch::{Observer, Progress};
use pyo3::prelude::*;

use crate::convert::raise;

/// The longest that Ctrl-C goes unnoticed.
const TICK: Duration = Duration::from_millis(50);

/// Takes a stage's name, how much is done and the total.
pub type Callback = Option<Py<PyAny>>;

enum Event {
    Progress(Progress),
    Finished,
}

struct Watcher {
    events: Option<Sender<Event>>,
    cancelled: AtomicBool,
}

impl Observer for Watcher {
    fn progress(&self, progress: Progress) {
        self.events.as_ref().map(|events| events.send(Event::Progress(progress)));
    }

    fn cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

/// Says that the work is over, even if it panicked.
struct Finish(Sender<Event>);

impl Drop for Finish {
    fn drop(&mut self) {
        self.0.send(Event::Finished).ok();
    }
}

pub fn watch<T: Send>(
    py: Python<'_>,
    progress: Callback,
    work: impl FnOnce(Arc<dyn Observer>) -> hushmatch::Result<T> + Send,
) -> PyResult<T> {
    let attend = |report: Option<Progress>, py: Python<'_>| {
        if let (Some(callback), Some(Progress { stage, done, total })) = (&progress, report) {
            callback.call1(py, (stage.name(), done, total))?;
        }
        py.check_signals()
    };
    py.detach(|| {
        let (sender, events) = mpsc::channel();
        let watcher =
            Arc::new(Watcher { events: progress.is_some().then(|| sender.clone()), cancelled: false.into() });
        thread::scope(|scope| {
            let worker = scope.spawn(|| {
                let _finish = Finish(sender);
                work(watcher.clone())
            });
            let attended = loop {
                let report = match events.recv_timeout(TICK) {
                    Ok(Event::Finished) => break Ok(()),
                    Ok(Event::Progress(progress)) => Some(progress),
                    Err(_) => None,
                };
                // An interpreter that is shutting down has no more use for the answer.
                let outcome = Python::try_attach(|py| attend(report, py));
                if let Err(error) = outcome.unwrap_or_else(|| Err(raise(hushmatch::Error::Cancelled))) {
                    watcher.cancelled.store(true, Ordering::Relaxed);
                    break Err(error);
                }
            };
            let result = worker.join().unwrap_or_else(|panic| resume_unwind(panic));
            attended.and(result.map_err(raise))
        })
    })
}
