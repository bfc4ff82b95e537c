//! The seam between the gallery and its engines.
//!
//! Every metric is reduced to one *score*, `row.offset + query.offset − 2·⟨row, query⟩`, which lies below
//! 2^[`distance_bits`](Precision::distance_bits). An engine gives the client the labels of the `k` rows of least
//! score, in order and with ties to the earlier row, leaving out those that score the server's `cutoff` or more.
//!
//! Each engine is a module with two straight-line functions over a channel, `ask` and `answer`.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::Precision;

/// What both sides know of a gallery.
#[derive(Debug, Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Shape {
    /// How many rows there are: at least one.
    pub rows: u32,
    /// The values in a row, from 1 to 16,384.
    pub dimensions: u32,
    /// The bounds that rows and queries obey.
    pub precision: Precision,
    /// The length to which all labels are padded, from 1 to 256.
    pub label_bytes: u32,
}

/// The server's input: its quantised rows.
pub struct Table {
    /// The sizes of what follows.
    pub shape: Shape,
    /// The rows, one after another.
    pub values: Vec<i16>,
    /// Each row's part of the score.
    pub offsets: Vec<u32>,
    /// The padded labels, one after another. To an engine they are arbitrary bytes.
    pub labels: Vec<u8>,
}

/// The client's input: a quantised query.
pub struct Query {
    /// Its values.
    pub values: Vec<i16>,
    /// Its part of the score.
    pub offset: u32,
}

/// What the client learns from one query: up to `k` padded labels, nearest first.
pub type Labels = Vec<Vec<u8>>;
