/// Follows a long call, and can stop it. Any thread may call it.
pub trait Observer: Send + Sync {
    /// Reports how far the call has come.
    fn progress(&self, _progress: Progress) {}

    /// Asked several times a second; `true` ends the call with [`Error::Cancelled`](crate::Error::Cancelled).
    fn cancelled(&self) -> bool {
        false
    }
}

/// The observer that ignores everything.
impl Observer for () {}

/// How far one stage of a call has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    /// What is being done.
    pub stage: Stage,
    /// The rows, queries or elements done so far.
    pub done: u64,
    /// How many there are in all, if that is known.
    pub total: Option<u64>,
}

/// The parts of a call that can take long.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Reading and checking the input.
    Reading,
    /// Finding the primes of a classic engine's key.
    GeneratingKey,
    /// Writing rows to the store, encrypted if it is a vault.
    Storing,
    /// Answering queries.
    Searching,
    /// Reading rows back from a vault.
    Exporting,
    /// Waiting for another writer, or for the other party of a set comparison.
    Waiting,
}

impl Stage {
    /// A few words for a progress bar.
    pub fn name(self) -> &'static str {
        match self {
            Self::Reading => "reading",
            Self::GeneratingKey => "generating a key",
            Self::Storing => "storing",
            Self::Searching => "searching",
            Self::Exporting => "exporting",
            Self::Waiting => "waiting",
        }
    }
}
