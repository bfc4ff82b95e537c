//! Tells titles, a header, an index and labels from the data, by the top of a table.

use std::collections::BTreeMap;

use super::cell::{self, Notation, is_fraction, is_list, is_missing, is_number};
use super::records::Record;
use crate::files::columns::{self, Choice, Kind, Name};
use crate::files::text::Unparsed;

/// So many numbers that count up are no accident among fractions, and so many are none among whole numbers.
const RUN_AMONG_FRACTIONS: usize = 3;
const RUN_AMONG_INTEGERS: usize = 8;

pub struct Layout {
    /// How many records come before the data.
    pub preamble: usize,
    pub width: usize,
    pub choice: Choice,
    /// Margins: the columns with no name and nothing in them.
    pub empty: Vec<usize>,
    pub notation: Notation,
}

/// How well a separator explains a table: the digits that it leaves in cells that are numbers.
pub fn evidence(sample: &[Record]) -> usize {
    let width = usual_width(sample);
    let cells = sample.iter().filter(|record| record.width() == width).flat_map(Record::cells);
    cells.filter(|cell| is_value(cell)).flatten().filter(|byte| byte.is_ascii_digit()).count()
}

impl Layout {
    pub fn of(sample: &[Record], separator: u8) -> Result<Self, String> {
        let (preamble, names) = header(sample, separator)?;
        let body: Vec<&Record> = sample[preamble..].iter().filter(|record| !is_remark(record)).collect();
        if body.is_empty() {
            return Err("the table has no rows of numbers".into());
        }
        let width = names.as_ref().map_or(0, Vec::len).max(body[0].width());
        let cells =
            |at: usize| body.iter().map(move |record| record.cell(at)).filter(|cell| !cell.is_empty());
        let name = |at: usize| Some(names.as_ref()?.get(at).map_or(Name::Index, |name| Name::of(name)));
        // Without a header, a gap between numbers is a missing value and no margin.
        let margin = (0..width).take_while(|&at| cells(at).count() == 0).count();
        let is_margin =
            |at: usize| name(at).map_or(at < margin, |name| name == Name::Index) && cells(at).count() == 0;
        let (empty, filled): (Vec<_>, Vec<_>) = (0..width).partition(|&at| is_margin(at));

        let (first, last) = (filled.first().copied(), filled.last().copied());
        let mut columns = vec![(Name::Index, Kind::Unusable); width];
        for &at in &filled {
            // Only pandas' index goes without a name, and it comes first and holds no fractions.
            let nameless = names.as_ref().is_some_and(|names| names.get(at).is_none_or(String::is_empty));
            let stray = nameless && (Some(at) != first || cells(at).any(is_fraction));
            let name = name(at).filter(|_| !stray).unwrap_or(Name::Other);
            let place = Place { first: Some(at) == first, last: Some(at) == last, headed: names.is_some() };
            columns[at] = match kind(&cells(at).collect::<Vec<_>>(), name, place) {
                Kind::Text if names.is_none() => (Name::Identity, Kind::Text),
                kind => (name, kind),
            };
        }

        let mut choice = columns::choose(&columns)?;
        if !choice.list
            && first == Some(choice.values[0])
            && is_index(&body, &choice.values, names.is_some())?
        {
            choice.values.remove(0);
        }
        let values = body.iter().flat_map(|record| choice.values.iter().map(|&at| record.cell(at)));
        Ok(Self { preamble, width, empty, notation: Notation::of(values, separator), choice })
    }

    /// Whether a record among the data is a comment, such as the footer of `numpy.savetxt`.
    pub fn is_comment(&self, record: &Record) -> bool {
        self.choice.values[0] == 0 && is_commented(record)
    }
}

/// Where a column stands.
struct Place {
    first: bool,
    last: bool,
    headed: bool,
}

/// What a column holds. One of damaged numbers must count as numbers and be refused, not be passed over as text.
fn kind(cells: &[&[u8]], name: Name, Place { first, last, headed }: Place) -> Kind {
    let any = |test: fn(&[u8]) -> bool| cells.iter().any(|cell| test(cell));
    let text = match name {
        Name::Vector | Name::Other => {
            let worded = any(|cell| String::from_utf8_lossy(cell).starts_with(char::is_alphabetic));
            !any(is_number) && any(|cell| !is_missing(cell)) && (first || (worded && (headed || last)))
        }
        Name::Label | Name::Identity | Name::Index => any(|cell| !is_number(cell)),
    };
    match (name != Name::Label && any(is_list), text) {
        (true, _) => Kind::List,
        (false, true) => Kind::Text,
        (false, false) => Kind::Number,
    }
}

fn is_value(cell: &[u8]) -> bool {
    is_number(cell) || is_list(cell)
}

fn is_commented(record: &Record) -> bool {
    record.cell(0) == b"#" || record.cell(0).starts_with(b"# ")
}

/// Whether a record is a comment for certain, and not a row whose label starts like one.
fn is_remark(record: &Record) -> bool {
    is_commented(record) && !record.cells().any(|cell| is_fraction(cell) || is_list(cell))
}

/// The commonest width among the records that hold numbers; the greater of two that are as common.
fn usual_width(sample: &[Record]) -> usize {
    let mut counts = BTreeMap::new();
    for record in sample.iter().filter(|record| !is_remark(record) && record.cells().any(is_value)) {
        *counts.entry(record.width()).or_insert(0) += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(width, _)| width)
}

/// How many records come before the data, and the columns' names if the last of them is a header.
fn header(sample: &[Record], separator: u8) -> Result<(usize, Option<Vec<String>>), String> {
    let width = usual_width(sample);
    let names_of = |record: &Record| {
        let mut names: Vec<String> = record.names().into_iter().map(Into::into).collect();
        if names[0] == "#" && separator == b' ' {
            names.remove(0);
        } else if let Some(name) = names[0].strip_prefix("# ") {
            names[0] = name.into();
        }
        names
    };
    let has_data = |record: &Record| {
        !is_remark(record) && (record.cells().any(is_value) || record.cells().all(is_missing))
    };
    let Some(full) = sample.iter().position(|record| record.width() >= width && has_data(record)) else {
        return Ok((sample.len(), None));
    };
    let first = sample.iter().position(has_data).unwrap_or(full);

    // Whatever stands above a header is a title. Without a header, every record with a number in it is data.
    for end in [full, first] {
        let Some(above) = end.checked_sub(1).map(|above| &sample[above]) else { continue };
        let mut names = names_of(above);
        let filled = names.iter().filter(|name| !name.is_empty()).count();
        if has_data(above) || (filled < 2 && width > 2) {
            continue;
        }
        // R leaves out the name of the column that numbers the rows.
        let starts = || sample[end..].iter().map(|record| record.cell(0));
        if names.len() + 1 == width && filled > 1 && (counts_up(starts()) || !starts().any(is_value)) {
            names.insert(0, String::new());
        }
        if names.len() >= width {
            return Ok((end, Some(names)));
        }
    }
    if is_numbered_header(&sample[full], &sample[full + 1..])? {
        return Ok((full + 1, Some(names_of(&sample[full]))));
    }
    Ok((first, None))
}

/// Whether `cells` are 0, 1, 2 and so on, or the same from 1.
fn counts_up<'a>(cells: impl Iterator<Item = &'a [u8]>) -> bool {
    let mut counts = cells.map(cell::count);
    counts
        .next()
        .flatten()
        .is_some_and(|start| start <= 1 && counts.zip(start + 1..).all(|(a, b)| a == Some(b)))
}

/// Whether `record` is a header although it holds numbers, as pandas' 0, 1, 2 for columns with no names.
fn is_numbered_header(record: &Record, below: &[Record]) -> Result<bool, String> {
    let numbered: Vec<usize> = (0..record.width()).filter(|&at| is_value(record.cell(at))).collect();
    if below.is_empty() {
        return Ok(false);
    }
    let names: Vec<Name> = record.names().iter().map(|name| Name::of(name)).collect();
    let indexed = names[0] == Name::Index && counts_up(below.iter().map(|row| row.cell(0)));
    let whole = !record.cells().any(is_fraction);
    let counting = counts_up(numbered.iter().map(|&at| record.cell(at)));
    let named = (0..names.len()).any(|at| names[at] != Name::Other && !below[0].cell(at).is_empty());
    if (whole && (indexed || names.contains(&Name::Label))) || (counting && named) {
        return Ok(true);
    }
    // Data that starts from 1, or that goes on counting in its second row, is nothing like that header.
    let run = numbered.len();
    if !counting
        || record.cell(numbered[0]) != b"0"
        || (run > 1 && cell::count(below[0].cell(numbered[0])) == Some(run))
    {
        return Ok(false);
    }
    let fractions = below.iter().any(|row| numbered.iter().any(|&at| is_fraction(row.cell(at))));
    if run >= if fractions { RUN_AMONG_FRACTIONS } else { RUN_AMONG_INTEGERS } {
        return Ok(true);
    }
    Err(format!(
        "line {} counts up from 0, so it may be a header or a vector; delete it if it is a header, or else write \
         its 0 as 0.0",
        record.line()
    ))
}

/// Whether the first of the `values` columns only numbers the rows, though no name says so.
fn is_index(body: &[&Record], values: &[usize], named: bool) -> Result<bool, String> {
    let (first, others) = (values[0], &values[1..]);
    if body.len() < 2 || others.is_empty() || !counts_up(body.iter().map(|record| record.cell(first))) {
        return Ok(false);
    }
    let fractions =
        body.iter().flat_map(|row| others.iter().map(|&at| row.cell(at))).filter(|c| is_fraction(c));
    let (fractions, long) = (fractions.count(), body.len() >= RUN_AMONG_INTEGERS);
    let suspect = 2 * fractions > body.len() * others.len() || (long && others.len() >= RUN_AMONG_INTEGERS);
    if !suspect || (!named && others.len() > 1 && body.len() >= RUN_AMONG_FRACTIONS) {
        return Ok(suspect);
    }
    Err(format!(
        "column {} counts up, so it may number the rows or be a value; name it `index` in a header, or else write \
         its first number with a decimal point",
        first + 1
    ))
}
