use aes_gcm::{AeadInOut, Aes256Gcm, KeyInit};

use crate::{Seed, random_bytes};

const SALT: usize = 16;
const TAG: usize = 16;

/// Authenticated encryption: AES-256-GCM, with a key of its own for each message.
///
/// A message's key comes from the seed, its `context` and a random salt, so there is no nonce to repeat and no
/// limit on the number of messages. The output is the ciphertext, the tag and the salt.
#[derive(Debug, Clone)]
pub struct Sealer(Seed);

impl Sealer {
    /// How many bytes sealing adds.
    pub const OVERHEAD: usize = TAG + SALT;

    /// A sealer under `seed`, which must serve nothing else.
    pub fn new(seed: Seed) -> Self {
        Self(seed)
    }

    /// Encrypts `message` and binds it to `context`.
    pub fn seal(&self, context: &[u8], mut message: Vec<u8>) -> Vec<u8> {
        let salt = random_bytes::<SALT>();
        message.reserve_exact(Self::OVERHEAD);
        let cipher = self.cipher(context, &salt);
        cipher.encrypt_in_place(&Default::default(), &[], &mut message).expect("messages are under 64 GiB");
        message.extend(salt);
        message
    }

    /// The message, or `None` if it was altered or sealed under another seed or context.
    pub fn open(&self, context: &[u8], mut sealed: Vec<u8>) -> Option<Vec<u8>> {
        let salt = sealed.split_off(sealed.len().checked_sub(SALT)?);
        self.cipher(context, &salt).decrypt_in_place(&Default::default(), &[], &mut sealed).ok()?;
        Some(sealed)
    }

    fn cipher(&self, context: &[u8], salt: &[u8]) -> Aes256Gcm {
        Aes256Gcm::new(self.0.derive("seal", &[context, salt]).expose().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opens_only_what_it_sealed() {
        let sealer = Sealer::new(Seed::random());
        let sealed = sealer.seal(b"here", b"message".to_vec());
        assert_eq!(sealed.len(), 7 + Sealer::OVERHEAD);
        assert_ne!(sealed, sealer.seal(b"here", b"message".to_vec()));
        assert_eq!(sealer.open(b"here", sealed.clone()).unwrap(), b"message");
        assert_eq!(sealer.open(b"there", sealed.clone()), None);
        for at in 0..sealed.len() {
            let mut altered = sealed.clone();
            altered[at] ^= 1;
            assert_eq!(sealer.open(b"here", altered), None);
            assert_eq!(sealer.open(b"here", sealed[..at].to_vec()), None);
        }
    }
}
