use super::{Player, best_by};
use crate::error::Result;
use crate::game::{Board, Game, Move};

/// Looks 2 to 5 moves ahead, deeper as the board fills, and makes the move least likely to end the game. Most moves
/// are equally safe, and then it expects the most empty cells after one more.
pub struct Survival;

fn room(game: &Game, afterstate: &Board) -> u32 {
    let empty = game.empty_cells(afterstate).count_ones();
    game.options().budget.map_or(empty, |budget| empty.min(budget.saturating_sub(afterstate.tile_count()) as u32))
}

/// The least chance of being stuck within `moves` more moves.
fn risk(game: &Game, afterstate: &Board, moves: u32) -> f64 {
    // A move adds one tile, and a board with room to spare can move.
    if moves == 0 || room(game, afterstate) > moves && game.options().keep.is_empty() || game.is_won(afterstate) {
        return 0.0;
    }
    let least_risk = |position: &Board| {
        let mut least = 1.0f64;
        for (_, slide) in game.slides(position) {
            least = least.min(risk(game, &slide.afterstate, moves - 1));
            if least == 0.0 {
                break;
            }
        }
        least
    };
    game.spawns(afterstate).map(|(position, chance)| chance * least_risk(&position)).sum()
}

impl Player for Survival {
    fn choose(&self, game: &Game, position: &Board, _: u64) -> Result<Move> {
        let moves = (5 - room(game, position).min(6) / 2).max(2);
        best_by(game, position, |_, slide| {
            let most_room = |position: &Board| {
                game.slides(position).map(|(_, next)| room(game, &next.afterstate)).max().unwrap_or(0)
            };
            let later_room: f64 =
                game.spawns(&slide.afterstate).map(|(position, chance)| chance * f64::from(most_room(&position))).sum();
            (-risk(game, &slide.afterstate, moves), later_room)
        })
    }

    fn policy_seconds(&self) -> Option<f64> {
        Some(100e-6)
    }
}
