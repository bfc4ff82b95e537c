//! Stands in for the x86-64 kernels on other processors, where their portable twins do all the work.

use super::block::Block;
use super::cipher::Tweak;

pub const BATCH: usize = 1;

pub enum Aes {}

impl Aes {
    pub fn new(_: Block) -> Option<Self> {
        None
    }

    pub fn stream(&self, _: u64, _: &mut [Block]) -> usize {
        match *self {}
    }

    pub fn split(&self, _: &mut [Block], _: &mut [Block]) -> Block {
        match *self {}
    }

    pub fn hash_bits(&self, _: &[Block], _: Block, _: Tweak) -> Vec<[u64; 2]> {
        match *self {}
    }
}

pub fn dot(_: &[Block], _: &[Block]) -> Option<[Block; 2]> {
    None
}
