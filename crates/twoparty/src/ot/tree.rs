//! A vector that two parties share but for one secret position, where it differs by Δ.
//!
//! The correlated tree of Guo, Yang, Wang, Zhang, Xie, Zhang and Liu, "Half-Tree: Halving the Cost of Tree
//! Expansion in COT and DPF" (Eurocrypt 2023). A node x has the children H(x) and x ⊕ H(x), so each level sums
//! to Δ. Each level takes one correlated transfer, whose choice is a bit of the position. Below the first, the
//! sender sends the sum of the hashed children under that transfer's key, and the receiver mends with it the two
//! children that it could not compute.

use super::block::{Block, Cipher, mask, masked, vectorised, xor};

/// The sender's leaves, from one key for each level. Returns a correction for each level but the first.
pub fn grow(cipher: &Cipher, delta: Block, keys: &[Block], leaves: &mut [Block]) -> Vec<Block> {
    leaves[..2].copy_from_slice(&[xor(keys[0], delta), keys[0]]);
    (1..keys.len()).map(|level| xor(keys[level], split(cipher, &mut leaves[..2 << level]))).collect()
}

/// The receiver's leaves. `marks` becomes all ones at `position` and zero elsewhere, and stands in for it as an
/// index, so that no address depends on it.
pub fn regrow(
    cipher: &Cipher,
    position: u64,
    keys: &[Block],
    corrections: &[Block],
    leaves: &mut [Block],
    marks: &mut [u64],
) {
    leaves[..2].fill(keys[0]);
    marks[..2].copy_from_slice(&[!mask(position), mask(position)]);
    for level in 1..keys.len() {
        let error = xor(xor(keys[level], corrections[level - 1]), split(cipher, &mut leaves[..2 << level]));
        let (low, high) = leaves[..2 << level].split_at_mut(1 << level);
        let (low_marks, high_marks) = marks[..2 << level].split_at_mut(1 << level);
        let goes_high = mask(position >> level);
        vectorised(
            #[inline(always)]
            || {
                for ((low, high), &mark) in low.iter_mut().zip(high).zip(&*low_marks) {
                    *low = xor(*low, masked(error, mark));
                    *high = xor(*high, masked(error, mark));
                }
                for (low, high) in low_marks.iter_mut().zip(high_marks) {
                    *high = *low & goes_high;
                    *low &= !goes_high;
                }
            },
        );
    }
}

/// Replaces the parents in the low half of `nodes` by their children, and returns the sum of the high half.
fn split(cipher: &Cipher, nodes: &mut [Block]) -> Block {
    // H(x) = π(σ(x)) ⊕ σ(x) is circular correlation robust, as σ is a linear orthomorphism.
    let sigma = |[low, high]: Block| [high, low ^ high];
    let (low, high) = nodes.split_at_mut(nodes.len() / 2);
    vectorised(
        #[inline(always)]
        || {
            high.iter_mut().zip(&*low).for_each(|(high, &low)| *high = sigma(low));
            cipher.encrypt(high);
            low.iter_mut().zip(high).fold([0; 2], |sum, (low, high)| {
                *high = xor(*high, sigma(*low));
                *low = xor(*low, *high);
                xor(sum, *high)
            })
        },
    )
}
