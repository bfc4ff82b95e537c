//! The bulk data of a call, borrowed from the caller.

use std::path::PathBuf;

use hushmatch::files::VectorFile;
use hushmatch::{Error, Source, Values, Vectors};

use crate::options::Options;
use crate::{Failure, Result};

/// What a call reads besides its options.
#[derive(Default)]
pub struct Data<'a> {
    /// Rows or queries, one after another.
    pub floats: &'a [f32],
    /// The same in double precision, in place of `floats`.
    pub doubles: &'a [f64],
    /// How many values a row has.
    pub dimensions: usize,
    /// Labels or set elements.
    pub strings: Option<Strings<'a>>,
    /// Set elements.
    pub integers: &'a [i64],
}

/// Strings as Arrow packs them: string i is `bytes[offsets[i]..offsets[i + 1]]`.
#[derive(Clone, Copy)]
pub struct Strings<'a> {
    /// One more than there are strings.
    pub offsets: &'a [i32],
    /// The strings, end to end.
    pub bytes: &'a [u8],
}

impl<'a> Data<'a> {
    /// The strings, which must be UTF-8.
    pub(crate) fn labels(&self) -> Result<Vec<&'a str>> {
        let Some(Strings { offsets, bytes }) = self.strings else { return Ok(Vec::new()) };
        let label = |(at, ends): (usize, &[i32])| {
            let label = (bytes.get(ends[0] as usize..ends[1] as usize)).ok_or_else(|| {
                Failure::usage(format!("the offsets of label {at} point outside the bytes"))
            })?;
            Ok(str::from_utf8(label).map_err(|_| Error::Input(format!("label {at} is not UTF-8")))?)
        };
        offsets.windows(2).enumerate().map(label).collect()
    }

    /// The rows in the option `file`, labelled by `labels_file`, or else these.
    pub(crate) fn rows(&self, options: &mut Options) -> Result<Box<dyn Source + 'a>> {
        if let Some(path) = options.take::<Option<PathBuf>>("file")? {
            let file = VectorFile::open(path)?;
            return Ok(Box::new(match options.take::<Option<PathBuf>>("labels_file")? {
                Some(labels) => file.labels(labels),
                None => file,
            }));
        }
        let values: Values<'a> = match (self.floats, self.doubles) {
            ([], []) => return Err(Error::Input("there are no vectors, or they are empty".into()).into()),
            (floats, []) => floats.into(),
            ([], doubles) => doubles.into(),
            _ => return Err(Failure::usage("give 32-bit or 64-bit values, not both")),
        };
        let rows = Vectors::new(values, self.dimensions)?;
        Ok(Box::new(if self.strings.is_some() { rows.with_labels(self.labels()?)? } else { rows }))
    }
}
