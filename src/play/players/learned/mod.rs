//! The player that follows an n-tuple network, and how such a network is trained.

#[cfg(feature = "cli")]
mod checkpoint;
#[cfg(feature = "cli")]
mod learner;
#[cfg(feature = "cli")]
mod lockstep;
#[cfg(feature = "cli")]
mod risk_learner;
#[cfg(feature = "cli")]
pub mod risk_training;
#[cfg(feature = "cli")]
pub mod training;

use super::{Player, best_by, no_move};
use crate::play::depth::Expectimax;
use crate::play::ntuple::{Network, risk::RiskModel};
use crate::rules::game::{Board, Game, Move};
use crate::sys::error::Result;
use std::cmp::Reverse;

const SECONDS_WITHOUT_SEARCH: f64 = 0.5e-6;
const SECONDS_TO_JUDGE: f64 = 50e-6;
const GROWTH_PER_DEPTH: f64 = 15.0;

/// Makes the move with the greatest estimate. Among equals it leaves the least board, so all images are treated alike.
pub struct Learned {
    pub network: Network,
    /// With none, a whole-game player judges for itself, and another network plays with no search.
    pub depth: Option<u32>,
}

impl Learned {
    pub fn judge(&self) -> Option<&RiskModel> {
        self.network.risk().filter(|_| self.depth.is_none())
    }

    pub fn fixed_depth(&self) -> u32 {
        self.depth.unwrap_or(1)
    }

    /// The best of the moves that `is_allowed` lets through.
    pub fn choose_among(&self, game: &Game, position: &Board, is_allowed: impl Fn(Move) -> bool) -> Result<Move> {
        if let Some(judge) = self.judge() {
            return judge.choose(position, is_allowed)?.best.ok_or_else(|| no_move(position));
        }
        let mut search = self.search(game);
        best_by(game, position, |direction, slide| {
            let value = search.move_value(slide, self.fixed_depth());
            (is_allowed(direction), value, Reverse(game.canonical(&slide.afterstate)))
        })
    }

    fn search<'a>(&'a self, game: &'a Game) -> Expectimax<'a> {
        Expectimax::new(game, &|| false).with_leaves(Some(&self.network))
    }

    /// What it expects of a game from its start.
    #[cfg(feature = "cli")]
    pub fn estimate_of_start(&self, game: &Game) -> Result<f64> {
        let mut search = self.search(game);
        let mut value = |position: &Board| -> Result<f64> {
            let Some(judge) = self.judge() else { return Ok(search.position_value(position, self.fixed_depth())) };
            let safety = judge.judge(position)?.best_safety().unwrap_or(0.0);
            Ok(judge.ledger.score_to_come(position.into(), safety))
        };
        game.first_positions().iter().map(|(position, chance)| Ok(chance * value(position)?)).sum()
    }
}

impl Player for Learned {
    fn choose(&self, game: &Game, position: &Board, _: u64) -> Result<Move> {
        self.choose_among(game, position, |_| true)
    }

    fn policy_seconds(&self) -> Option<f64> {
        let searching = SECONDS_WITHOUT_SEARCH * GROWTH_PER_DEPTH.powi(self.fixed_depth() as i32 - 1);
        Some(if self.judge().is_some() { SECONDS_TO_JUDGE } else { searching })
    }

    fn is_symmetric(&self) -> bool {
        true
    }
}
