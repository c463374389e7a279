//! N-tuple networks: learned estimates of the score to come, for games that are too large to solve.
//!
//! An afterstate's estimate is a sum of table entries, one for each tuple of cells in each of the board's symmetric
//! images. Entries are whole numbers, so a sum has the same bits in any order, on any processor and for every image.
//!
//! | Word | Means | File |
//! | --- | --- | --- |
//! | tuple | Some cells, whose tiles index a table | `tuples` |
//! | feature | A tuple in one image of the board | `features` |
//! | stage | A set of tables of its own, for boards with a big enough tile sum | `features` |
//! | unit | 1/256 of a point, which every estimate is a whole number of | |
//!
//! `network` is a trained one, `file` its bytes, and `search` the expectimax that ends in its estimates. A whole-game
//! player's network estimates a risk, and not the score: that is in `risk/`. Training is in `players/learned/`.

mod copy;
mod features;
mod file;
#[cfg(feature = "cli")]
mod named_tuples;
mod network;
mod packed;
pub mod risk;
mod search;
mod summed;
mod tuples;

pub use features::{Features, total};
#[cfg(feature = "api")]
pub use file::NetworkDescription;
pub use network::Network;
pub use packed::{MAX_TILE_SUM, OpenCells, kernel_for, pack};
pub use search::SearchRoom;
pub use summed::{Blur, IndexRow, SummedIndices, random_term};
pub use tuples::NetworkShape;
#[cfg(feature = "cli")]
pub use {
    file::{Training, Trial},
    network::check_learnable,
};

const UNIT_BITS: u32 = 8;
pub const UNITS_PER_POINT: i32 = 1 << UNIT_BITS;

/// No estimate is greater. No game on 16 cells scores as much.
pub const MAX_POINTS: i32 = 1 << 22;

pub fn points(units: i32) -> f64 {
    f64::from(units) / f64::from(UNITS_PER_POINT)
}

/// The nearest whole number of units. A search rounds every mean, so that its sums are exact too.
pub fn units(points: f64) -> i32 {
    (points * f64::from(UNITS_PER_POINT) + 0.5) as i32
}
