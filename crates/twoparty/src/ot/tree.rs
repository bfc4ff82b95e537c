//! A vector that two parties share but for one secret position, where it differs by Δ.
//!
//! The correlated tree of Guo, Yang, Wang, Zhang, Xie, Zhang and Liu, "Half-Tree: Halving the Cost of Tree
//! Expansion in COT and DPF" (Eurocrypt 2023). A node x has the children H(x) and x ⊕ H(x), so each level sums
//! to Δ. Each level takes one correlated transfer, whose choice is a bit of the position. Below the first, the
//! sender sends the sum of the hashed children under that transfer's key, and the receiver mends with it the two
//! children that it could not compute.

use super::block::{Block, patch, xor};
use super::cipher::Cipher;

/// The sender's leaves, from one key for each level. Returns a correction for each level but the first.
pub fn grow(cipher: &Cipher, delta: Block, keys: &[Block], leaves: &mut [Block]) -> Vec<Block> {
    leaves[..2].copy_from_slice(&[xor(keys[0], delta), keys[0]]);
    let correct = |level: usize| {
        let (low, high) = leaves[..2 << level].split_at_mut(1 << level);
        xor(keys[level], cipher.split(low, high))
    };
    (1..keys.len()).map(correct).collect()
}

/// The receiver's leaves. No address depends on `position`.
pub fn regrow(cipher: &Cipher, position: usize, keys: &[Block], corrections: &[Block], leaves: &mut [Block]) {
    leaves[..2].fill(keys[0]);
    for level in 1..keys.len() {
        let (low, high) = leaves[..2 << level].split_at_mut(1 << level);
        let error = xor(xor(keys[level], corrections[level - 1]), cipher.split(low, high));
        for children in [low, high] {
            patch(children, position & ((1 << level) - 1), error);
        }
    }
}
