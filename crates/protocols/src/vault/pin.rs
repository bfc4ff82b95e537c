//! What a client remembers of a vault between calls.

use borsh::{BorshDeserialize, BorshSerialize};

use super::owner::Owner;
use crate::history::Mark;
use crate::{Error, Result};

const FORKED: Error = Error::Unverified(
    "the vault was rolled back, or does not follow from the state last seen here; \
     if you restored it from a backup, accept that with `vault trust`",
);

/// The states that a vault must follow from: the newest that a client has seen, and any that a slower call of the
/// same client saw after it.
#[derive(Debug, Clone, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Pin(Vec<Mark>);

impl Pin {
    /// A pin on `state` alone.
    pub fn at(state: Option<&Owner>) -> Self {
        Self(Vec::from_iter(state.map(|state| state.history().mark())))
    }

    /// Refuses a state, or the vault's absence, that does not follow from the pinned ones.
    pub fn admit(&self, state: Option<&Owner>) -> Result<()> {
        self.0.iter().try_for_each(|mark| match state {
            Some(state) => state.history().follows(mark).then_some(()).ok_or(FORKED),
            None => Err(Error::Unverified(
                "the vault that was here is gone; if you deleted it, accept that with `vault trust`",
            )),
        })
    }

    /// The pin once `state` has been seen. Another call may meanwhile have pinned a later state, and only a state
    /// that follows from both can show that they are no fork, so then both stay.
    pub fn advanced(&self, state: &Owner) -> Result<Self> {
        let seen = state.history().mark();
        let (mut later, earlier): (Vec<_>, _) = self.0.iter().partition(|mark| mark.changes > seen.changes);
        Self(earlier).admit(Some(state))?;
        later.push(seen);
        Ok(Self(later))
    }
}
