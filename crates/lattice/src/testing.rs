//! Vectors for tests.

use crate::Precision;

pub const PRECISIONS: [Precision; 2] = [Precision::Standard, Precision::High];

/// The largest norms of a row and of a query, in each of the cases that `precision` allows.
pub fn norm_cases(precision: Precision) -> [(f64, f64); 2] {
    let norm = f64::from(precision.max_norm());
    [(norm, norm), (norm * 2.0 / 3.0, norm * 4.0 / 3.0)]
}

/// A vector in a random direction, just within `norm`.
pub fn vector(rng: &mut fastrand::Rng, dimensions: usize, norm: f64) -> Vec<i16> {
    let direction: Vec<f64> = (0..dimensions).map(|_| rng.f64() - 0.5).collect();
    let length = direction.iter().map(|x| x * x).sum::<f64>().sqrt();
    direction.iter().map(|x| (x / length * norm) as i16).collect()
}

pub fn inner_products(rows: &[i16], query: &[i16]) -> Vec<i64> {
    let dot = |row: &[i16]| row.iter().zip(query).map(|(&x, &q)| i64::from(x) * i64::from(q)).sum();
    rows.chunks(query.len()).map(dot).collect()
}

pub fn root_mean_square(errors: &[f64]) -> f64 {
    (errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64).sqrt()
}
