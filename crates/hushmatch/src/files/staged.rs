//! Files that appear whole or not at all.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::store::sync_directory;
use crate::{Error, Result};

/// A file that only its owner can read, written under a temporary name and removed unless it is kept.
pub struct Staged {
    file: NamedTempFile,
    path: PathBuf,
}

impl Staged {
    pub fn new(path: &Path) -> Result<Self> {
        // The kind alone: the whole error would name the temporary file.
        let file =
            NamedTempFile::with_prefix_in(".hushmatch-", directory(path)).map_err(|error| error.kind());
        Ok(Self { file: file.map_err(Error::storage("write", path.display()))?, path: path.into() })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Gives the file its name, unless another file has it.
    pub fn keep_new(self) -> Result<()> {
        let Self { file, path } = self;
        let kept = (|| {
            file.as_file().sync_all()?;
            file.persist_noclobber(&path)?;
            sync_directory(directory(&path))
        })();
        kept.map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => {
                Error::Input(format!("{} exists already, and is never overwritten", path.display()))
            }
            _ => Error::storage("write", path.display())(error),
        })
    }
}

fn directory(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
