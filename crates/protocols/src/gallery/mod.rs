//! The gallery: a client searches a server's plain rows and learns only the nearest labels.

pub mod dgk;
pub mod engine;
pub mod lattice;

/// The most rows in a gallery.
pub const MAX_ROWS: u64 = 1 << 24;

/// The most labels that one query can ask for.
pub const MAX_K: u32 = 100;
