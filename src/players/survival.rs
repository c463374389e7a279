//! A player that cares for staying alive, and not for score. It uses no chance.

use super::{Player, best_by};
use crate::error::Result;
use crate::game::{Board, Game, Move};

/// Looks 2 to 5 moves ahead, deeper as the board fills, and makes the move least likely to end the game. Most moves
/// are equally safe, and then it expects the most empty cells after one more.
pub struct Survival;

/// How many more tiles the board can take.
fn room(game: &Game, afterstate: &Board) -> u32 {
    let empty = game.empty_cells(afterstate).count_ones();
    game.options().budget.map_or(empty, |budget| empty.min(budget.saturating_sub(afterstate.tile_count()) as u32))
}

/// The least chance of being stuck within `moves` more moves.
fn risk(game: &Game, afterstate: &Board, moves: u32) -> f64 {
    // A move adds one tile, and a board with room to spare can move.
    let is_safe = || room(game, afterstate) > moves && game.options().keep.is_empty();
    if moves == 0 || is_safe() || game.is_won(afterstate) {
        return 0.0;
    }
    game.spawns(afterstate).map(|(position, chance)| chance * least_risk(game, &position, moves)).sum()
}

/// The same for a position, whose own move is the first of them.
fn least_risk(game: &Game, position: &Board, moves: u32) -> f64 {
    let mut least = 1.0f64;
    for (_, slide) in game.slides(position) {
        least = least.min(risk(game, &slide.afterstate, moves - 1));
        if least == 0.0 {
            break;
        }
    }
    least
}

/// The expected room after a new tile and the move that leaves the most.
fn later_room(game: &Game, afterstate: &Board) -> f64 {
    let most_room =
        |position: &Board| game.slides(position).map(|(_, next)| room(game, &next.afterstate)).max().unwrap_or(0);
    game.spawns(afterstate).map(|(position, chance)| chance * f64::from(most_room(&position))).sum()
}

impl Player for Survival {
    fn choose(&self, game: &Game, position: &Board, _: u64) -> Result<Move> {
        let moves = (5 - room(game, position).min(6) / 2).max(2);
        best_by(game, position, |_, slide| {
            let safety = -risk(game, &slide.afterstate, moves);
            (safety, later_room(game, &slide.afterstate))
        })
    }

    fn policy_seconds(&self) -> Option<f64> {
        Some(100e-6)
    }
}
