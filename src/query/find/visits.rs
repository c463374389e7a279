//! The chance that best play visits each board. Play is followed up through the layers, in step with the search.

use crate::engine::flow::Crowd;
use crate::play::players::{Optimal, Player, evenly};
use crate::query::analysis::Pursuit;
use crate::rules::game::{Board, Game, Move};
use crate::storage::{Side, Table};
use crate::sys::control::Job;
use crate::sys::error::Result;
use rayon::prelude::*;

/// Equally good moves share the chance, so a board's images are all visited as often.
struct EvenlyBest<'a>(&'a dyn Table);

impl Player for EvenlyBest<'_> {
    fn choose(&self, game: &Game, position: &Board, seed: u64) -> Result<Move> {
        Optimal(self.0).choose(game, position, seed)
    }

    fn policy(&self, _: &Game, positions: &[Board]) -> Result<Vec<[f64; 4]>> {
        let policy_at = |position| {
            let moves = self.0.stored_moves(position)?;
            let best = moves.legal().filter(|&(_, value)| Some(value) == moves.greatest());
            Ok(evenly(&best.map(|(direction, _)| direction).collect::<Vec<_>>()))
        };
        positions.par_iter().map(policy_at).collect()
    }
}

pub struct BestPlay<'a> {
    table: &'a dyn Table,
    side: Side,
    pursuit: Pursuit<'a, f64>,
    /// Those of the last layer that was played.
    positions: Option<Crowd<Board, f64>>,
}

impl<'a> BestPlay<'a> {
    pub fn new(table: &'a dyn Table, side: Side, job: &'a Job) -> Self {
        let game = table.game();
        let pursuit = Pursuit::new(game, true, [game.start_positions(), game.start_afterstates()], job);
        Self { table, side, pursuit, positions: None }
    }

    /// Tile sums must come in ascending order. `check` is called before each layer.
    pub fn play_through(&mut self, last_sum: u32, check: impl Fn() -> Result<()>) -> Result<()> {
        while let Some(sum) = self.pursuit.next_sum().filter(|&sum| sum <= last_sum) {
            check()?;
            self.positions = Some(self.pursuit.play_layer(sum, &EvenlyBest(self.table))?.positions);
        }
        Ok(())
    }

    /// That of all the images of a board, which is in the layer that play has come to.
    pub fn chance_of_class(&self, board: &Board) -> f64 {
        let met = match self.side {
            Side::Positions => self.positions.as_ref(),
            Side::Afterstates => self.pursuit.afterstates(board.tile_sum()),
        };
        let class = self.table.game().canonical(board);
        met.and_then(|met| Some(met.chances[met.boards.binary_search(&class).ok()?])).unwrap_or(0.0)
    }
}
