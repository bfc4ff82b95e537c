//! Text files as UTF-8.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, Result};

/// Opens a text file. A byte-order mark is dropped, UTF-16 with one becomes UTF-8, and all else is left as it is.
pub fn open(path: &Path) -> Result<impl Read + Send + use<>> {
    let file = File::open(path).map_err(Error::storage("read", path.display()))?;
    Ok(decoder().build(file))
}

pub(super) fn decoder() -> DecodeReaderBytesBuilder {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.utf8_passthru(true).strip_bom(true);
    builder
}
