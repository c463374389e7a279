//! The boards of one layer with their chances, and the step from some crowds to the next.
//!
//! A board fixes a game's score and length but for the number of 4s that have appeared, so each board can also carry
//! how its chance divides among those numbers.

use crate::game::{Board, Size};
use rayon::prelude::*;
use std::ops::Range;

/// Numbers of 4s that are less likely than this, within a layer, are dropped.
const NEGLIGIBLE: f32 = 1e-9;
/// The product of two shares that are at least this is still a normal number.
const LEAST_SHARE: f32 = 1e-18;
/// The boards that one task takes. It is fixed, because it decides the order of a sum.
const TASK_BOARDS: usize = 256;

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
    source: u8,
}

/// A crowd that edges come from.
struct Source<'a> {
    crowd: &'a Crowd,
    /// The number of 4s that its edges add.
    added_fours: usize,
}

impl Source<'_> {
    /// The numbers of 4s that arrive.
    fn fours(&self) -> Range<usize> {
        self.crowd.likely.start + self.added_fours..self.crowd.likely.end + self.added_fours
    }
}

impl Crowd {
    /// `fours` is the number of 4s that the starts count, if those are to be followed.
    pub fn of_starts(starts: &[(Board, f64)], fours: Option<usize>) -> Self {
        let (boards, chances): (Vec<Board>, Vec<f64>) = starts.iter().copied().unzip();
        let fours = fours.map_or(0..0, |fours| fours..fours + 1);
        Self { shares: vec![1.0; fours.len() * boards.len()], boards, chances, likely: fours.clone(), fours }
    }

    pub fn shares(&self, index: usize) -> &[f32] {
        &self.shares[index * self.fours.len()..][..self.fours.len()]
    }

    fn likely_shares(&self, index: usize) -> &[f32] {
        debug_assert!(self.fours.start <= self.likely.start && self.likely.end <= self.fours.end);
        &self.shares(index)[self.likely.start - self.fours.start..][..self.likely.len()]
    }
}

/// The edges that lead into one crowd.
#[derive(Default)]
pub struct Inflow<'a> {
    sources: Vec<Source<'a>>,
    edges: Vec<Edge>,
}

impl<'a> Inflow<'a> {
    /// `targets` gives, for the index of a board, where it leads and with what share of its chance.
    pub fn add<I>(&mut self, crowd: &'a Crowd, added_fours: usize, targets: impl Fn(usize) -> I + Sync)
    where
        I: Iterator<Item = (Board, f64)>,
    {
        let source = self.sources.len() as u8;
        let edges_from = |from: usize| {
            let chance = crowd.chances[from];
            targets(from).map(move |(target, share)| Edge {
                target: target.key(),
                chance: share * chance,
                from: from as u32,
                source,
            })
        };
        let boards = (0..crowd.boards.len()).into_par_iter().with_min_len(TASK_BOARDS);
        self.edges.par_extend(boards.flat_map_iter(edges_from).filter(|edge| edge.chance > 0.0));
        self.sources.push(Source { crowd, added_fours });
    }

    /// Merges the edges that meet.
    pub fn gather(mut self, size: Size) -> Crowd {
        // The sort is stable, which fixes the order of every sum whatever the threads.
        self.edges.par_sort_by_key(|edge| edge.target);
        let meetings: Vec<&[Edge]> = self.edges.chunk_by(|a, b| a.target == b.target).collect();
        let boards = meetings.iter().map(|edges| Board::from_key(size, edges[0].target)).collect();
        let chances: Vec<f64> = meetings.iter().map(|edges| edges.iter().map(|edge| edge.chance).sum()).collect();
        let total: f64 = chances.iter().sum();

        let fours = self.fours();
        let width = fours.len();
        let mut shares = vec![0.0f32; width * meetings.len()];
        // Fills one task's rows, and returns what they add to the whole layer's shares.
        let fill = |(task, rows): (usize, &mut [f32])| {
            let mut overall = vec![0.0f32; width];
            for (index, row) in (task * TASK_BOARDS..).zip(rows.chunks_mut(width)) {
                self.mix(meetings[index], chances[index], fours.start, row);
                let weight = floor((chances[index] / total) as f32);
                for (overall, share) in overall.iter_mut().zip(row) {
                    *share = floor(*share);
                    *overall += weight * *share;
                }
            }
            overall
        };
        let parts: Vec<Vec<f32>> = shares.par_chunks_mut(TASK_BOARDS * width.max(1)).enumerate().map(fill).collect();
        let likely = likely_part(&fours, &parts);
        Crowd { boards, chances, fours, shares, likely }
    }

    /// The least range that holds every number of 4s that arrives.
    fn fours(&self) -> Range<usize> {
        let arriving = self.sources.iter().map(Source::fours).filter(|fours| !fours.is_empty());
        arriving.reduce(|all, more| all.start.min(more.start)..all.end.max(more.end)).unwrap_or(0..0)
    }

    /// Adds up the shares that one board's edges bring. `chance` is the board's, and `row` starts at `first_fours`.
    #[inline(always)]
    fn mix(&self, edges: &[Edge], chance: f64, first_fours: usize, row: &mut [f32]) {
        for edge in edges {
            let source = &self.sources[usize::from(edge.source)];
            let weight = floor((edge.chance / chance) as f32);
            let arriving = source.crowd.likely_shares(edge.from as usize);
            for (share, arrived) in row[source.fours().start - first_fours..].iter_mut().zip(arriving) {
                *share += weight * arrived;
            }
        }
    }
}

/// Trims the negligible numbers of 4s from both ends. A layer's shares are the sums of the `parts`.
fn likely_part(fours: &Range<usize>, parts: &[Vec<f32>]) -> Range<usize> {
    let is_likely = |number: &usize| parts.iter().map(|part| part[number - fours.start]).sum::<f32>() >= NEGLIGIBLE;
    match (fours.clone().find(is_likely), fours.clone().rfind(is_likely)) {
        (Some(first), Some(last)) => first..last + 1,
        _ => fours.start..fours.start,
    }
}

/// Keeps products out of the slow subnormal numbers.
#[inline(always)]
fn floor(share: f32) -> f32 {
    if share < LEAST_SHARE { 0.0 } else { share }
}
