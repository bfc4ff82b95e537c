use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// Where a client keeps its own files. Its state protects it; its cache can be deleted at any time.
#[derive(Clone)]
pub struct Home {
    state: Option<PathBuf>,
    cache: Option<PathBuf>,
}

impl Home {
    /// `HUSHMATCH_HOME`, or else the platform's folders.
    pub fn usual() -> Self {
        let ours = |folder: Option<PathBuf>| folder.map(|folder| folder.join("hushmatch"));
        match std::env::var_os("HUSHMATCH_HOME").filter(|folder| !folder.is_empty()) {
            Some(folder) => Self::at(folder.into()),
            None => Self {
                state: ours(dirs::state_dir().or_else(dirs::data_local_dir)),
                cache: ours(dirs::cache_dir()),
            },
        }
    }

    pub fn at(folder: PathBuf) -> Self {
        Self { state: Some(folder.join("state")), cache: Some(folder.join("cache")) }
    }

    pub fn state(&self) -> Result<&Path> {
        self.state
            .as_deref()
            .ok_or_else(|| Error::Storage("there is no home folder: set HUSHMATCH_HOME".into()))
    }

    pub fn cache(&self) -> Option<&Path> {
        self.cache.as_deref()
    }
}
