//! Players that care for staying alive. They use no chance.
//!
//! Each looks 2 to 5 moves ahead, deeper as the board fills, and makes the move least likely to end the game. Most
//! moves are equally safe, so what a player makes of that decides its strength.

use super::{Player, best_by};
use crate::error::Result;
use crate::game::{Board, Game, Move, Slide};
use rustc_hash::FxHashMap;

/// Each more empty cell is taken to make the end this much less likely.
const RISK_PER_CELL: f64 = 0.5;

/// What decides among equally safe moves.
#[derive(Clone, Copy, PartialEq)]
enum Ties {
    /// The most empty cells expected after one more move.
    NextRoom,
    /// The order left, right, up, down.
    First,
    /// The greatest score expected over all the moves looked at.
    Score,
    /// The most empty cells expected after those.
    Room,
    /// The least risk that the game ends after those, guessed from the empty cells.
    LaterRisk,
}

pub struct Survival {
    ties: Ties,
    /// Whether it looks a move deeper at each fill, up to the same 5.
    is_deep: bool,
}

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

/// Expectimax on what breaks ties.
struct Outlook<'a> {
    game: &'a Game,
    ties: Ties,
    memo: FxHashMap<(Board, u32), f64>,
}

impl Outlook<'_> {
    /// The merit of a move, with `moves` more to follow.
    fn of_move(&mut self, slide: &Slide, moves: u32) -> f64 {
        let gain = if self.ties == Ties::Score { slide.score.into() } else { 0.0 };
        gain + self.of_afterstate(&slide.afterstate, moves)
    }

    fn of_afterstate(&mut self, afterstate: &Board, moves: u32) -> f64 {
        let game = self.game;
        if moves == 0 {
            return match self.ties {
                Ties::NextRoom | Ties::Room => room(game, afterstate).into(),
                Ties::LaterRisk => 1.0 - RISK_PER_CELL.powi(room(game, afterstate) as i32),
                Ties::First | Ties::Score => 0.0,
            };
        }
        if let Some(&known) = self.memo.get(&(*afterstate, moves)) {
            return known;
        }
        let mut best_of = |position: &Board| {
            game.slides(position).map(|(_, slide)| self.of_move(&slide, moves - 1)).fold(0.0, f64::max)
        };
        let merit = game.spawns(afterstate).map(|(position, chance)| chance * best_of(&position)).sum();
        self.memo.insert((*afterstate, moves), merit);
        merit
    }
}

impl Survival {
    /// `survival`, then perhaps how it breaks ties, and then perhaps `-deep`.
    pub fn named(name: &str) -> Option<Self> {
        let reading = name.strip_prefix("survival")?;
        let ties = match reading.strip_suffix("-deep").unwrap_or(reading) {
            "" => Ties::NextRoom,
            "-first" => Ties::First,
            "-score" => Ties::Score,
            "-room" => Ties::Room,
            "-risk" => Ties::LaterRisk,
            _ => return None,
        };
        Some(Self { ties, is_deep: reading.ends_with("-deep") })
    }
}

impl Player for Survival {
    fn choose(&self, game: &Game, position: &Board, _: u64) -> Result<Move> {
        let moves = (5 + u32::from(self.is_deep)).saturating_sub(room(game, position) / 2).clamp(2, 5);
        let later_moves = match self.ties {
            Ties::First => 0,
            Ties::NextRoom => 1,
            _ => moves - 1,
        };
        let mut outlook = Outlook { game, ties: self.ties, memo: FxHashMap::default() };
        best_by(game, position, |_, slide| {
            let safety = -risk(game, &slide.afterstate, moves);
            (safety, outlook.of_move(slide, later_moves))
        })
    }

    fn policy_seconds(&self) -> Option<f64> {
        Some(if matches!(self.ties, Ties::First | Ties::NextRoom) { 100e-6 } else { 1e-3 })
    }
}
