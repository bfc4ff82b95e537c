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

    pub fn trust(&self, state: Option<&Owner>) -> Result<()> {
        self.update(|pin| {
            pin.trust(state);
            Ok(())
        })
    }

    /// Changes the pin durably, and loses no change that another process makes meanwhile.
    pub fn update(&self, change: impl Fn(&mut Pin) -> hushmatch_protocols::Result<()>) -> Result<()> {
        loop {
            let (before, revision) = self.read()?;
            let mut pin = before.clone();
            change(&mut pin)?;
            if pin == before || self.folder.replace(&self.key, revision.as_ref(), File::Pin.encode(&pin))? {
                return Ok(());
            }
        }
    }

    fn read(&self) -> Result<(Pin, Option<Revision>)> {
        let Some((bytes, revision)) = self.folder.get(&self.key)? else { return Ok(Default::default()) };
        Ok((File::Pin.decode(&bytes, &format!("{}/{}", self.folder.location(), self.key))?, Some(revision)))
    }
}
