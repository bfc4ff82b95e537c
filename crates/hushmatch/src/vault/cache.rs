//! The owner's copy of every block's index, still sealed. Fetching only the winners' would tell the server who won.
//!
//! A file that is missing or damaged is fetched again, so no failure here is an error.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use hushmatch_protocols::vault::{Index, Owner};

use super::Vault;
use crate::store::create_directory;

pub struct Cache(Option<PathBuf>);

impl Cache {
    pub fn new(vault: &Vault) -> Self {
        Self(vault.client.home.cache().map(|folder| folder.join(vault.local_name())))
    }

    pub fn get(&self, owner: &Owner, block: usize) -> Option<Index> {
        owner.open_index(block, fs::read(self.0.as_ref()?.join(file_name(owner, block))).ok()?).ok()
    }

    pub fn put(&self, owner: &Owner, block: usize, sealed: &[u8]) {
        if let Some(folder) = &self.0 {
            create_directory(folder)
                .and_then(|()| fs::write(folder.join(file_name(owner, block)), sealed))
                .ok();
        }
    }

    /// Deletes the indexes of blocks that the vault has replaced.
    pub fn prune(&self, owner: &Owner) {
        let current: HashSet<OsString> =
            (0..owner.blocks()).map(|block| file_name(owner, block).into()).collect();
        for file in self.0.iter().flat_map(fs::read_dir).flatten().flatten() {
            if !current.contains(&file.file_name()) {
                fs::remove_file(file.path()).ok();
            }
        }
    }

    pub fn clear(&self) {
        self.0.as_ref().map(fs::remove_dir_all);
    }
}

fn file_name(owner: &Owner, block: usize) -> String {
    hex::encode(owner.block_name(block))
}
