//! Rows as users give them: a table of numbers, perhaps with labels.

pub use hushmatch_protocols::rows::{MAX_DIMENSIONS, MAX_LABEL_BYTES, Values};

use crate::{Error, Result};

/// Rows in memory, owned or borrowed, with a label for each or for none.
#[derive(Debug, Clone, PartialEq)]
pub struct Vectors<'a> {
    values: Values<'a>,
    dimensions: usize,
    labels: Option<std::borrow::Cow<'a, [String]>>,
}

impl<'a> Vectors<'a> {
    /// Rows of `dimensions` values each, given one after another as a slice or `Vec` of `f32` or `f64`.
    pub fn new(values: impl Into<Values<'a>>, dimensions: usize) -> Result<Self> {
        let values = values.into();
        hushmatch_protocols::rows::check_dimensions(dimensions)?;
        if values.len() % dimensions != 0 {
            return Err(Error::Input(format!("{} values do not make rows of {dimensions}", values.len())));
        }
        Ok(Self { values, dimensions, labels: None })
    }

    /// One row.
    pub fn one(values: impl Into<Values<'a>>) -> Result<Self> {
        let values = values.into();
        let dimensions = values.len();
        Self::new(values, dimensions)
    }

    /// Copies a list of rows.
    pub fn from_rows<T: Copy>(rows: &[impl AsRef<[T]>]) -> Result<Self>
    where
        Vec<T>: Into<Values<'a>>,
    {
        let rows = || rows.iter().map(AsRef::as_ref);
        let dimensions = rows().next().ok_or_else(|| Error::Input("there are no rows".into()))?.len();
        if let Some((at, row)) = rows().enumerate().find(|(_, row)| row.len() != dimensions) {
            return Err(Error::Input(format!(
                "row {at} has {} values, but row 0 has {dimensions}",
                row.len()
            )));
        }
        Self::new(rows().flatten().copied().collect::<Vec<T>>(), dimensions)
    }

    /// Gives each row a label. Without labels, rows are numbered from 0, continuing across adds.
    pub fn with_labels(mut self, labels: impl IntoIterator<Item = impl Into<String>>) -> Result<Self> {
        let labels: Vec<String> = labels.into_iter().map(Into::into).collect();
        if labels.len() != self.rows() {
            return Err(Error::Input(format!("there are {} labels for {} rows", labels.len(), self.rows())));
        }
        self.labels = Some(labels.into());
        Ok(self)
    }

    /// How many rows there are.
    pub fn rows(&self) -> usize {
        self.values.len() / self.dimensions
    }

    /// How many values a row has.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The rows, one after another.
    pub fn values(&self) -> &Values<'a> {
        &self.values
    }

    /// The labels, if the rows have any.
    pub fn labels(&self) -> Option<&[String]> {
        self.labels.as_deref()
    }
}

/// Rows that can be read from the start more than once, a batch at a time: [`Vectors`] or a file.
pub trait Source: Sync {
    /// Calls `each` with every batch in order, and stops at its first error. A batch holds a few megabytes.
    ///
    /// Whoever reads checks the numbers and the labels' lengths, so a source need not.
    fn read(&self, each: &mut dyn FnMut(Vectors<'_>) -> Result<()>) -> Result<()>;

    /// How many rows there are, if that is known without reading them.
    fn count(&self) -> Option<u64> {
        None
    }
}

impl Source for Vectors<'_> {
    fn read(&self, each: &mut dyn FnMut(Vectors<'_>) -> Result<()>) -> Result<()> {
        let (step, dimensions) = ((1 << 20) / self.dimensions.max(16), self.dimensions);
        (0..self.rows()).step_by(step).try_for_each(|start| {
            let end = self.rows().min(start + step);
            let labels = self.labels().map(|labels| labels[start..end].into());
            each(Vectors {
                values: self.values.slice(start * dimensions..end * dimensions),
                dimensions,
                labels,
            })
        })
    }

    fn count(&self) -> Option<u64> {
        Some(self.rows() as u64)
    }
}
