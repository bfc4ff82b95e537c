use std::io::Write;
use std::sync::Arc;

use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, FloatType};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;

use crate::files::binary::Number;
use crate::{Values, Vectors};

/// Writes the columns `label` and `embedding`, with a row group for each batch.
pub struct Writer<W: Write + Send>(SerializedFileWriter<W>);

impl<W: Write + Send> Writer<W> {
    pub fn new(out: W, number: Number, labelled: bool) -> Result<Self> {
        let label = if labelled { "required binary label (STRING);" } else { "" };
        let item = if number == Number::F32 { "float" } else { "double" };
        let embedding = format!(
            "required group embedding (LIST) {{ repeated group list {{ required {item} element; }} }}"
        );
        let schema = parse_message_type(&format!("message rows {{ {label} {embedding} }}"))?;
        let properties = WriterProperties::builder().set_dictionary_enabled(false).build();
        SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties)).map(Self)
    }

    pub fn write(&mut self, batch: &Vectors) -> Result<()> {
        let mut group = self.0.next_row_group()?;
        if let Some(labels) = batch.labels() {
            let labels: Vec<ByteArray> = labels.iter().map(|label| label.as_str().into()).collect();
            write_column::<ByteArrayType, W>(&mut group, &labels, None)?;
        }
        match batch.values() {
            Values::F32(values) => write_column::<FloatType, W>(&mut group, values, Some(batch.dimensions())),
            Values::F64(values) => {
                write_column::<DoubleType, W>(&mut group, values, Some(batch.dimensions()))
            }
        }?;
        group.close().map(drop)
    }

    pub fn finish(self) -> Result<()> {
        self.0.into_inner()?.flush()?;
        Ok(())
    }
}

/// Writes the next column: plain cells, or lists of `length`.
fn write_column<T: DataType, W: Write + Send>(
    group: &mut SerializedRowGroupWriter<'_, W>,
    cells: &[T::T],
    length: Option<usize>,
) -> Result<()> {
    let definition = length.map(|_| vec![1; cells.len()]);
    let repetition: Option<Vec<i16>> =
        length.map(|length| (0..cells.len()).map(|at| i16::from(at % length != 0)).collect());
    let mut column = group.next_column()?.expect("the schema has this column");
    column.typed::<T>().write_batch(cells, definition.as_deref(), repetition.as_deref())?;
    column.close()
}
