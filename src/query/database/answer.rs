//! What a query gives. Every value says what it measures and where it came from.

use crate::rules::game::{Move, Moves, Reachability};
use crate::storage::Scale;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a value measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ValueKind {
    /// The expected score still to come, under optimal play.
    Score,
    /// The chance of making the goal tile, under optimal play.
    Chance,
    /// The greatest expected score over the next few moves.
    Depth,
    /// The score still to come, as a learned network expects it of its own play. It is neither exact nor a bound.
    Estimate,
}

impl ValueKind {
    /// For a solution's values.
    pub(crate) fn of(scale: Scale) -> Self {
        if scale.chance { Self::Chance } else { Self::Score }
    }

    pub(crate) fn of_search(has_leaves: bool) -> Self {
        if has_leaves { Self::Estimate } else { Self::Depth }
    }

    /// As JSON has it.
    #[cfg(feature = "cli")]
    pub(crate) fn name(self) -> &'static str {
        ["score", "chance", "depth", "estimate"][self as usize]
    }

    /// Whether it is the value of the whole game under optimal play.
    #[cfg(feature = "api")]
    pub(crate) fn is_exact(self) -> bool {
        matches!(self, Self::Score | Self::Chance)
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

impl Source {
    #[cfg(feature = "cli")]
    pub(crate) fn name(self) -> &'static str {
        ["catalog", "solution", "search"][self as usize]
    }
}

/// A board's value and its moves, which are named for the board as it was given.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Valuation {
    /// For a position, the greatest of its moves' values.
    pub value: f64,
    /// What the values measure.
    pub value_kind: ValueKind,
    /// The number of moves that a depth value or an estimate looks at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
    /// The first of `best_moves`.
    pub best: Option<Move>,
    /// Every move that the stored precision cannot tell from the best.
    pub best_moves: Vec<Move>,
    /// Each move's value, the score of its own merges included.
    pub moves: Moves,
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
