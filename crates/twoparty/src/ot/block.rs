//! 128-bit blocks, and the cipher, hash and field on them.
//!
//! Nothing here is generic, so the cipher is compiled once, in this crate, and is optimised in every profile.

use std::ops::Range;

use aes::cipher::{BlockCipherEncrypt, KeyInit};
use bytemuck::{cast, cast_slice, cast_slice_mut};
use polyval::Polyval;
use polyval::universal_hash::UniversalHash;

/// 128 bits, low half first. Unlike `u128`, a pair of halves is vectorised.
pub type Block = [u64; 2];

#[inline(always)]
pub fn xor(a: Block, b: Block) -> Block {
    [a[0] ^ b[0], a[1] ^ b[1]]
}

/// `block` where `mask` is all ones, and zero where it is zero.
#[inline(always)]
pub fn masked(block: Block, mask: u64) -> Block {
    [block[0] & mask, block[1] & mask]
}

/// All ones if the lowest bit is set. The barrier keeps the compiler from making a branch of it.
#[inline(always)]
pub fn mask(bit: u64) -> u64 {
    std::hint::black_box((bit & 1).wrapping_neg())
}

/// Bit `at` of `block`, as a [`mask`].
pub fn mask_at(block: Block, at: usize) -> u64 {
    mask(block[at / 64] >> (at % 64))
}

#[inline(always)]
pub fn xor_into(sums: &mut [Block], terms: &[Block]) {
    sums.as_flattened_mut().iter_mut().zip(terms.as_flattened()).for_each(|(sum, term)| *sum ^= term);
}

/// Compiles `work`, which must be `#[inline(always)]`, for each width of SIMD, and runs the widest there is.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// A hash of `parts`, whose lengths `purpose` fixes.
pub fn digest<T: bytemuck::Pod>(purpose: &str, parts: &[&[u8]]) -> T {
    let mut hasher = blake3::Hasher::new();
    hasher.update(purpose.as_bytes()).update(&[0]);
    for part in parts {
        hasher.update(part);
    }
    let mut out = T::zeroed();
    hasher.finalize_xof().fill(bytemuck::bytes_of_mut(&mut out));
    out
}

/// AES-128. Long slices take the widest instructions that the processor has.
pub struct Cipher(aes::Aes128Enc);

impl Cipher {
    pub fn new(key: Block) -> Self {
        Self(aes::Aes128Enc::new(&cast::<_, [u8; 16]>(key).into()))
    }

    #[inline(never)]
    pub fn encrypt(&self, blocks: &mut [Block]) {
        self.0.encrypt_blocks(aes::Block::cast_slice_from_core_mut(cast_slice_mut(blocks)));
    }

    /// Fills `out` with stream number `nonce`.
    pub fn stream(&self, nonce: u64, out: &mut [Block]) {
        vectorised(
            #[inline(always)]
            || out.iter_mut().enumerate().for_each(|(at, block)| *block = [at as u64, nonce]),
        );
        self.encrypt(out);
    }
}

/// Where a run of keys stands among all that a session hashes: no two keys share a tweak.
#[derive(Clone, Copy)]
pub struct Tweak {
    /// The number of the first key. The others count on from it.
    pub first: u64,
    /// The direction of the transfer, or [`Tweak::JOINT`].
    pub domain: u64,
}

impl Tweak {
    /// The domain of keys that are made from both directions.
    pub const JOINT: u64 = 2;

    #[inline(always)]
    fn block(self, key: usize, part: usize) -> Block {
        [self.first + key as u64, self.domain << 32 | part as u64]
    }
}

/// The tweakable correlation-robust hash π(π(x) ⊕ i) ⊕ π(x) of Guo, Katz, Wang and Yu, "Efficient and Secure
/// Multiparty Computation from Fixed-Key Block Ciphers" (S&P 2020).
pub struct Hash(pub Cipher);

impl Hash {
    /// How many blocks go to the cipher at once: a multiple of its batch at every width, and within the L1 cache.
    const BATCH: usize = 960;

    /// The lowest byte of the hash of each key ⊕ `offset`.
    pub fn bytes(&self, keys: &[Block], offset: Block, tweak: Tweak) -> Vec<u8> {
        let mut bytes = vec![0; keys.len()];
        let mut blocks = [[0; 2]; Self::BATCH];
        for (batch, (keys, bytes)) in keys.chunks(Self::BATCH).zip(bytes.chunks_mut(Self::BATCH)).enumerate()
        {
            let blocks = &mut blocks[..keys.len()];
            vectorised(
                #[inline(always)]
                || {
                    blocks.iter_mut().zip(keys).for_each(|(block, &key)| *block = xor(key, offset));
                    self.0.encrypt(blocks);
                    for (at, (block, byte)) in blocks.iter_mut().zip(&mut *bytes).enumerate() {
                        *byte = block[0] as u8;
                        *block = xor(*block, tweak.block(batch * Self::BATCH + at, 0));
                    }
                    self.0.encrypt(blocks);
                    bytes.iter_mut().zip(&*blocks).for_each(|(byte, block)| *byte ^= block[0] as u8);
                },
            );
        }
        bytes
    }

    /// For each key ⊕ `offset` in turn, the words in `range` of its endless hash. `range` starts on a block.
    pub fn words(&self, keys: &[Block], offset: Block, tweak: Tweak, range: Range<usize>) -> Vec<u32> {
        let (skipped, parts) = (range.start / 4, range.len().div_ceil(4));
        let mut inner: Vec<Block> = keys.iter().map(|&key| xor(key, offset)).collect();
        self.0.encrypt(&mut inner);
        let mut outer = vec![[0; 2]; keys.len() * parts];
        let mut words = vec![0; keys.len() * range.len()];
        vectorised(
            #[inline(always)]
            || {
                for (key, (blocks, &inner)) in outer.chunks_exact_mut(parts).zip(&inner).enumerate() {
                    for (part, block) in blocks.iter_mut().enumerate() {
                        *block = xor(inner, tweak.block(key, skipped + part));
                    }
                }
                self.0.encrypt(&mut outer);
                let hashes = outer.chunks_exact_mut(parts).zip(&inner);
                for (words, (blocks, &inner)) in words.chunks_exact_mut(range.len()).zip(hashes) {
                    blocks.iter_mut().for_each(|block| *block = xor(*block, inner));
                    match (words, cast_slice(blocks)) {
                        ([word], hash) => *word = hash[0],
                        (words, hash) => words.copy_from_slice(&hash[..range.len()]),
                    }
                }
            },
        );
        words
    }
}

/// The unit of GF(2^128) as POLYVAL (RFC 8452) represents it.
pub const ONE: Block = [1, 0xc2 << 56];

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
