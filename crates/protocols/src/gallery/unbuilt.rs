//! Engines that are not built yet refuse every search. A real module of the same name shadows each.
#![allow(missing_docs, unused)]
use super::engine::*;
use crate::{Error, Result};
use hushmatch_twoparty::Channel;
fn no<T>() -> Result<T> {
    Err(Error::Input("this engine is not built yet".into()))
}
pub mod lattice {
    use super::*;
    pub struct Index;
    impl Index {
        pub fn new(t: &Table) -> Self {
            Self
        }
        pub fn bytes(&self) -> u64 {
            0
        }
    }
    pub fn answer(
        channel: &mut dyn Channel,
        index: &Index,
        k: usize,
        cutoff: u32,
        queries: usize,
    ) -> Result<()> {
        no()
    }
    pub fn ask(
        channel: &mut dyn Channel,
        shape: &Shape,
        k: usize,
        queries: &[Query],
        done: &mut dyn FnMut(Labels),
    ) -> Result<()> {
        no()
    }
}
pub mod dgk {
    use super::*;
    pub fn check(shape: &Shape, k: usize, bits: u32) -> Result<()> {
        no()
    }
    pub struct ClientKey;
    impl ClientKey {
        pub fn generate(bits: u32, keep_going: &(dyn Fn() -> bool + Sync)) -> Result<ClientKey> {
            no()
        }
    }
    pub fn answer(
        channel: &mut dyn Channel,
        index: &Table,
        k: usize,
        cutoff: u32,
        queries: usize,
    ) -> Result<()> {
        no()
    }
    pub fn ask(
        channel: &mut dyn Channel,
        key: &ClientKey,
        shape: &Shape,
        k: usize,
        queries: &[Query],
        done: &mut dyn FnMut(Labels),
    ) -> Result<()> {
        no()
    }
}
