//! Players behind one trait, one file each, and seeded games between a player and chance.
//!
//! All chance comes from seeded dice, a stream a game. So a seed gives the same games and the same trained
//! player on any number of threads. The one exception is an n-tuple network that is trained on several.

#[cfg(feature = "cli")]
mod genetic;
#[cfg(feature = "cli")]
pub mod imitator;
#[cfg(feature = "api")]
pub mod learned;
#[cfg(feature = "cli")]
pub mod model;
#[cfg(feature = "api")]
mod optimal;
mod play;
mod played;
#[cfg(feature = "cli")]
mod random;
#[cfg(feature = "cli")]
mod snake;
#[cfg(feature = "cli")]
mod survival;
#[cfg(feature = "cli")]
pub mod weights;

#[cfg(feature = "api")]
pub use optimal::Optimal;
pub use play::{Ending, PlayOptions, play, play_all};
pub use played::{Played, Reached, ScoreBin, mean_and_interval};
#[cfg(feature = "cli")]
pub use {genetic::Genetic, play::play_one, random::Random, snake::Snake, survival::Survival};

use crate::rules::game::{Board, Game, Move};
use crate::sys::error::{Result, invalid};
use rayon::prelude::*;

/// A way of choosing moves. Only [`choose`](Self::choose) is required.
///
/// ```
/// use tb2048::{Board, Game, Move, PlayOptions, Player, Result};
///
/// struct FirstLegal;
///
/// impl Player for FirstLegal {
///     fn choose(&self, game: &Game, position: &Board, _seed: u64) -> Result<Move> {
///         Ok(Move::ALL.into_iter().find(|&side| game.slide(position, side).is_some()).unwrap_or(Move::Left))
///     }
/// }
///
/// let played = tb2048::play(&Game::plain("3x3".parse()?), &FirstLegal, &PlayOptions::default())?;
/// assert!(played.mean_score > 100.0);
/// # Ok::<(), tb2048::Error>(())
/// ```
pub trait Player: Sync {
    /// A legal move. It is called only where there is one. Any chance in the choice must come from `seed`.
    fn choose(&self, game: &Game, position: &Board, seed: u64) -> Result<Move>;

    /// Moves to play in turn before the player is asked again. Those that turn out illegal are skipped.
    fn plan(&self, game: &Game, position: &Board, seed: u64) -> Result<Vec<Move>> {
        Ok(vec![self.choose(game, position, seed)?])
    }

    /// For each position, the chance of each move in the order of [`Move::ALL`]. Exact grading follows this, so a
    /// player whose choice depends on the seed must give its own.
    fn policy(&self, game: &Game, positions: &[Board]) -> Result<Vec<[f64; 4]>> {
        positions.par_iter().map(|position| self.choose(game, position, 0).map(certainly)).collect()
    }

    /// About how many seconds `policy` takes a position, or `None` if it cannot describe the player. A player that is
    /// too slow for a game is graded by sampling.
    fn policy_seconds(&self) -> Option<f64> {
        Some(1e-6)
    }

    /// Whether the player treats a board's reflections and rotations alike, so that one of them can stand for all.
    fn is_symmetric(&self) -> bool {
        false
    }
}

/// The policy of always making this move.
pub fn certainly(direction: Move) -> [f64; 4] {
    Move::ALL.map(|other| f64::from(other == direction))
}

/// The policy of making any of these moves, each as often.
#[cfg(feature = "api")]
pub fn evenly(moves: &[Move]) -> [f64; 4] {
    Move::ALL.map(|direction| if moves.contains(&direction) { 1.0 / moves.len() as f64 } else { 0.0 })
}

/// The first of the legal moves with the greatest merit.
#[cfg(feature = "api")]
fn best_by<T: PartialOrd>(
    game: &Game,
    position: &Board,
    mut merit: impl FnMut(Move, &crate::rules::game::Slide) -> T,
) -> Result<Move> {
    let mut best: Option<(Move, T)> = None;
    for (direction, slide) in game.slides(position) {
        let merit = merit(direction, &slide);
        if best.as_ref().is_none_or(|(_, greatest)| merit > *greatest) {
            best = Some((direction, merit));
        }
    }
    best.map(|(direction, _)| direction).ok_or_else(|| no_move(position))
}

#[cfg(feature = "api")]
fn no_move(position: &Board) -> crate::sys::error::Error {
    invalid!("board {position} has no legal move")
}

pub fn illegal_choice(position: &Board, direction: Move) -> crate::sys::error::Error {
    invalid!("the player chose {direction} on {position}, where it is illegal")
}
