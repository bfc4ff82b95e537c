use std::borrow::Cow;
use std::ops::Range;

/// Numbers in the narrower of two types that holds their source's type exactly.
#[derive(Debug, Clone, PartialEq)]
pub enum Values<'a> {
    /// From `f32`, `f16`, or integers of up to 16 bits.
    F32(Cow<'a, [f32]>),
    /// From `f64`, text, or wider integers.
    F64(Cow<'a, [f64]>),
}

impl Default for Values<'_> {
    fn default() -> Self {
        Self::F32(Cow::default())
    }
}

// Stored and sent as they lie in memory.
const _: () = assert!(cfg!(target_endian = "little"));

impl Values<'_> {
    /// Reads `len` numbers from their [`bytes`](Self::bytes), whose length tells their type.
    pub fn decode(bytes: &[u8], len: usize) -> Option<Values<'static>> {
        if bytes.len() == 4 * len {
            Some(bytemuck::pod_collect_to_vec::<u8, f32>(bytes).into())
        } else {
            (bytes.len() == 8 * len).then(|| bytemuck::pod_collect_to_vec::<u8, f64>(bytes).into())
        }
    }

    /// The numbers as little-endian bytes.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::F32(values) => bytemuck::cast_slice(values),
            Self::F64(values) => bytemuck::cast_slice(values),
        }
    }

    /// Appends `other`, in the wider of the two types.
    pub fn extend(&mut self, other: &Values<'_>) {
        match (&mut *self, other) {
            (Self::F32(values), Values::F32(more)) => values.to_mut().extend_from_slice(more),
            (Self::F64(values), _) => values.to_mut().extend_from_slice(&other.to_f64()),
            (Self::F32(_), Values::F64(more)) => *self = [&self.to_f64()[..], more].concat().into(),
        }
    }

    /// Calls `each` with every row of `dimensions` numbers and its position, and stops at the first error.
    pub fn try_for_each_row<E>(
        &self,
        dimensions: usize,
        mut each: impl FnMut(usize, &[f64]) -> Result<(), E>,
    ) -> Result<(), E> {
        match self {
            Self::F64(values) => {
                values.chunks(dimensions).enumerate().try_for_each(|(at, row)| each(at, row))
            }
            Self::F32(values) => {
                let mut wide = vec![0.0; dimensions];
                values.chunks(dimensions).enumerate().try_for_each(|(at, row)| {
                    wide.iter_mut().zip(row).for_each(|(wide, &value)| *wide = value.into());
                    each(at, &wide)
                })
            }
        }
    }

    /// How many numbers there are.
    pub fn len(&self) -> usize {
        match self {
            Self::F32(values) => values.len(),
            Self::F64(values) => values.len(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Borrows some of the numbers.
    pub fn slice(&self, range: Range<usize>) -> Values<'_> {
        match self {
            Self::F32(values) => values[range].into(),
            Self::F64(values) => values[range].into(),
        }
    }

    /// The numbers as `f64`, which is exact.
    pub fn to_f64(&self) -> Cow<'_, [f64]> {
        match self {
            Self::F32(values) => values.iter().map(|&value| f64::from(value)).collect(),
            Self::F64(values) => Cow::Borrowed(values),
        }
    }
}

macro_rules! conversions {
    ($number:ty, $variant:ident) => {
        impl<'a> From<&'a [$number]> for Values<'a> {
            fn from(values: &'a [$number]) -> Self {
                Self::$variant(values.into())
            }
        }

        impl From<Vec<$number>> for Values<'_> {
            fn from(values: Vec<$number>) -> Self {
                Self::$variant(values.into())
            }
        }
    };
}

conversions!(f32, F32);
conversions!(f64, F64);
