//! Answering a gallery's searches.

use std::sync::Arc;

use hushmatch_protocols::gallery::engine::Table;
use hushmatch_protocols::gallery::{dgk, lattice};
use hushmatch_protocols::rows::Labels;
use hushmatch_twoparty::Channel;
use hushmatch_twoparty::channel::ChannelExt;

use super::Gallery;
use crate::Result;
use crate::host::collection::{Collection, Kind, read_each};
use crate::host::warm::Loaded;
use crate::host::{Caller, Host};
use crate::messages::{Ask, Offer};
use crate::wire::{SHORT, accept};

/// How many blocks are in memory at once while a table is built.
const RUN: usize = 16;

pub fn search(
    host: &Host,
    name: &str,
    caller: Caller,
    queries: usize,
    channel: &mut dyn Channel,
) -> Result<()> {
    let loaded =
        host.loaded::<Searchable>(name)?.ok_or_else(|| crate::messages::not_found("gallery", name))?;
    let (quantiser, policy) = (loaded.gallery.state.calibration.quantiser, loaded.gallery.state.policy);
    let offer = Offer {
        shape: loaded.gallery.shape(),
        quantiser,
        has_threshold: policy.threshold.is_some(),
        max_k: policy.max_k,
        serves_dgk: policy.serve_dgk || caller.local,
    };
    accept(channel, &offer)?;
    let Some(index) = loaded.index.as_ref().filter(|_| queries > 0) else { return Ok(()) };
    let ask: Ask = channel.recv_value(SHORT)?;
    offer.admit(ask)?;
    let (k, cutoff) = (ask.k as usize, quantiser.cutoff(policy.threshold));
    if ask.dgk {
        dgk::check(&offer.shape, k, hushmatch_additive::MIN_BITS)?;
        Ok(dgk::answer(channel, &loaded.gallery.table()?, k, cutoff, queries)?)
    } else {
        Ok(lattice::answer(channel, index, k, cutoff, queries)?)
    }
}

struct Searchable {
    gallery: Gallery,
    /// An empty gallery has none.
    index: Option<Arc<lattice::Index>>,
}

impl Loaded for Searchable {
    const KIND: Kind = Kind::Gallery;

    fn load(collection: Collection, before: Option<&Self>, _budget: u64) -> Result<Self> {
        let gallery = Gallery::new(collection)?;
        let same_rows = |before: &&Self| {
            before.collection().blocks() == gallery.collection.blocks()
                && before.gallery.state.calibration.quantiser == gallery.state.calibration.quantiser
        };
        let index = match before.filter(same_rows) {
            Some(before) => before.index.clone(),
            None if gallery.collection.rows() == 0 => None,
            None => Some(Arc::new(lattice::Index::new(&gallery.table()?))),
        };
        Ok(Self { gallery, index })
    }

    fn collection(&self) -> &Collection {
        &self.gallery.collection
    }

    fn bytes(&self) -> u64 {
        self.index.as_ref().map_or(0, |index| index.bytes()) + self.collection().manifest.body.len() as u64
    }
}

impl Gallery {
    fn table(&self) -> Result<Table> {
        let (mut values, mut offsets, mut labels) = (Vec::new(), Vec::new(), Labels::default());
        for run in self.collection.blocks().chunks(RUN) {
            let blocks = read_each(run, |block| {
                let rows = self.rows(block)?;
                Ok((self.state.calibration.quantiser.rows(&rows.values)?, rows.labels))
            })?;
            for (quantised, more) in blocks {
                values.extend(quantised.values);
                offsets.extend(quantised.offsets);
                labels.extend(&more, 0..more.count());
            }
        }
        Ok(Table { shape: self.shape(), values, offsets, labels: labels.bytes().to_vec() })
    }
}
