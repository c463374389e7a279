//! How far a network's estimates are from the exact values, on the positions that its own play meets.

use crate::play::depth::Expectimax;
use crate::play::players::{PlayOptions, learned::Learned, play_all};
use crate::rules::game::Board;
use crate::storage::Table;
use crate::sys::control::Job;
use crate::sys::error::Result;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::BTreeMap;

/// Estimates are compared at least up to this depth.
const LEAST_DEPTH: u32 = 3;
/// The tile sums below this are one band. Each later band ends at twice its start.
const FIRST_BAND_END: u32 = 16;

/// The estimates at one depth, of the positions in a band of tile sums.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct EstimateError {
    pub depth: u32,
    /// The least and the greatest tile sum of the band.
    pub sums: [u32; 2],
    /// The positions met there.
    pub positions: u64,
    /// Their mean exact value.
    pub exact: f64,
    /// The mean of the estimate less the exact value.
    pub bias: f64,
    /// The mean size of that difference.
    pub mean_error: f64,
}

fn band_of(position: &Board) -> [u32; 2] {
    let end = (position.tile_sum() + 1).next_power_of_two().max(FIRST_BAND_END);
    [if end == FIRST_BAND_END { 0 } else { end / 2 }, end - 2]
}

/// In order of tile sum, and then of depth.
pub fn estimate_errors(
    solution: &dyn Table,
    player: &Learned,
    options: &PlayOptions,
    job: &Job,
) -> Result<Vec<EstimateError>> {
    let game = solution.game();
    let depths = 1..=player.fixed_depth().max(LEAST_DEPTH);
    let compare = |position: &Board| -> Result<(f64, Vec<f64>)> {
        let mut search = Expectimax::new(game, &|| false).with_leaves(Some(&player.network));
        let estimates = depths.clone().map(|depth| search.position_value(position, depth));
        Ok((solution.position_value(position)?, estimates.collect()))
    };

    let mut totals = BTreeMap::new();
    play_all(game, player, options, job, |turns, _| {
        let compared: Vec<_> = turns.par_iter().map(|(position, _)| compare(position)).collect::<Result<_>>()?;
        for ((position, _), (exact, estimates)) in turns.iter().zip(compared) {
            let sums = band_of(position);
            for (depth, estimate) in depths.clone().zip(estimates) {
                let nothing = EstimateError { depth, sums, positions: 0, exact: 0.0, bias: 0.0, mean_error: 0.0 };
                let total = totals.entry((sums, depth)).or_insert(nothing);
                total.positions += 1;
                total.exact += exact;
                total.bias += estimate - exact;
                total.mean_error += (estimate - exact).abs();
            }
        }
        Ok(())
    })?;
    let means = totals.into_values().map(|total| {
        let [exact, bias, mean_error] =
            [total.exact, total.bias, total.mean_error].map(|sum| sum / total.positions as f64);
        EstimateError { exact, bias, mean_error, ..total }
    });
    Ok(means.collect())
}
