//! How each round chooses, and how wide its layers are. A plan follows from the rounds before it, never from the time.
//!
//! The first rounds are narrow, and keep a fair sample of play: they are the guide's games against itself. The rest
//! keep the greatest stakes, and grow until they fill the table.

use crate::sys::math::{exp, ln};
use serde::{Deserialize, Serialize};

/// The rounds at the first width, and the sampled ones in all.
const FIRST_ROUNDS: u32 = 120;
const SAMPLED_ROUNDS: u32 = 146;
const FIRST_WIDTH: f64 = 100.0;
const SAMPLED_GROWTH: f64 = 1.12;
const GROWTH: f64 = 1.4;

/// A layer's share grows by its cutoff over the usual one, to this power and within these limits.
const BALANCING_POWER: f32 = 0.3;
const LEAST_BALANCING: f32 = 0.6;
const MOST_BALANCING: f32 = 2.0;

/// A layer that had room for all it met may meet more, so it gets this many times its share.
const SLACK: f64 = 1.3;

/// No layer gets less than this share of the mean width, nor more than this many times it.
const NARROWEST: f64 = 1.0 / 64.0;
const WIDEST: f64 = 12.0;

/// What a round kept of one layer.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct LayerRecord {
    pub sum: u32,
    pub afterstates: u64,
    /// As a share of all that was at stake. It is 0 if nothing was left out.
    pub cutoff: f32,
}

pub struct RoundPlan {
    pub(super) seed: u64,
    /// Whether it keeps a sample, and not the greatest stakes. It then asks the guide about every move that is not kept,
    /// even beside a good one that is.
    pub is_sampled: bool,
    /// The share of a position's chance that goes to moves which are not among its best.
    pub(super) looseness: f32,
    /// Added to each worth in a stake, so that the guide also learns how games are lost.
    pub(super) hope: f32,
    /// How fast the guide learns, and from what share of a layer: on the way down, and on the way up.
    pub rate: f32,
    pub taught_share: f64,
    pub recalled_share: f64,
    /// For each layer of the last round, in ascending order of its sum.
    widths: Vec<(u32, usize)>,
    other_width: usize,
}

impl RoundPlan {
    /// For the round after `done` others, the last of which kept these layers. `room` is for that many afterstates.
    pub fn new(done: u32, last: &[LayerRecord], room: u64) -> Self {
        let seed = u64::from(done + 1).wrapping_mul(0x2545_f491_4f6c_dd1d);
        let layers = last.iter().filter(|layer| layer.afterstates > 0).count().max(1) as f64;
        let is_first = done < FIRST_ROUNDS;
        let sampled = Self {
            seed,
            is_sampled: true,
            looseness: 0.01,
            hope: if is_first { 0.2 } else { 0.0 },
            rate: if is_first { 0.4 } else { 0.2 },
            taught_share: 1.0,
            recalled_share: if is_first { 0.0 } else { 0.25 },
            widths: Vec::new(),
            other_width: 0,
        };
        if done < SAMPLED_ROUNDS {
            let width = (FIRST_ROUNDS..=done).fold(FIRST_WIDTH, |width, _| width * SAMPLED_GROWTH);
            return Self { other_width: width.min(room as f64 / layers).max(1.0) as usize, ..sampled };
        }
        let kept: u64 = last.iter().map(|layer| layer.afterstates).sum();
        let total = (kept as f64 * GROWTH).max(FIRST_WIDTH * layers).min(room as f64);
        Self {
            is_sampled: false,
            looseness: 0.03,
            taught_share: 0.5,
            widths: within(balanced_widths(last, total, total / layers), room),
            other_width: (NARROWEST * total / layers).ceil() as usize,
            ..sampled
        }
    }

    /// For a solve whose guesser is trained already, and which sets its own widths.
    #[cfg(feature = "cli")]
    pub fn after_training(done: u32) -> Self {
        Self::new(SAMPLED_ROUNDS + done, &[], 0)
    }

    pub fn width(&self, sum: u32) -> usize {
        self.widths.binary_search_by_key(&sum, |&(sum, _)| sum).map_or(self.other_width, |place| self.widths[place].1)
    }

    pub fn widest(&self) -> usize {
        self.widths.iter().map(|&(_, width)| width).fold(self.other_width, usize::max)
    }

    /// If it meets the layers that the last round met.
    pub fn expected_afterstates(&self, last: &[LayerRecord]) -> u64 {
        last.iter().map(|layer| self.width(layer.sum) as u64).sum()
    }

    /// A different one for each layer.
    pub fn seed_at(&self, sum: u32) -> u64 {
        self.seed ^ u64::from(sum)
    }
}

/// Room does the most good where the greatest stakes were left out, so the widths move toward equal cutoffs.
fn balanced_widths(last: &[LayerRecord], total: f64, mean_width: f64) -> Vec<(u32, usize)> {
    let cut = || last.iter().filter(|layer| layer.cutoff > 0.0);
    let weighted: f64 = cut().map(|layer| layer.afterstates as f64 * f64::from(ln(layer.cutoff))).sum();
    let usual = weighted / cut().map(|layer| layer.afterstates as f64).sum::<f64>().max(1.0);
    let claim = |layer: &LayerRecord| {
        let excess = if layer.cutoff > 0.0 { ln(layer.cutoff) - usual as f32 } else { 0.0 };
        layer.afterstates as f64 * f64::from(exp(BALANCING_POWER * excess).clamp(LEAST_BALANCING, MOST_BALANCING))
    };
    let per_claim = total / last.iter().map(claim).sum::<f64>().max(1.0);
    let width = |layer: &LayerRecord| {
        let slack = if layer.cutoff > 0.0 { 1.0 } else { SLACK };
        (slack * per_claim * claim(layer)).clamp(NARROWEST * mean_width, WIDEST * mean_width).ceil() as usize
    };
    last.iter().map(|layer| (layer.sum, width(layer))).collect()
}

/// Narrows all layers alike. A bound on the round as a whole would starve the last, where games are won.
fn within(widths: Vec<(u32, usize)>, room: u64) -> Vec<(u32, usize)> {
    let wanted: usize = widths.iter().map(|&(_, width)| width).sum();
    let share = (room as f64 / wanted as f64).min(1.0);
    widths.into_iter().map(|(sum, width)| (sum, (share * width as f64).max(1.0) as usize)).collect()
}
