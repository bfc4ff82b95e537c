//! One block of a vault. Its keys derive from its seed, which only the manifest gives, so no other block and no
//! older version of it can stand in its place.

use hushmatch_base::Sealer;

use super::check::{Combination, Weights};
use super::engine::Encryptor;
use super::manifest::Entry;
use crate::quantise::{Extent, Quantiser};
use crate::rows::{Labels, Rows, Values};
use crate::{Error, Key, Result};

const ALTERED: Error = Error::Unverified("a block of the vault was altered or replaced");

/// A block as the server keeps it.
pub struct Parts {
    /// The sealed [`Index`].
    pub index: Vec<u8>,
    /// The sealed original values.
    pub values: Vec<u8>,
    /// The engine's encryption of the quantised rows.
    pub scan: Vec<u8>,
}

/// What the owner needs of every row to turn inner products into matches.
pub struct Index {
    pub(super) offsets: Vec<u32>,
    pub(super) labels: Labels,
}

impl Entry {
    /// Encrypts rows as a new block, under a fresh seed.
    pub fn encrypt(
        key: &Key,
        quantiser: &Quantiser,
        encryptor: &dyn Encryptor,
        rows: &Rows,
    ) -> Result<(Self, Combination, Parts)> {
        let quantised = quantiser.rows(&rows.values)?;
        let extent = Extent::of(&rows.values, quantiser.dimensions as usize);
        let entry = Self::new(rows.count(), matches!(rows.values, Values::F64(_)), extent);
        let seal = |context: &[u8], pieces: &[&[u8]]| {
            let room = [0; Sealer::OVERHEAD];
            let mut plain = [pieces, &[&room]].concat().concat();
            plain.truncate(plain.len() - room.len());
            entry.sealer(key).seal(context, plain)
        };
        let parts = Parts {
            index: seal(b"index", &[rows.labels.bytes(), bytemuck::cast_slice(&quantised.offsets)]),
            values: seal(b"values", &[rows.values.bytes()]),
            scan: encryptor.encrypt_block(&entry.seed, &quantised.values),
        };
        let combination = entry.weights(key).combine(&quantised.values);
        Ok((entry, combination, parts))
    }

    pub fn open_index(&self, key: &Key, sealed: Vec<u8>) -> Result<Index> {
        let rows = self.rows as usize;
        let mut labels = self.sealer(key).open(b"index", sealed).ok_or(ALTERED)?;
        let offsets = labels.split_off(labels.len().checked_sub(4 * rows).ok_or(ALTERED)?);
        Ok(Index {
            offsets: bytemuck::pod_collect_to_vec(&offsets),
            labels: Labels::decode(labels, rows).ok_or(ALTERED)?,
        })
    }

    /// The original values of all its rows, the removed ones too.
    pub fn open_values(&self, key: &Key, dimensions: u32, sealed: Vec<u8>) -> Result<Values<'static>> {
        let plain = self.sealer(key).open(b"values", sealed).ok_or(ALTERED)?;
        Values::decode(&plain, self.rows as usize * dimensions as usize).ok_or(ALTERED)
    }

    pub fn weights(&self, key: &Key) -> Weights {
        Weights::new(&key.derive("vault weights", &[&self.seed]), self.rows as usize)
    }

    fn sealer(&self, key: &Key) -> Sealer {
        Sealer::new(key.derive("vault block", &[&self.seed]))
    }
}
