//! The four moves, and a value for each.
//!
//! Their order is left, right, up, down everywhere: it indexes tables, and breaks ties.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{
    fmt,
    ops::{Index, IndexMut},
};

/// The side that a move slides the tiles toward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Move {
    Left,
    Right,
    Up,
    Down,
}

impl Move {
    /// Every move, in the order that breaks ties.
    pub const ALL: [Self; 4] = [Self::Left, Self::Right, Self::Up, Self::Down];

    pub(crate) fn name(self) -> &'static str {
        ["left", "right", "up", "down"][self as usize]
    }

    pub(crate) fn is_horizontal(self) -> bool {
        matches!(self, Self::Left | Self::Right)
    }

    pub(super) fn opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
            Self::Up => Self::Down,
            Self::Down => Self::Up,
        }
    }

    /// The same move, once rows and columns have changed places.
    pub(super) fn transposed(self) -> Self {
        match self {
            Self::Left => Self::Up,
            Self::Right => Self::Down,
            Self::Up => Self::Left,
            Self::Down => Self::Right,
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The value of each move, or none where it is illegal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[allow(missing_docs)]
pub struct Moves {
    pub left: Option<f64>,
    pub right: Option<f64>,
    pub up: Option<f64>,
    pub down: Option<f64>,
}

impl Moves {
    pub(crate) fn from_fn(value: impl FnMut(Move) -> Option<f64>) -> Self {
        let [left, right, up, down] = Move::ALL.map(value);
        Self { left, right, up, down }
    }

    /// The legal moves with their values, in the order left, right, up, down.
    pub fn legal(self) -> impl Iterator<Item = (Move, f64)> {
        Move::ALL.into_iter().filter_map(move |direction| Some((direction, self[direction]?)))
    }

    pub(crate) fn greatest(self) -> Option<f64> {
        self.legal().map(|(_, value)| value).reduce(f64::max)
    }
}

impl Index<Move> for Moves {
    type Output = Option<f64>;

    fn index(&self, direction: Move) -> &Option<f64> {
        [&self.left, &self.right, &self.up, &self.down][direction as usize]
    }
}

impl IndexMut<Move> for Moves {
    fn index_mut(&mut self, direction: Move) -> &mut Option<f64> {
        match direction {
            Move::Left => &mut self.left,
            Move::Right => &mut self.right,
            Move::Up => &mut self.up,
            Move::Down => &mut self.down,
        }
    }
}
