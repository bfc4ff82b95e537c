//! Many elements in one buffer, as NumPy and Arrow keep them.

use std::ops::Range;

use super::Feeder;
use crate::{Error, Result};

/// Elements that lie in memory already, and so can be read by all cores.
#[derive(Debug, Clone, Copy)]
pub enum Array<'a> {
    /// Integers.
    I32(&'a [i32]),
    /// Integers.
    U32(&'a [u32]),
    /// Integers.
    I64(&'a [i64]),
    /// Integers.
    U64(&'a [u64]),
    /// Arrow's strings: element i is `bytes[offsets[i]..offsets[i + 1]]`.
    Packed {
        /// One more than there are elements.
        offsets: &'a [i32],
        /// The elements, end to end.
        bytes: &'a [u8],
    },
    /// Arrow's large strings: as [`Packed`](Self::Packed), with wider offsets.
    LargePacked {
        /// One more than there are elements.
        offsets: &'a [i64],
        /// The elements, end to end.
        bytes: &'a [u8],
    },
    /// NumPy's `S` type: byte strings, padded with zeros.
    Padded {
        /// The bytes that each element takes.
        width: usize,
        /// The elements, end to end.
        bytes: &'a [u8],
    },
    /// NumPy's `U` type: strings of code points, padded with zeros.
    PaddedUtf32 {
        /// The code points that each element takes.
        width: usize,
        /// The elements, end to end.
        points: &'a [u32],
    },
}

impl Array<'_> {
    /// How many elements there are, repeats and empty ones included.
    pub fn count(&self) -> usize {
        match *self {
            Self::I32(values) => values.len(),
            Self::U32(values) => values.len(),
            Self::I64(values) => values.len(),
            Self::U64(values) => values.len(),
            Self::Packed { offsets, .. } => offsets.len().saturating_sub(1),
            Self::LargePacked { offsets, .. } => offsets.len().saturating_sub(1),
            Self::Padded { width, bytes } => bytes.len().checked_div(width).unwrap_or(0),
            Self::PaddedUtf32 { width, points } => points.len().checked_div(width).unwrap_or(0),
        }
    }

    /// Pushes the elements in `part`, which is not empty.
    pub(super) fn feed(&self, part: Range<usize>, feeder: &mut Feeder<'_>) -> Result<()> {
        match *self {
            Self::I32(values) => feeder.push_integers(&values[part]),
            Self::U32(values) => feeder.push_integers(&values[part]),
            Self::I64(values) => feeder.push_integers(&values[part]),
            Self::U64(values) => feeder.push_integers(&values[part]),
            Self::Packed { offsets, bytes } => packed(&offsets[part.start..=part.end], bytes, feeder)?,
            Self::LargePacked { offsets, bytes } => packed(&offsets[part.start..=part.end], bytes, feeder)?,
            Self::Padded { width, bytes } => {
                let span = |start| start..start + unpadded(&bytes[start..][..width]).len();
                feeder.push_spans(bytes, part.map(|index| span(index * width)));
            }
            Self::PaddedUtf32 { width, points } => {
                utf32(&points[part.start * width..part.end * width], width, feeder)?;
            }
        }
        Ok(())
    }
}

fn packed<T: Copy + Into<i64>>(offsets: &[T], bytes: &[u8], feeder: &mut Feeder<'_>) -> Result<()> {
    let spans = || offsets.windows(2).map(|pair| pair[0].into() as usize..pair[1].into() as usize);
    if !spans().all(|span| bytes.get(span).is_some()) {
        return Err(Error::Input("the array's offsets point outside its bytes".into()));
    }
    feeder.push_spans(bytes, spans());
    Ok(())
}

fn utf32(points: &[u32], width: usize, feeder: &mut Feeder<'_>) -> Result<()> {
    let mut text = Vec::new();
    // A run at a time stays in cache. If it is all ASCII, narrowing it is all that UTF-8 asks.
    for run in points.chunks(width * 4096usize.div_ceil(width)) {
        if run.iter().fold(0, |all, point| all | point) < 0x80 {
            text.clear();
            text.extend(run.iter().map(|&point| point as u8));
            Array::Padded { width, bytes: &text }.feed(0..run.len() / width, feeder)?;
            continue;
        }
        for element in run.chunks(width) {
            text.clear();
            for &point in unpadded(element) {
                let c = char::from_u32(point)
                    .ok_or_else(|| Error::Input(format!("U+{point:04X} in the array is not a character")))?;
                text.extend(c.encode_utf8(&mut [0; 4]).as_bytes());
            }
            feeder.push(&text);
        }
    }
    Ok(())
}

fn unpadded<T: Default + PartialEq>(element: &[T]) -> &[T] {
    &element[..element.iter().rposition(|unit| *unit != T::default()).map_or(0, |last| last + 1)]
}
