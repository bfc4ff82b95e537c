//! The order in which the scan reads polynomials: \[prime\]\[vector\]\[polynomial\], so that all the terms of one
//! sum lie side by side. Blocks are stored in it.

use bytemuck::cast;
use hushmatch_base::on_all_cores;
use rayon::prelude::*;

use crate::ring::Ring;
use crate::simd::Vector;

/// A [`Vector`] at any alignment.
pub type Cell = [u8; size_of::<Vector>()];

/// The length of a matrix of `polys` polynomials in X^batch, which have one distinct value in every `batch`.
pub fn bytes(ring: Ring, polys: usize, batch: usize) -> usize {
    ring.vectors() / batch * polys * size_of::<Cell>()
}

/// Fills `matrix` with `polys` polynomials, on all cores. `make(i)` gives the values of the i-th `batch` of them, and
/// `vectors` finds those in its result. Returns `None` if `make` does.
pub fn fill<P>(
    matrix: &mut [u8],
    polys: usize,
    batch: usize,
    make: impl Fn(usize) -> Option<P> + Sync,
    vectors: impl Fn(&P) -> &[Vector] + Sync,
) -> Option<()> {
    // A task makes a band of neighbouring polynomials, and so writes whole cache lines.
    let band = batch.max(8);
    let mut bands: Vec<Vec<&mut [Cell]>> = (0..polys.div_ceil(band)).map(|_| Vec::new()).collect();
    for terms in matrix.as_chunks_mut().0.chunks_exact_mut(polys) {
        bands.iter_mut().zip(terms.chunks_mut(band)).for_each(|(pieces, piece)| pieces.push(piece));
    }
    let fill_band = |(index, pieces): (usize, Vec<&mut [Cell]>)| {
        let first = index * band / batch;
        let made: Vec<P> =
            (first..first + pieces[0].len().div_ceil(batch)).map(&make).collect::<Option<_>>()?;
        let sources: Vec<&[Vector]> = made.iter().map(&vectors).collect();
        let shift = batch.ilog2();
        for (v, piece) in pieces.into_iter().enumerate() {
            for (j, cell) in piece.iter_mut().enumerate() {
                *cell = cast(sources[j >> shift][v * batch + (j & (batch - 1))]);
            }
        }
        Some(())
    };
    on_all_cores(|| bands.into_par_iter().enumerate().try_for_each(fill_band))
}
