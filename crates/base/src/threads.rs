use std::sync::{Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// A value that owns threads, made anew in each process, because threads do not survive a fork.
pub struct PerProcess<T: 'static>(Mutex<Option<(u32, &'static T)>>);

impl<T> PerProcess<T> {
    /// An empty slot, for a `static`.
    pub const fn empty() -> Self {
        Self(Mutex::new(None))
    }

    /// This process's value. One inherited from a parent is leaked: dropping it would wait for its threads.
    pub fn get(&self, make: impl FnOnce() -> T) -> &'static T {
        let process = std::process::id();
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match *slot {
            Some((owner, value)) if owner == process => value,
            _ => slot.insert((process, Box::leak(Box::new(make())))).1,
        }
    }
}

/// Runs `work` where rayon's parallel iterators have every core (or `RAYON_NUM_THREADS`).
///
/// Every parallel section goes through here, since rayon's global pool hangs in a forked process. `work` must
/// only compute: if it waited for a peer, it could hold the very threads that the peer needs.
pub fn on_all_cores<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    static POOL: PerProcess<ThreadPool> = PerProcess::empty();
    POOL.get(|| ThreadPoolBuilder::new().build().expect("the process can start threads")).install(work)
}
