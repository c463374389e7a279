//! Entries without a solution: depth values and proven reachability, each found once an afterstate.

use super::{CatalogKind, Entry, build::Source, memo::Memo};
use crate::control::Job;
use crate::depth::Expectimax;
use crate::error::Result;
use crate::game::{Board, Game, Mask, Reachability};
use crate::kernel::{Batch, Kernel, Layout};
use crate::reach::Prover;
use crate::store::Scale;

/// Up to this tile, whatever a move makes and scores fits the kernel.
const KERNEL_MAX_TILE: u32 = 8192;
const MAX_MEMO_BYTES: u64 = 1 << 30;
/// What a thread's searches may hold for each node of effort, and beside that.
const BYTES_PER_NODE: u64 = 256;
const SEARCH_BYTES: u64 = 16 << 20;

pub struct Deep<'a> {
    job: &'a Job,
    kernel: Kernel,
    prover: Prover,
    depth: u32,
    effort: u64,
    scale: Scale,
    values: Memo,
    verdicts: Memo,
}

impl<'a> Deep<'a> {
    /// `boards` sizes the memos.
    pub fn new(game: &Game, kind: CatalogKind, depth: u32, effort: u64, boards: u128, job: &'a Job) -> Result<Self> {
        let searches = 4 * SEARCH_BYTES + job.threads as u64 * (SEARCH_BYTES + effort.min(1 << 23) * BYTES_PER_NODE);
        job.check_memory(searches + (4 << 20), format_args!("proving at effort {effort}"))?;
        let memo_bytes = (job.spare_memory() - searches).min(MAX_MEMO_BYTES).min(boards.min(1 << 40) as u64 * 160);
        let cells = game.size().cells() as u64;
        let greatest = u64::from(depth) * (cells * u64::from(kind.max_tile) + 4 * u64::from(depth));
        let layout =
            Layout::new(game, &(0..cells as u8).collect::<Vec<_>>(), u16::MAX).expect("the cells are a permutation");
        Ok(Self {
            job,
            kernel: Kernel::new(game, layout),
            prover: Prover::new(game),
            depth,
            effort,
            scale: Scale::new(kind.precision, greatest, false),
            values: Memo::new(memo_bytes / 8 * 3),
            verdicts: Memo::new(memo_bytes / 8),
        })
    }

    fn settle(&self, afterstate: &Board) -> Reachability {
        self.prover.settle(afterstate, self.effort, &|| self.job.is_stopping())
    }

    fn fill_reachability(&self, packed: &[u64], newest: Mask, batch: &mut Batch, entries: &mut [Entry]) {
        const VERDICTS: [Reachability; 3] = [Reachability::Unreachable, Reachability::Open, Reachability::Reachable];
        for exponent in self.kernel.game.new_exponents().filter(|_| newest != 0) {
            self.kernel.find_tiles(packed, newest, exponent, batch);
            self.kernel.toggle_tile(packed, exponent, batch);
            batch.targets().iter().for_each(|&afterstate| self.verdicts.prefetch(afterstate));
            for (&tag, &afterstate) in batch.tags().iter().zip(batch.targets()) {
                let known = &mut entries[Batch::lane(tag)].reachability;
                if *known != Reachability::Reachable {
                    let verdict = self
                        .verdicts
                        .get_or_compute(afterstate, || self.settle(&self.kernel.layout.unpack(afterstate)) as u64);
                    *known = VERDICTS[verdict as usize].max(*known);
                }
            }
        }
    }

    fn fill_values(&self, packed: &[u64], search: &mut Expectimax, batch: &mut Batch, entries: &mut [Entry]) {
        let mut best = [0.0f64; crate::kernel::BATCH];
        self.kernel.slides(packed, true, true, batch);
        batch.targets().iter().filter(|_| self.depth > 1).for_each(|&afterstate| self.values.prefetch(afterstate));
        for (&tag, &afterstate) in batch.tags().iter().zip(batch.targets()) {
            let compute = || search.afterstate_value(&self.kernel.layout.unpack(afterstate), self.depth - 1).to_bits();
            let later =
                if self.depth > 1 { f64::from_bits(self.values.get_or_compute(afterstate, compute)) } else { 0.0 };
            best[Batch::lane(tag)] = best[Batch::lane(tag)].max(f64::from(batch.score(tag)) + later);
        }
        entries.iter_mut().zip(best).for_each(|(entry, best)| entry.value = Some(best));
    }

    /// The kernel gets an empty board in place of one that it cannot take.
    fn pack(&self, boards: &[Board]) -> Vec<u64> {
        let fits = |board: &&Board| board.top_tile() <= KERNEL_MAX_TILE && !self.kernel.game.is_over(board);
        boards
            .iter()
            .map(|board| Some(board).filter(fits).and_then(|board| self.kernel.layout.pack(board)).unwrap_or(0))
            .collect()
    }
}

impl Source for Deep<'_> {
    fn scale(&self) -> Scale {
        self.scale
    }

    fn is_exact(&self) -> bool {
        false
    }

    fn fill(&self, boards: &[Board], newest: Mask, batch: &mut Batch, entries: &mut [Entry]) -> Result<()> {
        let (game, is_stopping) = (&self.kernel.game, || self.job.is_stopping());
        let (packed, mut search) = (self.pack(boards), Expectimax::new(game, &is_stopping));
        if game.may_start_with(boards[0].tile_count()) {
            entries.iter_mut().zip(boards).for_each(|(entry, board)| entry.reachability = game.is_start(board).into());
        }
        self.fill_reachability(&packed, newest, batch, entries);
        self.fill_values(&packed, &mut search, batch, entries);
        for ((board, entry), _) in boards.iter().zip(entries).zip(packed).filter(|(_, packed)| *packed == 0) {
            entry.value = Some(search.moves(board, self.depth).greatest().unwrap_or(0.0));
            entry.reachability =
                game.before_spawn(board).map(|afterstate| self.settle(&afterstate)).fold(entry.reachability, Ord::max);
        }
        Ok(())
    }

    fn between_shards(&mut self) {
        self.values.clear_if_crowded();
        self.verdicts.clear_if_crowded();
    }
}
