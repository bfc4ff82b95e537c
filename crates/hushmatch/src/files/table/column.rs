//! One column of text, found by its header.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::cell;
use super::records::{self, NO_SEPARATOR, Record, Records};
use crate::Result;
use crate::files::columns::{self, Name};
use crate::files::invalid;
use crate::files::text::{Unparsed, at_line};

/// How many titles may stand above the header.
const MAX_TITLES: usize = 8;

pub fn read_column(path: &Path, name: &str, each: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let Some(mut column) = Column::find(path, |_, record| columns::find(&record.names(), name))? else {
        let widest =
            |sample: &[Record]| sample.iter().take(MAX_TITLES).rev().max_by_key(|r| r.width()).cloned();
        let (_, sample) = records::sample(path, |sample, separator| {
            widest(sample).filter(|_| separator != b' ').map(|record| record.width())
        })?;
        return Err(invalid(path, columns::not_found(&widest(&sample).unwrap_or_default().names(), name)));
    };
    while let Some(cell) = column.next_cell()? {
        if !cell.trim_ascii().is_empty() {
            each(cell)?;
        }
    }
    Ok(())
}

pub struct Column {
    path: PathBuf,
    records: Records,
    record: Record,
    at: usize,
    width: usize,
}

impl Column {
    /// The labels in a table, and whether they have a header: the column `label`, or the last beside an index or
    /// an id, or else whole lines.
    pub fn labels(path: &Path) -> Result<(Self, bool)> {
        let found = Self::find(path, |titles, record| {
            let names: Vec<Name> = record.names().iter().map(|name| Name::of(name)).collect();
            let beside = titles == 0 && matches!(names[..], [Name::Index | Name::Identity, _]);
            names.iter().position(|&name| name == Name::Label).or(beside.then_some(1))
        })?;
        match found {
            Some(column) => Ok((column, true)),
            None => Ok((Self::open(path, NO_SEPARATOR, 0, 1)?, false)),
        }
    }

    /// The column that `pick` finds in a header, given how many titles would then stand above it.
    fn find(path: &Path, pick: impl Fn(usize, &Record) -> Option<usize>) -> Result<Option<Self>> {
        let header = |sample: &[Record]| {
            let top = sample.iter().enumerate().take(MAX_TITLES + 1);
            let found =
                top.filter_map(|(titles, record)| Some((titles, pick(titles, record)?, record.width())));
            found.min_by_key(|&(_, _, width)| Reverse(width))
        };
        let (separator, sample) = records::sample(path, |sample, separator| {
            let (titles, _, width) = header(sample)?;
            let fitting = sample[titles..].iter().filter(|record| record.width() <= width).count();
            Some((separator != b' ', width, Reverse(sample.len() - titles - fitting)))
        })?;
        let Some((titles, at, width)) = header(&sample) else { return Ok(None) };
        let mut column = Self::open(path, separator, at, width)?;
        for _ in 0..=titles {
            column.records.read(&mut column.record)?;
        }
        Ok(Some(column))
    }

    fn open(path: &Path, separator: u8, at: usize, width: usize) -> Result<Self> {
        let records = Records::open(path, separator)?;
        Ok(Self { path: path.into(), records, record: Record::default(), at, width })
    }

    fn next_cell(&mut self) -> Result<Option<&[u8]>> {
        if !self.records.read(&mut self.record)? {
            return Ok(None);
        }
        let (found, width) = (self.record.width(), self.width);
        if found > width {
            let cause =
                format!("it has {found} cells, but the header has {width}; quote cells with separators");
            return Err(at_line(&self.path, self.record.line(), cause));
        }
        Ok(Some(self.record.text(self.at)))
    }

    pub fn next_label(&mut self) -> Result<Option<String>> {
        let label = self.next_cell()?.map(cell::label).transpose();
        label.map_err(|cause| at_line(&self.path, self.record.line(), cause))
    }
}
