//! Text tables, as spreadsheets, pandas, R and NumPy save them.

mod cell;
mod column;
mod layout;
mod records;

use std::io::{self, Write};
use std::path::Path;

pub use column::{Column, read_column};
pub use records::{Record, Records};

use super::text::{self, Row};
use super::{Each, excerpt, invalid};
use crate::Result;
use layout::Layout;

pub fn read(path: &Path, each: Each) -> Result<()> {
    let (separator, sample) = records::sample(path, |sample, _| layout::evidence(sample))?;
    if sample.is_empty() {
        return Ok(());
    }
    let layout = Layout::of(&sample, separator).map_err(|cause| invalid(path, cause))?;
    let records = Records::open(path, separator)?.skip(layout.preamble);
    let rows = records.filter(|record| !record.as_ref().is_ok_and(|record| layout.is_comment(record)));
    text::read_rows(path, rows, |record| parse(&layout, record), each)
}

fn parse(layout: &Layout, record: &Record) -> Result<Row, String> {
    let Layout { choice, notation, width, empty, .. } = layout;
    let (needed, found) = (choice.values.iter().chain(&choice.label).max(), record.width());
    if found > *width || needed.is_some_and(|&last| last >= record.len()) {
        return Err(format!("it has {found} cells, but the table has {width} columns"));
    }
    let in_column = |at: usize, cause: String| format!("column {}: {cause}", at + 1);
    if let Some(&at) = empty.iter().find(|&&at| !record.cell(at).is_empty()) {
        return Err(in_column(
            at,
            format!("{} is in a column that is empty above", excerpt(record.cell(at))),
        ));
    }
    let mut values = Vec::with_capacity(choice.values.len());
    for &at in &choice.values {
        if choice.list {
            values = cell::list(record.cell(at)).map_err(|cause| in_column(at, cause))?;
        } else {
            values.push(notation.number(record.cell(at)).map_err(|cause| in_column(at, cause))?);
        }
    }
    let label = choice.label.map(|at| cell::label(record.text(at))).transpose()?;
    Ok(Row { values, label })
}

pub fn write_header(
    out: &mut impl Write,
    separator: char,
    labelled: bool,
    dimensions: usize,
) -> io::Result<()> {
    let names =
        labelled.then(|| "label".into()).into_iter().chain((0..dimensions).map(|at| format!("v{at}")));
    writeln!(out, "{}", names.collect::<Vec<_>>().join(&separator.to_string()))
}

/// Writes each value in the fewest digits that read back as the same `f64`.
pub fn write_row(out: &mut impl Write, separator: char, label: Option<&str>, row: &[f64]) -> io::Result<()> {
    if let Some(label) = label {
        write!(out, "\"{}\"", cell::guard(label).replace('"', "\"\""))?;
    }
    for (at, value) in row.iter().enumerate() {
        if at > 0 || label.is_some() {
            write!(out, "{separator}")?;
        }
        write!(out, "{value:?}")?;
    }
    writeln!(out)
}
