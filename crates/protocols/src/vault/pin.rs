//! What a client remembers of a vault between calls.

use borsh::{BorshDeserialize, BorshSerialize};

use super::manifest::Keying;
use super::owner::Owner;
use crate::history::Mark;
use crate::{Error, Result};

/// The newest state of a vault that a client has seen, and the keyings under which an answer failed its check.
#[derive(Debug, Clone, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Pin {
    newest: Option<Mark>,
    failed: Vec<Keying>,
}

impl Pin {
    /// Refuses a state, or the vault's absence, that does not follow from the pinned one.
    pub fn admit(&self, state: Option<&Owner>) -> Result<()> {
        match (self.newest, state) {
            (Some(_), None) => Err(Error::Unverified(
                "the vault that was here is gone; if you deleted it, accept that with `vault trust`",
            )),
            (Some(mark), Some(state)) if !state.history().follows(&mark) => Err(Error::Unverified(
                "the vault was rolled back, or does not follow from the state last seen here; \
                 if you restored it from a backup, accept that with `vault trust`",
            )),
            _ => Ok(()),
        }
    }

    /// Moves the pin up to `state`, unless another call has meanwhile moved it further.
    pub fn advance(&mut self, state: &Owner) -> Result<()> {
        if self.newest.is_none_or(|newest| newest.changes <= state.history().mark().changes) {
            self.admit(Some(state))?;
            self.trust(Some(state));
        }
        Ok(())
    }

    /// Moves the pin to `state`, whatever it was. Failed checks are not forgotten.
    pub fn trust(&mut self, state: Option<&Owner>) {
        self.newest = state.map(|state| state.history().mark());
    }

    /// Notes that an answer failed its check.
    pub fn fail(&mut self, state: &Owner) {
        self.failed.push(state.manifest.keying);
    }

    /// Refuses to search after a failed check. Each pass or fail tells the server one bit of its choosing, so a
    /// server that could make the owner try again could read the secrets out.
    pub fn permit_search(&self, state: &Owner) -> Result<()> {
        if self.failed.contains(&state.manifest.keying) {
            return Err(Error::Unverified(
                "an earlier answer from this vault failed its check; run `vault rekey` before searching it again",
            ));
        }
        Ok(())
    }
}
