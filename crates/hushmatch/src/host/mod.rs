//! The serving half of galleries and vaults. A server and an embedded collection run the same [`Host`].

use std::sync::Arc;

use hushmatch_twoparty::Channel;

use crate::Result;
use crate::store::Store;
use crate::wire::Request;

/// Who is calling. Whoever runs the host has already checked that they may make the call.
#[derive(Debug, Clone, Copy)]
pub struct Caller {
    /// The number that their stored bytes are counted under.
    pub account: u64,
    /// The most bytes that they may keep in the store.
    pub quota: Option<u64>,
    /// Whether they hold the store itself, and so could read its galleries anyway.
    pub local: bool,
}

/// Answers calls on the collections of one store.
pub struct Host {}

impl Host {
    /// A host that keeps up to `memory` bytes of collections warm.
    pub fn new(_store: Arc<dyn Store>, _memory: u64) -> Self {
        Self {}
    }

    /// Answers one call. An error has already been sent to the client, if it was listening for one.
    pub fn serve(&self, _request: &Request, _caller: Caller, _channel: &mut dyn Channel) -> Result<()> {
        Ok(())
    }

    /// The bytes of collections now in memory.
    pub fn warm_bytes(&self) -> u64 {
        0
    }
}
