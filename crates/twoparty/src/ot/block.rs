//! 128-bit blocks, in constant time.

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

/// Adds `terms` to `sums` if `mask` is set.
#[inline(always)]
pub fn add_masked(sums: &mut [Block], terms: &[Block], mask: u64) {
    sums.as_flattened_mut().iter_mut().zip(terms.as_flattened()).for_each(|(sum, term)| *sum ^= term & mask);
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

/// Adds `value` to the block at `position`, touching every block alike.
pub fn patch(blocks: &mut [Block], position: usize, value: Block) {
    const ROW: usize = 16;
    let equal = |a: usize, b: usize| mask(((a ^ b) as u64).wrapping_sub(1) >> 63);
    let column: [Block; ROW] = std::array::from_fn(|at| masked(value, equal(at, position % ROW)));
    vectorised(
        #[inline(always)]
        move || {
            for (at, row) in blocks.chunks_mut(ROW).enumerate() {
                add_masked(row, &column, equal(at, position / ROW));
            }
        },
    );
}
