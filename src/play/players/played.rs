//! The statistics of some games. Sums run in the order of the games, so they do not depend on the threads.

use super::Ending;
use crate::rules::game::Game;
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::BTreeMap;

const HISTOGRAM_BINS: u64 = 20;
/// Scores are multiples of this.
const LEAST_BIN_WIDTH: u64 = 4;
/// A normal variable lies within this many deviations of its mean 95% of the time.
const Z_95: f64 = 1.96;

/// The results of some games.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Played {
    /// How many were played.
    pub games: u64,
    /// The mean of their scores.
    pub mean_score: f64,
    /// The mean's 95% confidence interval.
    pub interval: [f64; 2],
    /// The standard deviation of the scores.
    pub deviation: f64,
    /// The mean number of moves.
    pub mean_moves: f64,
    /// With a goal, the share of games that made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub won: Option<f64>,
    /// The share of games that ended with each top tile.
    pub top_tiles: BTreeMap<u32, f64>,
    /// The share of games that made each of those tiles.
    pub reached: BTreeMap<u32, Reached>,
    /// The games by score.
    pub histogram: Vec<ScoreBin>,
}

/// How many games made a tile.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Reached {
    /// From 0 to 1.
    pub share: f64,
    /// Its 95% confidence interval, by Wilson's method.
    pub interval: [f64; 2],
}

impl Reached {
    fn new(made: usize, games: usize) -> Self {
        let (made, games) = (made as f64, games as f64);
        let imagined = Z_95 * Z_95;
        let centre = (made + imagined / 2.0) / (games + imagined);
        let margin = Z_95 * (made * (games - made) / games + imagined / 4.0).sqrt() / (games + imagined);
        let share = made / games;
        Self { share, interval: [(centre - margin).clamp(0.0, share), (centre + margin).clamp(share, 1.0)] }
    }
}

/// The games whose scores are in one range.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ScoreBin {
    /// The least score of the range.
    pub from: u64,
    /// The greatest.
    pub to: u64,
    /// How many of the games ended with each top tile.
    pub top_tiles: BTreeMap<u32, u64>,
}

/// The mean, the standard deviation, and the mean's 95% confidence interval by the normal approximation.
pub fn mean_and_interval(values: &[f64]) -> (f64, f64, [f64; 2]) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let deviation = (squares / (count - 1.0).max(1.0)).sqrt();
    let margin = Z_95 * deviation / count.sqrt();
    (mean, deviation, [mean - margin, mean + margin])
}

impl Played {
    pub(crate) fn of(game: &Game, endings: &[Ending]) -> Self {
        let count = endings.len() as f64;
        let scores: Vec<f64> = endings.iter().map(|ending| ending.score as f64).collect();
        let (mean_score, deviation, interval) = mean_and_interval(&scores);
        let mean_moves = endings.iter().map(|ending| ending.moves as f64).sum::<f64>() / count;
        let won = game.has_goal().then(|| endings.iter().map(|ending| ending.value(game)).sum::<f64>() / count);

        let mut top_tiles = BTreeMap::new();
        for ending in endings {
            *top_tiles.entry(ending.position.top_tile()).or_default() += 1.0;
        }
        for games in top_tiles.values_mut() {
            *games /= count;
        }
        let made = |tile: u32| endings.iter().filter(|ending| ending.position.top_tile() >= tile).count();
        let reached = top_tiles.keys().map(|&tile| (tile, Reached::new(made(tile), endings.len()))).collect();
        let histogram = histogram(endings);
        Self {
            games: endings.len() as u64,
            mean_score,
            interval,
            deviation,
            mean_moves,
            won,
            top_tiles,
            reached,
            histogram,
        }
    }
}

fn histogram(endings: &[Ending]) -> Vec<ScoreBin> {
    let greatest = endings.iter().map(|ending| ending.score).max().unwrap_or(0);
    let width = bin_width(greatest);
    let empty_bin = |bin: u64| ScoreBin { from: bin * width, to: (bin + 1) * width - 1, top_tiles: BTreeMap::new() };
    let mut bins: Vec<ScoreBin> = (0..=greatest / width).map(empty_bin).collect();
    for ending in endings {
        let bin = &mut bins[(ending.score / width) as usize];
        *bin.top_tiles.entry(ending.position.top_tile()).or_default() += 1;
    }
    bins
}

/// The least round width with which the bins reach this score.
fn bin_width(greatest: u64) -> u64 {
    let mut round_widths = (0..18).flat_map(|power| [1, 2, 4].map(|digit| digit * 10u64.pow(power)));
    round_widths.find(|&width| width >= LEAST_BIN_WIDTH && greatest / width < HISTOGRAM_BINS).unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_has_wilsons_interval() {
        let hundredths = |made, games| Reached::new(made, games).interval.map(|end| (1e4 * end).round() / 100.0);
        assert_eq!([hundredths(8, 10), hundredths(20, 20)], [[49.02, 94.33], [83.89, 100.0]]);
    }

    #[test]
    fn bins_widen_once_twenty_are_too_few() {
        assert_eq!([0, 79, 80, 199, 200, 8000].map(bin_width), [4, 4, 10, 10, 20, 1000]);
    }
}
