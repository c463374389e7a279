//! Builds one shard: walks its places a block at a time, and asks a source about the boards.
//!
//! Blocks are built side by side and written in order, so the bytes do not depend on the threads.

use super::{
    Catalog, Entry, Shard, ShardDescription, TileCounts, block::BlockBuilder, files::BLOCK_GROUP, plan::Segment,
    walk::Stored,
};
use crate::container::{Block, Compression};
use crate::control::{Job, PerThread};
use crate::error::Result;
use crate::game::{Board, Mask, Reachability};
use crate::kernel::{BATCH, Batch};
use crate::store::{FileKind, Scale};
use rayon::prelude::*;

/// Blocks wait in memory until they are written: this many for each thread, up to so many threads.
const BLOCKS_PER_THREAD: usize = 64;
const MOST_THREADS_COUNTED: usize = 8;

/// That of a 4.
const GREATEST_NEW_EXPONENT: u8 = 2;

/// Where a catalog's entries come from.
pub trait Source: Sync {
    fn scale(&self) -> Scale;

    /// A board with a greater tile sum has no entry.
    fn greatest_sum(&self) -> u32 {
        u32::MAX
    }

    /// Whether only reachable boards have entries.
    fn is_exact(&self) -> bool;

    /// Fills in the entries of up to `BATCH` boards of one protoboard. A new tile can be only on the `newest` cells.
    fn fill(&self, boards: &[Board], newest: Mask, batch: &mut Batch, entries: &mut [Entry]) -> Result<()>;

    fn between_shards(&mut self) {}
}

pub struct Builder<'a> {
    pub catalog: &'a Catalog,
    pub job: &'a Job,
    pub batches: PerThread<Box<Batch>>,
}

struct BuiltBlock {
    /// `None` if no board of it has a value.
    block: Option<Block>,
    counts: TileCounts,
}

impl Builder<'_> {
    /// Writes a shard. `advance` is told of the places as they are done.
    pub fn build(
        &self,
        shard: &Shard,
        source: &dyn Source,
        effort: u64,
        mut advance: impl FnMut(u64),
    ) -> Result<TileCounts> {
        let catalog = self.catalog;
        let mut writer = FileKind::Shard.create(&catalog.folder, &catalog.path())?;
        let mut counts = TileCounts::of_tiles(shard.tiles);
        let numbers: Vec<u64> = (0..shard.block_count()).collect();
        for stretch in numbers.chunks(BLOCKS_PER_THREAD * self.job.threads.min(MOST_THREADS_COUNTED)) {
            let blocks: Vec<BuiltBlock> = stretch
                .par_iter()
                .with_max_len(1)
                .map(|&number| self.build_block(shard, number, source))
                .collect::<Result<_>>()?;
            for built in blocks {
                writer.append(built.block.as_slice())?;
                counts.add(&built.counts);
            }
            advance(stretch.iter().map(|&number| shard.block(number).len() as u64).sum());
        }
        let description = ShardDescription {
            catalog: catalog.kind(),
            name: shard.file_name(),
            scale: source.scale(),
            counts,
            effort: (counts.open > 0).then_some(effort),
        };
        writer.commit(&description.name, &description)?;
        Ok(counts)
    }

    fn build_block(&self, shard: &Shard, number: u64, source: &dyn Source) -> Result<BuiltBlock> {
        let plan = &self.catalog.plan;
        let places = shard.block(number);
        let mut batch = self.batches.mine();
        let mut block = BlockBuilder::new();
        let mut counts = TileCounts::default();
        let mut candidates = Vec::new();
        let mut boards = Vec::new();
        let mut entries = [Entry::NOTHING; BATCH];
        for segment in plan.segments(&places) {
            let newest = plan.newest_cells(segment.mask);
            let passed_over = self.find_candidates(shard, &segment, newest, source, &mut candidates);
            counts.boards += passed_over;
            counts.unreachable += passed_over;

            let first = (segment.first_place - places.places.start) as usize;
            for chunk in candidates.chunks(BATCH) {
                boards.clear();
                boards.extend(chunk.iter().map(|stored| stored.board));
                let entries = &mut entries[..boards.len()];
                entries.fill(Entry::NOTHING);
                source.fill(&boards, newest, &mut batch, entries)?;
                // Checked afterwards, because a stop cuts searches short.
                self.job.check_stop()?;
                for (stored, &entry) in chunk.iter().zip(entries.iter()) {
                    let is_reachable = entry.reachability == Reachability::Reachable;
                    let leads_class = shard.reduced || (is_reachable && plan.leads_class(&stored.board));
                    counts.count(entry.reachability, stored.weight, leads_class);
                    if entry.value.is_some() {
                        block.push(first + stored.offset as usize, entry);
                    }
                }
            }
        }
        self.job.check_stop()?;
        let raw = block.encode(source.scale());
        Ok(BuiltBlock { block: raw.map(|raw| Block::new(Compression::Plain, BLOCK_GROUP, number, &raw)), counts })
    }

    /// Lists the boards that may have an entry, and counts the others, which are unreachable.
    fn find_candidates(
        &self,
        shard: &Shard,
        segment: &Segment,
        newest: Mask,
        source: &dyn Source,
        candidates: &mut Vec<Stored>,
    ) -> u64 {
        let plan = &self.catalog.plan;
        let needs_new_tile = source.is_exact() && !plan.game.may_start_with(shard.tiles);
        let greatest_sum = source.greatest_sum();
        let has_new_tile = |board: &Board| {
            newest != 0 && board.cells_where(|exponent| exponent <= GREATEST_NEW_EXPONENT) & newest != 0
        };
        let mut passed_over = 0;
        candidates.clear();
        plan.walk(segment, shard.reduced, |stored| {
            if (!needs_new_tile || has_new_tile(&stored.board)) && stored.board.tile_sum() <= greatest_sum {
                candidates.push(stored);
            } else {
                passed_over += u64::from(stored.weight);
            }
        });
        passed_over
    }
}
