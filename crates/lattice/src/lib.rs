//! Ring arithmetic, parameter sets and the scan kernel of hushmatch.

mod precision;

pub use precision::Precision;
