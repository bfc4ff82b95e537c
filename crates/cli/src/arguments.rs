//! Arguments that several commands share.

use std::path::PathBuf;

use clap::Args;
use hushmatch::{Key, Place, Result, files};

/// `--ca FILE`, for commands that may reach a server.
#[derive(Args)]
pub struct Ca {
    /// Trust the certificates in this PEM file instead of the system's [env: HUSHMATCH_CA]
    #[arg(long, value_name = "FILE", display_order = 99)]
    ca: Option<PathBuf>,
}

impl Ca {
    /// The place at `location`, with these certificates and the token in `HUSHMATCH_TOKEN`.
    pub fn place(&self, location: &str) -> Place {
        self.ca.iter().fold(Place::new(location), Place::ca)
    }
}

/// `--key FILE`.
#[derive(Args)]
pub struct KeyFile {
    /// The key file, from `hushmatch keygen`
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
}

impl KeyFile {
    pub fn load(&self) -> Result<Key> {
        files::load_key(&self.key)
    }
}
