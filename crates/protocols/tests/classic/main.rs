//! The classic engines against brute force.

mod gallery;
mod vault;

use hushmatch_protocols::Precision;

/// The worked example at scale 100: rows 101, 102 and 103, and the query.
const ROWS: [i16; 12] = [10, -5, 30, 4, -40, 22, 1, 9, 13, -8, 35, 6];
const QUERY: [i16; 4] = [12, -7, 33, 5];

fn dot(a: &[i16], b: &[i16]) -> i64 {
    a.iter().zip(b).map(|(&a, &b)| i64::from(a) * i64::from(b)).sum()
}

/// `count` vectors within the precision's norm. The first two are as long as can be, and opposite.
fn vectors(count: usize, dimensions: usize, precision: Precision, rng: &mut fastrand::Rng) -> Vec<i16> {
    let norm = precision.max_norm() as i16;
    let most = norm / (dimensions.isqrt() as i16 + 1);
    let value = |at: usize| match (at / dimensions, at % dimensions) {
        (0, 0) => norm,
        (1, 0) => -norm,
        (0 | 1, _) => 0,
        _ => rng.i16(-most..=most),
    };
    (0..count * dimensions).map(value).collect()
}
