//! Progress on standard error, for work that takes long enough to wonder about.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use hushmatch::{Observer, Progress, Stage};
use indicatif::{ProgressBar, ProgressStyle};

use crate::output;

/// Work that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

/// Runs `work` with an observer that shows its progress. The bar is gone by the time this returns.
pub fn show<T>(work: impl FnOnce(Arc<dyn Observer>) -> T) -> T {
    let latest = Arc::new(Latest::default());
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel();
        let latest = &latest;
        scope.spawn(move || follow(latest, &ended));
        work(latest.clone())
    })
}

#[derive(Default)]
struct Latest(Mutex<Option<Progress>>);

impl Observer for Latest {
    fn progress(&self, progress: Progress) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(progress);
    }
}

/// Draws on a clock of its own, since some stages report once and then stay silent for minutes.
fn follow(latest: &Latest, ended: &Receiver<()>) {
    let bar = ProgressBar::no_length();
    let (mut wait, mut shown) = (PATIENCE, None);
    while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
        wait = TICK;
        let progress = *latest.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(Progress { stage, done, total }) = progress else { continue };
        if shown.replace((stage, total)) != Some((stage, total)) {
            begin(&bar, stage, total);
        }
        bar.set_position(done);
        bar.tick();
    }
    if shown.is_some() {
        bar.finish_and_clear();
    }
}

fn begin(bar: &ProgressBar, stage: Stage, total: Option<u64>) {
    if stage == Stage::GeneratingKey && !io::stderr().is_terminal() {
        output::note("generating a key, which takes some seconds");
    }
    let template = match (stage, total) {
        (Stage::GeneratingKey | Stage::Waiting, _) | (_, Some(1)) => "{spinner} {msg} ({elapsed})",
        (_, Some(_)) => "{msg} {wide_bar} {human_pos}/{human_len} ({eta} left)",
        (_, None) => "{spinner} {msg} {human_pos} ({elapsed})",
    };
    bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
    bar.set_length(total.unwrap_or(0));
    bar.set_message(stage.name());
    bar.reset();
}
