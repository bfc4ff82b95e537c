use std::fmt;

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

/// 256 secret bits: wiped on drop, hidden from `Debug`, compared in constant time.
#[derive(Clone)]
pub struct Seed(Zeroizing<[u8; 32]>);

impl Seed {
    /// A fresh seed from the operating system.
    pub fn random() -> Self {
        Self::from_bytes(crate::random_bytes())
    }

    /// Wraps bytes that are already uniform.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(Zeroizing::new(bytes))
    }

    /// An independent seed for each `purpose` and list of `parts`.
    pub fn derive(&self, purpose: &str, parts: &[&[u8]]) -> Self {
        let mut hasher = Zeroizing::new(blake3::Hasher::new_keyed(&self.0));
        for part in [purpose.as_bytes()].iter().chain(parts) {
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
        }
        Self::from_bytes(hasher.finalize().into())
    }

    /// The secret bytes.
    pub fn expose(&self) -> &[u8; 32] {
        &self.0
    }
}

impl PartialEq for Seed {
    fn eq(&self, other: &Self) -> bool {
        self.expose().ct_eq(other.expose()).into()
    }
}

impl Eq for Seed {}

impl fmt::Debug for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Seed(..)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn derivation_tells_part_boundaries_apart() {
        let seed = Seed::from_bytes([1; 32]);
        assert_eq!(seed.derive("a", &[b"bc"]), seed.derive("a", &[b"bc"]));
        assert_ne!(seed.derive("a", &[b"bc"]), seed.derive("a", &[b"b", b"c"]));
        assert_ne!(seed.derive("a", &[b"bc"]), seed.derive("ab", &[b"c"]));
    }
}
