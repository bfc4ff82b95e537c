//! The network client.

use hushmatch_twoparty::Channel;
use hushmatch_twoparty::channel::Cancelled;

use crate::{Error, Place, Result};

/// A server, and the credentials for it.
pub struct Remote {
    origin: String,
}

impl Remote {
    /// `origin` is `http(s)://host:port`, perhaps with a proxy's path.
    pub fn new(origin: &str, _place: &Place) -> Result<Self> {
        Ok(Self { origin: origin.to_owned() })
    }

    /// Opens a channel for one call.
    pub fn connect(&self, _cancelled: Cancelled) -> Result<Box<dyn Channel>> {
        Err(Error::Connection(format!("cannot reach {}: this build has no network client", self.origin)))
    }
}
