//! What a host and its shards say to each other.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::Error;

/// Names one search, or one of its passes.
pub type Id = [u8; 16];

/// The context of every job: two releases need not scan alike.
pub const RELEASE: &[u8] = env!("CARGO_PKG_VERSION").as_bytes();

#[derive(BorshSerialize, BorshDeserialize)]
pub struct Job {
    pub search: Id,
    pub name: String,
    /// The state of the vault that the client was shown.
    pub revision: String,
    pub task: Task,
}

#[derive(BorshSerialize, BorshDeserialize)]
pub enum Task {
    /// Load that state, and keep it whatever writers do.
    Hold,
    /// Answer the queries of `pass` from the blocks with these numbers.
    Scan { pass: Id, blocks: Vec<u32> },
    /// The search is over.
    Release,
}

/// A job's answers, in the order of its blocks.
pub type Reply = Result<Vec<u8>, Fault>;

#[derive(BorshSerialize, BorshDeserialize)]
pub enum Fault {
    /// The shard's store does not have that state of the vault.
    OtherState,
    Storage(String),
    Other(String),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::Limited { .. } => Self::OtherState,
            Error::Storage(cause) | Error::Unverified(cause) => Self::Storage(cause),
            error => Self::Other(error.to_string()),
        }
    }
}

/// Encodes `value`, with a checksum that ties it to `context`: queries to their pass, and a reply to its job.
pub fn pack(context: &[u8], value: &impl BorshSerialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(borsh::object_length(value).unwrap_or_default() + size_of::<u32>());
    value.serialize(&mut bytes).expect("no message nears 4 GiB");
    bytes.extend(checksum(context, &bytes));
    bytes
}

/// What was [`pack`]ed, unless it is damaged or has another context.
pub fn unpack<T: BorshDeserialize>(context: &[u8], bytes: &[u8]) -> Option<T> {
    let (value, sum) = bytes.split_last_chunk()?;
    (*sum == checksum(context, value)).then(|| borsh::from_slice(value).ok())?
}

fn checksum(context: &[u8], bytes: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    // Hashed first: all strings that end in their own CRC, as jobs do, have the same CRC.
    hasher.update(blake3::hash(context).as_bytes());
    hasher.update(bytes);
    hasher.finalize().to_le_bytes()
}
