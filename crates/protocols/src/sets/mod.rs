//! Private set similarity: two parties who share a key learn their Jaccard similarity through a server that
//! sees no element and no set size.
//!
//! After Qiu, Wang, Li, Victors, Liu, Shi and Wang, "Fast, Private and Verifiable: Server-aided Approximate
//! Similarity Computation over Large-Scale Datasets" (SCC 2016).
//!
//! 1. Each party makes a keyed [`Sketch`] of its set, before it connects.
//! 2. The parties swap sealed greetings through the server. These settle the options and give a secret that
//!    serves this run alone.
//! 3. Each [`Party`] encrypts its slots deterministically, and the server ([`serve`]) counts the equal tokens.
//!    This is the paper's protocol 1.
//! 4. The count is [`Check`]ed: by a proof that travels with the tokens, or by the paper's protocol 2.

mod array;
mod consistency;
mod count;
mod feeder;
mod field;
mod greeting;
mod party;
mod similarity;
mod sketch;
mod table;
mod text;

#[cfg(test)]
mod tests;

pub use array::Array;
pub use feeder::Feeder;
pub use greeting::Seat;
pub use party::{Party, serve};
pub use similarity::{Check, Similarity};
pub use sketch::{MAX_SLOTS, SKETCH_MAGIC, Sketch, SketchOptions};
pub use text::is_text;
