//! Entries from a solution, which must say which boards games reach.
//!
//! The two ways give the same entries: one a board at a time by the scalar rules, and one by the batch.

use super::blocks::EntrySource;
use crate::engine::bitmap::model::{MISSING, Numbering, Probe, WordTable};
use crate::engine::bitmap::table::{BitmapTable, Unpacked};
use crate::engine::catalog::table::Entry;
use crate::rules::game::{Board, Horizon, Mask, Reachability};
use crate::rules::kernel::{BATCH, Batch, Kernel, machine::prefetch};
use crate::storage::{Scale, Table};
use crate::sys::control::Job;
use crate::sys::error::{Error, Result};

/// What a refusal calls the work.
pub const WORK: &str = "an exact catalog";

/// The most that a new tile adds to a tile sum.
const GREATEST_NEW_TILE: u32 = 4;

/// Unpacking a solution pays once there is a place to fill for this many of its values.
const VALUES_PER_PLACE: u64 = 256;

pub struct Exact<'a> {
    solution: &'a dyn Table,
    /// Without it, each board is looked up in the compressed solution: the better way for a few boards of a large game,
    /// and the only one for a lane table.
    batched: Option<Batched<'a>>,
}

impl<'a> Exact<'a> {
    pub fn new(solution: &'a dyn Table, places: u128, job: &Job) -> Result<Self> {
        solution.require_counts(WORK)?;
        let is_worth_unpacking = places >= u128::from(solution.stored_values() / VALUES_PER_PLACE);
        let unpackable = BitmapTable::whole(solution).filter(|_| is_worth_unpacking);
        Ok(Self { solution, batched: unpackable.map(|reached| Batched::new(reached, job)).transpose()? })
    }
}

impl EntrySource for Exact<'_> {
    fn scale(&self) -> Scale {
        self.solution.scale()
    }

    fn greatest_sum(&self) -> u32 {
        self.solution.sums().last().map_or(0, |sum| sum + GREATEST_NEW_TILE)
    }

    fn fill(&self, boards: &[Board], newest: Mask, batch: &mut Batch, entries: &mut [Entry]) -> Result<()> {
        if let Some(batched) = &self.batched {
            return batched.kernel.isa.run(
                #[inline(always)]
                || batched.fill_batch(boards, newest, batch, entries),
            );
        }
        for (board, entry) in boards.iter().zip(entries) {
            *entry = Entry::from_solution(self.solution, board)?;
        }
        Ok(())
    }
}

impl Entry {
    /// What an exact catalog holds for a board, by the scalar rules.
    pub fn from_solution(solution: &dyn Table, position: &Board) -> Result<Self> {
        solution.require_counts(WORK)?;
        if solution.reaches(position)? != Reachability::Reachable {
            return Ok(Self::NOTHING);
        }
        let value = solution.position_value(position)?;
        Ok(Self { reachability: Reachability::Reachable, value: Some(value) })
    }
}

/// Looks boards up by the batch in the unpacked solution. Boards in ID order visit every layer all the time.
struct Batched<'a> {
    solution: &'a dyn Table,
    numbering: &'a Numbering,
    kernel: Kernel,
    unpacked: Unpacked,
}

/// A lookup whose word is on its way from memory.
struct Started<'a> {
    tag: u16,
    table: WordTable<'a>,
    values: &'a [u8],
    probe: Probe,
}

/// Where the value of an edge's target is.
struct ValuePlace<'a> {
    tag: u16,
    /// Those of its layer.
    values: &'a [u8],
    index: usize,
}

/// A batch of boards as the kernel takes them.
struct PackedBoards {
    boards: Vec<u64>,
    sums: Vec<u32>,
}

impl<'a> Batched<'a> {
    /// Unpacks onto the heap if the bound allows, and else into a nameless file.
    fn new(reached: &'a BitmapTable, job: &Job) -> Result<Self> {
        let solution: &dyn Table = reached;
        let kernel = Kernel::new(solution.game(), reached.layout().clone());
        Ok(Self { solution, numbering: reached.numbering(), kernel, unpacked: Unpacked::within_bound(reached, job)? })
    }

    /// Hands `visit` each edge whose target is stored. A lane without a tile sum is passed over.
    #[inline(always)]
    fn find<'s>(
        &'s self,
        batch: &Batch,
        sum_of_lane: impl Fn(usize) -> Option<u32>,
        mut visit: impl FnMut(ValuePlace<'s>),
    ) {
        // Every lookup is started before any is finished, so that their cache misses overlap.
        let mut started = Vec::with_capacity(batch.tags().len());
        for (&tag, &target) in batch.tags().iter().zip(batch.targets()) {
            let Some(sum) = sum_of_lane(Batch::lane(tag)) else { continue };
            let Some((table, values)) = self.unpacked.layer(sum) else { continue };
            let probe = table.start(self.numbering, target);
            table.prefetch(probe);
            started.push(Started { tag, table, values, probe });
        }
        for Started { tag, table, values, probe } in started {
            let index = table.finish(probe);
            if index != MISSING {
                visit(ValuePlace { tag, values, index });
            }
        }
    }

    /// A board with a tile that has no nibble stays empty, and so has no edges.
    #[inline(always)]
    fn pack(&self, boards: &[Board]) -> PackedBoards {
        let boards: Vec<u64> = boards.iter().map(|board| self.kernel.layout.pack(board).unwrap_or(0)).collect();
        let sums = boards.iter().map(|&board| self.numbering.tile_sum(board)).collect();
        PackedBoards { boards, sums }
    }

    /// For each lane, whether taking a new tile away leaves a stored afterstate.
    #[inline(always)]
    fn follows_afterstate(&self, packed: &PackedBoards, newest: Mask, batch: &mut Batch) -> [bool; BATCH] {
        let mut follows = [false; BATCH];
        for exponent in self.kernel.game.new_exponents() {
            self.kernel.find_tiles(&packed.boards, newest, exponent, batch);
            self.kernel.toggle_tile(&packed.boards, exponent, batch);
            let known = follows;
            let sum_before = |lane: usize| (!known[lane]).then(|| packed.sums[lane] - (1 << exponent));
            self.find(batch, sum_before, |found| follows[Batch::lane(found.tag)] = true);
        }
        follows
    }

    /// Raises the entry of each `playing` lane to the value of its best move.
    #[inline(always)]
    fn value_moves(
        &self,
        packed: &PackedBoards,
        playing: &[usize],
        batch: &mut Batch,
        entries: &mut [Entry],
    ) -> Result<()> {
        let scale = self.solution.scale();
        let counts_score = !self.kernel.game.has_goal();
        let positions: Vec<u64> = playing.iter().map(|&lane| packed.boards[lane]).collect();
        self.kernel.slides(&positions, Horizon::Ahead, counts_score, batch);

        let mut afterstates = Vec::with_capacity(batch.tags().len());
        let sum_of_lane = |lane: usize| Some(packed.sums[playing[lane]]);
        self.find(batch, sum_of_lane, |found| {
            prefetch(found.values, found.index * scale.precision.bytes());
            afterstates.push(found);
        });
        if afterstates.len() != batch.tags().len() {
            let path = self.solution.folder().solution_path();
            return Err(Error::damaged(&path, "it lacks an afterstate that play reaches"));
        }
        for ValuePlace { tag, values, index } in afterstates {
            let reward = if counts_score { batch.score(tag).into() } else { 0.0 };
            let value = scale.decode(values, index) + reward;
            let best = &mut entries[playing[Batch::lane(tag)]].value;
            *best = best.map(|best| best.max(value));
        }
        Ok(())
    }

    #[inline(always)]
    fn fill_batch(&self, boards: &[Board], newest: Mask, batch: &mut Batch, entries: &mut [Entry]) -> Result<()> {
        let game = &self.kernel.game;
        let packed = self.pack(boards);
        let follows = self.follows_afterstate(&packed, newest, batch);
        let may_start = game.may_start_with(boards[0].tile_count());
        let mut playing = Vec::with_capacity(boards.len());
        for (lane, board) in boards.iter().enumerate() {
            let is_reachable = follows[lane] || (may_start && game.is_start(board));
            if !is_reachable {
                continue;
            }
            entries[lane] = Entry { reachability: Reachability::Reachable, value: Some(game.final_value(board)) };
            if game.options().is_dead_end(board) {
                // Any move that is still legal makes the goal.
                entries[lane].value = Some(f64::from(game.slides(board).next().is_some()));
            } else if !game.is_over(board) {
                playing.push(lane);
            }
        }
        self.value_moves(&packed, &playing, batch, entries)
    }
}
