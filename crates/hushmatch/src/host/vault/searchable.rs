//! One state of a vault, ready to scan.

use std::collections::HashMap;
use std::sync::Arc;

use hushmatch_protocols::vault::engine::{self, Prepared, Scanner};
use hushmatch_protocols::vault::{Envelope, Layout};
use memmap2::MmapMut;

use crate::host::collection::{Block, Collection, Kind, read_each};
use crate::host::warm::Loaded;
use crate::messages::Part;
use crate::{Error, Result};

/// The layout's scanner, if the layout is sound and the blocks have the sizes that it calls for.
pub fn scanner_for(layout: &Layout, blocks: &[Block]) -> Option<Box<dyn Scanner>> {
    let scanner = layout.scanner().ok()?;
    let fits = |block: &Block| {
        (1..=layout.shape.block_rows).contains(&block.rows)
            && block.len(Part::Scan) == scanner.block_bytes(block.rows as usize) as u64
    };
    blocks.iter().all(fits).then_some(scanner)
}

pub struct Searchable {
    collection: Collection,
    pub layout: Layout,
    pub scanner: Box<dyn Scanner>,
    /// As many blocks as the budget allows. The rest are read for each pass.
    pub held: Holdings,
}

pub type Holdings = HashMap<Block, Arc<Held>>;

/// A block in memory. Its index is here too, so that a search can finish after a writer has deleted the block.
pub struct Held {
    pub index: Vec<u8>,
    scan: MmapMut,
}

impl Held {
    fn bytes(block: &Block) -> u64 {
        block.len(Part::Index) + block.len(Part::Scan)
    }

    /// Takes `blocks` from `held`, or else from the store.
    fn gather(vault: &Collection, blocks: &[Block], held: &Holdings) -> Result<Holdings> {
        let missing: Vec<Block> = blocks.iter().filter(|block| !held.contains_key(block)).copied().collect();
        let read = read_each(&missing, |block| {
            Ok((
                *block,
                Arc::new(Self {
                    index: vault.read(block, Part::Index)?,
                    scan: on_huge_pages(&vault.read(block, Part::Scan)?)?,
                }),
            ))
        })?;
        Ok(blocks.iter().filter_map(|block| Some((*block, held.get(block)?.clone()))).chain(read).collect())
    }
}

/// A copy in a mapping of its own, which wastes nothing to an allocator's size classes. Huge pages make it quicker to
/// fill and to scan.
fn on_huge_pages(bytes: &[u8]) -> Result<MmapMut> {
    let mut pages = MmapMut::map_anon(bytes.len()).map_err(Error::storage("find memory for", "a block"))?;
    #[cfg(target_os = "linux")]
    pages.advise(memmap2::Advice::HugePage).ok();
    pages.copy_from_slice(bytes);
    Ok(pages)
}

impl Loaded for Searchable {
    const KIND: Kind = Kind::Vault;

    fn load(collection: Collection, before: Option<&Self>, budget: u64) -> Result<Self> {
        Self::load_some(collection, before, budget, |_| true)
    }

    fn collection(&self) -> &Collection {
        &self.collection
    }

    fn bytes(&self) -> u64 {
        self.held.keys().map(Held::bytes).sum::<u64>() + self.collection.manifest.body.len() as u64
    }
}

impl Searchable {
    /// [`load`](Loaded::load), holding only blocks whose numbers are `wanted`.
    pub fn load_some(
        collection: Collection,
        before: Option<&Self>,
        mut budget: u64,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let layout = collection.body::<Envelope>()?.layout;
        let scanner =
            scanner_for(&layout, collection.blocks()).ok_or_else(|| collection.damaged("manifest"))?;
        let blocks = collection.blocks().iter().enumerate();
        let wanted = blocks.filter_map(|(number, &block)| wanted(number).then_some(block));
        let fits =
            |block: &Block| budget.checked_sub(Held::bytes(block)).inspect(|&left| budget = left).is_some();
        // From the end, where writers replace blocks.
        let affordable: Vec<Block> = wanted.rev().take_while(fits).collect();
        let held =
            Held::gather(&collection, &affordable, before.map_or(&Holdings::new(), |before| &before.held))?;
        Ok(Self { collection, layout, scanner, held })
    }

    pub fn blocks_a_run(&self, queries: usize) -> usize {
        self.layout.blocks_a_run(&*self.scanner, queries)
    }

    /// The first block's answer to each query, then the second's, and so on.
    pub fn scan(&self, queries: &[Prepared], blocks: &[Block]) -> Result<Vec<u8>> {
        let held = Held::gather(&self.collection, blocks, &self.held)?;
        let view = |block: &Block| engine::Block { rows: block.rows as usize, bytes: &held[block].scan };
        Ok(self.scanner.scan(queries, &Vec::from_iter(blocks.iter().map(view))))
    }
}
