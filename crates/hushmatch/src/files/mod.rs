//! Vector, label and key files.

mod key;
mod staged;
pub(crate) mod text;

pub use key::{load_key, save_key};
