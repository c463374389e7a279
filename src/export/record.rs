//! One row of an export. Every format has these columns, in this order.

use crate::game::{Board, Move, Moves, Reachability};

/// The last columns. Before them come `board`, `rank`, `t`, `sum` and `reachability`.
pub const VALUE_COLUMNS: [&str; 5] = ["value", "left", "right", "up", "down"];

pub struct Record {
    pub board: Board,
    pub rank: Option<u128>,
    pub reachability: Reachability,
    pub value: Option<f64>,
    pub moves: Moves,
}

impl Record {
    /// In the order of [`VALUE_COLUMNS`].
    pub fn values(&self) -> [Option<f64>; 5] {
        [self.value, self.moves[Move::Left], self.moves[Move::Right], self.moves[Move::Up], self.moves[Move::Down]]
    }

    pub fn rank_text(&self) -> Option<String> {
        self.rank.map(|rank| rank.to_string())
    }
}
