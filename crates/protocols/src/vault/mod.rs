//! The vault: an owner searches their own encrypted rows on an untrusted server.

pub mod engine;
pub mod lattice;
