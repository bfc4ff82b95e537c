//! Lets an interrupted add be run again without doubling its rows.
//!
//! A client that dies waiting for the acknowledgement cannot know whether its add was applied. So it notes the add's
//! tag first, and deletes the note afterwards. A second run finds the note, and the collection's history tells.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use hushmatch_base::random_bytes;
use hushmatch_protocols::history::Tag;

use crate::store::{create_directory, sync_directory};
use crate::{Error, Result};

pub struct Pending {
    tag: Tag,
    /// Locked, since a note whose add is still running is not one to resume.
    note: Option<(File, PathBuf)>,
}

impl Pending {
    pub fn open(folder: &Path, digest: &[u8; 32]) -> Result<Self> {
        let path = folder.join(hex::encode(digest));
        let open = || -> io::Result<Self> {
            create_directory(folder)?;
            let mut file = File::options().create(true).append(true).read(true).open(&path)?;
            let mut tag = random_bytes();
            if file.try_lock().is_err() {
                return Ok(Self { tag, note: None });
            }
            if file.metadata()?.len() == tag.len() as u64 {
                file.read_exact(&mut tag)?;
            } else {
                file.set_len(0)?;
                file.write_all(&tag)?;
                file.sync_all()?;
                sync_directory(folder)?;
            }
            Ok(Self { tag, note: Some((file, path.clone())) })
        };
        open().map_err(Error::storage("note the add (HUSHMATCH_HOME chooses where) in", folder.display()))
    }

    pub fn tag(&self) -> Tag {
        self.tag
    }

    /// The add has been acknowledged.
    pub fn finish(&self) {
        if let Some((file, path)) = &self.note {
            // Emptied as well, for a run that has opened the file and is about to lock it.
            file.set_len(0).and_then(|()| file.sync_all()).and(fs::remove_file(path)).ok();
        }
    }
}
