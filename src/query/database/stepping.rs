//! Going from one position of a formation's table to another.
//!
//! Large tiles have no rank. So the order is by the sum of the small tiles, and then that of a dictionary, with the
//! large tiles left as they lie. Neighbours then share a layer, and need few blocks of the table.

use super::RealBoard;
use crate::rules::game::{Board, Dice, Reachability, STAND_IN_EXPONENT, cells_of, tile_of};
use crate::storage::{MoveLookup, Table};
use crate::sys::error::{Error, Result};
use rand::seq::{IndexedRandom, SliceRandom};

/// A walk through the boards that have one board's large tiles.
pub struct FormationWalk<'a> {
    table: &'a dyn Table,
    from: RealBoard,
    /// The cells of the small tiles.
    cells: Vec<usize>,
    /// The greatest exponent of a small tile.
    top: u8,
    is_forward: bool,
}

impl<'a> FormationWalk<'a> {
    pub fn new(table: &'a dyn Table, from: RealBoard, is_forward: bool) -> Self {
        let options = table.game().options();
        let large = from.turned_back(&from.read).large_cells();
        let least_large = cells_of(large).map(|cell| from.given.cells[cell]).fold(STAND_IN_EXPONENT, u8::min);
        let top = options.goal_exponent().map_or(u8::MAX, |goal| goal as u8).min(least_large - 1);
        Self { table, from, cells: cells_of(options.open_cells() & !large).collect(), top, is_forward }
    }

    /// The last position is followed by the first.
    pub fn next(&self, is_over: &dyn Fn() -> bool) -> Result<Board> {
        let sum = self.from.read.tile_sum();
        self.first_stored(self.after(&self.from.given, sum), sum, is_over)
    }

    /// Every layer is as likely.
    pub fn random(&self, dice: &mut Dice, is_over: &dyn Fn() -> bool) -> Result<Board> {
        let sum = self.table.sums().choose(dice).copied().unwrap_or(0);
        let mut exponents = self.exponents();
        let shuffled = || {
            exponents.shuffle(dice);
            exponents.clone()
        };
        self.first_stored(self.filled(self.from.given, 0, sum, shuffled), sum, is_over)
    }

    /// Looks from a board of this layer on, through all the others, and then through this one from its start.
    fn first_stored(&self, first: Option<Board>, sum: u32, is_over: &dyn Fn() -> bool) -> Result<Board> {
        let mut sums = self.table.sums().to_vec();
        let earlier = sums.partition_point(|&other| other < sum || self.is_forward && other == sum);
        sums.rotate_left(earlier);
        if !self.is_forward {
            sums.reverse();
        }
        let layers = sums.into_iter().map(|sum| (self.filled(self.from.given, 0, sum, || self.exponents()), sum));
        for (first, sum) in [(first, sum)].into_iter().chain(layers) {
            for board in std::iter::successors(first, |board| self.after(board, sum)) {
                if self.is_stored(&board)? {
                    return Ok(board);
                }
                if is_over() {
                    return Err(Error::not_covered("the table has no position near this one"));
                }
            }
        }
        Err(Error::not_covered("the table has no position with the large tiles on these cells"))
    }

    fn is_stored(&self, board: &Board) -> Result<bool> {
        let game = self.table.game();
        let position = RealBoard::of(game, board)?.read;
        if game.slides(&position).next().is_none() {
            return Ok(false);
        }
        Ok(match self.table.reaches(&position)? {
            Reachability::Open => matches!(self.table.moves(&position)?, MoveLookup::Stored(_)),
            settled => settled == Reachability::Reachable,
        })
    }

    /// In the order of the walk.
    fn exponents(&self) -> Vec<u8> {
        if self.is_forward { (0..=self.top).collect() } else { (0..=self.top).rev().collect() }
    }

    /// The next board whose small tiles have this sum.
    fn after(&self, board: &Board, sum: u32) -> Option<Board> {
        (0..self.cells.len()).rev().find_map(|place| {
            let cell = self.cells[place];
            let before: u32 = self.cells[..place].iter().map(|&cell| tile_of(board.cells[cell])).sum();
            let mut later = self.exponents().into_iter().skip_while(|&exponent| exponent != board.cells[cell]).skip(1);
            later.find_map(|exponent| {
                let rest = sum.checked_sub(before + tile_of(exponent))?;
                self.filled(board.with(cell, exponent), place + 1, rest, || self.exponents())
            })
        })
    }

    /// Spreads a sum over the cells from `first` on. Each takes the first of its `choices` that leaves the rest room.
    fn filled(
        &self,
        mut board: Board,
        first: usize,
        mut sum: u32,
        mut choices: impl FnMut() -> Vec<u8>,
    ) -> Option<Board> {
        for (place, &cell) in self.cells.iter().enumerate().skip(first) {
            let later_cells = (self.cells.len() - place - 1) as u32;
            let fits = |rest: u32| (rest >> self.top) + (rest % (1 << self.top)).count_ones() <= later_cells;
            let exponent =
                choices().into_iter().find(|&exponent| sum.checked_sub(tile_of(exponent)).is_some_and(fits))?;
            board.cells[cell] = exponent;
            sum -= tile_of(exponent);
        }
        (sum == 0).then_some(board)
    }
}
