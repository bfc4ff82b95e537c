//! Parquet, read a column at a time.

mod footer;
mod leaf;
mod write;

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use hushmatch_protocols::rows::check_dimensions;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
pub use write::Writer;

use super::binary::transpose;
use super::columns::{self, Choice, Kind, Name};
use super::{Each, batch_rows, excerpt, invalid, text, unreadable};
use crate::{Result, Values, Vectors};
use leaf::Leaf;

pub fn count(path: &Path) -> Result<u64> {
    let rows = Table::open(path)?.file.metadata().file_metadata().num_rows();
    u64::try_from(rows).map_err(|_| invalid(path, "the file is damaged"))
}

pub fn read(path: &Path, each: Each) -> Result<()> {
    let table = Table::open(path)?;
    let choice = columns::choose(&table.columns()).map_err(|cause| invalid(path, cause))?;
    let (mut row, mut dimensions) = (0, (!choice.list).then_some(choice.values.len()));
    for group in
        table.file.metadata().row_groups().iter().enumerate().filter(|(_, group)| group.num_rows() > 0)
    {
        let width = |&at: &usize| group.1.column(at).num_values() / group.1.num_rows();
        let width = choice.values.iter().map(width).fold(0, i64::saturating_add).max(1) as usize;
        check_dimensions(width).map_err(|cause| invalid(path, cause))?;
        let mut values =
            choice.values.iter().map(|&at| table.leaf(group.0, at)).collect::<Result<Vec<_>>>()?;
        let mut labels = choice.label.map(|at| table.leaf(group.0, at)).transpose()?;
        while let Some(batch) = guarded(path, || {
            next_batch(&choice, &mut values, labels.as_mut(), batch_rows(width), row, &mut dimensions)
        })? {
            row += batch.rows();
            each(batch)?;
        }
    }
    Ok(())
}

/// Up to `rows` rows, the first of which is number `first` in the file.
fn next_batch(
    choice: &Choice,
    values: &mut [Leaf],
    labels: Option<&mut Leaf>,
    rows: usize,
    first: usize,
    dimensions: &mut Option<usize>,
) -> Result<Option<Vectors<'static>>, String> {
    let mut length = if choice.list { *dimensions } else { Some(1) };
    let columns = values.iter_mut().map(|leaf| leaf.read(rows)?.complete(first, &mut length)?.into_values());
    let mut columns = columns.collect::<Result<Vec<_>, _>>()?;
    if columns.iter().any(|column| column.len() != columns[0].len()) {
        return Err("the file is damaged: its columns differ in length".into());
    }
    let Some(length) = length.filter(|_| !columns[0].is_empty()) else { return Ok(None) };
    let values =
        if choice.list { columns.remove(0) } else { transpose(&concatenate(&columns), columns.len()) };
    let mut batch = Vectors::new(values, *dimensions.get_or_insert(length));
    if let Some(leaf) = labels {
        let mut labels = Vec::new();
        leaf.read(rows)?.complete(first, &mut Some(1))?.each_text(|label| {
            labels.push(text::utf8(label)?.to_owned());
            Ok::<_, String>(())
        })?;
        batch = batch.and_then(|batch| batch.with_labels(labels));
    }
    batch.map(Some).map_err(|error| error.to_string())
}

fn concatenate(columns: &[Values]) -> Values<'static> {
    let narrow =
        columns.iter().map(|column| if let Values::F32(column) = column { Some(&**column) } else { None });
    match narrow.collect::<Option<Vec<_>>>() {
        Some(columns) => columns.concat().into(),
        None => columns.iter().map(Values::to_f64).collect::<Vec<_>>().concat().into(),
    }
}

pub fn read_column(path: &Path, name: &str, each: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let table = Table::open(path)?;
    let names = table.names();
    let at = columns::find(&names, name).ok_or_else(|| invalid(path, columns::not_found(&names, name)))?;
    if !matches!(table.columns()[at].1, Kind::Text | Kind::Number) {
        return Err(invalid(path, format!("the column {} holds neither text nor numbers", excerpt(name))));
    }
    for group in 0..table.file.num_row_groups() {
        let mut leaf = table.leaf(group, at)?;
        while let chunk = guarded(path, || leaf.read(batch_rows(1)))?
            && chunk.rows > 0
        {
            chunk.cells.each_text(|cell| if cell.is_empty() { Ok(()) } else { each(cell) })?;
        }
    }
    Ok(())
}

struct Table<'a> {
    path: &'a Path,
    file: SerializedFileReader<File>,
}

impl<'a> Table<'a> {
    fn open(path: &'a Path) -> Result<Self> {
        let file = File::open(path).map_err(unreadable(path))?;
        footer::screen(&file).map_err(|cause| invalid(path, cause))?;
        Ok(Self { path, file: guarded(path, || SerializedFileReader::new(file).map_err(damaged))? })
    }

    /// Each leaf column's name: for a list, that of the list and not of its items.
    fn names(&self) -> Vec<&str> {
        let schema = self.file.metadata().file_metadata().schema_descr();
        (0..schema.num_columns()).map(|at| schema.get_column_root(at).name()).collect()
    }

    fn columns(&self) -> Vec<(Name, Kind)> {
        // pandas stores an index that has a name as an ordinary column, and says so here.
        let metadata = self.file.metadata().file_metadata();
        let pandas = metadata.key_value_metadata().into_iter().flatten().find(|entry| entry.key == "pandas");
        let pandas: serde_json::Value =
            pandas.and_then(|entry| serde_json::from_str(entry.value.as_ref()?).ok()).unwrap_or_default();
        let is_index =
            |name| pandas["index_columns"].as_array().into_iter().flatten().any(|index| index == name);
        let name = |name| match Name::of(name) {
            Name::Other if is_index(name) => Name::Index,
            meaning => meaning,
        };
        let kinds = metadata.schema_descr().columns().iter().map(|column| leaf::kind(column));
        self.names().into_iter().map(name).zip(kinds).collect()
    }

    fn leaf(&self, group: usize, at: usize) -> Result<Leaf> {
        guarded(self.path, || {
            let reader = self.file.get_row_group(group).and_then(|group| group.get_column_reader(at));
            Ok(Leaf::new(
                reader.map_err(damaged)?,
                self.file.metadata().file_metadata().schema_descr().column(at),
            ))
        })
    }
}

fn damaged(error: ParquetError) -> String {
    format!("this is not a Parquet file that can be read ({error})")
}

/// Runs a step of the `parquet` crate, which panics on some damaged files.
fn guarded<T>(path: &Path, step: impl FnOnce() -> Result<T, String>) -> Result<T> {
    let result = catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|_| Err("the file is damaged".into()));
    result.map_err(|cause| invalid(path, cause))
}
