//! The server's side of a vault: it keeps blocks that it cannot read, and scans them.

use std::collections::HashMap;
use std::sync::Arc;

use hushmatch_protocols::vault::engine::{self, Scanner};
use hushmatch_protocols::vault::{Envelope, Layout};
use hushmatch_twoparty::channel::ChannelExt;
use hushmatch_twoparty::{self as twoparty, Channel};

use super::collection::{Block, Collection, Kind, read_each};
use super::draft::Draft;
use super::warm::Loaded;
use super::{Caller, Host};
use crate::messages::{Listing, MAX_BULK, Part, Step};
use crate::wire::{accept, recv_checked, send_checked};
use crate::{Error, Result};

/// The longest [`Step`]: a fetch of every block of the largest vault.
const MAX_STEP: usize = 16 << 20;

const OUT_OF_TURN: twoparty::Error = twoparty::Error::Violation("that step does not belong in this call");

pub fn read(host: &Host, name: &str, channel: &mut dyn Channel) -> Result<()> {
    let vault = Collection::open(&host.store, name, Kind::Vault)?;
    list(vault.as_ref(), channel)?;
    next_step(vault.as_ref(), &HashMap::new(), channel)?.map_or(Ok(()), |_| Err(OUT_OF_TURN.into()))
}

pub fn search(host: &Host, name: &str, queries: usize, channel: &mut dyn Channel) -> Result<()> {
    let Some(vault) = host.loaded::<Searchable>(name)? else { return list(None, channel) };
    list(Some(&vault.collection), channel)?;
    match next_step(Some(&vault.collection), &vault.held, channel)? {
        Some(Step::Scan) => vault.scan(queries, channel),
        Some(_) => Err(OUT_OF_TURN.into()),
        None => Ok(()),
    }
}

pub fn write(host: &Host, name: &str, caller: Caller, channel: &mut dyn Channel) -> Result<()> {
    let (mut draft, vault) = Draft::begin(&host.store, name, Kind::Vault, caller)?;
    list(vault.as_ref(), channel)?;
    let mut added = Vec::new();
    let bulk = |channel: &mut dyn Channel| recv_checked(channel, 1..=MAX_BULK);
    while let Some(step) = next_step(vault.as_ref(), &HashMap::new(), channel)? {
        match step {
            Step::Put { rows } => {
                added.push(draft.put(rows as usize, [&bulk(channel)?, &bulk(channel)?, &bulk(channel)?])?);
                accept(channel, &())?;
            }
            Step::Commit { keep } => {
                let body = bulk(channel)?;
                let kept = vault.as_ref().map_or(&[][..], Collection::blocks).get(..keep as usize);
                let blocks = [kept.ok_or(OUT_OF_TURN)?, &added].concat();
                let envelope: Envelope = borsh::from_slice(&body).map_err(|_| OUT_OF_TURN)?;
                scanner_for(&envelope.layout, &blocks).ok_or(OUT_OF_TURN)?;
                draft.commit(blocks, body)?;
                return accept(channel, &());
            }
            _ => return Err(OUT_OF_TURN.into()),
        }
    }
    Ok(())
}

fn list(vault: Option<&Collection>, channel: &mut dyn Channel) -> Result<()> {
    let listing = vault.map(|vault| {
        Ok::<_, Error>(Listing { envelope: vault.body()?, bytes: vault.manifest.bytes(|_| true) })
    });
    accept(channel, &listing.transpose()?)
}

/// Answers fetches until the owner asks for something else, or hangs up.
fn next_step(
    vault: Option<&Collection>,
    held: &HashMap<Block, Arc<Held>>,
    channel: &mut dyn Channel,
) -> Result<Option<Step>> {
    loop {
        let (part, numbers) = match channel.recv_value(MAX_STEP) {
            Ok(Step::Fetch { part, blocks }) => (part, blocks),
            Err(twoparty::Error::Closed) => return Ok(None),
            step => return Ok(Some(step?)),
        };
        let vault = vault.filter(|_| numbers.is_sorted_by(|a, b| a < b)).ok_or(OUT_OF_TURN)?;
        for number in numbers {
            let block = vault.blocks().get(number as usize).ok_or(OUT_OF_TURN)?;
            match (part, held.get(block)) {
                (Part::Index, Some(held)) => send_checked(channel, &held.index)?,
                _ => send_checked(channel, &vault.read(block, part)?)?,
            }
        }
    }
}

/// The layout's scanner, if the layout is sound and the blocks have the sizes that it calls for.
fn scanner_for(layout: &Layout, blocks: &[Block]) -> Option<Box<dyn Scanner>> {
    let scanner = layout.scanner().ok()?;
    let fits = |block: &Block| {
        (1..=layout.shape.block_rows).contains(&block.rows)
            && block.len(Part::Scan) == scanner.block_bytes(block.rows as usize) as u64
    };
    blocks.iter().all(fits).then_some(scanner)
}

struct Searchable {
    collection: Collection,
    layout: Layout,
    scanner: Box<dyn Scanner>,
    /// As many blocks as the budget allows. The rest are read for each pass.
    held: HashMap<Block, Arc<Held>>,
}

/// A block in memory. Its index is here too, so that a search can finish after a writer has deleted the block.
struct Held {
    index: Vec<u8>,
    scan: Vec<u8>,
}

impl Held {
    fn bytes(block: &Block) -> u64 {
        block.len(Part::Index) + block.len(Part::Scan)
    }

    /// Takes `blocks` from `held`, or else from the store.
    fn gather(
        vault: &Collection,
        blocks: &[Block],
        held: &HashMap<Block, Arc<Self>>,
    ) -> Result<HashMap<Block, Arc<Self>>> {
        let missing: Vec<Block> = blocks.iter().filter(|block| !held.contains_key(block)).copied().collect();
        let read = read_each(&missing, |block| {
            Ok((
                *block,
                Arc::new(Self {
                    index: vault.read(block, Part::Index)?,
                    scan: vault.read(block, Part::Scan)?,
                }),
            ))
        })?;
        Ok(blocks.iter().filter_map(|block| Some((*block, held.get(block)?.clone()))).chain(read).collect())
    }
}

impl Loaded for Searchable {
    const KIND: Kind = Kind::Vault;

    fn load(collection: Collection, before: Option<&Self>, mut budget: u64) -> Result<Self> {
        let layout = collection.body::<Envelope>()?.layout;
        let scanner =
            scanner_for(&layout, collection.blocks()).ok_or_else(|| collection.damaged("manifest"))?;
        // From the end, where writers replace blocks.
        let fits =
            |block: &&Block| budget.checked_sub(Held::bytes(block)).inspect(|&left| budget = left).is_some();
        let affordable: Vec<Block> = collection.blocks().iter().rev().take_while(fits).copied().collect();
        let held =
            Held::gather(&collection, &affordable, before.map_or(&HashMap::new(), |before| &before.held))?;
        Ok(Self { collection, layout, scanner, held })
    }

    fn collection(&self) -> &Collection {
        &self.collection
    }

    fn bytes(&self) -> u64 {
        self.held.keys().map(Held::bytes).sum::<u64>() + self.collection.manifest.body.len() as u64
    }
}

impl Searchable {
    fn scan(&self, mut queries: usize, channel: &mut dyn Channel) -> Result<()> {
        let len = self.scanner.query_bytes();
        while queries > 0 {
            let count = queries.min(self.layout.queries_a_pass(len));
            let prepared =
                (0..count).map(|_| Ok(self.scanner.prepare(&recv_checked(channel, len..=len)?)?));
            let prepared = prepared.collect::<Result<Vec<_>>>()?;
            for run in self.collection.blocks().chunks(self.layout.blocks_a_run(&*self.scanner, count)) {
                let held = Held::gather(&self.collection, run, &self.held)?;
                let view =
                    |block: &Block| engine::Block { rows: block.rows as usize, bytes: &held[block].scan };
                send_checked(channel, &self.scanner.scan(&prepared, &Vec::from_iter(run.iter().map(view))))?;
            }
            queries -= count;
        }
        Ok(())
    }
}
