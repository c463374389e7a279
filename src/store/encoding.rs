//! Which engine wrote a solution, and the other choices that its bytes depend on.

use super::{Precision, Thinning};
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
    /// boards that no game reaches, so it has no counts, and most boards' reachability is open.
    Lanes,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Bitmap => "bitmap",
            Self::Lanes => "lanes",
        })
    }
}

/// An engine, with whatever else decides where it puts a board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Packing {
    #[default]
    Bitmap,
    /// The bitmap engine with the blocks of format 1. They are written only to finish or repair such a table.
    PlainBitmap,
    /// `threshold` is the least exponent of a big tile.
    Lanes { threshold: u8 },
}

impl Packing {
    pub fn with_threshold(threshold: Option<u8>) -> Self {
        threshold.map_or(Self::Bitmap, |threshold| Self::Lanes { threshold })
    }

    pub fn threshold(self) -> Option<u8> {
        if let Self::Lanes { threshold } = self { Some(threshold) } else { None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    pub precision: Precision,
    pub packing: Packing,
    pub thinning: Thinning,
}

impl Encoding {
    pub fn engine(self) -> Engine {
        match self.packing {
            Packing::Bitmap | Packing::PlainBitmap => Engine::Bitmap,
            Packing::Lanes { .. } => Engine::Lanes,
        }
    }
}
