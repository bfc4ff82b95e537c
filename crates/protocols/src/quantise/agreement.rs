//! How well search on the rounded rows agrees with search on the original ones.

use std::borrow::Cow;

use hushmatch_base::on_all_cores;
use rayon::prelude::*;

use super::{Extent, Metric, Quantiser, sums};
use crate::Result;

const QUERIES: usize = 100;
const NEIGHBOURS: usize = 10;

/// How many queries share one pass over the sample.
const GROUP: usize = 10;

/// The share of the true ten nearest that integer search returns, with rows of `sample` as queries.
///
/// Among twenty rows or fewer, the ten nearest say little. There each row must find itself, and the nearer half.
pub fn measure(quantiser: &Quantiser, extent: Extent, sample: &[f64]) -> Result<f64> {
    let dimensions = quantiser.dimensions as usize;
    let rounded = quantiser.rows(&sample.into())?;
    let count = rounded.offsets.len();
    let few = count <= 2 * NEIGHBOURS;
    let (depths, near_tie) = if few { (vec![1, count.div_ceil(2)], 1e-2) } else { (vec![NEIGHBOURS], 1e-4) };
    // Fractions usually passed through `f32`, so differences below its resolution are ties.
    let resolution = match quantiser.metric {
        Metric::Cosine => 2e-7,
        _ if !extent.fractional => 0.0,
        Metric::Euclidean => 2e-7 * extent.norm,
        Metric::Dot => 2e-7 * extent.norm.powi(2),
    };

    let mut exact = Cow::Borrowed(sample);
    if quantiser.metric == Metric::Cosine {
        for row in exact.to_mut().chunks_mut(dimensions) {
            let norm = sums::dot(row, row).sqrt();
            row.iter_mut().for_each(|value| *value /= norm);
        }
    }
    let span = |row: usize| row * dimensions..(row + 1) * dimensions;
    let pair = |query: usize, row: usize| {
        let (left, right) = (&exact[span(query)], &exact[span(row)]);
        let product = sums::integer_dot(&rounded.values[span(query)], &rounded.values[span(row)]);
        let distance = match quantiser.metric {
            Metric::Dot => -sums::dot(left, right),
            _ => sums::squared_distance(left, right).sqrt(),
        };
        Neighbour { score: i64::from(rounded.offsets[row]) - 2 * i64::from(product), row, distance }
    };

    let queries: Vec<usize> = (0..count).step_by(count.div_ceil(QUERIES)).collect();
    let search = |group: &[usize]| {
        let mut nearest = vec![Nearest::default(); group.len()];
        for row in 0..count {
            for (nearest, &query) in nearest.iter_mut().zip(group).filter(|&(_, &query)| few || query != row)
            {
                nearest.offer(pair(query, row));
            }
        }
        nearest
    };
    let results: Vec<Nearest> = on_all_cores(|| queries.par_chunks(GROUP).flat_map_iter(search).collect());

    let share = |depth: usize| {
        let hits = results.iter().map(|nearest| {
            let last = nearest.truly[depth - 1];
            let origin = if quantiser.metric == Metric::Dot { nearest.truly[0] } else { 0.0 };
            let bound = last + near_tie * (last - origin) + resolution;
            nearest.found[..depth].iter().filter(|found| found.distance <= bound).count()
        });
        hits.sum::<usize>() as f64 / (depth * results.len()) as f64
    };
    Ok(depths.into_iter().map(share).fold(1.0, f64::min))
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Neighbour {
    score: i64,
    row: usize,
    distance: f64,
}

/// One query's nearest rows by each measure, in order.
#[derive(Clone, Default)]
struct Nearest {
    found: Vec<Neighbour>,
    truly: Vec<f64>,
}

impl Nearest {
    fn offer(&mut self, neighbour: Neighbour) {
        insert(&mut self.found, neighbour);
        insert(&mut self.truly, neighbour.distance);
    }
}

fn insert<T: PartialOrd>(best: &mut Vec<T>, item: T) {
    if best.len() < NEIGHBOURS || item < best[NEIGHBOURS - 1] {
        best.insert(best.partition_point(|other| *other <= item), item);
        best.truncate(NEIGHBOURS);
    }
}
