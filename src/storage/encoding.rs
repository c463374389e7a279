//! Which engine wrote a solution, and the other choices that its bytes depend on.

use super::{Precision, Thinning};
use crate::rules::game::Game;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A way to solve a game exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// Finds the boards that games reach, and values those in 64 bits. Its table has counts, and decides reachability.
    Bitmap,
    /// Values every order of the big tiles at once, in 32 bits. It is the faster on large games. Its table also holds
    /// boards that no game reaches, so it has counts and decides reachability only on request.
    Lanes,
}

impl Engine {
    /// Whether the bitmap engine solves a game within seconds, so that no choice is worth a forecast.
    pub(crate) fn is_bitmap_quick(game: &Game) -> bool {
        game.estimated_positions() < 1e8
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Bitmap => "bitmap",
            Self::Lanes => "lanes",
        })
    }
}

/// The options that a solution's bytes depend on, beside its game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    pub precision: Precision,
    /// For the lane engine, the least exponent of a big tile. `None` for the bitmap engine.
    pub threshold: Option<u8>,
    pub thinning: Thinning,
}

impl Encoding {
    pub fn engine(self) -> Engine {
        if self.threshold.is_some() { Engine::Lanes } else { Engine::Bitmap }
    }
}
