//! Numbers as binary files hold them.

use std::borrow::Cow;

use bytemuck::Pod;
use half::f16;

use crate::Values;

/// A type of number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Number {
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
}

impl Number {
    pub fn size(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// The numbers in `bytes`, which are put into this machine's order. Floats are not copied.
    pub fn decode(self, bytes: &mut [u8], big_endian: bool) -> Result<Values<'_>, String> {
        if big_endian != cfg!(target_endian = "big") {
            bytes.chunks_exact_mut(self.size()).for_each(<[u8]>::reverse);
        }
        Ok(match self {
            Self::U8 => convert(bytes, |number: u8| f32::from(number)).into(),
            Self::I8 => convert(bytes, |number: i8| f32::from(number)).into(),
            Self::U16 => convert(bytes, |number: u16| f32::from(number)).into(),
            Self::I16 => convert(bytes, |number: i16| f32::from(number)).into(),
            Self::F16 => convert(bytes, |bits| f16::from_bits(bits).to_f32()).into(),
            Self::U32 => convert(bytes, |number: u32| f64::from(number)).into(),
            Self::I32 => convert(bytes, |number: i32| f64::from(number)).into(),
            Self::U64 => all_exact(&cast::<u64>(bytes))?.into(),
            Self::I64 => all_exact(&cast::<i64>(bytes))?.into(),
            Self::F32 => Values::F32(cast(bytes)),
            Self::F64 => Values::F64(cast(bytes)),
        })
    }
}

fn cast<T: Pod>(bytes: &[u8]) -> Cow<'_, [T]> {
    bytemuck::try_cast_slice(bytes).map_or_else(|_| bytemuck::pod_collect_to_vec(bytes).into(), Cow::Borrowed)
}

fn convert<T: Pod, U>(bytes: &[u8], widen: impl Fn(T) -> U) -> Vec<U> {
    cast(bytes).iter().map(|&number| widen(number)).collect()
}

/// An integer as a float, unless that would round it.
pub fn exact(integer: i128) -> Result<f64, String> {
    if integer.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS {
        return Ok(integer as i64 as f64);
    }
    let float = integer as f64;
    if float as i128 == integer {
        return Ok(float);
    }
    Err(format!("the integer {integer} is too large to be held exactly; convert the values to floats"))
}

pub fn all_exact(integers: &[impl Into<i128> + Copy]) -> Result<Vec<f64>, String> {
    integers.iter().map(|&integer| exact(integer.into())).collect()
}

/// Turns `columns` columns, one after another, into rows.
pub fn transpose(values: &Values, columns: usize) -> Values<'static> {
    fn rows<T: Copy + Default>(values: &[T], columns: usize) -> Vec<T> {
        // A few columns at a time, so that each cache line of the result is written once.
        const TILE: usize = 16;
        let height = values.len() / columns;
        let mut rows = vec![T::default(); values.len()];
        for (tile, source) in values.chunks(TILE * height).enumerate() {
            for (at, row) in rows.chunks_exact_mut(columns).enumerate() {
                let cells = source[at..].iter().step_by(height);
                row[tile * TILE..].iter_mut().zip(cells).for_each(|(cell, value)| *cell = *value);
            }
        }
        rows
    }
    match values {
        Values::F32(values) => rows(values, columns).into(),
        Values::F64(values) => rows(values, columns).into(),
    }
}
