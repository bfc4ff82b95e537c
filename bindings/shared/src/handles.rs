//! Objects go by numbers that are never used twice, so a stale handle is an error and not a dangling pointer.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use hushmatch::{Gallery, Key, Observer, Sketch, Vault};

use crate::{Failure, Reply, Result};

/// The number of an open object. It is never 0.
pub type Handle = u64;

pub enum Object {
    Key(Key),
    Gallery(Gallery),
    Vault(Vault),
    Sketch(Sketch),
    Ticket,
}

/// A running call holds its object's `Arc`, so it outlasts a close.
fn table() -> MutexGuard<'static, BTreeMap<Handle, Arc<Object>>> {
    static TABLE: Mutex<BTreeMap<Handle, Arc<Object>>> = Mutex::new(BTreeMap::new());
    TABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives `object` a handle.
pub fn open(object: Object) -> Reply {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    let handle = NEXT.fetch_add(1, Ordering::Relaxed);
    table().insert(handle, Arc::new(object));
    Reply { handle, ..Reply::default() }
}

pub fn get(handle: Handle) -> Result<Arc<Object>> {
    table().get(&handle).cloned().ok_or_else(|| Failure::new("closed", "the handle is closed"))
}

/// Puts `object` behind `handle`, unless that has been closed.
pub fn replace(handle: Handle, object: Object) {
    let _freed_after_the_lock = table().get_mut(&handle).map(|old| std::mem::replace(old, Arc::new(object)));
}

/// Frees the object behind `handle` once its running calls end, and says whether it was open.
pub fn close(handle: Handle) -> bool {
    let freed_after_the_lock = table().remove(&handle);
    freed_after_the_lock.is_some()
}

/// A handle that cancels the calls it is given to when it is closed.
pub fn ticket() -> Handle {
    open(Object::Ticket).handle
}

/// Cancels once `ticket` is closed, or never if it is 0.
pub fn observer(ticket: Handle) -> Arc<dyn Observer> {
    struct WhileOpen(Weak<Object>);

    impl Observer for WhileOpen {
        fn cancelled(&self) -> bool {
            self.0.strong_count() == 0
        }
    }

    match ticket {
        0 => Arc::new(()),
        _ => Arc::new(WhileOpen(table().get(&ticket).map(Arc::downgrade).unwrap_or_default())),
    }
}
