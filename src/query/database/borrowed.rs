//! One table's policy, played in any game of its size.

use super::{Database, Question};
use crate::play::players::{Player, evenly};
use crate::rules::game::{Board, Game, Move};
use crate::sys::error::{Result, ensure};
use rayon::prelude::*;
use std::borrow::Borrow;

/// Makes any of a table's best moves, each as often. Where it has none that the game allows, it makes any legal move.
pub struct BorrowedPolicy<D> {
    lender: D,
    is_symmetric: bool,
}

impl<D: Borrow<Database>> BorrowedPolicy<D> {
    pub fn new(lender: D, game: &Game) -> Result<Self> {
        let database = lender.borrow();
        let own = database.finished_table()?.game();
        let name = database.name();
        ensure!(own.size() == game.size(), "{name} is of {}, and the game is {}", own.size(), game.size());
        let [own_large, large] = [own, game].map(|game| game.options().large_count());
        ensure!(own_large == large, "{name} has {own_large} large tiles, and the game has {large}");
        let is_symmetric = game.symmetries().iter().all(|symmetry| own.symmetries().contains(symmetry));
        Ok(Self { lender, is_symmetric })
    }

    /// The table's best moves, as far as they are legal in `game`.
    pub fn favourites(&self, game: &Game, position: &Board) -> Result<Vec<Move>> {
        let database = self.lender.borrow();
        let table = database.finished_table()?;
        let mut moves = if table.is_whole() {
            table.scale().best_moves(database.moves_of(position, Question::POSITION)?).collect()
        } else {
            database.ask(position, Question::POSITION)?.valuation.moves_to_play().to_vec()
        };
        moves.retain(|&direction| game.slide(position, direction).is_some());
        Ok(moves)
    }

    fn choices(&self, game: &Game, position: &Board) -> Result<Vec<Move>> {
        let favourites = self.favourites(game, position)?;
        let legal = || game.slides(position).map(|(direction, _)| direction).collect();
        Ok(if favourites.is_empty() { legal() } else { favourites })
    }
}

impl<D: Borrow<Database> + Sync> Player for BorrowedPolicy<D> {
    fn choose(&self, game: &Game, position: &Board, seed: u64) -> Result<Move> {
        let choices = self.choices(game, position)?;
        ensure!(!choices.is_empty(), "board {position} has no legal move");
        Ok(choices[(seed % choices.len() as u64) as usize])
    }

    fn policy(&self, game: &Game, positions: &[Board]) -> Result<Vec<[f64; 4]>> {
        positions.par_iter().map(|position| Ok(evenly(&self.choices(game, position)?))).collect()
    }

    fn is_symmetric(&self) -> bool {
        self.is_symmetric
    }
}
