//! Builds one shard: walks its places a block at a time, and asks a source about the boards.

use super::{Catalog, Entry, Shard, ShardDescription, TileCounts, block::BlockBuilder, walk::Stored};
use crate::container::{Block, Compression};
use crate::control::{Job, PerThread};
use crate::error::Result;
use crate::game::{Board, Mask, cells_of};
use crate::kernel::{BATCH, Batch};
use crate::store::{FileKind, Scale};
use rayon::prelude::*;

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

impl Builder<'_> {
    /// Writes a shard. `advance` is told of the boards as they are done.
    pub fn build(
        &self,
        shard: &Shard,
        source: &dyn Source,
        effort: u64,
        mut advance: impl FnMut(u64),
    ) -> Result<TileCounts> {
        let catalog = self.catalog;
        let mut writer = FileKind::Shard.create(&catalog.folder, &catalog.path())?;
        let mut counts = TileCounts { t: shard.tiles, ..Default::default() };
        let numbers: Vec<u64> = (0..shard.block_count()).collect();
        for stretch in numbers.chunks(64 * self.job.threads.min(8)) {
            let built: Vec<_> = stretch
                .par_iter()
                .with_max_len(1)
                .map(|&number| self.build_block(shard, number, source))
                .collect::<Result<_>>()?;
            for (block, of_block) in built {
                writer.append(block.as_slice())?;
                counts.add(&of_block);
            }
            advance(stretch.iter().map(|&number| shard.block(number).len() as u64).sum());
        }
        let effort = (counts.open > 0).then_some(effort);
        let description = ShardDescription {
            catalog: catalog.kind(),
            name: shard.file_name(),
            scale: source.scale(),
            counts,
            effort,
        };
        writer.commit(&description.name, &description).map(|()| counts)
    }

    pub fn build_block(&self, shard: &Shard, number: u64, source: &dyn Source) -> Result<(Option<Block>, TileCounts)> {
        let (plan, places, batch) = (&self.catalog.plan, shard.block(number), &mut **self.batches.mine());
        let (mut block, mut counts) = (BlockBuilder::new(), TileCounts::default());
        let mut candidates: Vec<Stored> = Vec::new();
        for segment in plan.segments(&places) {
            let is_newest = |&cell: &usize| plan.game.fits_afterstate(segment.mask & !(1 << cell));
            let newest: Mask = cells_of(segment.mask).filter(is_newest).map(|cell| 1 << cell).sum();
            let needs_new_tile = source.is_exact() && !plan.game.may_start_with(shard.tiles);
            let has_new_tile = |board: &Board| newest != 0 && board.cells_where(|exponent| exponent <= 2) & newest != 0;
            let (greatest_sum, mut passed_over) = (source.greatest_sum(), 0);
            candidates.clear();
            plan.walk(&segment, places.reduced, |stored| {
                if (!needs_new_tile || has_new_tile(&stored.board)) && stored.board.tile_sum() <= greatest_sum {
                    candidates.push(stored);
                } else {
                    passed_over += u64::from(stored.weight);
                }
            });
            counts.add(&TileCounts { boards: passed_over, unreachable: passed_over, ..Default::default() });

            let first = (segment.first_place - places.places.start) as usize;
            let (mut boards, mut entries) = (Vec::new(), [Entry::NOTHING; BATCH]);
            for candidates in candidates.chunks(BATCH) {
                boards.clear();
                boards.extend(candidates.iter().map(|stored| stored.board));
                entries.fill(Entry::NOTHING);
                source.fill(&boards, newest, batch, &mut entries[..boards.len()])?;
                // Checked afterwards, because a stop cuts searches short.
                self.job.check_stop()?;
                for (stored, &entry) in candidates.iter().zip(&entries) {
                    let leads_class =
                        places.reduced || entry.reachability == true.into() && plan.leads_class(&stored.board);
                    counts.count(entry.reachability, stored.weight, leads_class);
                    if entry.value.is_some() {
                        block.push(first + stored.offset as usize, entry);
                    }
                }
            }
        }
        self.job.check_stop()?;
        Ok((block.encode(source.scale()).map(|raw| Block::new(Compression::Plain, 0, number, &raw)), counts))
    }
}
