//! What a solve found, in the same terms for every engine.

use crate::storage::{Engine, Interval, Solved, Table};
use schemars::JsonSchema;
use serde::Serialize;

/// What a solve found. Counts are up to the game's symmetries, and null for a lane table that was not asked for them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Outcome {
    /// The value of the start, before any rounding for storage.
    pub value: f64,
    /// The reachable positions that are not won, lost ones included.
    pub positions: Option<u64>,
    /// The reachable positions that are not won and have no legal move.
    pub lost: Option<u64>,
    /// The reachable afterstates.
    pub afterstates: Option<u64>,
    /// The greatest tile that play reaches, large tiles aside.
    pub top_tile: Option<u32>,
    /// The engine that solved the game.
    pub engine: Engine,
    /// A proven bound on what computing in 32 bits changed any value. It is 0 for the bitmap engine, which computes in 64.
    pub computing_error: f64,
}

/// What a focused solve proved of the start.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Proven {
    /// Null unless the bounds meet.
    pub value: Option<f64>,
    /// The least and the most that the value can be. The table's strategy gets at least the first.
    pub bounds: Interval,
    /// A guess at the value, with no error bound.
    pub estimate: f64,
    /// The afterstates stored.
    pub afterstates: u64,
    /// The rounds after which a solve has this table.
    pub rounds: u32,
}

/// What a table says of its start.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Finding {
    Exact(Outcome),
    Bounded(Proven),
}

impl Finding {
    pub fn of(table: &dyn Table) -> Self {
        table.proven().map_or_else(|| Self::Exact(Outcome::of(table)), Self::Bounded)
    }
}

impl Outcome {
    pub(crate) fn of(table: &dyn Table) -> Self {
        match (table.solved(), table.encoding().engine()) {
            (Some(solved), Engine::Bitmap) => Self::counted(solved),
            (solved, _) => Self::of_lanes(table.start_value(), table.computing_error()).with_counts(solved),
        }
    }

    pub(crate) fn with_counts(self, solved: Option<Solved>) -> Self {
        Self {
            positions: solved.map(|solved| solved.positions),
            lost: solved.map(|solved| solved.lost),
            afterstates: solved.map(|solved| solved.afterstates),
            top_tile: solved.map(|solved| solved.top_tile),
            ..self
        }
    }

    pub(crate) fn counted(solved: Solved) -> Self {
        Self { engine: Engine::Bitmap, ..Self::of_lanes(solved.value, 0.0) }.with_counts(Some(solved))
    }

    pub(crate) fn of_lanes(value: f64, computing_error: f64) -> Self {
        Self {
            value,
            positions: None,
            lost: None,
            afterstates: None,
            top_tile: None,
            engine: Engine::Lanes,
            computing_error,
        }
    }
}
