//! What any game can do: the extremes of score and length, carried forward over every edge of the game.
//!
//! It finds the boards by the bitmap engine's own steps, so it serves the tables of any engine. Only maxima are taken, so
//! threads may raise a board's extremes in any order.

use crate::engine::bitmap::model::{IndexedLayer, Layer, Piece, Starts, Sweeper};
use crate::engine::bitmap::table::{BitmapTable, LayerCounts};
use crate::rules::game::{MAX_CELLS, tile_of};
use crate::rules::kernel::{Layout, check_solvable};
use crate::storage::{Side, Solved, Table};
use crate::sys::control::Job;
use crate::sys::error::Result;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The exponents that a packed board can hold.
const EXPONENTS: usize = 16;
const BYTES_PER_WORD: u64 = 16;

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

/// A layer, with the extremes of the games that lead to each of its boards.
struct Tracked {
    layer: Layer,
    index: IndexedLayer,
    extremes: Vec<[AtomicU32; 3]>,
}

impl Tracked {
    fn new(layer: Layer, sweeper: &Sweeper, starts: &[u64]) -> Self {
        let tracked = Self { index: sweeper.index(&layer), extremes: bytemuck::zeroed_vec(layer.len()), layer };
        for &packed in starts {
            tracked.raise(tracked.index.index_of(&sweeper.numbering, packed), START);
        }
        tracked
    }

    fn bytes(&self) -> u64 {
        bytes_of_layer(&self.layer)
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
    by_top_exponent: [Extremes; EXPONENTS],
    by_tiles: [u64; MAX_CELLS + 1],
}

impl Totals {
    fn note(&mut self, top_exponent: usize, extremes: Extremes) {
        for (known, offered) in self.by_top_exponent[top_exponent].iter_mut().zip(extremes) {
            *known = offered.max(*known);
        }
    }

    fn merge(mut self, other: Self) -> Self {
        for (top_exponent, extremes) in other.by_top_exponent.into_iter().enumerate() {
            self.note(top_exponent, extremes);
        }
        for (count, more) in self.by_tiles.iter_mut().zip(other.by_tiles) {
            *count += more;
        }
        self
    }

    fn of(tracked: &Tracked, sweeper: &Sweeper, side: Side) -> Self {
        let of_piece = |piece: &Piece| {
            let mut totals = Self::default();
            let mut buffer = Vec::new();
            let boards = sweeper.numbering.decode(&tracked.layer, piece, &mut buffer);
            for (index, &packed) in piece.boards.clone().zip(boards.iter()) {
                let board = sweeper.kernel.layout.unpack(packed);
                totals.note(board.top_exponent().into(), tracked.get(index));
                let is_counted = side == Side::Positions && !sweeper.kernel.game.is_won(&board);
                totals.by_tiles[board.tile_count()] += u64::from(is_counted);
            }
            totals
        };
        tracked.layer.pieces.par_iter().map(of_piece).reduce(Self::default, Self::merge)
    }

    fn into_survey(self, positions_by_layer: Vec<(u32, u64)>) -> Survey {
        let mut survey = Survey {
            max_score: 0,
            max_moves: 0,
            score_ranges: Vec::new(),
            positions_by_layer,
            positions_by_t: self.by_tiles.into_iter().enumerate().filter(|&(_, count)| count > 0).collect(),
        };
        for (exponent, [least_inverted, max_score, moves]) in (0..).zip(self.by_top_exponent) {
            let is_seen = least_inverted != 0;
            if is_seen {
                survey.max_score = survey.max_score.max(max_score);
                survey.max_moves = survey.max_moves.max(moves);
                survey.score_ranges.push(ScoreRange {
                    top_tile: tile_of(exponent),
                    min_score: !least_inverted,
                    max_score,
                });
            }
        }
        survey
    }
}

/// What tracking so many boards takes.
fn bytes_of(boards: u64, words: u64) -> u64 {
    size_of::<Extremes>() as u64 * boards + BYTES_PER_WORD * words + IndexedLayer::max_bytes(words)
}

fn bytes_of_layer(layer: &Layer) -> u64 {
    bytes_of(layer.len() as u64, layer.words.len() as u64)
}

/// Three layers of afterstates are held, and one of positions, whose words are about as full.
fn bytes_held(layer: &LayerCounts) -> u64 {
    let boards = layer.positions + 3 * layer.afterstates;
    bytes_of(boards, (boards as f64 * layer.words as f64 / layer.afterstates.max(1) as f64) as u64)
}

/// A new tile changes neither the score nor the number of moves.
fn carry_over_spawns(below: &[Tracked], positions: &Tracked, sweeper: &Sweeper) {
    for exponent in sweeper.kernel.game.new_exponents() {
        let Some(source) = below.iter().find(|source| source.layer.sum + tile_of(exponent) == positions.layer.sum)
        else {
            continue;
        };
        sweeper.for_each_edge(&source.layer, Some(exponent), &positions.index, |from, to, _| {
            positions.raise(to, source.get(from))
        });
    }
}

fn carry_over_moves(positions: &Tracked, afterstates: &Tracked, sweeper: &Sweeper) {
    sweeper.for_each_edge(&positions.layer, None, &afterstates.index, |from, to, score| {
        let [least_inverted, greatest, moves] = positions.get(from);
        afterstates.raise(to, [least_inverted.saturating_sub(score), greatest + score, moves + 1]);
    });
}

/// The positions and the afterstates with the next tile sum, and how many of those positions are won and lost.
fn next_layers(sum: u32, below: &[Tracked], starts: &Starts, sweeper: &Sweeper) -> Result<([Tracked; 2], u64, u64)> {
    let starts_at = |side: Side| starts.at(side, sum).map_or(&[][..], |starts| &starts.boards);
    let words: u64 = below.iter().map(|source| source.layer.words.len() as u64).sum();
    let source_for = |exponent: u8| {
        Some((&below.iter().find(|source| source.layer.sum + tile_of(exponent) == sum)?.layer, exponent))
    };
    let held = below.iter().map(Tracked::bytes).sum();

    let collector = sweeper.collector(sum, words, held)?;
    sweeper.collect_boards(starts_at(Side::Positions), &collector)?;
    sweeper.collect_positions(
        &sweeper.kernel.game.new_exponents().filter_map(source_for).collect::<Vec<_>>(),
        &collector,
    )?;
    let positions = collector.finish();
    if !positions.is_empty() {
        sweeper.kernel.layout.check_sum(&sweeper.kernel.game, sum)?;
    }

    let collector = sweeper.collector(sum, words / 2, held + positions.bytes())?;
    sweeper.collect_boards(starts_at(Side::Afterstates), &collector)?;
    let (won, lost) = sweeper.collect_afterstates(&positions, &collector)?;
    let afterstates = collector.finish();

    let bytes = held + bytes_of_layer(&positions) + bytes_of_layer(&afterstates);
    sweeper.job.check_memory(bytes, format_args!("the analysis of layer {sum}, which may not be the widest,"))?;
    let positions = Tracked::new(positions, sweeper, starts_at(Side::Positions));
    Ok(([positions, Tracked::new(afterstates, sweeper, starts_at(Side::Afterstates))], won, lost))
}

/// Also gives the counts, which a lane table may lack.
pub fn survey(solution: &dyn Table, job: &Job) -> Result<(Survey, Solved)> {
    let game = solution.game();
    check_solvable(game)?;
    let known_layers = BitmapTable::whole(solution).map_or(&[][..], BitmapTable::layers);
    job.check_memory(known_layers.iter().map(bytes_held).max().unwrap_or(0), "the analysis of the widest layer")?;
    let sweeper = &Sweeper::new(game, Layout::for_game(game), job);
    let starts = Starts::new(&sweeper.kernel);

    let mut solved = Solved { value: solution.start_value(), positions: 0, lost: 0, afterstates: 0, top_tile: 0 };
    let mut positions_by_layer = Vec::new();
    let mut totals = Totals::default();
    let mut below: Vec<Tracked> = Vec::new();
    let mut done = 0;
    for &sum in solution.sums() {
        let ([positions, afterstates], won, lost) = next_layers(sum, &below, &starts, sweeper)?;
        carry_over_spawns(&below, &positions, sweeper);
        carry_over_moves(&positions, &afterstates, sweeper);

        totals = totals.merge(Totals::of(&positions, sweeper, Side::Positions));
        totals = totals.merge(Totals::of(&afterstates, sweeper, Side::Afterstates));
        let playing = positions.layer.len() as u64 - won;
        if !positions.layer.is_empty() || !afterstates.layer.is_empty() {
            positions_by_layer.push((sum, playing));
        }
        solved.positions += playing;
        solved.lost += lost;
        solved.afterstates += afterstates.layer.len() as u64;
        below.retain(|source| source.layer.sum + 2 == sum);
        below.push(afterstates);
        done += solution.stored_values_in(sum);
        job.progress("survey", done, solution.stored_values());
    }
    let survey = totals.into_survey(positions_by_layer);
    solved.top_tile = survey.score_ranges.last().map_or(0, |range| range.top_tile);
    Ok((survey, solved))
}
