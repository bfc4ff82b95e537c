//! `.fvecs` and `.bvecs`: each row is its length in four bytes and then its values, all little-endian.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use hushmatch_protocols::rows::check_dimensions;

use super::binary::Number;
use super::{Each, batch_rows, invalid, unreadable};
use crate::{Result, Vectors};

const PREFIX: usize = size_of::<u32>();

pub fn count(path: &Path, number: Number) -> Result<u64> {
    Ok(open(path, number)?.1)
}

pub fn read(path: &Path, number: Number, each: Each) -> Result<()> {
    let (mut file, rows, dimensions) = open(path, number)?;
    let (step, width) = (batch_rows(dimensions), dimensions * number.size());
    let mut bytes = Vec::new();
    for first in (0..rows).step_by(step) {
        let height = (rows - first).min(step as u64) as usize;
        bytes.resize(height * (PREFIX + width), 0);
        file.read_exact(&mut bytes).map_err(unreadable(path))?;
        for at in 0..height {
            let start = at * (PREFIX + width) + PREFIX;
            let length = u32::from_le_bytes(*bytes[..start].last_chunk().expect("a prefix lies before"));
            if length as usize != dimensions {
                let row = first + at as u64;
                return Err(invalid(
                    path,
                    format!("row {row} has {length} values, but row 0 has {dimensions}"),
                ));
            }
            bytes.copy_within(start..start + width, at * width);
        }
        let values = number.decode(&mut bytes[..height * width], false);
        each(Vectors::new(values.map_err(|cause| invalid(path, cause))?, dimensions)?)?;
    }
    Ok(())
}

/// The file, its rows and their dimensions.
fn open(path: &Path, number: Number) -> Result<(File, u64, usize)> {
    let mut file = File::open(path).map_err(unreadable(path))?;
    let length = file.metadata().map_err(unreadable(path))?.len();
    if length < PREFIX as u64 {
        return Ok((file, 0, 0));
    }
    let mut prefix = [0; PREFIX];
    file.read_exact(&mut prefix).and_then(|()| file.rewind()).map_err(unreadable(path))?;
    let dimensions = u32::from_le_bytes(prefix) as usize;
    check_dimensions(dimensions).map_err(|cause| invalid(path, cause))?;
    let stride = (PREFIX + dimensions * number.size()) as u64;
    if !length.is_multiple_of(stride) {
        let cause =
            format!("the file is cut short or misnamed: {length} bytes do not make rows of {dimensions}");
        return Err(invalid(path, cause));
    }
    Ok((file, length / stride, dimensions))
}

/// Writes a row as bytes or else as `f32`, unless that would change a value.
pub fn write_row(out: &mut impl Write, number: Number, row: &[f64]) -> io::Result<()> {
    out.write_all(&(row.len() as u32).to_le_bytes())?;
    row.iter().try_for_each(|&value| match number {
        Number::U8 if f64::from(value as u8) == value => out.write_all(&[value as u8]),
        Number::F32 if f64::from(value as f32) == value => out.write_all(&(value as f32).to_le_bytes()),
        _ => Err(io::Error::new(
            io::ErrorKind::InvalidData,
            "this format cannot hold the values exactly; use .npy or .parquet",
        )),
    })
}
