//! A vault's [`Pin`], kept in the client's state folder under the place and the key.

use hushmatch_protocols::vault::{Owner, Pin};

use super::Vault;
use crate::Result;
use crate::format::File;
use crate::store::{Folder, Revision, Store};

pub struct Pins {
    folder: Folder,
    key: String,
}

impl Pins {
    pub fn new(vault: &Vault) -> Result<Self> {
        Ok(Self {
            folder: Folder::new(vault.client.home.state()?)?,
            key: format!("pins/{}", vault.local_name()),
        })
    }

    pub fn get(&self) -> Result<Pin> {
        Ok(self.read()?.0)
    }

    /// Moves the pin to `state`, whatever its file held.
    pub fn trust(&self, state: Option<&Owner>) -> Result<()> {
        loop {
            let revision = self.folder.get(&self.key)?.map(|(_, revision)| revision);
            if self.write(&Pin::at(state), revision)? {
                return Ok(());
            }
        }
    }

    /// Moves the pin up to `state` durably, and loses no move that another process makes meanwhile.
    pub fn advance(&self, state: &Owner) -> Result<()> {
        loop {
            let (before, revision) = self.read()?;
            let pin = before.advanced(state)?;
            if pin == before || self.write(&pin, revision)? {
                return Ok(());
            }
        }
    }

    fn read(&self) -> Result<(Pin, Option<Revision>)> {
        let Some((bytes, revision)) = self.folder.get(&self.key)? else { return Ok(Default::default()) };
        Ok((File::Pin.decode(&bytes, &format!("{}/{}", self.folder.location(), self.key))?, Some(revision)))
    }

    fn write(&self, pin: &Pin, expected: Option<Revision>) -> Result<bool> {
        self.folder.replace(&self.key, expected.as_ref(), File::Pin.encode(pin))
    }
}
