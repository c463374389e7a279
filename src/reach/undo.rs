//! One step back: every afterstate that a new tile and a slide turn into a given one.
//!
//! The step has two stages. An undoing says which tiles split and which kind of tile was new, and so fixes the tiles
//! of the result. Only the undoings worth trying are then realised, by placing those tiles in every way.

use super::{Prover, tiles::Tiles};
use crate::game::{Board, Game, LARGE, MAX_CELLS, Mask, Move, cells_of, subsets_of};

#[derive(Clone, Copy)]
pub struct Undoing {
    pub cost: u32,
    /// The tile sum of the earlier afterstate.
    pub sum: u32,
    direction: Move,
    /// The cells whose tiles were made by this slide.
    merged: Mask,
    new_exponent: u8,
}

pub struct Undoer {
    /// For each move, the cells that have a neighbour on that side. None, for a move that can never change a board.
    leaning: [Mask; 4],
    columns: usize,
    /// For each move and line, and each number of tiles, every set of that many of the line's cells.
    placings: [Vec<Vec<Vec<Mask>>>; 4],
}

impl Undoer {
    pub fn new(game: &Game) -> Self {
        let leaning = Move::ALL
            .map(|direction| game.lines(direction).iter().flat_map(|line| &line[1..]).map(|cell| 1 << cell).sum());
        let placings = |line: &Vec<u8>| {
            let mut by_count = vec![Vec::new(); line.len() + 1];
            subsets_of(mask_of(line)).for_each(|cells| by_count[cells.count_ones() as usize].push(cells));
            by_count
        };
        Self {
            leaning,
            columns: game.size().columns(),
            placings: Move::ALL.map(|direction| game.lines(direction).iter().map(placings).collect()),
        }
    }

    /// The sides that tiles on these cells can still be packed against, once the `decided` cells are final.
    #[inline(always)]
    fn packed_sides(&self, occupied: Mask, decided: Mask) -> u8 {
        let gaps = u32::from(decided & !occupied);
        let is_packed = |side: usize, gaps: u32| {
            u8::from((u32::from(occupied & self.leaning[side]) & gaps == 0) & (self.leaning[side] != 0)) << side
        };
        is_packed(0, gaps << 1)
            | is_packed(1, gaps >> 1)
            | is_packed(2, gaps << self.columns)
            | is_packed(3, gaps >> self.columns)
    }
}

fn mask_of(line: &[u8]) -> Mask {
    line.iter().map(|cell| 1 << cell).sum()
}

/// A line's tiles before the slide, from the side that it moved toward.
#[derive(Clone, Copy, Default)]
struct Row {
    tiles: [u8; MAX_CELLS],
    length: usize,
}

/// `None` if the tiles do not fit the line, or would merge otherwise.
fn unmerge(afterstate: &Board, line: &[u8], merged: Mask) -> Option<Row> {
    let (mut row, mut would_merge) = (Row::default(), 0);
    for &cell in line.iter().take_while(|&&cell| afterstate.cells[usize::from(cell)] != 0) {
        let splits = (merged >> cell & 1) as u8;
        let tile = afterstate.cells[usize::from(cell)] - splits;
        let end = row.length + 1 + usize::from(splits);
        if tile == would_merge || end > line.len() {
            return None;
        }
        row.tiles[row.length..end].fill(tile);
        (row.length, would_merge) = (end, if splits == 1 || tile == LARGE { 0 } else { tile });
    }
    Some(row)
}

/// The search for every set of cells that one undoing's tiles can have stood on.
struct Placing<'a, F> {
    undoer: &'a Undoer,
    direction: Move,
    rows: &'a [Row],
    /// The line of the new tile, and its place among that line's tiles.
    new: (usize, usize),
    /// Takes the cells of the earlier afterstate, and the cell of the new tile.
    visit: F,
}

impl<F: FnMut(Mask, usize)> Placing<'_, F> {
    fn place(&mut self, line: usize, occupied: Mask, decided: Mask, mut new_cell: usize) {
        let Some(by_count) = self.undoer.placings[self.direction as usize].get(line) else {
            return (self.visit)(occupied, new_cell);
        };
        let (length, decided) = (self.rows[line].length, decided | by_count[by_count.len() - 1][0]);
        for &cells in &by_count[length] {
            let mut occupied = occupied | cells;
            if line == self.new.0 {
                let ascends = matches!(self.direction, Move::Left | Move::Up);
                new_cell = cells_of(cells).nth(if ascends { self.new.1 } else { length - 1 - self.new.1 }).unwrap_or(0);
                occupied &= !(1 << new_cell);
            }
            if self.undoer.packed_sides(occupied, decided) != 0 {
                self.place(line + 1, occupied, decided, new_cell);
            }
        }
    }
}

impl Prover {
    /// The undoings of an afterstate whose tiles can occur.
    pub(super) fn undoings(&self, afterstate: &Board) -> Vec<Undoing> {
        self.undoings_up_to(afterstate, u32::MAX)
    }

    /// Those among them with at most this many merges.
    pub(super) fn undoings_up_to(&self, afterstate: &Board, merges: u32) -> Vec<Undoing> {
        let (game, sum, tiles) = (&self.game, afterstate.tile_sum(), Tiles::of(afterstate));
        let (sides, splittable) = (
            self.undoer.packed_sides(afterstate.occupied(), Mask::MAX),
            afterstate.cells_where(|e| e > 1 && e != LARGE),
        );
        let (mut undoings, mut choices, mut longer) =
            (Vec::with_capacity(128), Vec::with_capacity(64), Vec::with_capacity(64));
        for direction in Move::ALL.into_iter().filter(|&direction| sides >> direction as u8 & 1 == 1) {
            choices.clear();
            choices.push(0);
            for line in game.lines(direction) {
                let subsets = subsets_of(splittable & mask_of(line));
                longer.clear();
                for merged in subsets
                    .filter(|&merged| merged.count_ones() <= merges && unmerge(afterstate, line, merged).is_some())
                {
                    longer.extend(
                        choices.iter().map(|earlier| earlier | merged).filter(|all: &Mask| all.count_ones() <= merges),
                    );
                }
                std::mem::swap(&mut choices, &mut longer);
            }
            for &merged in &choices {
                let mut tiles = tiles;
                cells_of(merged).for_each(|cell| tiles.split(afterstate.cells[cell]));
                for new_exponent in game.new_exponents() {
                    if let Some(cost) = tiles.without(new_exponent).and_then(|earlier| self.tiles.cost(&earlier).ok()) {
                        undoings.push(Undoing {
                            cost,
                            sum: sum - (1 << new_exponent),
                            direction,
                            merged,
                            new_exponent,
                        });
                    }
                }
            }
        }
        undoings
    }

    /// Hands `visit` each position that an undoing allows, and the afterstate before it.
    pub(super) fn realize(&self, afterstate: &Board, undoing: &Undoing, mut visit: impl FnMut(Board, Board)) {
        let (game, lines) = (&self.game, self.game.lines(undoing.direction));
        let mut rows = [Row::default(); MAX_CELLS];
        for (row, line) in rows.iter_mut().zip(lines) {
            *row = unmerge(afterstate, line, undoing.merged).unwrap_or_default();
        }
        let mut visit = |occupied: Mask, new_cell: usize| {
            let mut position = Board::empty(game.size());
            for (line, row) in lines.iter().zip(&rows).filter(|(_, row)| row.length > 0) {
                let mut placed = 0;
                for &cell in line {
                    let holds = ((occupied | 1 << new_cell) >> cell & 1) as u8;
                    position.cells[usize::from(cell) % MAX_CELLS] = row.tiles[placed % MAX_CELLS] * holds;
                    placed += usize::from(holds);
                }
            }
            let before = position.with(new_cell, 0);
            if position != *afterstate && occupied != 0 && !game.is_over(&position) && game.allows_afterstate(&before) {
                visit(position, before);
            }
        };
        for (line, row) in rows[..lines.len()].iter().enumerate() {
            for index in (0..row.length).filter(|&index| row.tiles[index] == undoing.new_exponent) {
                let mut placing = Placing {
                    undoer: &self.undoer,
                    direction: undoing.direction,
                    rows: &rows,
                    new: (line, index),
                    visit: &mut visit,
                };
                placing.place(0, 0, 0, 0);
            }
        }
    }

    /// Whether equal neighbours rule out every slide that could have made this afterstate. Of two, one must have been
    /// made by that slide, which takes a tile that can split and a cell of room.
    fn is_stuck(&self, afterstate: &Board) -> bool {
        let line_is_stuck = |line: &Vec<u8>| {
            let (mut room, mut unmatched) = (line.len() as i32, 0);
            for tile in line.iter().map(|&cell| afterstate.cells[usize::from(cell)]).take_while(|&tile| tile != 0) {
                let is_pair = tile == unmatched && tile != LARGE;
                room -= if is_pair && tile == 1 { MAX_CELLS as i32 } else { 1 + i32::from(is_pair) };
                unmatched = if is_pair { 0 } else { tile };
            }
            room < 0
        };
        let sides = self.undoer.packed_sides(afterstate.occupied(), Mask::MAX);
        Move::ALL
            .into_iter()
            .all(|direction| sides >> direction as u8 & 1 == 0 || self.game.lines(direction).iter().any(line_is_stuck))
    }

    /// The canonical afterstates that an undoing leads back to, some more than once.
    pub(super) fn earlier(&self, afterstate: &Board, undoing: &Undoing, mut visit: impl FnMut(Board)) {
        self.realize(afterstate, undoing, |_, before| {
            if !self.is_stuck(&before) {
                visit(self.game.canonical(&before))
            }
        });
    }
}
