//! Flights of ciphertexts, streamed in pieces so that both parties compute at once and neither falls silent.

use hushmatch_base::{Prg, on_all_cores};
use hushmatch_twoparty::channel::ChannelExt;
use hushmatch_twoparty::{Channel, Error, Result};
use rayon::prelude::*;

use super::pieces;
use crate::arithmetic::group::Element;
use crate::{PublicKey, Scheme, SecretKey};

/// About how many ciphertexts travel in one message.
const PIECE: usize = 512;

/// One party's end. All that it sends is re-randomised here, so no step can forget to.
pub struct Link<'a> {
    pub channel: &'a mut dyn Channel,
    key: &'a PublicKey,
    secret: Option<&'a SecretKey>,
}

impl<'a> Link<'a> {
    pub fn new(
        channel: &'a mut dyn Channel,
        key: &'a PublicKey,
        secret: Option<&'a SecretKey>,
    ) -> Result<Self> {
        match key.scheme() {
            Scheme::Dgk => Ok(Self { channel, key, secret }),
            _ => Err(Error::Violation("comparison needs a `dgk` key")),
        }
    }

    /// Sends the `width` ciphertexts that `make` gives for each of `items`, working on all cores.
    pub fn send<T: Sync>(
        &mut self,
        items: &[T],
        width: usize,
        make: impl Fn(&T, &mut Prg) -> Vec<Element> + Sync,
    ) -> Result<()> {
        let Self { key, secret, .. } = *self;
        let encode = |prg: &mut Prg, item: &T| {
            let mut bytes = Vec::new();
            for element in make(item, prg) {
                let fresh = match secret {
                    Some(secret) => secret.hide(&element, prg),
                    None => key.hide(&element, prg),
                };
                key.group().encode(&fresh, &mut bytes);
            }
            bytes
        };
        items.chunks(PIECE.div_ceil(width)).try_for_each(|piece| {
            let encoded: Vec<_> = on_all_cores(|| piece.par_iter().map_init(Prg::from_os, encode).collect());
            self.channel.send_bytes(&encoded.concat())
        })
    }

    /// Receives `count` items of `width` ciphertexts, and passes each with its index to `take`, on all cores.
    pub fn receive<T: Send>(
        &mut self,
        count: usize,
        width: usize,
        take: impl Fn(usize, Vec<Element>, &mut Prg) -> Option<T> + Sync,
    ) -> Result<Vec<T>> {
        let group = self.key.group();
        let len = group.encoded_len();
        let decode = |prg: &mut Prg, (bytes, index): (&[u8], usize)| {
            take(index, bytes.chunks(len).map(|bytes| group.decode(bytes)).collect::<Option<_>>()?, prg)
        };
        let mut results = Vec::new();
        for piece in pieces(count, PIECE.div_ceil(width)) {
            let bytes = self.channel.recv_bytes(piece.len() * width * len)?;
            let items = bytes.par_chunks(width * len).zip(piece);
            let taken: Option<Vec<_>> = on_all_cores(|| items.map_init(Prg::from_os, decode).collect());
            results.extend(taken.ok_or(Error::Violation("a ciphertext is malformed"))?);
        }
        Ok(results)
    }
}
