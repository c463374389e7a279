//! One step back: every afterstate that a new tile and a slide turn into a given one.
//!
//! The step has two stages. An undoing says which tiles split and which kind of tile was new, and so fixes the tiles
//! of the result. Only the undoings worth trying are then realised, by placing those tiles in every way.

use super::{Prover, tiles::Tiles};
use crate::game::{Board, Game, LARGE, MAX_CELLS, Mask, Move, cells_of};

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
}

impl Undoer {
    pub fn new(game: &Game) -> Self {
        let leaning = Move::ALL
            .map(|direction| game.lines(direction).iter().flat_map(|line| &line[1..]).map(|cell| 1 << cell).sum());
        Self { leaning, columns: game.size().columns() }
    }

    /// The sides that tiles on these cells can still be packed against, once the `decided` cells are final.
    fn packed_sides(&self, occupied: Mask, decided: Mask) -> u8 {
        let [left, right, up, down] = self.leaning.map(|cells| u32::from(occupied & cells));
        let supports = [left >> 1, right << 1, up >> self.columns, down << self.columns];
        let gaps = u32::from(decided & !occupied);
        (0..4).map(|side| u8::from(supports[side] & gaps == 0 && self.leaning[side] != 0) << side).sum()
    }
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

/// The search for every position of one undoing.
struct Placing<'a, F> {
    undoer: &'a Undoer,
    lines: &'a [Vec<u8>],
    rows: &'a [Row],
    /// The line of the new tile, and its place among that line's tiles.
    new: (usize, usize),
    /// Takes the position, and the cell of its new tile.
    visit: F,
}

impl<F: FnMut(Board, usize)> Placing<'_, F> {
    fn place(&mut self, line: usize, position: Board, occupied: Mask, decided: Mask, new_cell: usize) {
        let Some(cells) = self.lines.get(line) else { return (self.visit)(position, new_cell) };
        let (row, decided) = (&self.rows[line], cells.iter().fold(decided, |decided, cell| decided | 1 << cell));
        let mut places = (1u32 << row.length) - 1;
        while places >> cells.len() == 0 {
            let (mut position, mut occupied, mut new_cell) = (position, occupied, new_cell);
            for (index, place) in cells_of(places as Mask).enumerate() {
                let cell = usize::from(cells[place]);
                position.cells[cell] = row.tiles[index];
                if self.new == (line, index) {
                    new_cell = cell;
                } else {
                    occupied |= 1 << cell;
                }
            }
            if self.undoer.packed_sides(occupied, decided) != 0 {
                self.place(line + 1, position, occupied, decided, new_cell);
            }
            if places == 0 {
                break;
            }
            // The next number with as many set bits.
            let carried = places + (places & places.wrapping_neg());
            places = carried | (places ^ carried) >> (2 + places.trailing_zeros());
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
                let cells = splittable & line.iter().map(|cell| 1 << cell).sum::<Mask>();
                let subsets =
                    std::iter::successors(Some(cells), |&subset| subset.checked_sub(1).map(|less| less & cells));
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
        let mut visit = |position: Board, new_cell: usize| {
            let before = position.with(new_cell, 0);
            if position != *afterstate
                && undoing.sum + u32::from(before.large_cells()) > 0
                && !game.is_over(&position)
                && game.allows_afterstate(&before)
            {
                visit(position, before);
            }
        };
        for (line, row) in rows[..lines.len()].iter().enumerate() {
            for index in (0..row.length).filter(|&index| row.tiles[index] == undoing.new_exponent) {
                let mut placing =
                    Placing { undoer: &self.undoer, lines, rows: &rows, new: (line, index), visit: &mut visit };
                placing.place(0, Board::empty(game.size()), 0, 0, 0);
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
