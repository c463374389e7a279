//! How games end under optimal play, found by following every chance and not by sampling.

use super::{
    follow::{NO_MOVE, follow},
    fours::ByFours,
};
use crate::play::players::Optimal;
use crate::rules::game::{Board, Game, cells_of, tile_of};
use crate::storage::{Solved, Table};
use crate::sys::control::Job;
use crate::sys::error::Result;
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::BTreeMap;

/// Every merge scores a multiple of this.
const SCORE_UNIT: i64 = 4;
const LEAST_CHANCE_LISTED: f64 = 1e-12;

#[derive(Clone, Serialize, JsonSchema)]
pub struct PerfectPlay {
    /// The chance of reaching each tile by playing `best`.
    pub tile_chances: BTreeMap<u32, f64>,
    /// The final score under optimal play.
    pub score: Distribution,
    /// The number of moves under optimal play.
    pub length: Distribution,
    /// For each cell in reading order, the chance that the top tile ends there. Cells that are images share alike.
    pub top_tile_cells: Vec<f64>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Distribution {
    pub mean: f64,
    pub median: i64,
    /// Pairs of a value and its chance, without those under 1e-12.
    pub chances: Vec<(i64, f64)>,
}

/// Chances by a whole number from 0.
#[derive(Default)]
struct Histogram(Vec<f64>);

impl Histogram {
    fn add(&mut self, index: i64, chance: f64) {
        let index = index.max(0) as usize;
        self.0.resize(self.0.len().max(index + 1), 0.0);
        self.0[index] += chance;
    }

    /// The chance of this number or a greater one.
    fn at_least(&self, index: usize) -> f64 {
        let total: f64 = self.0.iter().sum();
        // Unlike this fold, an empty `sum` is a negative zero.
        let tail = self.0.iter().skip(index).fold(0.0, |sum, chance| sum + chance);
        (tail / total).min(1.0)
    }

    /// Each number stands for that many of `unit`.
    fn distribution(&self, unit: i64) -> Distribution {
        let total: f64 = self.0.iter().sum();
        let mut chances = Vec::new();
        for (index, weight) in (0..).zip(&self.0) {
            let chance = weight / total;
            if chance >= LEAST_CHANCE_LISTED {
                chances.push((index * unit, chance));
            }
        }
        let mean = chances.iter().map(|&(value, chance)| value as f64 * chance).sum();
        Distribution { mean, median: median(&chances), chances }
    }
}

fn median(chances: &[(i64, f64)]) -> i64 {
    let mut below = 0.0;
    for &(value, chance) in chances {
        below += chance;
        if below >= 0.5 {
            return value;
        }
    }
    0
}

/// With f 4s since, a board has scored its potential − this potential − 4f, in its sum ÷ 2 − this half sum − f moves.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Baseline {
    potential: i64,
    half_sum: i64,
}

/// The first positions by their baseline.
fn starts(game: &Game) -> BTreeMap<Baseline, Vec<(Board, ByFours)>> {
    // The 4s of a usual start count like any later ones, which gives all those starts one baseline.
    let is_usual = game.options().given_starts().next().is_none();
    let mut by_baseline = BTreeMap::<Baseline, Vec<(Board, ByFours)>>::new();
    for (start, chance) in game.first_positions() {
        let count = if is_usual { start.cells_where(|exponent| exponent == 2).count_ones() } else { 0 };
        let baseline = Baseline {
            potential: start.potential() as i64 - 4 * i64::from(count),
            half_sum: i64::from(start.tile_sum() / 2) - i64::from(count),
        };
        by_baseline.entry(baseline).or_default().push((start, ByFours::all_with(count as usize, chance)));
    }
    by_baseline
}

/// The chances of the games that have ended so far.
#[derive(Default)]
struct Endings {
    /// In steps of [`SCORE_UNIT`].
    scores: Histogram,
    lengths: Histogram,
    top_exponents: Histogram,
    top_cells: Vec<f64>,
}

impl Endings {
    /// Adds the games that end at one board.
    fn add(&mut self, board: &Board, by_fours: &ByFours, baseline: Baseline) {
        let chance = by_fours.chance;
        let top = board.top_exponent();
        self.top_exponents.add(top.into(), chance);
        let top_cells = board.cells_where(|exponent| exponent == top);
        for cell in cells_of(top_cells) {
            self.top_cells[cell] += chance / f64::from(top_cells.count_ones());
        }

        // Each 4 that appears spares one move, and one unit of score.
        let score = (board.potential() as i64 - baseline.potential) / SCORE_UNIT;
        let length = i64::from(board.tile_sum() / 2) - baseline.half_sum;
        for (fours, chance) in by_fours.parts() {
            self.scores.add(score - fours as i64, chance);
            self.lengths.add(length - fours as i64, chance);
        }
    }

    /// Play was followed over one board of each symmetry class, so a cell shares its chance with its images.
    fn top_tile_chance(&self, game: &Game, cell: usize) -> f64 {
        let symmetries = game.symmetries();
        let total: f64 = symmetries.iter().map(|symmetry| self.top_cells[symmetry.source(cell)]).sum();
        total / symmetries.len() as f64
    }
}

/// `layers` are pairs of a tile sum and its positions.
pub fn perfect_play(solution: &dyn Table, layers: &[(u32, u64)], solved: Solved, job: &Job) -> Result<PerfectPlay> {
    let game = solution.game();
    let cells = game.size().cells();
    let mut endings = Endings { top_cells: vec![0.0; cells], ..Endings::default() };
    solution.prepare_for_sweep(job)?;
    for (baseline, starts) in starts(game) {
        follow(game, &Optimal(solution), starts, job, |positions, policy| {
            for (index, &chances) in policy.iter().enumerate() {
                if chances == NO_MOVE {
                    endings.add(&positions.boards[index], &positions.chances[index], baseline);
                }
            }
            if let Some(sum) = positions.boards.first().map(Board::tile_sum) {
                let passed = layers.iter().take_while(|&&(layer, _)| layer <= sum);
                job.progress("play", passed.map(|(_, positions)| positions).sum(), solved.positions);
            }
            Ok(())
        })?;
    }
    let top_exponent = solved.top_tile.max(1).ilog2() as u8;
    let tile_chance = |exponent: u8| (tile_of(exponent), endings.top_exponents.at_least(exponent.into()));
    Ok(PerfectPlay {
        tile_chances: (1..=top_exponent).map(tile_chance).collect(),
        score: endings.scores.distribution(SCORE_UNIT),
        length: endings.lengths.distribution(1),
        top_tile_cells: (0..cells).map(|cell| endings.top_tile_chance(game, cell)).collect(),
    })
}
