//! The vault: an owner searches their own encrypted rows on an untrusted server.

pub mod classic;
pub mod engine;
pub mod lattice;
