//! Two-party computation: a [`Channel`], oblivious transfer, arithmetic on shares and exact top-k.

pub mod channel;
mod error;

pub use channel::Channel;
pub use error::{Error, Result};
