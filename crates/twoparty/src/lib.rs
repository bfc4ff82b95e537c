//! Two-party computation: a [`Channel`], oblivious transfer, arithmetic on shares and exact top-k.
//!
//! Both sides make a [`Party`] and call the same methods in the same order, each on its own shares. A *word* is
//! shared as two `u32` that add up to it modulo 2^`bits`; whatever lies above those bits is ignored. A *bit* is
//! shared as two bits whose XOR it is, many to a [`Bits`]. Nothing is revealed until [`Party::open`].
//!
//! ```
//! use hushmatch_twoparty::{Channel, Party, Side, channel::converse, ots};
//!
//! // The scores are 7, 3, 9 and 3.
//! let run = |channel: &mut dyn Channel, side, shares: [u32; 4]| {
//!     let mut party = Party::new(channel, side, ots::top_k(4, 8, 2))?;
//!     let winners = party.top_k(shares.to_vec(), 8, 2)?;
//!     party.open(Side::First, &winners.rows, 2)
//! };
//! let (first, second) = converse(
//!     |channel| run(channel, Side::First, [200, 1, 4, 255]),
//!     |channel| run(channel, Side::Second, [63, 2, 5, 4]),
//! );
//! assert_eq!((first?, second?), (Some(vec![1, 3]), None));
//! # Ok::<(), hushmatch_twoparty::Error>(())
//! ```

mod bits;
pub mod channel;
mod error;
mod ot;
mod shares;
mod topk;

pub use bits::Bits;
pub use channel::Channel;
pub use error::{Error, Result};
pub use shares::Party;
pub use topk::Winners;

/// Which of the two parties this is. They do the same work, so either may be the client.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The party that holds the public constants.
    First,
    /// The other.
    Second,
}

impl Side {
    /// Turns `[ours, theirs]` into `[First's, Second's]`, and back.
    fn order<T>(self, [ours, theirs]: [T; 2]) -> [T; 2] {
        match self {
            Self::First => [ours, theirs],
            Self::Second => [theirs, ours],
        }
    }
}

/// How many oblivious transfers each step takes in each direction. Their sum is what [`Party::new`] expects.
pub mod ots {
    pub use crate::shares::ots::*;
    pub use crate::topk::{top_k_ots as top_k, unpack_ots as unpack};
}

/// The bits that it takes to tell `count` things apart.
pub fn index_bits(count: usize) -> u32 {
    count.next_power_of_two().ilog2()
}
