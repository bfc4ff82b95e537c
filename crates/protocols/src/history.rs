//! The line of changes that led to a collection's state.

use std::collections::VecDeque;

use borsh::{BorshDeserialize, BorshSerialize};

/// How many changes a history remembers.
pub const REMEMBERED: usize = 1 << 16;

/// A random name for one change.
pub type Tag = [u8; 8];

/// One state of a collection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Mark {
    /// How many changes led to it.
    pub changes: u64,
    tag: Tag,
}

/// The tags of a collection's latest changes. They show that a state follows from an earlier one, and that an
/// interrupted add has already been applied.
#[derive(Debug, Clone, Default, BorshSerialize, BorshDeserialize)]
pub struct History {
    changes: u64,
    newest_first: VecDeque<Tag>,
}

impl History {
    /// Records one more change.
    pub fn push(&mut self, tag: Tag) {
        self.changes = self.changes.saturating_add(1);
        self.newest_first.push_front(tag);
        self.newest_first.truncate(REMEMBERED);
    }

    /// Whether the change with this tag was made.
    pub fn contains(&self, tag: &Tag) -> bool {
        self.newest_first.contains(tag)
    }

    /// The present state.
    pub fn mark(&self) -> Mark {
        Mark { changes: self.changes, tag: self.newest_first.front().copied().unwrap_or_default() }
    }

    /// Whether the present state is `mark` or is known to follow from it.
    pub fn follows(&self, mark: &Mark) -> bool {
        let age = self.changes.checked_sub(mark.changes);
        age.and_then(|age| self.newest_first.get(age as usize)) == Some(&mark.tag)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn older_and_forked_states_do_not_follow() {
        let mut base = History::default();
        base.push([1; 8]);
        let (mut ours, mut fork) = (base.clone(), base.clone());
        ours.push([2; 8]);
        fork.push([3; 8]);
        fork.push([4; 8]);
        assert!(ours.follows(&ours.mark()) && ours.follows(&base.mark()));
        assert!(!base.follows(&ours.mark()) && !fork.follows(&ours.mark()));
    }

    #[test]
    fn a_stored_count_cannot_overflow() {
        let mut history = History { changes: u64::MAX, ..Default::default() };
        history.push([1; 8]);
        assert!(history.contains(&[1; 8]) && history.follows(&history.mark()));
    }
}
