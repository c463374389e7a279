//! What any game can do: the extremes of score and length, carried forward over every edge of the solution.

use crate::control::Job;
use crate::error::Result;
use crate::game::{Board, MAX_CELLS};
use crate::layer::{IndexedLayer, Layer, Sweeper};
use crate::store::{
    Table,
    bitmap::{LayerCounts, Positions},
};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

#[derive(Clone, Serialize, JsonSchema)]
pub struct Survey {
    /// The score of the luckiest game.
    pub max_score: u32,
    /// The moves of the longest game.
    pub max_moves: u32,
    /// For each top tile, ascending, the scores over every moment of every game.
    pub score_ranges: Vec<ScoreRange>,
    /// Pairs of a tile sum and its positions.
    pub positions_by_layer: Vec<(u32, u64)>,
    /// Pairs of a number of tiles and its positions.
    pub positions_by_t: Vec<(usize, u64)>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct ScoreRange {
    pub top_tile: u32,
    pub min_score: u32,
    pub max_score: u32,
}

/// The least score inverted, the greatest score and the most moves, so that all three only grow from zero.
type Extremes = [u32; 3];
const START: Extremes = [u32::MAX, 0, 0];

struct Tracked {
    layer: Layer,
    index: IndexedLayer,
    extremes: Vec<[AtomicU32; 3]>,
}

impl Tracked {
    fn new(layer: Layer, sweeper: &Sweeper, starts: &[(Board, f64)]) -> Self {
        let tracked = Self { index: sweeper.index(&layer), extremes: bytemuck::zeroed_vec(layer.len()), layer };
        let here = starts.iter().filter(|(start, _)| start.tile_sum() == tracked.layer.sum);
        for packed in here.filter_map(|(start, _)| sweeper.kernel.layout.pack_canonical(start)) {
            tracked.raise(tracked.index.index_of(&sweeper.numbering, packed), START);
        }
        tracked
    }

    fn get(&self, index: usize) -> Extremes {
        self.extremes[index].each_ref().map(|extreme| extreme.load(Relaxed))
    }

    #[inline(always)]
    fn raise(&self, index: usize, offered: Extremes) {
        for (extreme, offered) in self.extremes.get(index).into_iter().flatten().zip(offered) {
            if extreme.load(Relaxed) < offered {
                extreme.fetch_max(offered, Relaxed);
            }
        }
    }
}

#[derive(Default)]
struct Totals {
    by_top_exponent: [Extremes; 16],
    by_tiles: [u64; MAX_CELLS + 1],
}

impl Totals {
    fn note(&mut self, top_exponent: usize, extremes: Extremes) {
        self.by_top_exponent[top_exponent]
            .iter_mut()
            .zip(extremes)
            .for_each(|(known, offered)| *known = offered.max(*known));
    }

    fn merge(mut self, other: Self) -> Self {
        other.by_top_exponent.into_iter().enumerate().for_each(|(top, extremes)| self.note(top, extremes));
        self.by_tiles.iter_mut().zip(other.by_tiles).for_each(|(count, more)| *count += more);
        self
    }

    fn of(tracked: &Tracked, sweeper: &Sweeper, are_positions: bool) -> Self {
        let of_piece = |piece: &crate::layer::Piece| {
            let (mut totals, mut boards) = (Self::default(), Vec::new());
            let boards = sweeper.numbering.decode(&tracked.layer, piece, &mut boards);
            for (index, board) in
                piece.boards.clone().zip(boards.iter().map(|&packed| sweeper.kernel.layout.unpack(packed)))
            {
                totals.note(board.top_exponent().into(), tracked.get(index));
                totals.by_tiles[board.tile_count()] += u64::from(are_positions && !sweeper.kernel.game.is_won(&board));
            }
            totals
        };
        tracked.layer.pieces.par_iter().map(of_piece).reduce(Self::default, Self::merge)
    }
}

pub fn survey(solution: &dyn Table, job: &Job) -> Result<Survey> {
    let game = solution.game();
    let reached = solution.require_reached("an analysis")?;
    let finder = Positions::new(reached, job);
    let (sweeper, start_positions, start_afterstates) =
        (finder.sweeper(), game.start_positions(), game.start_afterstates());
    // Three layers of afterstates are held, and one of positions, whose words are about as full.
    let bytes = |layer: &LayerCounts| {
        let boards = layer.positions + 3 * layer.afterstates;
        let words = (boards as f64 * layer.words as f64 / layer.afterstates.max(1) as f64) as u64;
        12 * boards + 16 * words + IndexedLayer::max_bytes(words)
    };
    job.check_memory(reached.layers().iter().map(bytes).max().unwrap_or(0), "the analysis of the widest layer")?;
    let (mut totals, mut below, mut done) = (Totals::default(), Vec::<Tracked>::new(), 0);
    for counts in reached.layers() {
        let positions = Tracked::new(finder.layer(counts.sum)?, sweeper, &start_positions);
        for exponent in game.new_exponents() {
            if let Some(source) = below.iter().find(|source| source.layer.sum + (1 << exponent) == counts.sum) {
                sweeper.for_each_edge(&source.layer, Some(exponent), &positions.index, |from, to, _| {
                    positions.raise(to, source.get(from))
                });
            }
        }
        let afterstates = Tracked::new(reached.read_layer(counts.sum)?, sweeper, &start_afterstates);
        sweeper.for_each_edge(&positions.layer, None, &afterstates.index, |from, to, score| {
            let [least_inverted, greatest, moves] = positions.get(from);
            afterstates.raise(to, [least_inverted.saturating_sub(score), greatest + score, moves + 1]);
        });
        totals = totals.merge(Totals::of(&positions, sweeper, true)).merge(Totals::of(&afterstates, sweeper, false));
        below.retain(|source| source.layer.sum + 2 == counts.sum);
        below.push(afterstates);
        done += counts.positions;
        job.progress("survey", done, reached.solved().positions);
    }
    let seen = || totals.by_top_exponent.iter().enumerate().filter(|(_, extremes)| extremes[0] != 0);
    Ok(Survey {
        max_score: seen().map(|(_, extremes)| extremes[1]).max().unwrap_or(0),
        max_moves: seen().map(|(_, extremes)| extremes[2]).max().unwrap_or(0),
        score_ranges: seen()
            .map(|(top, extremes)| ScoreRange {
                top_tile: crate::game::tile_of(top as u8),
                min_score: !extremes[0],
                max_score: extremes[1],
            })
            .collect(),
        positions_by_layer: reached.layers().iter().map(|layer| (layer.sum, layer.positions)).collect(),
        positions_by_t: totals.by_tiles.into_iter().enumerate().filter(|&(_, count)| count > 0).collect(),
    })
}
