//! Collections kept in memory between searches, the least recently used giving way.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::Host;
use super::collection::{Collection, Kind};
use crate::{Result, wire};

/// How many times loading starts again because a writer has replaced a block under it.
const ATTEMPTS: usize = 4;

/// A collection in the form that searches use.
pub trait Loaded: Any + Send + Sync + Sized {
    const KIND: Kind;

    /// Loads `collection`, taking what it can from the state loaded `before`. It may keep `budget` bytes.
    fn load(collection: Collection, before: Option<&Self>, budget: u64) -> Result<Self>;
    fn collection(&self) -> &Collection;
    fn bytes(&self) -> u64;
}

pub struct Warm {
    budget: u64,
    slots: Mutex<HashMap<String, Slot>>,
}

/// Locked while its collection loads, so that many clients cause one load.
type Cell = Mutex<Option<Arc<dyn Any + Send + Sync>>>;

struct Slot {
    cell: Arc<Cell>,
    bytes: u64,
    used: Instant,
}

impl Warm {
    pub fn new(budget: u64) -> Self {
        Self { budget, slots: Mutex::default() }
    }

    pub fn bytes(&self) -> u64 {
        lock(&self.slots).values().map(|slot| slot.bytes).sum()
    }

    /// The state last loaded, without a look at the store.
    pub fn latest<T: Loaded>(&self, name: &str) -> Option<Arc<T>> {
        lock(&self.cell(name)).clone()?.downcast().ok()
    }

    fn cell(&self, name: &str) -> Arc<Cell> {
        let mut slots = lock(&self.slots);
        let used = Instant::now();
        let slot =
            slots.entry(name.to_owned()).or_insert_with(|| Slot { cell: Arc::default(), bytes: 0, used });
        slot.used = used;
        slot.cell.clone()
    }

    /// Counts `bytes` under `name`, and drops other collections until the budget holds or there are none.
    fn account(&self, name: &str, bytes: u64) {
        let mut slots = lock(&self.slots);
        slots.get_mut(name).into_iter().for_each(|slot| slot.bytes = bytes);
        while slots.values().map(|slot| slot.bytes).sum::<u64>() > self.budget {
            let others = slots.iter().filter(|&(other, _)| other != name);
            let Some(oldest) = others.min_by_key(|(_, slot)| slot.used).map(|(other, _)| other.clone())
            else {
                break;
            };
            slots.remove(&oldest);
        }
    }
}

impl Host {
    /// The collection as the store has it now, whoever changed it last.
    pub(super) fn loaded<T: Loaded>(&self, name: &str) -> Result<Option<Arc<T>>> {
        self.loaded_by(name, T::load)
    }

    /// [`loaded`](Self::loaded), with another function in the place of [`Loaded::load`].
    pub(super) fn loaded_by<T: Loaded>(
        &self,
        name: &str,
        load: impl Fn(Collection, Option<&T>, u64) -> Result<T>,
    ) -> Result<Option<Arc<T>>> {
        let open = || Collection::open(&self.store, name, T::KIND);
        let Some(seen) = open()? else {
            lock(&self.warm.slots).remove(name);
            return Ok(None);
        };
        let cell = self.warm.cell(name);
        let mut cell = lock(&cell);
        let before = cell.clone().and_then(|any| any.downcast::<T>().ok());
        let current =
            |of: &Collection| before.clone().filter(|before| before.collection().revision == of.revision);
        if let Some(current) = current(&seen) {
            return Ok(Some(current));
        }
        for _ in 0..ATTEMPTS {
            // Read again: while this call waited, another may have loaded a state newer than the one it saw.
            let Some(collection) = open()? else { return Ok(None) };
            if let Some(current) = current(&collection) {
                return Ok(Some(current));
            }
            match load(collection, before.as_deref(), self.warm.budget).map(Arc::new) {
                Err(error) if error == wire::contended() => {}
                Err(error) => return Err(error),
                Ok(loaded) => {
                    self.warm.account(name, loaded.bytes());
                    *cell = Some(loaded.clone());
                    return Ok(Some(loaded));
                }
            }
        }
        Err(wire::contended())
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
