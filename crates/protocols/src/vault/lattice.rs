//! The vault's default engine: [`hushmatch_lattice::vault`] behind the engine's seam.

use hushmatch_base::Seed;
use hushmatch_lattice::vault::{self, Key, Parameters};

use super::engine::{Block, BlockSeed, Encryptor, Opener, Prepared, Scanner, Shape, Sizes};
use crate::{Error, Precision, Result};

/// The rows in a block that make a query cheapest in a vault of this size: a power of two, which never falls as
/// `rows` grows.
pub fn block_rows(rows: u64, dimensions: u32, precision: Precision) -> u32 {
    vault::block_rows(rows, dimensions as usize, precision) as u32
}

/// The owner's half, from a `secret` that is specific to the vault.
pub fn encryptor(shape: Shape, secret: &Seed) -> Result<Box<dyn Encryptor>> {
    Ok(Box::new(Key::new(parameters(shape)?, secret)))
}

/// The server's half.
pub fn scanner(shape: Shape) -> Result<Box<dyn Scanner>> {
    Ok(Box::new(parameters(shape)?))
}

fn parameters(Shape { dimensions, precision, block_rows }: Shape) -> Result<Parameters> {
    Parameters::new(dimensions as usize, precision, block_rows as usize).ok_or_else(|| {
        Error::Input(format!(
            "the lattice engine has no blocks of {block_rows} rows by {dimensions} dimensions"
        ))
    })
}

impl Sizes for Parameters {
    fn block_bytes(&self, _: usize) -> usize {
        self.block_bytes()
    }

    fn query_bytes(&self) -> usize {
        self.query_bytes()
    }

    fn answer_bytes(&self, rows: usize) -> usize {
        self.answer_bytes(rows)
    }
}

impl Scanner for Parameters {
    fn prepare(&self, query: &[u8]) -> Result<Prepared> {
        Ok(Box::new(self.prepare(query).ok_or(hushmatch_twoparty::Error::Violation("a query is malformed"))?))
    }

    fn scan(&self, queries: &[Prepared], blocks: &[Block<'_>]) -> Vec<u8> {
        let queries: Vec<_> = queries
            .iter()
            .map(|query| query.downcast_ref().expect("this engine prepared the query"))
            .collect();
        self.scan(&queries, &blocks.iter().map(|block| (block.rows, block.bytes)).collect::<Vec<_>>())
    }
}

impl Sizes for Key {
    fn block_bytes(&self, _: usize) -> usize {
        self.parameters().block_bytes()
    }

    fn query_bytes(&self) -> usize {
        self.parameters().query_bytes()
    }

    fn answer_bytes(&self, rows: usize) -> usize {
        self.parameters().answer_bytes(rows)
    }
}

impl Encryptor for Key {
    fn encrypt_block(&self, seed: &BlockSeed, rows: &[i16]) -> Vec<u8> {
        self.encrypt_block(seed, rows)
    }

    fn encrypt_query(&self, query: &[i16]) -> (Vec<u8>, Box<dyn Opener + '_>) {
        let (message, opener) = self.encrypt_query(query);
        (message, Box::new(opener))
    }
}

impl Opener for vault::Opener {
    fn open(&self, seed: &BlockSeed, _: usize, answer: &[u8]) -> Vec<i64> {
        self.open(seed, answer)
    }
}
