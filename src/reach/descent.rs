//! The easy part of a proof: a greedy way down from an afterstate to the start.
//!
//! It goes in hops between fixed tile sums. Greedy ways soon run together, so a memo of hops does nearly all the work.

use super::{Prover, beam::disorder, undo::Undoing};
use crate::game::Board;
use quick_cache::sync::Cache;
use rustc_hash::FxHashSet;

/// Hops end at multiples of this tile sum.
pub const HOP: u32 = 32;
/// A hop looks this much farther, so that it does not end in a dead end.
const LOOKAHEAD: u32 = 12;
const NODES_PER_HOP: u64 = 96;
/// The afterstates tried from each undoing cost.
const BRANCHES: usize = 2;
const MEMO_ENTRIES: usize = 1 << 18;

/// `Ok` if the way reaches the start, or else the afterstates expanded before it failed.
type Descent = Result<(), u64>;

pub struct Descents(Cache<Board, Descent>);

impl Descents {
    pub fn new() -> Self {
        Self(Cache::new(MEMO_ENTRIES))
    }
}

struct Hop<'a> {
    prover: &'a Prover,
    far_enough: u32,
    path: Vec<Board>,
    seen: FxHashSet<Board>,
    nodes: u64,
}

impl Hop<'_> {
    fn descend(&mut self, afterstate: Board) -> bool {
        self.path.push(afterstate);
        if afterstate.tile_sum() <= self.far_enough || self.prover.openings.contains_key(&afterstate) {
            return true;
        }
        self.nodes += 1;
        let mut undoings = self.prover.undoings(&afterstate);
        undoings.sort_by_key(|undoing| undoing.cost);
        for alike in undoings.chunk_by(|a, b| a.cost == b.cost) {
            if self.nodes >= NODES_PER_HOP {
                break;
            }
            for earlier in self.most_orderly(&afterstate, alike) {
                if self.nodes < NODES_PER_HOP && self.seen.insert(earlier) && self.descend(earlier) {
                    return true;
                }
            }
        }
        self.path.pop();
        false
    }

    fn most_orderly(&self, afterstate: &Board, undoings: &[Undoing]) -> Vec<Board> {
        let mut boards = Vec::new();
        undoings.iter().for_each(|undoing| {
            self.prover
                .earlier(afterstate, undoing, |earlier| boards.push((disorder(&earlier), earlier.key(), earlier)))
        });
        boards.sort_unstable_by_key(|&(disorder, key, _)| (disorder, key));
        boards.dedup_by_key(|&mut (_, key, _)| key);
        boards
            .into_iter()
            .map(|(_, _, board)| board)
            .filter(|board| !self.seen.contains(board))
            .take(BRANCHES)
            .collect()
    }
}

impl Prover {
    /// The afterstates after `from`, down to the next multiple of `HOP` or to an opening, and the work done.
    fn hop(&self, from: Board) -> (Option<Vec<Board>>, u64) {
        let floor = from.tile_sum().saturating_sub(1) / HOP * HOP;
        let mut hop = Hop {
            prover: self,
            far_enough: floor.saturating_sub(LOOKAHEAD),
            path: Vec::new(),
            seen: FxHashSet::default(),
            nodes: 0,
        };
        if !hop.descend(from) || hop.path.len() < 2 {
            return (None, hop.nodes);
        }
        let end = hop.path.iter().position(|afterstate| afterstate.tile_sum() <= floor).unwrap_or(hop.path.len() - 1);
        (Some(hop.path[1..=end].to_vec()), hop.nodes)
    }

    /// `None` if it was interrupted.
    pub(super) fn descend(&self, mut afterstate: Board, is_over: &dyn Fn() -> bool) -> Option<Descent> {
        let mut hops = Vec::new();
        let mut descent = loop {
            if self.openings.contains_key(&afterstate) {
                break Ok(());
            } else if let Some(known) = self.descents.0.get(&afterstate) {
                break known;
            } else if is_over() {
                return None;
            }
            let (path, nodes) = self.hop(afterstate);
            hops.push((afterstate, nodes));
            match path.and_then(|path| path.last().copied()) {
                Some(end) => afterstate = end,
                None => break Err(0),
            }
        };
        for (start, nodes) in hops.into_iter().rev() {
            descent = descent.map_err(|later| later + nodes);
            self.descents.0.insert(start, descent);
        }
        Some(descent)
    }

    /// Extends a path, whose last afterstate is known to descend, to an opening.
    pub(super) fn complete(&self, path: &mut Vec<Board>) {
        while let Some(&last) = path.last().filter(|last| !self.openings.contains_key(last)) {
            path.extend(self.hop(last).0.expect("this descent has succeeded before"));
        }
    }
}
