//! A layer in memory, and the passes over one. A layer is a set of canonical boards with one tile sum.
//!
//! A move keeps the tile sum and a new tile adds 2 or 4 to it, so a solve needs only a few layers at a time. A layer is
//! a sparse bitmap: a sorted list of words, each with a bit for up to 64 neighbouring boards. A board's *index* is its
//! place among the layer's boards in ascending order, and values are plain arrays in that order.
//!
//! | Job | Files |
//! | --- | --- |
//! | Say which bit stands for which board | `address` (the bit fields), `numbering` (boards to bits and back) |
//! | Hold a finished layer | `words` |
//! | Gather a layer from many threads | `collector`, by `space` in a small game, else by `word_cache` and `hashed_set` |
//! | Find a board's index | `indexed`, by `trie` where that fits, else by `table` |
//! | Run the kernel over a layer | `sweep` (what the passes share), `successors` (forward), `values` (backward), from the `starts` |
//!
//! A layer's words and values depend on its boards alone: not on the number of threads, nor on which way was taken to
//! gather or to index it. Nothing here touches a file.

mod address;
mod collector;
pub mod cost;
mod hashed_set;
mod indexed;
mod numbering;
mod space;
mod starts;
mod successors;
mod sweep;
mod table;
mod trie;
mod values;
mod word_cache;
mod words;

pub use collector::Collector;
pub use indexed::IndexedLayer;
pub use numbering::Numbering;
pub use starts::Starts;
pub use sweep::Sweeper;
pub use table::{MISSING, Probe, Slot, WordTable, home, next};
pub use words::{Layer, Piece, Word, cut};

use crate::sys::control::Job;
use crate::sys::error::Result;

/// Fails if `bytes`, which gathering the layer `sum` would bring the job to, are more than it may use.
fn check_layer_memory(job: &Job, sum: u32, bytes: u64) -> Result<()> {
    job.check_memory(bytes, format_args!("layer {sum}, which may not be the widest,"))
}

/// What the tests of this folder share.
#[cfg(test)]
mod samples {
    use super::{Layer, Numbering};
    use crate::rules::game::Game;
    use crate::rules::kernel::{Layout, SLOT_BITS};

    pub fn layout(size: &str) -> Layout {
        Layout::for_game(&Game::plain(size.parse().unwrap()))
    }

    /// In ascending order, every packed board with this tile sum and no tile above 8 that the prefix does not show to
    /// be another's image.
    pub fn boards(layout: &Layout, sum: u32) -> Vec<u64> {
        fn extend(layout: &Layout, board: u64, slots_left: usize, sum_left: u32, found: &mut Vec<u64>) {
            if slots_left == 0 {
                if sum_left == 0 && layout.may_be_canonical(super::address::prefix_of(board)) {
                    found.push(board);
                }
                return;
            }
            for nibble in 0..=3 {
                if let Some(rest) = sum_left.checked_sub(layout.tile(nibble)) {
                    extend(layout, board << SLOT_BITS | nibble as u64, slots_left - 1, rest, found);
                }
            }
        }
        let mut found = Vec::new();
        extend(layout, 0, layout.cells().len(), sum, &mut found);
        found
    }

    /// The layer of these ascending boards, built a board at a time.
    pub fn layer(numbering: &Numbering, boards: &[u64]) -> Layer {
        numbering.layer_of(numbering.tile_sum(boards[0]), boards)
    }
}
