//! Carries the chance of every position forward through a game under a player's policy, a layer at a time.
//!
//! A board fixes a game's score and length but for the number of 4s that have appeared, so each board can also carry
//! how its chance divides among those numbers.

use crate::control::Job;
use crate::error::{Result, ensure};
use crate::game::{Board, Game, Move, Size};
use crate::players::{Player, illegal_choice};
use rayon::prelude::*;
use std::{collections::BTreeMap, ops::Range};

/// Numbers of 4s that are less likely than this, within a layer, are dropped.
const NEGLIGIBLE: f32 = 1e-9;
/// The heap for each edge of a layer, beside the shares.
const BYTES_PER_EDGE: u64 = 128;

/// Boards of one layer, with their chances.
#[derive(Default)]
pub struct Crowd {
    pub boards: Vec<Board>,
    pub chances: Vec<f64>,
    /// The numbers of 4s that are followed.
    pub fours: Range<usize>,
    /// For each board, the share of its chance with each of those numbers.
    shares: Vec<f32>,
    /// The part of `fours` that is worth passing on.
    likely: Range<usize>,
}

/// A flow of chance from a board of one of several crowds.
#[derive(Clone, Copy)]
struct Edge {
    target: u128,
    chance: f64,
    from: u32,
    crowd: u8,
}

impl Crowd {
    fn of_starts(starts: &[(Board, f64)], fours: Option<usize>) -> Self {
        let (boards, chances): (Vec<Board>, Vec<f64>) = starts.iter().copied().unzip();
        let fours = fours.map_or(0..0, |fours| fours..fours + 1);
        Self { shares: vec![1.0; fours.len() * boards.len()], boards, chances, likely: fours.clone(), fours }
    }

    pub fn shares(&self, index: usize) -> &[f32] {
        &self.shares[index * self.fours.len()..][..self.fours.len()]
    }

    fn edges<I: Iterator<Item = (Board, f64)>>(&self, crowd: usize, targets: impl Fn(usize) -> I + Sync) -> Vec<Edge> {
        let edges_from = |from: usize| {
            targets(from).map(move |(target, share)| Edge {
                target: target.key(),
                chance: share * self.chances[from],
                from: from as u32,
                crowd: crowd as u8,
            })
        };
        (0..self.boards.len())
            .into_par_iter()
            .with_min_len(256)
            .flat_map_iter(edges_from)
            .filter(|edge| edge.chance > 0.0)
            .collect()
    }

    /// Merges the edges that meet. Each source comes with the number of 4s that its edges add.
    fn gather(size: Size, mut edges: Vec<Edge>, sources: &[(&Crowd, usize)]) -> Self {
        // A full order fixes every sum, whatever the threads.
        edges.par_sort_by_key(|edge| edge.target);
        let meetings: Vec<&[Edge]> = edges.chunk_by(|a, b| a.target == b.target).collect();
        let chances: Vec<f64> = meetings.iter().map(|edges| edges.iter().map(|edge| edge.chance).sum()).collect();
        let boards = meetings.iter().map(|edges| Board::from_key(size, edges[0].target)).collect();
        let spans = || {
            sources
                .iter()
                .filter(|(source, _)| !source.likely.is_empty())
                .map(|(source, added)| source.likely.start + added..source.likely.end + added)
        };
        let fours = spans().map(|span| span.start).min().unwrap_or(0)..spans().map(|span| span.end).max().unwrap_or(0);

        let (width, total) = (fours.len(), chances.iter().sum::<f64>());
        let mut shares = vec![0.0f32; width * meetings.len()];
        let fill = |(stretch, rows): (usize, &mut [f32])| {
            let mut overall = vec![0.0f32; width];
            for (index, row) in (stretch * 256..).zip(rows.chunks_mut(width)) {
                for edge in meetings[index] {
                    let ((source, added), weight) =
                        (sources[usize::from(edge.crowd)], floor((edge.chance / chances[index]) as f32));
                    let from = &source.shares(edge.from as usize)[source.likely.start - source.fours.start..]
                        [..source.likely.len()];
                    row[source.likely.start + added - fours.start..]
                        .iter_mut()
                        .zip(from)
                        .for_each(|(share, from)| *share += weight * from);
                }
                let weight = floor((chances[index] / total) as f32);
                for (overall, share) in overall.iter_mut().zip(row) {
                    *share = floor(*share);
                    *overall += weight * *share;
                }
            }
            overall
        };
        let parts: Vec<Vec<f32>> = shares.par_chunks_mut(256 * width.max(1)).enumerate().map(fill).collect();
        let is_likely = |column: &usize| parts.iter().map(|part| part[*column]).sum::<f32>() >= NEGLIGIBLE;
        let (first, last) = ((0..width).find(is_likely), (0..width).rfind(is_likely));
        let likely = first
            .zip(last)
            .map_or(fours.start..fours.start, |(first, last)| fours.start + first..fours.start + last + 1);
        Self { boards, chances, fours, shares, likely }
    }
}

/// Keeps products out of the slow subnormal numbers.
#[inline(always)]
fn floor(share: f32) -> f32 {
    if share < 1e-18 { 0.0 } else { share }
}

/// First positions with their chances, and the number of 4s that they count if those are to be followed.
pub type Starts = (Option<usize>, Vec<(Board, f64)>);

pub struct Flow<'a> {
    pub game: &'a Game,
    pub player: &'a dyn Player,
    pub job: &'a Job,
}

impl Flow<'_> {
    /// Hands `visit` each layer's positions, with the chance of each move there: all zero where the game ends.
    pub fn run(&self, starts: &[Starts], mut visit: impl FnMut(&Crowd, &[[f64; 4]]) -> Result<()>) -> Result<()> {
        let (game, is_symmetric) = (self.game, self.player.is_symmetric());
        let stand_in = |board: Board| if is_symmetric { game.canonical(&board) } else { board };
        let mut waiting = BTreeMap::<u32, Vec<Crowd>>::new();
        for (fours, starts) in starts {
            let mut starts = starts.clone();
            starts.sort_by_key(|(start, _)| start.tile_sum());
            for layer in starts.chunk_by(|a, b| a.0.tile_sum() == b.0.tile_sum()) {
                waiting.entry(layer[0].0.tile_sum()).or_default().push(Crowd::of_starts(layer, *fours));
            }
        }
        let mut below: [Crowd; 2] = Default::default();
        let mut next_sum = waiting.keys().next().copied();
        while let Some(sum) = next_sum {
            self.job.check_stop()?;
            let (starts, mut sources, mut edges) = (waiting.remove(&sum).unwrap_or_default(), Vec::new(), Vec::new());
            let spawns: usize = below
                .iter()
                .flat_map(|crowd| &crowd.boards)
                .map(|board| game.empty_cells(board).count_ones() as usize)
                .sum();
            self.job.check_memory(
                spawns as u64 * (BYTES_PER_EDGE + 6 * below[0].fours.len() as u64),
                format_args!("following play through layer {sum}"),
            )?;
            for &(exponent, chance) in game.new_tile_chances() {
                let crowd = &below[usize::from(exponent - 1)];
                edges.extend(crowd.edges(sources.len(), |from| {
                    let (afterstate, empty) = (crowd.boards[from], game.empty_cells(&crowd.boards[from]));
                    crate::game::cells_of(empty).map(move |cell| {
                        (stand_in(afterstate.with(cell, exponent)), chance / f64::from(empty.count_ones()))
                    })
                }));
                sources.push((crowd, usize::from(exponent - 1)));
            }
            for crowd in &starts {
                edges.extend(crowd.edges(sources.len(), |from| std::iter::once((stand_in(crowd.boards[from]), 1.0))));
                sources.push((crowd, 0));
            }
            let positions = Crowd::gather(game.size(), edges, &sources);
            let policy = self.policy(&positions.boards)?;
            visit(&positions, &policy)?;

            let edges = positions.edges(0, |from| {
                let (position, chances) = (positions.boards[from], policy[from]);
                let played = Move::ALL.into_iter().zip(chances).filter(|&(_, chance)| chance > 0.0);
                played.map(move |(direction, chance)| {
                    (stand_in(game.slide_freely(&position, direction).afterstate), chance)
                })
            });
            below.swap(0, 1);
            below[0] = Crowd::gather(game.size(), edges, &[(&positions, 0)]);
            next_sum = if below.iter().all(|crowd| crowd.boards.is_empty()) {
                waiting.keys().next().copied()
            } else {
                Some(sum + 2)
            };
        }
        Ok(())
    }

    fn policy(&self, positions: &[Board]) -> Result<Vec<[f64; 4]>> {
        let game = self.game;
        let can_move: Vec<bool> = positions.par_iter().map(|position| game.slides(position).next().is_some()).collect();
        let asked: Vec<Board> =
            positions.iter().zip(&can_move).filter(|(_, can)| **can).map(|(position, _)| *position).collect();
        let chosen = if asked.is_empty() { Vec::new() } else { self.player.policy(game, &asked)? };
        ensure!(chosen.len() == asked.len(), "the player gave {} choices for {} positions", chosen.len(), asked.len());
        asked.par_iter().zip(&chosen).try_for_each(|(position, chances)| {
            let is_distribution =
                chances.iter().all(|&chance| chance >= 0.0) && (chances.iter().sum::<f64>() - 1.0).abs() < 1e-6;
            ensure!(is_distribution, "the player's chances on {position} are {chances:?}, which do not add up to 1");
            let illegal = Move::ALL
                .into_iter()
                .find(|&direction| chances[direction as usize] > 0.0 && game.slide(position, direction).is_none());
            illegal.map_or(Ok(()), |direction| Err(illegal_choice(position, direction)))
        })?;
        let mut chosen = chosen.into_iter();
        Ok(can_move.into_iter().map(|can| if can { chosen.next().unwrap_or_default() } else { [0.0; 4] }).collect())
    }
}
