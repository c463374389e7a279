//! How games end under optimal play.

use super::flow::{Crowd, Flow};
use crate::control::Job;
use crate::error::Result;
use crate::game::{Board, Game, cells_of, tile_of};
use crate::players::Optimal;
use crate::store::Table;
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::BTreeMap;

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

    fn distribution(&self, unit: i64) -> Distribution {
        let total: f64 = self.0.iter().sum();
        let chances: Vec<(i64, f64)> = (0..)
            .step_by(unit as usize)
            .zip(self.0.iter().map(|chance| chance / total))
            .filter(|&(_, chance)| chance >= 1e-12)
            .collect();
        let mut below = 0.0;
        let passes_half = |&&(_, chance): &&(i64, f64)| {
            below += chance;
            below >= 0.5
        };
        let median = chances.iter().find(passes_half).map_or(0, |&(value, _)| value);
        Distribution { mean: chances.iter().map(|&(value, chance)| value as f64 * chance).sum(), median, chances }
    }
}

/// With f 4s since, a board has scored its potential − this potential − 4f, in its sum ÷ 2 − this half sum − f moves.
type Origin = (i64, i64);

/// The first positions by their origin, and then by the number of 4s that they count.
fn starts(game: &Game) -> BTreeMap<Origin, BTreeMap<usize, Vec<(Board, f64)>>> {
    let (is_usual, mut groups) =
        (game.options().given_starts().next().is_none(), BTreeMap::<Origin, BTreeMap<usize, Vec<_>>>::new());
    for (start, chance) in game.first_positions() {
        let fours = if is_usual { start.cells_where(|exponent| exponent == 2).count_ones().into() } else { 0 };
        let origin = (start.potential() as i64 - 4 * fours, i64::from(start.tile_sum() / 2) - fours);
        groups.entry(origin).or_default().entry(fours as usize).or_default().push((start, chance));
    }
    groups
}

pub fn follow(solution: &dyn Table, job: &Job) -> Result<PerfectPlay> {
    let game = solution.game();
    let reached = solution.require_reached("an analysis")?;
    let (mut quarter_scores, mut lengths, mut tops) =
        (Histogram::default(), Histogram::default(), Histogram::default());
    let mut top_cells = vec![0.0; game.size().cells()];
    for ((potential, half_sum), groups) in starts(game) {
        let groups: Vec<_> = groups.into_iter().map(|(fours, starts)| (Some(fours), starts)).collect();
        Flow { game, player: &Optimal(solution), job }.run(&groups, |positions: &Crowd, policy| {
            for (index, board) in positions.boards.iter().enumerate().filter(|(index, _)| policy[*index] == [0.0; 4]) {
                let (chance, top) =
                    (positions.chances[index], board.cells_where(|exponent| exponent == board.top_exponent()));
                tops.add(board.top_exponent().into(), chance);
                cells_of(top).for_each(|cell| top_cells[cell] += chance / f64::from(top.count_ones()));
                let (quarter_score, length) =
                    ((board.potential() as i64 - potential) / 4, i64::from(board.tile_sum() / 2) - half_sum);
                for (fours, &share) in
                    positions.fours.clone().zip(positions.shares(index)).filter(|(_, share)| **share > 0.0)
                {
                    quarter_scores.add(quarter_score - fours as i64, chance * f64::from(share));
                    lengths.add(length - fours as i64, chance * f64::from(share));
                }
            }
            if let Some(sum) = positions.boards.first().map(Board::tile_sum) {
                job.progress(
                    "play",
                    reached.layers().iter().take_while(|layer| layer.sum <= sum).map(|layer| layer.positions).sum(),
                    reached.solved().positions,
                );
            }
            Ok(())
        })?;
    }
    let total: f64 = tops.0.iter().sum();
    let reaching = |exponent: usize| {
        (tile_of(exponent as u8), (tops.0.iter().skip(exponent).fold(0.0, |sum, chance| sum + chance) / total).min(1.0))
    };
    let symmetries = game.symmetries();
    let spread = |cell: usize| {
        symmetries.iter().map(|symmetry| top_cells[symmetry.source(cell)]).sum::<f64>() / symmetries.len() as f64
    };
    Ok(PerfectPlay {
        tile_chances: (1..=reached.solved().top_tile.max(1).ilog2() as usize).map(reaching).collect(),
        score: quarter_scores.distribution(4),
        length: lengths.distribution(1),
        top_tile_cells: (0..top_cells.len()).map(spread).collect(),
    })
}
