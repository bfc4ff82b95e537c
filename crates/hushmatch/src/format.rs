//! The sixteen bytes that open every stored file: the product, the kind of file, the format version and a checksum.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::{Error, Result};

const MAGIC: &[u8; 9] = b"hushmatch";
const VERSION: u16 = 1;

/// The length of the header.
pub const HEADER: usize = 16;

/// The kinds of stored file.
#[derive(Debug, Clone, Copy)]
#[repr(u8)]
pub enum File {
    Manifest = b'm',
    /// Its header covers nothing: the manifest has a checksum for each part.
    Block = b'b',
    Pin = b'p',
}

impl File {
    /// A header, then `value`.
    pub fn encode(self, value: &impl BorshSerialize) -> Vec<u8> {
        let body = borsh::to_vec(value).expect("stored values hold no NaN");
        let checksum = crc32fast::hash(&body).to_le_bytes();
        [&MAGIC[..], &[self as u8], &VERSION.to_le_bytes(), &checksum, &body].concat()
    }

    /// The value in `bytes`, which were read from `path`.
    pub fn decode<T: BorshDeserialize>(self, bytes: &[u8], path: &str) -> Result<T> {
        let damaged = || Error::Unverified(format!("{path} is damaged"));
        let mut body = bytes;
        let (magic, kind, version, checksum) =
            <([u8; 9], u8, u16, u32)>::deserialize(&mut body).map_err(|_| damaged())?;
        if (&magic, kind) != (MAGIC, self as u8) {
            return Err(damaged());
        }
        if version != VERSION {
            return Err(Error::Storage(format!(
                "{path} has format version {version}, and needs a later hushmatch"
            )));
        }
        (crc32fast::hash(body) == checksum)
            .then(|| borsh::from_slice(body).ok())
            .flatten()
            .ok_or_else(damaged)
    }
}
