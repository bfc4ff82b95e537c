//! Private similarity search.

mod error;
mod link;
mod observer;
mod place;
mod runtime;
mod vectors;

pub mod remote;

pub mod files;
pub mod host;
pub mod store;
pub mod wire;

pub use error::{Error, Result};
pub use hushmatch_protocols::Key;
pub use observer::{Observer, Progress, Stage};
pub use place::{Place, check_name};
pub use vectors::{MAX_DIMENSIONS, MAX_LABEL_BYTES, Source, Values, Vectors};
