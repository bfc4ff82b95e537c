//! GF(2^128), for the consistency checks.

use bytemuck::{cast, cast_slice};
use polyval::Polyval;
use polyval::universal_hash::UniversalHash;

use super::block::{Block, mask, masked, xor};
use super::wide;

/// The unit of GF(2^128) as POLYVAL (RFC 8452) represents it.
const ONE: Block = [1, 0xc2 << 56];

/// Σ `blocks[i]`·`point`^(n − i) in GF(2^128): a universal hash that is linear in `blocks`.
#[inline(never)]
pub fn evaluate(blocks: &[Block], point: Block) -> Block {
    let mut hasher = Polyval::new(&cast::<_, [u8; 16]>(point).into());
    hasher.update(polyval::Block::cast_slice_from_core(cast_slice(blocks)));
    cast(hasher.finalize().0)
}

/// The product in GF(2^128).
pub fn multiply(a: Block, b: Block) -> Block {
    evaluate(&[a], b)
}

/// A point at which many runs of blocks, all of one length, are evaluated.
pub struct Powers {
    point: Block,
    /// The weight of each block.
    weights: Vec<Block>,
}

impl Powers {
    pub fn new(point: Block, len: usize) -> Self {
        let powers = std::iter::successors(Some(point), |&power| Some(multiply(power, point)));
        let mut weights: Vec<Block> = powers.take(len).collect();
        weights.reverse();
        Self { point, weights }
    }

    /// The same as [`evaluate`].
    pub fn evaluate(&self, blocks: &[Block]) -> Block {
        match wide::dot(blocks, &self.weights) {
            // POLYVAL's product is a·b·x⁻¹²⁸.
            Some([low, high]) => xor(multiply(low, [1, 0]), high),
            None => evaluate(blocks, self.point),
        }
    }

    /// The weight of the block at a secret `position`, where the length is a power of two.
    pub fn weight(&self, position: usize) -> Block {
        let len = self.weights.len();
        (0..len.ilog2()).fold(self.point, |weight, bit| {
            let square = self.weights[len - (1 << bit)];
            multiply(weight, xor(square, masked(xor(square, ONE), mask(position as u64 >> bit))))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_of_powers_agree_with_polyval() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut block = || [rng.u64(..), rng.u64(..)];
        for len in [1, 2, 64] {
            let (point, blocks) = (block(), (0..len).map(|_| block()).collect::<Vec<_>>());
            let powers = Powers::new(point, len);
            let weighed = |sum, (at, &block)| xor(sum, multiply(block, powers.weight(at)));
            assert_eq!(blocks.iter().enumerate().fold([0; 2], weighed), evaluate(&blocks, point));
            assert_eq!(powers.evaluate(&blocks), evaluate(&blocks, point));
        }
    }
}
