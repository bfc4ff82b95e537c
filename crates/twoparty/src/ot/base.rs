//! The oblivious transfers that start a session, in both directions and one flight.
//!
//! Naor and Pinkas, "Efficient Oblivious Transfer Protocols" (SODA 2001), on Ristretto, with one secret of the
//! sender's for the whole batch. Each transfer is one out of four, so 64 of them carry 128 choices. Nobody knows
//! the logarithm of the point C.
//!
//! 1. The sender sends A = a·G. At the same time the receiver sends B = b·G + c·C for each choice c.
//! 2. The sender's pads are hashes of a·(B − v·C) for each v. The receiver knows one of them, that of b·A.
//! 3. In its next message, the sender uses the pads to make two correlated transfers of each.

use std::ops::Range;

use curve25519_dalek::ristretto::{CompressedRistretto, RistrettoBasepointTable};
use curve25519_dalek::traits::Identity;
use curve25519_dalek::{RistrettoPoint, Scalar};
use hushmatch_base::{Prg, on_all_cores};
use rayon::prelude::*;
use subtle::{Choice, ConditionallySelectable};
use zeroize::Zeroizing;

use super::block::{Block, add_masked, digest, mask, mask_at, masked, xor};
use crate::channel::ChannelExt;
use crate::{Channel, Error, Result, Side};

const COUNT: usize = 64;

/// A key for each of the two bits of a choice.
type Pad = [Block; 2];

/// The blocks that step 3 sends for each bit of a choice.
pub const BLOCKS_PER_BIT: usize = 3;

/// One party's ends of both batches.
pub struct Base {
    /// A hash of the flight: public, and new for each session.
    pub session: [u8; 32],
    /// Its choices as the receiver.
    pub choices: Zeroizing<Block>,
    chosen: Zeroizing<Vec<Pad>>,
    /// Four pads for each transfer that it sent.
    offered: Zeroizing<Vec<Pad>>,
}

impl Base {
    /// Steps 1 and 2.
    pub fn new(channel: &mut dyn Channel, side: Side, prg: &mut Prg) -> Result<Self> {
        let common = common();
        let choices = Zeroizing::new(prg.draw::<Block>());
        let mut scalar = || Scalar::from_bytes_mod_order_wide(&prg.draw());
        let a = Zeroizing::new(scalar());
        let b = Zeroizing::new((0..COUNT).map(|_| scalar()).collect::<Vec<_>>());

        let blind = |(at, b): (usize, &Scalar)| {
            let bit = |bit| Choice::from(mask_at(*choices, 2 * at + bit) as u8 & 1);
            let [low, high] =
                [0, 1].map(|at| RistrettoPoint::conditional_select(&Identity::identity(), &common, bit(at)));
            (RistrettoPoint::mul_base(b) + low + high + high).compress().0
        };
        let mut ours = RistrettoPoint::mul_base(&a).compress().0.to_vec();
        on_all_cores(|| ours.par_extend(b.par_iter().enumerate().flat_map_iter(blind)));
        let theirs = channel.exchange(&ours, ours.len())?;
        let session: [u8; 32] = digest("hushmatch session", &side.order([&ours[..], &theirs[..]]));

        let (points, [us, them]) = (theirs.as_chunks().0, side.order([0, 1]));
        let send = || {
            let step = common * *a;
            let all_four = |first| [first, first - step, first - step - step, first - step - step - step];
            let shared = points[1..].par_iter().map(|point| Ok(all_four(decode(point)? * *a)));
            Ok(pads(&session, us, shared.collect::<Result<Vec<_>>>()?.into_flattened().into()))
        };
        let receive = || {
            let table = RistrettoBasepointTable::create(&decode(&points[0])?);
            Ok(pads(&session, them, b.par_iter().map(|b| b * &table).collect::<Vec<_>>().into()))
        };
        let (offered, chosen): (Result<_>, Result<_>) = on_all_cores(|| rayon::join(send, receive));
        Ok(Self { session, choices, chosen: chosen?, offered: offered? })
    }

    /// Step 3 for the choices in `bits`: the keys for choice 0, where those for 1 differ by `offset`.
    pub fn send(&self, bits: Range<usize>, offset: Block, message: &mut Vec<Block>) -> Zeroizing<Vec<Block>> {
        let mut keys = Zeroizing::new(Vec::with_capacity(bits.len()));
        for pads in &self.offered.as_chunks::<4>().0[bits.start / 2..bits.end / 2] {
            keys.extend(pads[0]);
            for (choice, pad) in (0..).zip(pads).skip(1) {
                message.extend(
                    [0, 1].map(|bit| xor(xor(pad[bit], pads[0][bit]), masked(offset, mask(choice >> bit)))),
                );
            }
        }
        keys
    }

    /// The keys that the choices in `bits` pick from the peer's `message`.
    pub fn receive(&self, bits: Range<usize>, message: &[Block]) -> Zeroizing<Vec<Block>> {
        let mut keys = Zeroizing::new(self.chosen.as_flattened()[bits.clone()].to_vec());
        for ((at, keys), message) in
            bits.step_by(2).zip(keys.chunks_mut(2)).zip(message.chunks(2 * BLOCKS_PER_BIT))
        {
            let [low, high] = [at, at + 1].map(|at| mask_at(*self.choices, at));
            for (masked, chosen) in message.chunks(2).zip([low & !high, high & !low, low & high]) {
                add_masked(keys, masked, chosen);
            }
        }
        keys
    }
}

/// The point C.
fn common() -> RistrettoPoint {
    RistrettoPoint::from_uniform_bytes(&digest("hushmatch base OT point", &[]))
}

fn decode(bytes: &[u8; 32]) -> Result<RistrettoPoint> {
    let point = CompressedRistretto(*bytes).decompress().filter(|point| *point != Identity::identity());
    point.ok_or(Error::Violation("a base transfer holds an invalid point"))
}

/// Hashes the `points` of one batch, each with its sender and the number of its transfer.
fn pads(session: &[u8; 32], sender: u8, points: Zeroizing<Vec<RistrettoPoint>>) -> Zeroizing<Vec<Pad>> {
    // Doubling lets one inversion serve every encoding, and both parties double.
    let encoded = Zeroizing::new(RistrettoPoint::double_and_compress_batch(points.iter()));
    let pad = |(at, point): (usize, &CompressedRistretto)| {
        digest("hushmatch base OT pad", &[session, &[sender, (at * COUNT / points.len()) as u8], &point.0])
    };
    Zeroizing::new(encoded.iter().enumerate().map(pad).collect())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::channel::converse;

    #[test]
    fn a_point_that_cancels_a_choice_leaves_every_pad_distinct() {
        // B = C makes a·(B − C) the identity, whose encoding shares an inversion with all the others.
        let points = common().compress().0.repeat(1 + COUNT);
        let (base, _) = converse(
            |channel| Base::new(channel, Side::First, &mut Prg::from_os()),
            |channel| channel.exchange(&points, points.len()),
        );
        assert_eq!(base.unwrap().offered.as_flattened().iter().collect::<HashSet<_>>().len(), 8 * COUNT);
    }
}
