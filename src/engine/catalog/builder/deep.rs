//! Entries without a solution: depth values or estimates, and proven reachability, each found once an afterstate.
//!
//! The memos hold pure functions of an afterstate, so what they happen to remember never changes an entry.

use super::{blocks::EntrySource, memo::SharedMemo};
use crate::engine::catalog::table::{Catalog, Entry};
use crate::play::depth::Expectimax;
use crate::play::ntuple::{MAX_POINTS, Network};
use crate::rules::game::{Board, Horizon, Mask, Reachability};
use crate::rules::kernel::{BATCH, Batch, Kernel, Layout, NOT_PACKED};
use crate::rules::reach::Prover;
use crate::storage::Scale;
use crate::sys::control::Job;
use crate::sys::error::Result;

const MAX_MEMO_BYTES: u64 = 1 << 30;
const MIN_MEMO_BYTES: u64 = 4 << 20;
const MEMO_BYTES_PER_BOARD: u128 = 160;
/// What a thread's searches may hold for each node of effort, and beside that.
const BYTES_PER_NODE: u64 = 256;
const SEARCH_BYTES: u64 = 16 << 20;
const SHARED_SEARCH_BYTES: u64 = 64 << 20;
/// Effort beyond this is not counted toward memory.
const MAX_NODES_HELD: u64 = 1 << 23;

pub struct Deep<'a> {
    job: &'a Job,
    kernel: Kernel,
    leaves: Option<Network>,
    prover: Prover,
    depth: u32,
    effort: u64,
    scale: Scale,
    values: SharedMemo,
    verdicts: SharedMemo,
}

fn search_bytes(effort: u64, job: &Job) -> u64 {
    let thread_bytes = SEARCH_BYTES + effort.min(MAX_NODES_HELD) * BYTES_PER_NODE;
    SHARED_SEARCH_BYTES + job.threads as u64 * thread_bytes
}

/// The memos take half of this: three parts for values, and one for verdicts.
fn memo_bytes(effort: u64, boards: u128, job: &Job) -> u64 {
    let useful_bytes = boards.saturating_mul(MEMO_BYTES_PER_BOARD).min(MAX_MEMO_BYTES.into()) as u64;
    useful_bytes.min(job.spare_memory().saturating_sub(search_bytes(effort, job)))
}

/// What a build comes to hold. Searches use about half of their allowance, and depth 1 remembers no value.
#[cfg(feature = "cli")]
pub fn likely_bytes(depth: u32, effort: u64, boards: u128, job: &Job) -> u64 {
    search_bytes(effort, job) / 2 + memo_bytes(effort, boards, job) / if depth == 1 { 8 } else { 2 }
}

impl<'a> Deep<'a> {
    /// `boards` sizes the memos.
    pub fn new(catalog: &'a Catalog, depth: u32, effort: u64, boards: u128, job: &'a Job) -> Result<Self> {
        let (game, kind) = (catalog.folder.game(), catalog.kind());
        let leaves = Network::of_catalog(catalog)?;
        job.check_memory(search_bytes(effort, job) + MIN_MEMO_BYTES, format_args!("proving at effort {effort}"))?;
        let memo_bytes = memo_bytes(effort, boards, job);

        // A move scores at most the tile sum, which grows by at most 4 a move.
        let cells = game.size().cells() as u64;
        let greatest_sum = cells * u64::from(kind.max_tile) + 4 * u64::from(depth);
        let greatest = u64::from(depth) * greatest_sum + leaves.as_ref().map_or(0, |_| MAX_POINTS as u64);

        Ok(Self {
            job,
            kernel: Kernel::new(game, Layout::in_reading_order(game)),
            leaves,
            prover: Prover::new(game),
            depth,
            effort,
            scale: Scale::new(kind.precision, greatest, false),
            values: SharedMemo::new(memo_bytes / 8 * 3),
            verdicts: SharedMemo::new(memo_bytes / 8),
        })
    }

    fn settle(&self, afterstate: &Board) -> Reachability {
        self.prover.settle(afterstate, self.effort, &|| self.job.is_stopping())
    }

    /// A board is as reachable as the best of the afterstates that it can come from.
    fn fill_reachability(&self, packed: &[u64], newest: Mask, batch: &mut Batch, entries: &mut [Entry]) {
        if newest == 0 {
            return;
        }
        for exponent in self.kernel.game.new_exponents() {
            self.kernel.find_tiles(packed, newest, exponent, batch);
            self.kernel.toggle_tile(packed, exponent, batch);
            for &afterstate in batch.targets() {
                self.verdicts.prefetch(afterstate);
            }
            for (&tag, &afterstate) in batch.tags().iter().zip(batch.targets()) {
                let known = &mut entries[Batch::lane(tag)].reachability;
                if *known != Reachability::Reachable {
                    let prove = || self.settle(&self.kernel.layout.unpack(afterstate)) as u64;
                    let verdict = Reachability::ALL[self.verdicts.get_or_compute(afterstate, prove) as usize];
                    *known = verdict.max(*known);
                }
            }
        }
    }

    fn fill_values(&self, packed: &[u64], search: &mut Expectimax, batch: &mut Batch, entries: &mut [Entry]) {
        self.kernel.slides(packed, Horizon::Ahead, true, batch);
        if self.depth > 1 {
            for &afterstate in batch.targets() {
                self.values.prefetch(afterstate);
            }
        }
        let mut best = [0.0f64; BATCH];
        for (&tag, &afterstate) in batch.tags().iter().zip(batch.targets()) {
            let value = f64::from(batch.score(tag)) + self.value_after(afterstate, search);
            let lane = Batch::lane(tag);
            best[lane] = best[lane].max(value);
        }
        for (entry, value) in entries.iter_mut().zip(best) {
            entry.value = Some(value);
        }
    }

    /// The value of the moves that follow the first.
    #[inline(always)]
    fn value_after(&self, afterstate: u64, search: &mut Expectimax) -> f64 {
        if self.depth == 1 {
            return self
                .leaves
                .as_ref()
                .map_or(0.0, |network| network.estimate(&self.kernel.layout.unpack(afterstate)));
        }
        let compute = || search.afterstate_value(&self.kernel.layout.unpack(afterstate), self.depth - 1).to_bits();
        f64::from_bits(self.values.get_or_compute(afterstate, compute))
    }

    /// For a board that the kernel cannot take.
    fn fill_alone(&self, board: &Board, search: &mut Expectimax, entry: &mut Entry) {
        entry.value = Some(search.position_value(board, self.depth));
        for afterstate in self.kernel.game.before_spawn(board) {
            entry.reachability = entry.reachability.max(self.settle(&afterstate));
        }
    }
}

impl EntrySource for Deep<'_> {
    fn scale(&self) -> Scale {
        self.scale
    }

    fn fill(&self, boards: &[Board], newest: Mask, batch: &mut Batch, entries: &mut [Entry]) -> Result<()> {
        let game = &self.kernel.game;
        let is_stopping = || self.job.is_stopping();
        let mut search = Expectimax::new(game, &is_stopping).with_leaves(self.leaves.as_ref());
        let packed: Vec<u64> = boards.iter().map(|board| self.kernel.pack_position(board)).collect();
        if game.may_start_with(boards[0].tile_count()) {
            for (entry, board) in entries.iter_mut().zip(boards) {
                entry.reachability = game.is_start(board).into();
            }
        }
        self.fill_reachability(&packed, newest, batch, entries);
        self.fill_values(&packed, &mut search, batch, entries);
        for (lane, board) in boards.iter().enumerate() {
            if packed[lane] == NOT_PACKED {
                self.fill_alone(board, &mut search, &mut entries[lane]);
            }
        }
        Ok(())
    }

    fn between_shards(&mut self) {
        self.values.clear_if_crowded();
        self.verdicts.clear_if_crowded();
    }
}
