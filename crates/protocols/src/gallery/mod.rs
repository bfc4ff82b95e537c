//! The gallery: a client searches a server's plain rows and learns only the nearest labels.

pub mod engine;
