//! 128 random oblivious transfers in each direction, in one flight.
//!
//! Naor and Pinkas, "Efficient Oblivious Transfer Protocols" (SODA 2001), on Ristretto, with one secret of the
//! sender's for the whole batch. Nobody knows the logarithm of the point C.
//!
//! 1. The sender sends A = a·G. At the same time the receiver sends B = b·G + c·C for each choice c.
//! 2. The sender's keys are hashes of a·B and a·(B − C). The receiver knows one of them, b·A.

use curve25519_dalek::ristretto::{CompressedRistretto, RistrettoBasepointTable};
use curve25519_dalek::traits::Identity;
use curve25519_dalek::{RistrettoPoint, Scalar};
use hushmatch_base::{Prg, on_all_cores};
use rayon::prelude::*;
use subtle::{Choice, ConditionallySelectable};
use zeroize::Zeroizing;

use super::block::{Block, digest, mask_at};
use crate::channel::ChannelExt;
use crate::{Channel, Error, Result, Side};

const COUNT: usize = 128;

/// One party's ends of both batches.
pub struct Base {
    /// A hash of the flight: public, and new for each session.
    pub session: [u8; 32],
    /// Both keys of each transfer that it sent.
    pub pairs: Zeroizing<Vec<[Block; 2]>>,
    /// Its choice in each transfer that it received.
    pub choices: Zeroizing<Block>,
    /// The keys that it chose.
    pub chosen: Zeroizing<Vec<Block>>,
}

pub fn transfer(channel: &mut dyn Channel, side: Side, prg: &mut Prg) -> Result<Base> {
    let common = RistrettoPoint::from_uniform_bytes(&digest("hushmatch base OT point", &[]));
    let choices = Zeroizing::new(prg.draw::<Block>());
    let mut scalar = || Scalar::from_bytes_mod_order_wide(&prg.draw());
    let a = Zeroizing::new(scalar());
    let b = Zeroizing::new((0..COUNT).map(|_| scalar()).collect::<Vec<_>>());

    let blind = |(at, b)| {
        let choice = Choice::from(mask_at(*choices, at) as u8 & 1);
        RistrettoPoint::mul_base(b)
            + RistrettoPoint::conditional_select(&Identity::identity(), &common, choice)
    };
    let mut ours = RistrettoPoint::mul_base(&a).compress().0.to_vec();
    on_all_cores(|| ours.par_extend(b.par_iter().enumerate().flat_map_iter(|b| blind(b).compress().0)));
    let theirs = channel.exchange(&ours, ours.len())?;
    let session: [u8; 32] = digest("hushmatch session", &side.order([&ours[..], &theirs[..]]));

    let decode = |bytes: &[u8; 32]| {
        let point = CompressedRistretto(*bytes).decompress().filter(|point| *point != Identity::identity());
        point.ok_or(Error::Violation("a base transfer holds an invalid point"))
    };
    let keys = |sender: &[u8], points: Zeroizing<Vec<RistrettoPoint>>| -> Vec<Block> {
        // Doubling lets one inversion serve every encoding, and both parties double.
        let encoded = Zeroizing::new(RistrettoPoint::double_and_compress_batch(points.iter()));
        let key = |(at, point): (usize, &CompressedRistretto)| {
            digest(
                "hushmatch base OT key",
                &[&session, &sender[..32], &[(at * COUNT / points.len()) as u8], &point.0],
            )
        };
        encoded.iter().enumerate().map(key).collect()
    };
    let points = theirs.as_chunks().0;
    let send = || {
        let shift = common * *a;
        let both = |point| decode(point).map(|point| point * *a).map(|shared| [shared, shared - shift]);
        let shared = points[1..].par_iter().map(both).collect::<Result<Vec<_>>>()?;
        Ok(bytemuck::cast_vec(keys(&ours, shared.into_flattened().into())))
    };
    let receive = || {
        let table = RistrettoBasepointTable::create(&decode(&points[0])?);
        Ok(keys(&theirs, b.par_iter().map(|b| b * &table).collect::<Vec<_>>().into()))
    };
    let (pairs, chosen): (Result<Vec<_>>, Result<_>) = on_all_cores(|| rayon::join(send, receive));
    Ok(Base { session, pairs: pairs?.into(), choices, chosen: chosen?.into() })
}
