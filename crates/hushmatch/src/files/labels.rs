//! Label files: one label a line, or a table's column if the name ends in `.csv` or `.tsv`.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use super::columns::Name;
use super::table::{self, Column, Record, Records};
use super::text::{Unparsed, at_line, utf8};
use super::{excerpt, invalid};
use crate::{Error, Result};

const NUL: &str = "it holds a zero byte, so this is not text; save the labels as UTF-8, one a line";

pub type Labels<'a> = Box<dyn Iterator<Item = Result<String>> + 'a>;

/// What a first pass over a label file finds.
#[derive(Debug, Clone)]
pub struct Survey {
    count: u64,
    /// The first label, unless a header came before it.
    first: Option<String>,
}

impl Survey {
    pub fn of(path: &Path) -> Result<Self> {
        let (mut labels, headed) = open(path)?;
        let first = labels.next().transpose()?;
        let count = labels.try_fold(u64::from(first.is_some()), |count, label| label.map(|_| count + 1))?;
        Ok(Self { count, first: first.filter(|_| !headed) })
    }

    /// Whether the first label is one that also serves as a header, so that only the row count can tell.
    pub fn may_have_header(&self) -> bool {
        self.first.as_ref().is_some_and(|first| first == "0" || Name::of(first) != Name::Other)
    }

    /// The labels, for `rows` rows if that is known.
    pub fn labels<'a>(&self, path: &'a Path, rows: Option<u64>) -> Result<Labels<'a>> {
        let header = match rows {
            Some(rows) if self.count == rows + 1 && self.may_have_header() => true,
            Some(rows) if self.count != rows => return Err(self.mismatch(path, rows)),
            _ => false,
        };
        Ok(Box::new(open(path)?.0.skip(header.into())))
    }

    pub fn mismatch(&self, path: &Path, rows: u64) -> Error {
        let hint = match &self.first {
            Some(first) if self.count == rows + 1 => {
                format!("; if {} is a header, delete it", excerpt(first))
            }
            _ => String::new(),
        };
        invalid(path, format!("there are {} labels for {rows} rows{hint}", self.count))
    }
}

fn is_table(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("csv") || end.eq_ignore_ascii_case("tsv"))
}

/// The labels, and whether a header has been passed over.
fn open(path: &Path) -> Result<(Labels<'_>, bool)> {
    if is_table(path) {
        let (mut column, headed) = Column::labels(path)?;
        return Ok((Box::new(std::iter::from_fn(move || column.next_label().transpose())), headed));
    }
    let mut lines = lines(path)?.peekable();
    let headed =
        lines.next_if(|line| line.as_ref().is_ok_and(|line| Name::of(line) == Name::Label)).is_some();
    Ok((Box::new(lines.map(|line| line.map(|line| unquote(&line).unwrap_or(line)))), headed))
}

/// The lines that are not blank, trimmed.
fn lines(path: &Path) -> Result<impl Iterator<Item = Result<String>>> {
    let (mut records, mut record) = (Records::lines(path)?, Record::default());
    Ok(std::iter::from_fn(move || {
        let line = records.read(&mut record).map(|read| read.then_some(&record)).transpose()?;
        Some(line.and_then(|line| {
            let text = if line.len() == 1 { utf8(line.cell(0)) } else { Err(NUL.into()) };
            text.map(str::to_owned).map_err(|cause| at_line(path, line.line(), cause))
        }))
    }))
}

/// A label that could not stand on a line as it is gets written as a JSON string. Other quotes are just text.
fn quote(label: &str) -> Cow<'_, str> {
    if needs_quotes(label) { serde_json::Value::from(label).to_string().into() } else { label.into() }
}

fn unquote(line: &str) -> Option<String> {
    let label: String = line.starts_with('"').then(|| serde_json::from_str(line).ok())??;
    needs_quotes(&label).then_some(label)
}

fn needs_quotes(label: &str) -> bool {
    label.is_empty()
        || label.trim() != label
        || label.contains(['\0', '\n', '\r', '\u{feff}'])
        || Name::of(label) == Name::Label
        || unquote(label).is_some()
}

pub fn write_header(out: &mut impl Write, path: &Path) -> io::Result<()> {
    if is_table(path) { table::write_header(out, ',', true, 0) } else { Ok(()) }
}

pub fn write(out: &mut impl Write, path: &Path, label: &str) -> io::Result<()> {
    if is_table(path) {
        table::write_row(out, ',', Some(label), &[])
    } else {
        writeln!(out, "{}", quote(label))
    }
}
