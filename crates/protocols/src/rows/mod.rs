//! Rows as users gave them.

mod values;

pub use values::Values;

use crate::{Error, Result};

/// The most values in a row.
pub const MAX_DIMENSIONS: usize = 16_384;

/// The most bytes in a label.
pub const MAX_LABEL_BYTES: usize = 256;

/// Refuses rows that are empty or too long.
pub fn check_dimensions(dimensions: usize) -> Result<()> {
    if (1..=MAX_DIMENSIONS).contains(&dimensions) {
        return Ok(());
    }
    Err(Error::Input(format!(
        "a row has {dimensions} dimensions, but it must have from 1 to {MAX_DIMENSIONS}"
    )))
}
