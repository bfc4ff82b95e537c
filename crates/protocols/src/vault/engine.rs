//! The seam between the vault and its engines. An engine computes inner products of encrypted rows with an
//! encrypted query; labels, norms, storage and the check of each answer live outside it.

use std::any::Any;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::{Precision, Result};

/// What both the owner and the server know of a vault's blocks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Shape {
    /// The values in a row, from 1 to 16,384.
    pub dimensions: u32,
    /// The bounds that rows and queries obey.
    pub precision: Precision,
    /// The most rows that a block holds.
    pub block_rows: u32,
}

/// 256 public bits from the operating system that name a block. Encrypting twice under one seed leaks rows.
pub type BlockSeed = [u8; 32];

/// The lengths of an engine's byte strings, which depend on nothing secret.
pub trait Sizes {
    /// The length of an encrypted block of `rows` rows.
    fn block_bytes(&self, rows: usize) -> usize;
    /// The length of an encrypted query.
    fn query_bytes(&self) -> usize;
    /// The length of the answer to one query from a block of `rows` rows.
    fn answer_bytes(&self, rows: usize) -> usize;
}

/// The owner's half of an engine.
pub trait Encryptor: Sizes + Send + Sync {
    /// Encrypts from one to `block_rows` rows, given one after another.
    fn encrypt_block(&self, seed: &BlockSeed, rows: &[i16]) -> Vec<u8>;
    /// Encrypts a query with fresh randomness, and keeps what opens its answers.
    fn encrypt_query(&self, query: &[i16]) -> (Vec<u8>, Box<dyn Opener + '_>);
}

/// What decrypts the answers to one query.
pub trait Opener: Send + Sync {
    /// The inner product of the query with each of a block's rows, as centred integers, not yet verified.
    ///
    /// `answer` has the right length but may hold anything. What cannot be decrypted gives `i64::MAX`, which then
    /// fails the vault's check like any other wrong value: there is no error to tell failures apart by.
    fn open(&self, seed: &BlockSeed, rows: usize, answer: &[u8]) -> Vec<i64>;
}

/// An encrypted block as it is stored, at any alignment and with the length that [`Sizes`] gives.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    /// How many rows it holds.
    pub rows: usize,
    /// What [`Encryptor::encrypt_block`] made. Other bytes give wrong answers, but never a panic.
    pub bytes: &'a [u8],
}

/// A query that [`Scanner::prepare`] has decoded, in that engine's own form.
pub type Prepared = Box<dyn Any + Send + Sync>;

/// The server's half of an engine. It holds no secret.
pub trait Scanner: Sizes + Send + Sync {
    /// Decodes a query of the right length, once for all blocks.
    fn prepare(&self, query: &[u8]) -> Result<Prepared>;
    /// Answers all the queries in one pass over the blocks, on all cores. The result holds the first block's answer
    /// to each query in turn, then the second block's, and so on.
    fn scan(&self, queries: &[Prepared], blocks: &[Block<'_>]) -> Vec<u8>;
}
