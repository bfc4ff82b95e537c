//! The owner's view of a vault, and the changes that they can make to it.

use std::collections::HashSet;

use hushmatch_base::{on_all_cores, random_bytes};
use rayon::prelude::*;

use super::block::{Index, Parts};
use super::check::Combination;
use super::engine::Encryptor;
use super::engines::Layout;
use super::manifest::{Entry, Envelope, Manifest};
use crate::history::{History, Tag};
use crate::quantise::{Calibration, Stored};
use crate::rows::{Rows, Values};
use crate::{Key, Result};

/// One state of a vault, whose manifest has been authenticated.
pub struct Owner {
    pub(super) key: Key,
    pub(super) layout: Layout,
    pub(super) manifest: Manifest,
}

impl Owner {
    /// Opens the manifest of the vault called `name`.
    pub fn open(key: &Key, name: &str, envelope: Envelope) -> Result<Self> {
        let (layout, manifest) = envelope.open(key, name)?;
        Ok(Self { key: key.clone(), layout, manifest })
    }

    /// A state with no blocks and fresh secrets, which continues `before` if there is one.
    pub fn blank(
        key: &Key,
        before: Option<&Self>,
        calibration: Calibration,
        mut layout: Layout,
        keep_going: &(dyn Fn() -> bool + Sync),
    ) -> Result<Self> {
        let manifest = Manifest {
            history: before.map(|before| before.history().clone()).unwrap_or_default(),
            keying: before.filter(|old| old.key == *key).map_or_else(random_bytes, |old| old.manifest.keying),
            salt: random_bytes(),
            secret_key: layout.generate(keep_going)?,
            calibration,
            next_number: before.map_or(0, |before| before.manifest.next_number),
            blocks: Vec::new(),
            combination: Combination::zero(layout.shape.dimensions as usize),
        };
        Ok(Self { key: key.clone(), layout, manifest })
    }

    /// Records the changes made so far as one, and seals the result.
    pub fn seal(&mut self, name: &str, tag: Tag) -> Envelope {
        self.manifest.history.push(tag);
        Envelope::seal(&self.key, name, &self.layout, &self.manifest)
    }

    /// What the server knows.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// How rows are quantised.
    pub fn calibration(&self) -> &Calibration {
        &self.manifest.calibration
    }

    /// The changes that led here.
    pub fn history(&self) -> &History {
        &self.manifest.history
    }

    /// How many blocks there are.
    pub fn blocks(&self) -> usize {
        self.manifest.blocks.len()
    }

    /// How many rows there are, not counting removed ones.
    pub fn rows(&self) -> u64 {
        self.manifest.blocks.iter().map(Entry::live_rows).sum()
    }

    /// How many rows the blocks hold, the removed ones too.
    pub fn stored_rows(&self) -> u64 {
        self.manifest.blocks.iter().map(|entry| u64::from(entry.rows)).sum()
    }

    /// Whether any original value is an `f64`.
    pub fn is_wide(&self) -> bool {
        self.manifest.blocks.iter().any(|entry| entry.wide)
    }

    /// What a new calibration starts from.
    pub fn stored(&self) -> Stored {
        let blocks = self.manifest.blocks.iter().map(|entry| entry.extent).collect();
        Stored { calibration: self.manifest.calibration, rows: self.stored_rows(), blocks }
    }

    /// A name that all states of this vault under this key share, and that tells nothing of them.
    pub fn lineage(&self) -> [u8; 8] {
        *blake3::hash(&self.manifest.keying).as_bytes().first_chunk().expect("a hash is longer")
    }

    /// A name for a block that no other block ever has, and that tells nothing of it.
    pub fn block_name(&self, block: usize) -> [u8; 32] {
        blake3::hash(&self.manifest.blocks[block].seed).into()
    }

    /// Authenticates and decrypts a block's [`Parts::index`].
    pub fn open_index(&self, block: usize, sealed: Vec<u8>) -> Result<Index> {
        self.manifest.blocks[block].open_index(&self.key, sealed)
    }

    /// Authenticates and decrypts a block's [`Parts::values`], with those of its removed rows.
    pub fn open_values(&self, block: usize, sealed: Vec<u8>) -> Result<Values<'static>> {
        self.manifest.blocks[block].open_values(&self.key, self.layout.shape.dimensions, sealed)
    }

    /// A block's rows, without the removed ones.
    pub fn live_rows(&self, block: usize, index: Index, values: Values<'static>) -> Rows {
        Rows { values, labels: index.labels }.filter(|row| self.manifest.blocks[block].is_live(row))
    }

    /// Marks a block's rows that have one of `labels` as removed, and notes the labels in `found`.
    pub fn remove<'a>(
        &mut self,
        block: usize,
        index: &Index,
        labels: &HashSet<&'a str>,
        found: &mut HashSet<&'a str>,
    ) {
        let entry = &mut self.manifest.blocks[block];
        for (row, label) in index.labels.iter().enumerate() {
            if let Some(label) = labels.get(&*label).filter(|_| entry.is_live(row)) {
                found.insert(label);
                entry.remove(row);
            }
        }
    }

    /// Whether the blocks can stay as they are under a new calibration and its best layout.
    pub fn suits(&self, calibration: &Calibration, layout: &Layout) -> bool {
        let (old, new) = (self.calibration().quantiser, calibration.quantiser);
        (old.scale, old.precision) == (new.scale, new.precision)
            && self.layout.shape.block_rows >= layout.shape.block_rows
    }

    /// The last block, if more rows would fit in it.
    pub fn open_ended(&self) -> Option<usize> {
        self.manifest
            .blocks
            .last()
            .filter(|last| last.rows < self.layout.shape.block_rows)
            .map(|_| self.blocks() - 1)
    }

    /// Forgets the [`open_ended`](Self::open_ended) block and returns its rows, to be written again with more.
    pub fn pop_block(&mut self, index: Index, values: Values<'static>) -> Result<Rows> {
        let quantised = self.calibration().quantiser.rows(&values)?;
        let rows = self.live_rows(self.blocks() - 1, index, values);
        let entry = self.manifest.blocks.pop().expect("there is a last block");
        self.manifest.combination.add(&entry.weights(&self.key).combine(&quantised.values), -1);
        Ok(rows)
    }

    /// Starts appending blocks, under a calibration that this state [`suits`](Self::suits).
    pub fn writer(&mut self, calibration: Calibration) -> Result<Writer<'_>> {
        self.manifest.calibration = calibration;
        Ok(Writer { encryptor: self.encryptor()?, owner: self })
    }

    pub(super) fn encryptor(&self) -> Result<Box<dyn Encryptor>> {
        self.layout
            .encryptor(&self.manifest.secret_key, &self.key.derive("vault engine", &[&self.manifest.salt]))
    }
}

/// Appends blocks to a vault.
pub struct Writer<'a> {
    owner: &'a mut Owner,
    encryptor: Box<dyn Encryptor>,
}

impl Writer<'_> {
    /// The state so far.
    pub fn owner(&self) -> &Owner {
        self.owner
    }

    /// Takes the next `rows` row numbers.
    pub fn number(&mut self, rows: usize) -> std::ops::Range<u64> {
        let next = &mut self.owner.manifest.next_number;
        *next += rows as u64;
        *next - rows as u64..*next
    }

    /// Encrypts blocks on all cores and lists them in the manifest. The caller must store them, in order.
    pub fn append(&mut self, blocks: &[Rows]) -> Result<Vec<Parts>> {
        let Owner { key, manifest, .. } = &mut *self.owner;
        let encrypt = |rows| Entry::encrypt(key, &manifest.calibration.quantiser, &*self.encryptor, rows);
        let encrypted: Vec<_> = on_all_cores(|| blocks.par_iter().map(encrypt).collect::<Result<_>>())?;
        let list = |(entry, combination, parts): (Entry, Combination, Parts)| {
            manifest.blocks.push(entry);
            manifest.combination.add(&combination, 1);
            parts
        };
        Ok(encrypted.into_iter().map(list).collect())
    }
}
