//! Expectimax on packed boards, down to a network's estimates. For the score, it gives the bits of `depth.rs`.
//!
//! An afterstate's positions are one batch of the kernel, and their afterstates one batch of lookups.

use super::{OpenCells, UNITS_PER_POINT, units};
use crate::rules::game::{Horizon, MAX_CELLS};
use crate::rules::kernel::{Batch, Kernel};
use crate::sys::control::lock;
use std::sync::Mutex;

const TABLE_BITS: u32 = 15;
/// Odd, and about 2^64 ÷ the golden ratio.
const HASH_FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;
const MAX_POSITIONS: usize = 2 * MAX_CELLS;

/// What a search ends in.
pub trait Leaves {
    const COUNTS_MERGES: bool;
    /// If there is one, only the moves that look nearly best are searched: it gives the least estimate that is, from
    /// the best. The rare new 4s are then searched a move less.
    const NEARLY_BEST: Option<fn(i32) -> i32> = None;

    /// Appends the estimate of each afterstate.
    fn value_all(&self, afterstates: &[u64], room: &mut SearchRoom, values: &mut Vec<i32>);
}

/// For what estimates are made from.
#[derive(Default)]
pub struct SearchRoom {
    pub(super) indices: Vec<u32>,
    pub(super) safeties: Vec<f32>,
}

/// What a search needs at one depth. It can serve any search with the same leaves.
pub struct SearchLevel {
    /// The transposition table: afterstates and their values. The newest takes the place.
    known: Vec<(u64, i32)>,
    batch: Box<Batch>,
    values: Vec<i32>,
    room: SearchRoom,
}

impl SearchLevel {
    fn new() -> Self {
        // A full board is no afterstate.
        let known = vec![(u64::MAX, 0); 1 << TABLE_BITS];
        Self { known, batch: Batch::new(), values: Vec::new(), room: SearchRoom::default() }
    }
}

/// What searches that have ended leave for the next.
#[derive(Default)]
pub struct IdleLevels(Mutex<Vec<Vec<SearchLevel>>>);

impl IdleLevels {
    pub fn lend<T>(&self, count: u32, search: impl FnOnce(&mut [SearchLevel]) -> T) -> T {
        let mut levels = lock(&self.0).pop().unwrap_or_default();
        levels.resize_with(levels.len().max(count as usize), SearchLevel::new);
        let found = search(&mut levels[..count as usize]);
        lock(&self.0).push(levels);
        found
    }
}

pub struct PackedSearch<'a, L> {
    leaves: &'a L,
    kernel: &'a Kernel,
    open_cells: OpenCells,
    /// Once this is true, values are meaningless and come at once.
    is_over: &'a dyn Fn() -> bool,
}

impl<'a, L: Leaves> PackedSearch<'a, L> {
    pub fn new(leaves: &'a L, kernel: &'a Kernel, is_over: &'a dyn Fn() -> bool) -> Self {
        Self { leaves, kernel, open_cells: OpenCells::new(kernel.game.options().open_cells()), is_over }
    }

    /// An afterstate's value in units, with as many more moves as there are levels.
    pub fn value(&self, afterstate: u64, levels: &mut [SearchLevel]) -> i32 {
        let (level, deeper) = levels.split_last_mut().expect("a search makes a move");
        let place = (afterstate.wrapping_mul(HASH_FACTOR) >> (u64::BITS - TABLE_BITS)) as usize;
        let (owner, known) = level.known[place];
        if owner == afterstate {
            return known;
        }
        let was_cut_short = |deeper: &[SearchLevel]| !deeper.is_empty() && (self.is_over)();
        if was_cut_short(deeper) {
            return 0;
        }
        let value = self.expand(afterstate, level, deeper);
        if !was_cut_short(deeper) {
            level.known[place] = (afterstate, value);
        }
        value
    }

    fn expand(&self, afterstate: u64, level: &mut SearchLevel, deeper: &mut [SearchLevel]) -> i32 {
        let SearchLevel { batch, values, room, .. } = level;
        let empty = self.open_cells.empty_cells(afterstate);
        let cells = empty.count_ones() as usize;

        // The positions with a new 2 come first, and then those with a new 4.
        let mut positions = [0; MAX_POSITIONS];
        for index in 0..cells {
            let two = OpenCells::nth_cell(empty, index);
            positions[index] = afterstate | two;
            positions[cells + index] = afterstate | two << 1;
        }
        self.kernel.slides(&positions[..2 * cells], Horizon::Ahead, L::COUNTS_MERGES, batch);

        values.clear();
        if deeper.is_empty() {
            self.leaves.value_all(batch.targets(), room, values);
        } else if let Some(nearly_best) = L::NEARLY_BEST {
            self.leaves.value_all(batch.targets(), room, values);
            let best = Self::best_values(batch, values);
            for ((&tag, &next), value) in batch.tags().iter().zip(batch.targets()).zip(values.iter_mut()) {
                let lane = Batch::lane(tag);
                let depth = deeper.len() - usize::from(lane >= cells);
                if *value < nearly_best(best[lane]) {
                    *value = 0;
                } else if depth > 0 {
                    *value = self.value(next, &mut deeper[..depth]);
                }
            }
        } else {
            values.extend(batch.targets().iter().map(|&next| self.value(next, deeper)));
        }
        let best = Self::best_values(batch, values);
        let total = |first: usize| best[first..first + cells].iter().map(|&units| super::points(units)).sum();
        units(self.kernel.game.expectation([total(0), total(cells)], cells as f64))
    }

    /// For each position, that of its best move.
    #[inline(always)]
    fn best_values(batch: &Batch, values: &[i32]) -> [i32; MAX_POSITIONS] {
        let mut best = [0; MAX_POSITIONS];
        for (&tag, &value) in batch.tags().iter().zip(values) {
            let reward = if L::COUNTS_MERGES { batch.score(tag) as i32 * UNITS_PER_POINT } else { 0 };
            let best = &mut best[Batch::lane(tag)];
            *best = (*best).max(reward + value);
        }
        best
    }
}
