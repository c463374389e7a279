//! Where play begins.

use super::{Board, Game, cells_of};
use crate::error::{Result, ensure};
use crate::units::grouped;

const MAX_ARRANGEMENTS: u64 = 10_000_000;

impl Game {
    /// The positions that play starts from, each with its chance. A position may be listed twice.
    /// Empty where the start is given as afterstates.
    pub(crate) fn start_positions(&self) -> Vec<(Board, f64)> {
        let options = self.options();
        if options.given_starts().next().is_none() {
            let empty = Board::empty(self.size());
            let two_tiles = |(first, chance): (Board, f64)| -> Vec<_> {
                self.spawns(&first).map(|(position, next)| (position, chance * next)).collect()
            };
            return self.spawns(&empty).flat_map(two_tiles).collect();
        }
        let share = 1.0 / options.from.len() as f64;
        let starts_of = |from: &Board| {
            let boards = if options.any_arrangement { self.arrangements(from) } else { vec![*from] };
            let chance = share / boards.len() as f64;
            boards.into_iter().map(move |board| (board, chance))
        };
        options.from.iter().flat_map(starts_of).collect()
    }

    /// The afterstates that play starts from, each with its chance.
    pub(crate) fn start_afterstates(&self) -> Vec<(Board, f64)> {
        let after = &self.options().after;
        after.iter().map(|&board| (board, 1.0 / after.len() as f64)).collect()
    }

    /// The positions of the first move, each with its chance, however the start is given.
    pub(crate) fn first_positions(&self) -> Vec<(Board, f64)> {
        let mut positions = self.start_positions();
        for (afterstate, chance) in self.start_afterstates() {
            positions.extend(self.spawns(&afterstate).map(|(position, next)| (position, chance * next)));
        }
        positions
    }

    /// Whether a position is a start, or the image of one.
    pub(crate) fn is_start(&self, position: &Board) -> bool {
        let options = self.options();
        if options.given_starts().next().is_none() {
            return position.tile_count() == 2 && self.before_spawn(position).count() == 2;
        }
        if options.any_arrangement {
            return options.keeps_formation(position)
                && options.from.iter().any(|from| sorted(from) == sorted(position));
        }
        self.is_among(&options.from, position)
    }

    /// Whether any start position has this many tiles.
    pub(crate) fn may_start_with(&self, tiles: usize) -> bool {
        let options = self.options();
        if options.given_starts().next().is_none() {
            tiles == 2
        } else {
            options.from.iter().any(|start| start.tile_count() == tiles)
        }
    }

    pub(crate) fn is_start_afterstate(&self, afterstate: &Board) -> bool {
        self.is_among(&self.options().after, afterstate)
    }

    fn is_among(&self, starts: &[Board], board: &Board) -> bool {
        let same =
            |start: &Board| start.tile_sum() == board.tile_sum() && self.canonical(start) == self.canonical(board);
        starts.iter().any(same)
    }

    pub(super) fn check_arrangements(&self) -> Result<()> {
        let options = self.options();
        for from in options.from.iter().filter(|_| options.any_arrangement) {
            let factorial = |n: usize| (1..=n as u64).product::<u64>();
            let tiles = self.open_tiles(from);
            let count =
                tiles.chunk_by(|a, b| a == b).fold(factorial(tiles.len()), |count, run| count / factorial(run.len()));
            ensure!(
                count <= MAX_ARRANGEMENTS,
                "any_arrangement gives {} starts for {from}; the limit is {}",
                grouped(count),
                grouped(MAX_ARRANGEMENTS)
            );
        }
        Ok(())
    }

    /// What the cells outside the walls hold, in ascending order.
    fn open_tiles(&self, board: &Board) -> Vec<u8> {
        let mut tiles: Vec<u8> = cells_of(self.options().open_cells()).map(|cell| board.cells[cell]).collect();
        tiles.sort_unstable();
        tiles
    }

    /// Every arrangement of a board's tiles that keeps the formation.
    fn arrangements(&self, board: &Board) -> Vec<Board> {
        let mut tiles = self.open_tiles(board);
        let mut boards = Vec::new();
        loop {
            let cells = cells_of(self.options().open_cells());
            let arranged = cells.zip(&tiles).fold(*board, |board, (cell, &tile)| board.with(cell, tile));
            if self.options().keeps_formation(&arranged) {
                boards.push(arranged);
            }
            let Some(pivot) = tiles.windows(2).rposition(|pair| pair[0] < pair[1]) else { return boards };
            tiles[pivot + 1..].reverse();
            let next_greater = pivot + 1 + tiles[pivot + 1..].partition_point(|&tile| tile <= tiles[pivot]);
            tiles.swap(pivot, next_greater);
        }
    }
}

fn sorted(board: &Board) -> [u8; 16] {
    let mut cells = board.cells;
    cells.sort_unstable();
    cells
}
