//! The scan kernel: c₀ = Σ P_j·β_j and c₁ = Σ P_j·α_j for every block P and every query (β, α).
//!
//! In NTT form each point is a separate dot product. A task takes a range of points and walks it in tiles. For each
//! tile it loops over the queries and, within that, over the blocks of a pass: a query's tile stays in the first-level
//! cache, the blocks' tiles stay in the second, and each block is read from memory once however many queries there are.

use bytemuck::{Zeroable, cast};
use hushmatch_base::on_all_cores;
use rayon::prelude::*;

use crate::buffer::{Buffer, LINE};
use crate::matrix::{self, Cell};
use crate::poly::{Ntt, Poly};
use crate::prime::{Field, LAZY_PRODUCTS};
use crate::query::Query;
use crate::ring::VECTORS;
use crate::simd::{Lanes, Vector};

/// The blocks in a pass.
pub const PASS: usize = 32;

/// The cells of one block in a tile: 8 KiB.
const TILE: usize = 256;

/// The vectors of points in a task.
const SPAN: usize = 16;

/// c₀ and c₁.
pub type Sums = [Poly<Ntt>; 2];

/// Multiplies each block by each query, on all cores. The blocks hold polynomials in X^batch, and any bytes in them
/// are safe. `outputs` has an item for each pair, all of the first block's first, and `finish` gets it with the
/// query's index and the sums.
pub fn scan<T: Send>(
    queries: &[&Query],
    blocks: &[&[u8]],
    batch: usize,
    outputs: &mut [T],
    finish: impl Fn(usize, Sums, &mut T) + Sync,
) {
    let Some(&&Query { ring, polys, .. }) = queries.first() else { return };
    assert!(queries.iter().all(|query| (query.ring, query.polys) == (ring, polys)), "the queries are alike");
    assert!(
        blocks.iter().all(|block| block.len() == matrix::bytes(ring, polys, batch)),
        "the blocks fit them"
    );
    assert_eq!(outputs.len(), blocks.len() * queries.len());

    let mut scratch = Buffer::<[Vector; 2]>::zeroed(blocks.len().min(PASS) * queries.len() * ring.vectors());
    on_all_cores(|| {
        for (blocks, outputs) in blocks.chunks(PASS).zip(outputs.chunks_mut(PASS * queries.len())) {
            let task_len = outputs.len() * SPAN;
            let sums = &mut scratch[..outputs.len() * ring.vectors()];
            sums.par_chunks_mut(task_len).enumerate().for_each(|(index, sums)| {
                let task = Task { queries, blocks, batch, first: index * SPAN };
                on_best_lanes!(|lanes| task.run(lanes, sums));
            });
            outputs.par_iter_mut().enumerate().for_each(|(pair, output)| {
                let (block, query) = (pair / queries.len(), pair % queries.len());
                let [mut c0, mut c1] = [(); 2].map(|()| Poly::zero(ring));
                let spans = c0.vectors_mut().chunks_mut(SPAN).zip(c1.vectors_mut().chunks_mut(SPAN));
                for ((c0, c1), task) in spans.zip(sums.chunks(task_len)) {
                    for (v, sums) in task[(query * blocks.len() + block) * SPAN..][..SPAN].iter().enumerate()
                    {
                        [c0[v], c1[v]] = *sums;
                    }
                }
                finish(query, [c0, c1], output);
            });
        }
    });
}

/// [`SPAN`] vectors of points from `first` on, for one pass.
struct Task<'a> {
    queries: &'a [&'a Query],
    blocks: &'a [&'a [u8]],
    batch: usize,
    first: usize,
}

impl Task<'_> {
    /// Writes `sums` as \[query\]\[block\]\[vector\].
    #[inline(always)]
    fn run<L: Lanes>(&self, lanes: L, sums: &mut [[Vector; 2]]) {
        let Query { ring, polys, .. } = *self.queries[0];
        let field = Field::new(lanes, ring.primes()[self.first / VECTORS]);
        let tile = 1 << (TILE / polys).clamp(1, SPAN).ilog2();
        let shift = self.batch.ilog2();
        for start in (0..SPAN).step_by(tile) {
            for (query, sums) in self.queries.iter().zip(sums.chunks_exact_mut(self.blocks.len() * SPAN)) {
                let (beta, alpha) = (&*query.beta, &*query.alpha);
                for (b, sums) in sums.chunks_exact_mut(SPAN).enumerate() {
                    // Tiles are too short for the processor to see the next one coming.
                    let (next, skip) = if b + 1 < self.blocks.len() { (b + 1, 0) } else { (0, tile) };
                    for (v, sums) in (self.first + start..).zip(&mut sums[start..][..tile]) {
                        let ahead = ((v + skip) >> shift) * polys * size_of::<Cell>();
                        let ahead = self.blocks[next].as_ptr().wrapping_add(ahead);
                        let block = terms(self.blocks[b], v >> shift, polys);
                        *sums = dot(field, block, terms(beta, v, polys), terms(alpha, v, polys), ahead);
                    }
                }
            }
        }
    }
}

/// Vector `v` of each polynomial in a matrix.
#[inline(always)]
fn terms(matrix: &[u8], v: usize, polys: usize) -> &[Cell] {
    &matrix.as_chunks().0[v * polys..][..polys]
}

/// `block`·`beta` and `block`·`alpha` in each lane, while as many bytes as `block` has are fetched from `ahead`.
#[inline(always)]
fn dot<L: Lanes>(
    field: Field<L>,
    block: &[Cell],
    beta: &[Cell],
    alpha: &[Cell],
    mut ahead: *const u8,
) -> [Vector; 2] {
    let lanes = field.lanes;
    let [mut c0, mut c1] = [L::Sums::zeroed(); 2];
    let (runs, rest) = block.as_chunks::<LAZY_PRODUCTS>();
    let (betas, beta_rest) = beta.as_chunks::<LAZY_PRODUCTS>();
    let (alphas, alpha_rest) = alpha.as_chunks::<LAZY_PRODUCTS>();
    for ((&p, &beta), &alpha) in rest.iter().zip(beta_rest).zip(alpha_rest) {
        lanes.prefetch(ahead);
        ahead = ahead.wrapping_add(size_of::<Cell>());
        (c0, c1) = (lanes.mul_add(c0, cast(p), cast(beta)), lanes.mul_add(c1, cast(p), cast(alpha)));
    }
    for ((p, beta), alpha) in runs.iter().zip(betas).zip(alphas) {
        (c0, c1) = (field.fold(c0), field.fold(c1));
        // Compilers leave this loop rolled, at a third of the speed.
        macro_rules! lines {
            ($([$($j:literal)*])*) => {$(
                lanes.prefetch(ahead);
                ahead = ahead.wrapping_add(LINE);
                $(
                    c0 = lanes.mul_add(c0, cast(p[$j]), cast(beta[$j]));
                    c1 = lanes.mul_add(c1, cast(p[$j]), cast(alpha[$j]));
                )*
            )*};
        }
        lines!([0 1] [2 3] [4 5] [6 7] [8 9] [10 11] [12 13] [14 15]);
    }
    [cast(field.reduce(c0)), cast(field.reduce(c1))]
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;
    use std::ptr::null;

    use super::*;
    use crate::ring::Ring;
    use crate::simd::Portable;

    #[test]
    fn lazy_sums_are_exact_and_the_twins_agree() {
        let mut rng = fastrand::Rng::with_seed(1);
        for &prime in Ring::Q90.primes() {
            for len in [1, 15, 16, 17, 33, 256, 1000] {
                // Residues, the largest residue throughout, and the garbage of a damaged block.
                for words in [0..=prime.0 - 1, prime.0 - 1..=prime.0 - 1, 0..=u32::MAX] {
                    let [block, beta, alpha]: [Vec<Vector>; 3] =
                        from_fn(|_| (0..len).map(|_| from_fn(|_| rng.u32(words.clone()))).collect());
                    let [p, b, a] = [&block, &beta, &alpha].map(|vectors| bytemuck::cast_slice(vectors));
                    let sums = on_best_lanes!(|lanes| dot(Field::new(lanes, prime), p, b, a, null()));
                    assert_eq!(sums, dot(Field::new(Portable, prime), p, b, a, null()));
                    assert!(sums.as_flattened().iter().all(|&word| word < prime.0));
                    let exact = |query: &[Vector], lane: usize| {
                        prime.reduce(
                            (0..len).map(|j| u128::from(block[j][lane]) * u128::from(query[j][lane])).sum(),
                        )
                    };
                    if *words.end() < prime.0 {
                        assert_eq!(sums, [&beta, &alpha].map(|query| from_fn(|lane| exact(query, lane))));
                    }
                }
            }
        }
    }
}
