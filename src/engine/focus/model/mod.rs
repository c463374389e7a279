//! The layers of a focused solve in memory, and the two steps of a round: choosing a layer, and valuing it.
//!
//! | Word | Means | File |
//! | --- | --- | --- |
//! | lower | What the kept afterstates prove, in whole steps | `value` |
//! | worth | A guess at a value, as a share of the greatest. It only steers | `appraise` |
//! | guide | The network that guesses the worth of an afterstate that is not kept | `guide`, `features`, `memo` |
//! | stake | The chance of meeting a board, times its worth: what is lost by leaving it out | `choose` |
//! | cutoff | The greatest stake that a layer left out | `choose`, `plan` |

mod appraise;
mod choose;
mod features;
mod guide;
mod index;
mod memo;
mod plan;
mod value;

pub use appraise::Appraiser;
pub use choose::Chooser;
pub use guide::{Guesser, Guide};
pub use index::LayerIndex;
pub use plan::{LayerRecord, RoundPlan};

/// Some afterstates of one layer, packed and in ascending order. Their numbers count steps of the table's scale.
#[derive(Default)]
pub struct Entries {
    pub boards: Vec<u64>,
    pub lower: Vec<u32>,
    /// How far each estimate is above its lower bound.
    pub gaps: Vec<f32>,
}

impl Entries {
    pub const BYTES_EACH: u64 = (size_of::<u64>() + size_of::<u32>() + size_of::<f32>()) as u64;

    pub fn with_capacity(count: usize) -> Self {
        Self { boards: Vec::with_capacity(count), lower: Vec::with_capacity(count), gaps: Vec::with_capacity(count) }
    }

    /// The lower bound and the gap.
    pub fn find(&self, board: u64) -> Option<(u32, f32)> {
        let place = self.boards.binary_search(&board).ok()?;
        Some((self.lower[place], self.gaps[place]))
    }

    #[inline(always)]
    fn estimate(&self, place: usize) -> f32 {
        self.lower[place] as f32 + self.gaps[place]
    }
}
