//! A set, boiled down to a fixed number of slots under a key.

use std::fmt;
use std::ops::Range;

use borsh::{BorshDeserialize, BorshSerialize};
use hushmatch_base::{Sealer, on_all_cores};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::table::{Cipher, Table};
use super::{Array, Feeder};
use crate::{Error, Key, Result};

/// The most slots in a sketch.
pub const MAX_SLOTS: u32 = 1 << 20;

/// How a saved sketch begins. No UTF-8 text begins so.
pub const SKETCH_MAGIC: &[u8] = b"\x89hushmatch-sketch";

const FORMAT: u8 = 1;

/// The elements that a thread takes at a time.
const SHARE: usize = 1 << 15;

/// What two sketches must have in common, besides the key and the room.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, BorshSerialize, BorshDeserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SketchOptions {
    /// From 1 to [`MAX_SLOTS`], and 4,096 by default. The 95% interval is within about ±1/√slots.
    pub slots: u32,
    /// Whether elements that differ only in case or Unicode form are the same.
    pub fold: bool,
}

impl Default for SketchOptions {
    fn default() -> Self {
        Self { slots: 4096, fold: false }
    }
}

impl SketchOptions {
    /// Refuses the options of `other`, which is a phrase such as "the other party", unless they are these.
    pub(super) fn require(self, theirs: Self, other: &str) -> Result<()> {
        let folding = |options: Self| if options.fold { "on" } else { "off" };
        let difference = if self.slots != theirs.slots {
            format!("{} slots here, and {} for {other}", self.slots, theirs.slots)
        } else if self.fold != theirs.fold {
            format!("fold is {} here, and {} for {other}", folding(self), folding(theirs))
        } else {
            return Ok(());
        };
        Err(Error::Input(format!("the sketches do not belong together: {difference}")))
    }
}

/// A keyed one-pass MinHash. Any number of threads may add to it at once.
///
/// It depends on the key, the room and the set alone, so a server that breaks off a run and waits for the retry
/// gets the same estimate again.
pub struct Sketch {
    pub(super) key: Key,
    room: String,
    options: SketchOptions,
    pub(super) inner: Cipher,
    pub(super) outer: Cipher,
    pub(super) table: Table,
}

impl Sketch {
    /// The sketch of the empty set.
    pub fn new(key: &Key, room: &str, options: SketchOptions) -> Result<Self> {
        let slots = options.slots;
        if !(1..=MAX_SLOTS).contains(&slots) {
            return Err(Error::Input(format!("a sketch has from 1 to {MAX_SLOTS} slots, not {slots}")));
        }
        let secret = key.derive("sketch", &[room.as_bytes()]);
        Ok(Self {
            key: key.clone(),
            room: room.to_owned(),
            options,
            inner: Cipher::new(&secret, "inner"),
            outer: Cipher::new(&secret, "outer"),
            table: Table::new(slots as usize, Cipher::new(&secret, "later rounds")),
        })
    }

    /// The key that it is made under.
    pub fn key(&self) -> &Key {
        &self.key
    }

    /// The room that it is made for.
    pub fn room(&self) -> &str {
        &self.room
    }

    /// Its slots and folding.
    pub fn options(&self) -> SketchOptions {
        self.options
    }

    /// A way in for this thread's elements.
    pub fn feeder(&self) -> Feeder<'_> {
        Feeder::new(self)
    }

    /// Adds the elements of `array` whose numbers are in `part`, on all cores.
    pub fn update_array(&self, array: Array<'_>, part: Range<usize>) -> Result<()> {
        let part = part.start..part.end.min(array.count());
        let feed = |start: usize| array.feed(start..part.end.min(start + SHARE), &mut self.feeder());
        if part.len() <= 2 * SHARE {
            return part.clone().step_by(SHARE).try_for_each(feed);
        }
        on_all_cores(|| part.clone().into_par_iter().step_by(SHARE).try_for_each(feed))
    }

    /// Adds the set of `other`, which must have the same key, room and options.
    pub fn merge(&self, other: &Self) -> Result<()> {
        if self.key != other.key {
            return Err(Error::WrongKey("the sketches do not belong together: their keys differ"));
        }
        if self.room != other.room {
            return Err(Error::Input(format!(
                "the sketches do not belong together: one is for the room {:?}, the other for {:?}",
                self.room, other.room
            )));
        }
        self.options.require(other.options, "the other sketch")?;
        self.table.merge(&other.table.values());
        Ok(())
    }

    /// The sketch, sealed under its key.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = [SKETCH_MAGIC, &[FORMAT]].concat();
        let body =
            borsh::to_vec(&(&self.room, self.options, self.table.values())).expect("a Vec takes any write");
        [&header[..], &file_sealer(&self.key).seal(&header, body)].concat()
    }

    /// Reads [`to_bytes`](Self::to_bytes).
    pub fn from_bytes(bytes: &[u8], key: &Key) -> Result<Self> {
        let Some(&[format, ref sealed @ ..]) = bytes.strip_prefix(SKETCH_MAGIC) else {
            return Err(Error::Input("this is not a saved sketch".into()));
        };
        if format != FORMAT {
            return Err(Error::Input(format!(
                "the sketch has format {format}, and this version reads format {FORMAT}: upgrade hushmatch"
            )));
        }
        let body = (file_sealer(key).open(&bytes[..=SKETCH_MAGIC.len()], sealed.to_vec()))
            .ok_or(Error::WrongKey("the sketch was saved under another key, or it is damaged"))?;
        let (room, options, values) = borsh::from_slice::<(String, SketchOptions, Vec<u64>)>(&body)
            .ok()
            .filter(|(_, options, values)| values.len() == options.slots as usize)
            .ok_or_else(|| Error::Input("the sketch is malformed".into()))?;
        let sketch = Self::new(key, &room, options)?;
        sketch.table.merge(&values);
        Ok(sketch)
    }
}

fn file_sealer(key: &Key) -> Sealer {
    Sealer::new(key.derive("saved sketch", &[]))
}

impl fmt::Debug for Sketch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sketch")
            .field("room", &self.room)
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
