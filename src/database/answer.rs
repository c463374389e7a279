//! What a query gives. Every value says what it measures and where it came from.

use crate::game::{Move, Moves, Reachability};
use crate::store::Scale;
use schemars::JsonSchema;
use serde::Serialize;

/// What a value measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ValueKind {
    /// The expected score still to come, under optimal play.
    Score,
    /// The chance of making the goal tile, under optimal play.
    Chance,
    /// The greatest expected score over the next few moves.
    Depth,
}

impl ValueKind {
    pub(crate) fn of(scale: Scale, depth: Option<u32>) -> Self {
        match depth {
            Some(_) => Self::Depth,
            None if scale.chance => Self::Chance,
            None => Self::Score,
        }
    }
}

/// Where a value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Source {
    /// A shard.
    Catalog,
    /// The stored afterstates.
    Solution,
    /// A search, made for this query.
    Search,
}

/// A board's value and its moves, which are named for the board as it was given.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Valuation {
    /// For a position, the greatest of its moves' values.
    pub value: f64,
    /// What the values measure.
    pub value_kind: ValueKind,
    /// The number of moves that a depth value looks at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
    /// The first of `best_moves`.
    pub best: Option<Move>,
    /// Every move that the stored precision cannot tell from the best.
    pub best_moves: Vec<Move>,
    /// Each move's value, the score of its own merges included.
    pub moves: Moves,
}

impl Valuation {
    pub(crate) fn of_search(moves: Moves, depth: u32) -> Self {
        let best_moves: Vec<Move> = Scale::UNROUNDED_SCORE.best_moves(moves).collect();
        Self {
            value: moves.greatest().unwrap_or(0.0),
            value_kind: ValueKind::Depth,
            depth: Some(depth),
            best: best_moves.first().copied(),
            best_moves,
            moves,
        }
    }
}

/// What a database says of one board.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Answer {
    /// Whether some game passes through the board.
    pub reachability: Reachability,
    /// The values.
    #[serde(flatten)]
    pub valuation: Valuation,
    /// Where the board's value came from.
    pub source: Source,
    /// In a formation, the tiles that were read as large, greatest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub large_tiles: Vec<u32>,
    /// Where real play would differ from the game.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}
