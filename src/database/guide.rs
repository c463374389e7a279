//! Which database has something to say of a move in a real game.

use super::{BoundedAnswer, Database, Databases, Fit, Question, Reading};
use crate::error::{ErrorKind, Result};
use crate::game::Board;

impl<'a> Databases<'a> {
    /// The most useful answer that tells a position's moves apart. `None` if no database covers it.
    pub fn guide(&self, position: &Board, question: Question) -> Result<Option<(&'a Database, BoundedAnswer)>> {
        let fitting: Vec<&Database> = self.of_size(position.size());
        let applying: Vec<&Database> = fitting.into_iter().filter(|database| applies(database, position)).collect();
        let answers = match super::shelf::answers_of(&applying, position, question) {
            Err(error) if matches!(error.kind(), ErrorKind::NotCovered | ErrorKind::Invalid) => return Ok(None),
            answers => answers?,
        };
        let has_move = |answer: &BoundedAnswer| answer.valuation.best.is_some() || !answer.valuation.is_exact();
        Ok(answers.into_iter().find(|(_, answer)| has_move(answer)))
    }
}

/// Early in a game, small tiles can fall into a formation's shape by chance. Its answer then says nothing of the move.
fn applies(database: &Database, position: &Board) -> bool {
    let game = database.game();
    let Ok(Fit::Inside(reading)) = Reading::of(game, position) else { return false };
    reading.large_tiles.last().is_none_or(|&least| Some(least) >= game.options().goal)
}
