//! What a whole-game player says of a real board: the score to come, and each move's chance of the next great tile.

use super::{Valuation, ValueKind};
use crate::play::ntuple::Network;
use crate::play::ntuple::risk::{Judgement, RiskModel, table::TABLE_GOAL};
use crate::rules::game::{Board, Game, Move, Moves};
use crate::storage::Interval;
use crate::sys::error::Result;
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::BTreeMap;

/// A whole game is reviewed in about a second at this depth.
pub(super) const USUAL_DEPTH: u32 = 3;

const LEAST_GREAT_TILE: u32 = 2048;
const GREATEST_TILE: u32 = 131_072;
/// An estimate stays this far from 0 and from 1, which only a certainty has.
const LEAST_DOUBT: f64 = 1e-4;

/// Each move's chance of a tile. A legal move has an exact chance, or else an estimate and perhaps bounds.
#[derive(Clone, Serialize, JsonSchema)]
pub struct NextTile {
    /// Twice the board's greatest tile, and at least 2048.
    pub tile: u32,
    /// The exact chances: 1 for a move that makes the tile, and 0 for one that loses with any new tile.
    pub moves: Moves,
    /// What the player's table proves of the chance under perfect play.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub move_bounds: BTreeMap<Move, Interval>,
    /// How often the player itself is expected to make the tile after each move.
    pub move_estimates: BTreeMap<Move, f64>,
}

impl NextTile {
    /// `None` if no greater tile can be made.
    fn new(game: &Game, position: &Board, model: &RiskModel, judgement: &Judgement) -> Option<Self> {
        let tile = Some((2 * position.top_tile()).max(LEAST_GREAT_TILE)).filter(|&tile| tile <= GREATEST_TILE)?;
        let mut chances =
            Self { tile, moves: Moves::default(), move_bounds: BTreeMap::new(), move_estimates: BTreeMap::new() };
        for (direction, slide) in game.slides(position) {
            if slide.afterstate.top_tile() >= tile {
                chances.moves[direction] = Some(1.0);
                continue;
            }
            if game.spawns(&slide.afterstate).all(|(next, _)| game.slides(&next).next().is_none()) {
                chances.moves[direction] = Some(0.0);
                continue;
            }
            let lower = judgement.proven[direction].filter(|_| tile == TABLE_GOAL).unwrap_or(0.0);
            if lower == 1.0 {
                chances.moves[direction] = Some(1.0);
                continue;
            }
            if lower > 0.0 {
                chances.move_bounds.insert(direction, Interval { lower, upper: 1.0 });
            }
            let estimate = model.ledger.chance_of(tile, position.tile_sum(), judgement.safety[direction]?);
            chances.move_estimates.insert(direction, estimate.clamp(LEAST_DOUBT, 1.0 - LEAST_DOUBT).max(lower));
        }
        Some(chances)
    }
}

/// Each move's merges, and the score to come after them. The player's choice is worth the most, and no move is worth
/// less than its merges.
fn move_scores(game: &Game, position: &Board, model: &RiskModel, judgement: &Judgement) -> Moves {
    let mut scores = Moves::default();
    let mut greatest_merge: f64 = 0.0;
    for (direction, slide) in game.slides(position) {
        let score_to_come = |safety| model.ledger.score_to_come((&slide.afterstate).into(), safety);
        scores[direction] = judgement.safety[direction].map(|safety| f64::from(slide.score) + score_to_come(safety));
        greatest_merge = greatest_merge.max(slide.score.into());
    }
    let best_score = judgement.best.and_then(|best| scores[best]).unwrap_or(0.0).max(greatest_merge);
    Moves::from_fn(|direction| {
        let score = scores[direction]?;
        Some(if judgement.is_best(direction) { best_score } else { score.min(best_score) })
    })
}

impl Valuation {
    /// With no depth given, a whole-game player judges for itself and gives its chances too. Otherwise this is a search.
    pub(crate) fn estimate(
        game: &Game,
        position: &Board,
        depth: Option<u32>,
        leaves: Option<&Network>,
        is_over: &dyn Fn() -> bool,
    ) -> Result<(Self, Option<NextTile>)> {
        let Some(model) = leaves.and_then(Network::risk).filter(|_| depth.is_none()) else {
            return Ok((Self::search(game, position, depth.unwrap_or(USUAL_DEPTH), leaves, is_over), None));
        };
        let judgement = model.judge(position)?;
        let moves = move_scores(game, position, model, &judgement);
        let best_moves: Vec<Move> = Move::ALL.into_iter().filter(|&direction| judgement.is_best(direction)).collect();
        let valuation = Self {
            value: moves.greatest().unwrap_or(0.0),
            value_kind: ValueKind::Estimate,
            depth: Some(judgement.depth),
            best: best_moves.first().copied(),
            best_moves,
            moves,
        };
        Ok((valuation, NextTile::new(game, position, model, &judgement)))
    }
}
