use borsh::{BorshDeserialize, BorshSerialize};

use super::{Metric, sums};
use crate::rows::{Values, match_dimensions};
use crate::{Error, Result};

/// About how many values a sample holds.
const SAMPLE_VALUES: usize = 1 << 22;

/// Beyond these norms, squares leave the range of `f64`.
const NORMS: std::ops::RangeInclusive<f64> = 1e-100..=1e100;

pub(super) const NO_DIRECTION: &str = "is all zeros, which has no direction to compare under `cosine`";

/// A vector's norm, or why it cannot be used.
pub(super) fn norm(vector: &[f64]) -> std::result::Result<f64, &'static str> {
    let norm = sums::dot(vector, vector).sqrt();
    if NORMS.contains(&norm) || vector.iter().all(|&value| value == 0.0) {
        Ok(norm)
    } else if vector.iter().all(|value| value.is_finite()) {
        Err("has a norm outside 1e-100 to 1e100")
    } else {
        Err("holds a value that is not a finite number (NaN or infinity)")
    }
}

/// What the choice of a scale needs to know of some rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Extent {
    /// The largest norm.
    pub norm: f64,
    /// Whether any value is not a whole number.
    pub fractional: bool,
}

impl Extent {
    /// The extent of rows that are known to be usable.
    pub fn of(values: &Values<'_>, dimensions: usize) -> Self {
        let mut extent = Self::default();
        let Ok(()) = values.try_for_each_row(dimensions, |_, row| {
            extent.include(row, sums::dot(row, row).sqrt());
            Ok::<_, std::convert::Infallible>(())
        });
        extent
    }

    /// Whether usable rows could have it.
    pub fn is_possible(&self) -> bool {
        self.norm == 0.0 || NORMS.contains(&self.norm)
    }

    /// The extent of both.
    pub fn union(self, other: Self) -> Self {
        Self { norm: self.norm.max(other.norm), fractional: self.fractional || other.fractional }
    }

    fn include(&mut self, row: &[f64], norm: f64) {
        self.norm = self.norm.max(norm);
        self.fractional = self.fractional || row.iter().any(|&value| value as i64 as f64 != value);
    }
}

/// One pass over new rows: it refuses those that cannot be used, and keeps their extent and an even sample.
pub struct Survey {
    pub(super) dimensions: usize,
    pub(super) extent: Extent,
    pub(super) sample: Vec<f64>,
    rows: u64,
    first_zero: Option<u64>,
    /// The sample holds each row whose position is a multiple of this.
    stride: u64,
}

impl Survey {
    /// A survey of no rows yet.
    pub fn new(dimensions: usize) -> Self {
        Self {
            dimensions,
            extent: Extent::default(),
            sample: Vec::new(),
            rows: 0,
            first_zero: None,
            stride: 1,
        }
    }

    /// How many rows it has seen.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The values in a row.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// Takes in the next rows.
    pub fn push(&mut self, values: &Values<'_>, dimensions: usize) -> Result<()> {
        match_dimensions(&format!("row {}", self.rows), dimensions, self.dimensions)?;
        values.try_for_each_row(dimensions, |_, row| {
            let norm = norm(row).map_err(|cause| Error::Input(format!("row {} {cause}", self.rows)))?;
            self.first_zero = self.first_zero.or((norm == 0.0).then_some(self.rows));
            self.extent.include(row, norm);
            if self.rows.is_multiple_of(self.stride) {
                self.keep(row);
            }
            self.rows += 1;
            Ok(())
        })
    }

    /// The most rows that a sample holds.
    pub(super) fn capacity(&self) -> usize {
        SAMPLE_VALUES / (self.dimensions + 8)
    }

    pub(super) fn check(&self, metric: Metric) -> Result<()> {
        match self.first_zero {
            Some(row) if metric == Metric::Cosine => Err(Error::Input(format!("row {row} {NO_DIRECTION}"))),
            _ => Ok(()),
        }
    }

    fn keep(&mut self, row: &[f64]) {
        self.sample.extend_from_slice(row);
        if self.sample.len() > self.capacity() * self.dimensions {
            self.sample = self.sample.chunks(self.dimensions).step_by(2).collect::<Vec<_>>().concat();
            self.stride *= 2;
        }
    }
}
