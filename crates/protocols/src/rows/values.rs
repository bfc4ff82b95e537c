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

impl Values<'_> {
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
