//! Kernels for x86-64 with VAES and VPCLMULQDQ, which keep a block in registers from its load to its last use.
//!
//! Their portable twins are their callers in [`cipher`](super::cipher) and [`field`](super::field).

#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::array::from_fn;

use bytemuck::cast;
use zeroize::Zeroizing;

use super::block::{Block, xor};
use super::cipher::Tweak;

/// Enough blocks to hide the latency of a round, two to a register.
pub const BATCH: usize = 16;

type Batch = [__m256i; BATCH / 2];

fn detected() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("aes")
        && is_x86_feature_detected!("vaes")
        && is_x86_feature_detected!("vpclmulqdq")
}

/// The round keys of AES-128. They exist only where the processor has the instructions.
pub struct Aes(Zeroizing<[Block; 11]>);

impl Aes {
    pub fn new(key: Block) -> Option<Self> {
        // SAFETY: the features were just detected.
        detected().then(|| Self(unsafe { schedule(key) }.into()))
    }

    /// Fills the whole batches of `out`, and returns how many blocks that is.
    pub fn stream(&self, nonce: u64, out: &mut [Block]) -> usize {
        // SAFETY: `self` shows that the features were detected.
        unsafe { stream(&self.0, nonce, out) }
    }

    /// Takes whole batches.
    pub fn split(&self, low: &mut [Block], high: &mut [Block]) -> Block {
        // SAFETY: `self` shows that the features were detected.
        unsafe { split(&self.0, low, high) }
    }

    /// Hashes the whole runs of 64 `keys`.
    pub fn hash_bits(&self, keys: &[Block], offset: Block, tweak: Tweak) -> Vec<[u64; 2]> {
        // SAFETY: `self` shows that the features were detected.
        unsafe { hash_bits(&self.0, keys, offset, tweak) }
    }
}

/// The low and high blocks of Σ `a[i]`·`b[i]` as polynomials, if they come in pairs and the kernel can run.
pub fn dot(a: &[Block], b: &[Block]) -> Option<[Block; 2]> {
    // SAFETY: the features were just detected.
    (a.len().is_multiple_of(2) && detected()).then(|| unsafe { carryless_dot(a, b) })
}

#[target_feature(enable = "avx2,aes")]
fn schedule(key: Block) -> [Block; 11] {
    let mut keys = [key; 11];
    for (round, constant) in [1, 2, 4, 8, 16, 32, 64, 128, 27, 54].into_iter().enumerate() {
        let key: __m128i = cast(keys[round]);
        // With the rotated last word in every column, a last round just substitutes it and adds the constant.
        let rotated = _mm_shuffle_epi8(key, _mm_set1_epi32(0x0c0f_0e0d));
        let word = _mm_aesenclast_si128(rotated, _mm_set1_epi32(constant));
        let sums = _mm_xor_si128(key, _mm_slli_si128::<4>(key));
        keys[round + 1] = cast(_mm_xor_si128(_mm_xor_si128(sums, _mm_slli_si128::<8>(sums)), word));
    }
    keys
}

#[inline]
#[target_feature(enable = "avx2,vaes")]
fn encrypt(keys: &[Block; 11], mut batch: Batch) -> Batch {
    for (round, &key) in keys.iter().enumerate() {
        let key = cast([key; 2]);
        for pair in &mut batch {
            *pair = match round {
                0 => _mm256_xor_si256(*pair, key),
                10 => _mm256_aesenclast_epi128(*pair, key),
                _ => _mm256_aesenc_epi128(*pair, key),
            };
        }
    }
    batch
}

#[inline]
#[target_feature(enable = "avx2")]
fn add(mut sums: Batch, terms: Batch) -> Batch {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum = _mm256_xor_si256(*sum, term);
    }
    sums
}

/// The batch that counts on from `first` in the low half.
#[inline]
#[target_feature(enable = "avx2")]
fn counters(first: Block) -> Batch {
    let mut batch: Batch = cast::<[Block; BATCH], _>(from_fn(|at| [at as u64, 0]));
    for pair in &mut batch {
        *pair = _mm256_add_epi64(*pair, cast([first; 2]));
    }
    batch
}

#[target_feature(enable = "avx2,vaes")]
fn stream(keys: &[Block; 11], nonce: u64, out: &mut [Block]) -> usize {
    let batches = out.as_chunks_mut::<BATCH>().0;
    for (at, batch) in batches.iter_mut().enumerate() {
        *batch = cast(encrypt(keys, counters([(at * BATCH) as u64, nonce])));
    }
    batches.len() * BATCH
}

#[target_feature(enable = "avx2,vaes")]
fn split(keys: &[Block; 11], low: &mut [Block], high: &mut [Block]) -> Block {
    let mut sum = _mm256_setzero_si256();
    for (low, high) in low.as_chunks_mut::<BATCH>().0.iter_mut().zip(high.as_chunks_mut::<BATCH>().0) {
        let mut sigma: Batch = cast(*low);
        for pair in &mut sigma {
            let upper = _mm256_and_si256(*pair, _mm256_set_epi64x(-1, 0, -1, 0));
            *pair = _mm256_xor_si256(_mm256_shuffle_epi32::<0x4e>(*pair), upper);
        }
        let hashes = add(encrypt(keys, sigma), sigma);
        for hash in hashes {
            sum = _mm256_xor_si256(sum, hash);
        }
        (*low, *high) = (cast(add(cast(*low), hashes)), cast(hashes));
    }
    let [even, odd] = cast(sum);
    xor(even, odd)
}

#[target_feature(enable = "avx2,vaes")]
fn hash_bits(round_keys: &[Block; 11], keys: &[Block], offset: Block, tweak: Tweak) -> Vec<[u64; 2]> {
    let mut limbs = vec![[0; 2]; keys.len() / 64];
    for (limb, (out, keys)) in limbs.iter_mut().zip(keys.as_chunks::<64>().0).enumerate() {
        let mut tops = _mm256_setzero_si256();
        for (at, &batch) in keys.as_chunks::<BATCH>().0.iter().enumerate() {
            let inner = encrypt(round_keys, add(cast(batch), cast([offset; BATCH])));
            let tweaks = counters(tweak.block(64 * limb + BATCH * at, 0));
            for hash in add(encrypt(round_keys, add(inner, tweaks)), inner) {
                let top = _mm256_and_si256(hash, _mm256_set1_epi64x(i64::MIN));
                tops = _mm256_or_si256(_mm256_srli_epi64::<2>(tops), top);
            }
        }
        let [even, odd]: [Block; 2] = cast(tops);
        *out = [even[0] >> 1 | odd[0], even[1] >> 1 | odd[1]];
    }
    limbs
}

#[target_feature(enable = "avx2,vpclmulqdq")]
fn carryless_dot(a: &[Block], b: &[Block]) -> [Block; 2] {
    // Karatsuba's three products.
    let mut sums = [_mm256_setzero_si256(); 3];
    for (&a, &b) in a.as_chunks::<2>().0.iter().zip(b.as_chunks::<2>().0) {
        let (a, b) = (cast(a), cast(b));
        let halves = _mm256_xor_si256(_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b));
        sums[0] = _mm256_xor_si256(sums[0], _mm256_clmulepi64_epi128::<0x00>(a, b));
        sums[1] = _mm256_xor_si256(sums[1], _mm256_clmulepi64_epi128::<0x10>(halves, halves));
        sums[2] = _mm256_xor_si256(sums[2], _mm256_clmulepi64_epi128::<0x11>(a, b));
    }
    let [low, mixed, high] = cast::<_, [[Block; 2]; 3]>(sums).map(|[even, odd]| xor(even, odd));
    let middle = xor(mixed, xor(low, high));
    [[low[0], low[1] ^ middle[0]], [high[0] ^ middle[1], high[1]]]
}
