//! Which database has something to say of a move in a real game.

use super::{BoundedAnswer, Database, Databases, Fit, Question, Reading};
use crate::error::{ErrorKind, Result};
use crate::game::{Board, Game, Move, STAND_IN_EXPONENT};

/// Why a game's values say nothing of a real position, from the farthest miss to the nearest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Misfit {
    Outside,
    /// Early in a game, small tiles can fall into a formation's shape by chance.
    SmallLargeTiles,
    Won,
    PastHorizon,
    MergingLargeTiles,
    /// Every move breaks the formation or the budget.
    NoMove,
}

impl Misfit {
    /// `None` if the game's rules are those of real play here.
    pub fn of(game: &Game, position: &Board) -> Option<Self> {
        let Ok(Fit::Inside(reading)) = Reading::of(game, position) else { return Some(Self::Outside) };
        let least_large = reading.large_tiles.last().copied().unwrap_or(u32::MAX);
        if game.options().goal_exponent().is_some_and(|goal| least_large.ilog2() < goal) {
            Some(Self::SmallLargeTiles)
        } else if game.is_won(&reading.board) {
            Some(Self::Won)
        } else if game.is_over(&reading.board) {
            Some(Self::PastHorizon)
        } else if can_merge_large_tiles(game, position, &reading) {
            Some(Self::MergingLargeTiles)
        } else {
            game.slides(&reading.board).next().is_none().then_some(Self::NoMove)
        }
    }
}

fn can_merge_large_tiles(game: &Game, position: &Board, reading: &Reading) -> bool {
    if reading.large_tiles.is_empty() {
        return false;
    }
    let turned = reading.orientation.apply(position);
    let real = turned.with_large(turned.cells_where(|exponent| exponent == STAND_IN_EXPONENT));
    let differs =
        |direction| game.slide_freely(&real, direction).score != game.slide_freely(&reading.board, direction).score;
    Move::ALL.into_iter().any(differs)
}

impl<'a> Databases<'a> {
    /// Those whose games fit a real position.
    pub fn fitting(&self, position: &Board) -> Vec<&'a Database> {
        let mut fitting = self.of_size(position.size());
        fitting.retain(|database| Misfit::of(database.game(), position).is_none());
        fitting
    }

    /// The most useful answer that tells a position's moves apart. `None` if no database covers it.
    pub fn guide(&self, position: &Board, question: Question) -> Result<Option<(&'a Database, BoundedAnswer)>> {
        let answers = match super::shelf::answers_of(&self.fitting(position), position, question) {
            Err(error) if matches!(error.kind(), ErrorKind::NotCovered | ErrorKind::Invalid) => return Ok(None),
            answers => answers?,
        };
        let has_move = |answer: &BoundedAnswer| answer.valuation.best.is_some() || !answer.valuation.is_exact();
        Ok(answers.into_iter().find(|(_, answer)| has_move(answer)))
    }
}
