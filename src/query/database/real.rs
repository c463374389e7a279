//! A board as its user has it, beside the board that a game with large tiles sees: which tiles are large, and which way
//! up it lies.
//!
//! A board that can be read in two ways is refused, and where real play would differ there is a warning.

use crate::rules::game::{
    Board, Game, LARGE, Move, Reachability, STAND_IN_EXPONENT, Symmetry, cells_of, mask_text, tile_of,
};
use crate::sys::error::{Error, Result, ensure};

#[derive(Clone, Copy)]
pub struct RealBoard {
    pub given: Board,
    /// As the game sees it.
    pub read: Board,
    /// From the board as given to `read`.
    pub(super) orientation: Symmetry,
}

impl RealBoard {
    /// The error is `NotCovered` just if the board lies outside the formation, and then says only why.
    pub fn of(game: &Game, given: &Board) -> Result<Self> {
        let options = game.options();
        let count = options.large_count();
        let marked = given.large_cells().count_ones() as usize;
        ensure!(marked <= count, "board {given} has {marked} large tiles, written x, but {game} has {count}");
        if count == 0 || given.size() != game.size() {
            game.check_board(given)?;
            return Ok(Self::as_given(given));
        }
        let readings = given.large_readings(count);
        let Some(first) = readings.first() else {
            return Err(Error::not_covered(format!("it has fewer than the {count} tiles that are read as large")));
        };
        let large_tiles = || Self { read: *first, ..Self::as_given(given) }.large_tiles();
        let mut fitting = readings.iter().filter_map(|reading| options.orient(reading));
        let Some((read, orientation)) = fitting.next() else {
            let tiles = large_tiles().iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
            let shape = options.keep.first().map(|&mask| format!(" (keep {})", mask_text(game.size(), mask)));
            let cells = format!("the formation's cells{}", shape.unwrap_or_default());
            let why = format!("its {count} largest tiles ({tiles}) do not fill {cells} in any orientation");
            return Err(Error::not_covered(why));
        };
        ensure!(
            fitting.next().is_none(),
            "board {given}: {game} reads the {count} largest tiles as large, and it is not clear which {} is among them; write the large ones as x",
            large_tiles().last().unwrap_or(&0)
        );
        Ok(Self { given: *given, read, orientation })
    }

    /// For a board that is already as the game sees it.
    pub fn as_given(given: &Board) -> Self {
        Self { given: *given, read: *given, orientation: Symmetry::IDENTITY }
    }

    /// The tiles that are read as large, the greatest first.
    pub fn large_tiles(&self) -> Vec<u32> {
        let mut tiles: Vec<u32> = self.large_exponents().map(tile_of).collect();
        tiles.sort_unstable_by(|a, b| b.cmp(a));
        tiles
    }

    /// Those that were written as `x` have no value to give.
    fn large_exponents(&self) -> impl Iterator<Item = u8> {
        let exponents = cells_of(self.read.large_cells()).map(|cell| self.given.cells[self.orientation.source(cell)]);
        exponents.filter(|&exponent| exponent != LARGE)
    }

    /// `None` if every large tile was written as `x` or as 32768, which players type to mean "large".
    pub fn least_real_large(&self) -> Option<u32> {
        self.large_exponents().filter(|&exponent| exponent != STAND_IN_EXPONENT).min().map(tile_of)
    }

    /// The greatest tile that is among the large ones twice, 32768 aside.
    pub fn equal_large_tile(&self) -> Option<u32> {
        let is_repeated = |&exponent: &u8| self.large_exponents().filter(|&other| other == exponent).count() > 1;
        self.large_exponents().filter(|&exponent| exponent != STAND_IN_EXPONENT).filter(is_repeated).max().map(tile_of)
    }

    /// The game's own starts say nothing of how real large tiles came about, so neither does its verdict.
    pub fn reachability(&self, verdict: Reachability) -> Reachability {
        if self.least_real_large().is_some() { Reachability::Open } else { verdict }
    }

    /// Where real play would differ from the game, so that a board with fewer moves here does not pass for a lost one.
    pub fn warnings(&self, game: &Game) -> Vec<String> {
        let mut warnings = Vec::new();
        if let (Some(least), Some(goal)) = (self.large_exponents().min().map(tile_of), game.options().goal)
            && least < goal
        {
            warnings.push(format!("the large tile {least} is below the goal {goal}, so in real play it could merge"));
        }
        if let Some(tile) = self.equal_large_tile() {
            warnings.push(format!("two large tiles are {tile}, so in real play they could merge"));
        }
        let sum = self.read.tile_sum();
        let last = game.last_playable_sum();
        if sum > last && !game.is_won(&self.read) {
            warnings.push(format!("its tile sum is {sum}, and the game ends above {last}"));
        }
        if let Some(budget) = game.options().budget.filter(|&budget| self.read.tile_count() > budget) {
            warnings.push(format!("it has more tiles than the budget, {budget}"));
        }
        warnings
    }

    /// What a move on the given board is called on the one that the game sees.
    pub fn turned(&self, direction: Move) -> Move {
        self.orientation.apply_to_move(direction)
    }
}
