use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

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
        if let Some(folder) = std::env::var_os("HUSHMATCH_HOME").filter(|folder| !folder.is_empty()) {
            return Self::at(folder.into());
        }
        let platform = etcetera::base_strategy::choose_native_strategy().ok();
        let state =
            platform.as_ref().map(|platform| platform.state_dir().unwrap_or_else(|| platform.data_dir()));
        let cache = platform.map(|platform| platform.cache_dir());
        let [state, cache] = [state, cache].map(|folder| folder.map(|folder| folder.join("hushmatch")));
        Self { state, cache }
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
