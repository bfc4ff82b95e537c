//! The gallery, vault and sets protocols of hushmatch, each with its two halves. Nothing here touches a file,
//! a socket or a runtime.

mod error;
mod key;
#[cfg(test)]
mod testing;

pub mod gallery;
pub mod history;
pub mod quantise;
pub mod rows;
pub mod sets;
pub mod vault;

pub use error::{Error, Result};
pub use hushmatch_lattice::Precision;
pub use key::Key;
