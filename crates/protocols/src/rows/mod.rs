//! Rows as users gave them: numbers and labels, and the blocks that both are stored in.

mod labels;
mod values;

pub use labels::Labels;
pub use values::Values;

use crate::{Error, Result};

/// The most values in a row.
pub const MAX_DIMENSIONS: usize = 16_384;

/// The most bytes in a label.
pub const MAX_LABEL_BYTES: usize = 256;

/// Refuses rows that are empty or too long.
pub fn check_dimensions(dimensions: usize) -> Result<()> {
    if (1..=MAX_DIMENSIONS).contains(&dimensions) {
        return Ok(());
    }
    Err(Error::Input(format!(
        "a row has {dimensions} dimensions, but it must have from 1 to {MAX_DIMENSIONS}"
    )))
}

/// Refuses `what` ("a query", say) unless it has the collection's dimensions.
pub fn match_dimensions(what: &str, found: usize, expected: usize) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    Err(Error::Input(format!("{what} has {found} dimensions, but the collection's rows have {expected}")))
}

/// Labelled rows with their original values.
#[derive(Debug, Clone, PartialEq)]
pub struct Rows {
    /// The rows, one after another.
    pub values: Values<'static>,
    /// A label for each.
    pub labels: Labels,
}

impl Rows {
    /// Reads `count` rows from the bytes of their [`Labels`] and [`Values`].
    pub fn decode(count: usize, dimensions: usize, labels: Vec<u8>, values: &[u8]) -> Option<Self> {
        Some(Self {
            values: Values::decode(values, count * dimensions)?,
            labels: Labels::decode(labels, count)?,
        })
    }

    /// How many rows there are.
    pub fn count(&self) -> usize {
        self.labels.count()
    }

    /// The rows whose positions pass `keep`.
    pub fn filter(self, keep: impl Fn(usize) -> bool) -> Self {
        if (0..self.count()).all(&keep) {
            return self;
        }
        let dimensions = self.values.len() / self.count();
        let mut kept = Self::empty();
        for row in (0..self.count()).filter(|&row| keep(row)) {
            kept.values.extend(&self.values.slice(row * dimensions..(row + 1) * dimensions));
            kept.labels.extend(&self.labels, row..row + 1);
        }
        kept
    }

    fn empty() -> Self {
        Self { values: Values::default(), labels: Labels::default() }
    }
}

/// Cuts a stream of rows into blocks of one size.
pub struct Blocker {
    dimensions: usize,
    block_rows: usize,
    open: Rows,
    full: Vec<Rows>,
}

impl Blocker {
    /// A blocker with no rows yet.
    pub fn new(dimensions: usize, block_rows: usize) -> Self {
        Self { dimensions, block_rows, open: Rows::empty(), full: Vec::new() }
    }

    /// Appends rows.
    pub fn push(&mut self, values: &Values<'_>, labels: &Labels) {
        let mut start = 0;
        while start < labels.count() {
            let end = labels.count().min(start + self.block_rows - self.open.count());
            self.open.values.extend(&values.slice(start * self.dimensions..end * self.dimensions));
            self.open.labels.extend(labels, start..end);
            if self.open.count() == self.block_rows {
                self.close();
            }
            start = end;
        }
    }

    /// Ends the open block, however few rows it has.
    pub fn close(&mut self) {
        if self.open.count() > 0 {
            self.full.push(std::mem::replace(&mut self.open, Rows::empty()));
        }
    }

    /// How many finished blocks are waiting.
    pub fn waiting(&self) -> usize {
        self.full.len()
    }

    /// Hands over the finished blocks.
    pub fn take(&mut self) -> Vec<Rows> {
        std::mem::take(&mut self.full)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_keep_order_across_types_and_label_widths() {
        let long = "é".repeat(20);
        let mut blocker = Blocker::new(1, 2);
        blocker.push(&vec![0.5f32].into(), &Labels::new(&[""], 0).unwrap());
        blocker.push(&vec![0.1f64, 0.2].into(), &Labels::new(&[&long, "c"], 0).unwrap());
        blocker.close();
        let blocks = blocker.take();
        assert_eq!(blocks[0].values, vec![0.5, 0.1].into());
        assert_eq!(blocks[0].labels.iter().collect::<Vec<_>>(), ["", &long]);
        let last = &blocks[1];
        assert_eq!(
            Rows::decode(1, 1, last.labels.bytes().to_vec(), last.values.bytes()).as_ref(),
            Some(last)
        );
        assert_eq!(blocks[0].clone().filter(|row| row == 1).labels.get(0), long);
    }
}
