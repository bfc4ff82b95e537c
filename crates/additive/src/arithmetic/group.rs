//! What a scheme needs of the group that its ciphertexts live in.

use std::sync::Arc;

use subtle::{Choice, ConditionallySelectable};
use zeroize::Zeroizing;

use super::nat::Nat;

/// An element of a [`Group`] in that group's working form: always [`Group::width`] limbs.
pub type Element = Zeroizing<Box<[u64]>>;

/// A finite abelian group, written multiplicatively.
///
/// Its parameters may come from a stranger. If they describe no group, results are meaningless but nothing panics.
pub trait Group: Send + Sync {
    /// The limbs in an element.
    fn width(&self) -> usize;
    fn identity(&self) -> Element;
    fn mul_into(&self, product: &mut [u64], a: &[u64], b: &[u64]);
    fn invert(&self, a: &[u64]) -> Element;
    /// The bytes in an encoded element.
    fn encoded_len(&self) -> usize;
    /// Appends the one encoding that `a` has.
    fn encode(&self, a: &[u64], out: &mut Vec<u8>);
    /// Reads [`encoded_len`](Self::encoded_len) bytes, making every check that is cheap.
    fn decode(&self, bytes: &[u8]) -> Option<Element>;

    /// The costly check that [`decode`](Self::decode) leaves out, where there is one.
    fn is_invertible(&self, _: &[u64]) -> bool {
        true
    }

    fn mul(&self, a: &[u64], b: &[u64]) -> Element {
        let mut product = zeros(self.width());
        self.mul_into(&mut product, a, b);
        product
    }

    /// Decodes `bytes` of any length, with every check.
    fn decode_strictly(&self, bytes: &[u8]) -> Option<Element> {
        (bytes.len() == self.encoded_len()).then(|| self.decode(bytes))?.filter(|a| self.is_invertible(a))
    }

    /// An element as one of the numbers of a key.
    fn export(&self, a: &[u64]) -> Nat {
        let mut bytes = Vec::new();
        self.encode(a, &mut bytes);
        Nat::from_bytes(&bytes)
    }

    /// The inverse of [`export`](Self::export).
    fn import(&self, number: &Nat) -> Option<Element> {
        let len = self.encoded_len();
        (number.bits() as usize <= 8 * len).then(|| self.decode_strictly(&number.to_bytes(len)))?
    }
}

pub fn zeros(width: usize) -> Element {
    Zeroizing::new(vec![0; width].into())
}

/// One element made of several parts.
pub fn concat(parts: &[&[u64]]) -> Element {
    Zeroizing::new(parts.concat().into())
}

/// `yes` if `choice` is set and `no` otherwise, in constant time.
pub fn select(choice: Choice, yes: &[u64], no: &[u64]) -> Element {
    Zeroizing::new(no.iter().zip(yes).map(|(no, yes)| u64::conditional_select(no, yes, choice)).collect())
}

/// Pairs of elements of a group, multiplied side by side.
pub struct Pairs(pub Arc<dyn Group>);

impl Pairs {
    pub fn split<'a>(&self, pair: &'a [u64]) -> [&'a [u64]; 2] {
        pair.split_at(self.0.width()).into()
    }
}

impl Group for Pairs {
    fn width(&self) -> usize {
        2 * self.0.width()
    }

    fn identity(&self) -> Element {
        concat(&[&self.0.identity(), &self.0.identity()])
    }

    fn mul_into(&self, product: &mut [u64], a: &[u64], b: &[u64]) {
        for ((product, a), b) in product.chunks_mut(self.0.width()).zip(self.split(a)).zip(self.split(b)) {
            self.0.mul_into(product, a, b);
        }
    }

    fn invert(&self, a: &[u64]) -> Element {
        let [first, second] = self.split(a).map(|part| self.0.invert(part));
        concat(&[&first, &second])
    }

    fn encoded_len(&self) -> usize {
        2 * self.0.encoded_len()
    }

    fn encode(&self, a: &[u64], out: &mut Vec<u8>) {
        self.split(a).iter().for_each(|part| self.0.encode(part, out));
    }

    fn decode(&self, bytes: &[u8]) -> Option<Element> {
        let (first, second) = bytes.split_at(self.0.encoded_len());
        Some(concat(&[&self.0.decode(first)?, &self.0.decode(second)?]))
    }

    fn is_invertible(&self, a: &[u64]) -> bool {
        self.split(a).iter().all(|part| self.0.is_invertible(part))
    }
}
