//! The easy part of a proof: a narrow way down from an afterstate to the start.
//!
//! It goes in hops between fixed tile sums. Such ways soon run together, so a memo of hops does nearly all the work.

use super::{Prover, beam::Beam};
use crate::game::Board;
use quick_cache::sync::Cache;

/// Hops end at multiples of this tile sum.
pub const HOP: u32 = 64;
/// A hop looks this much farther, so that it does not end in a dead end.
const LOOKAHEAD: u32 = 32;
/// The width of each try, and the most merges that it undoes in a move.
const TRIES: [(usize, u32); 3] = [(2, 2), (8, 3), (40, u32::MAX)];
const MEMO_ENTRIES: usize = 1 << 19;

/// Whether the way down from each afterstate reaches the start.
pub struct Descents(Cache<Board, bool>);

impl Descents {
    pub fn new() -> Self {
        Self(Cache::new(MEMO_ENTRIES))
    }
}

impl Prover {
    /// The afterstates after `from`, down to the next multiple of `HOP` or to an opening.
    fn hop(&self, from: Board) -> Option<Vec<Board>> {
        let floor = from.tile_sum().saturating_sub(1) / HOP * HOP;
        let far_enough = |(width, most_merges): (usize, u32)| {
            let mut beam = Beam::new(self, &[from], width);
            beam.most_merges = most_merges;
            loop {
                let layer = beam.advance()?;
                if let Some(node) =
                    layer.opening.or(layer.best.filter(|_| layer.sum <= floor.saturating_sub(LOOKAHEAD)))
                {
                    return Some(beam.path_to(node));
                }
            }
        };
        let path = TRIES.into_iter().find_map(far_enough).filter(|path| path.len() > 1)?;
        let end = path.iter().position(|afterstate| afterstate.tile_sum() <= floor).unwrap_or(path.len() - 1);
        Some(path[1..=end.max(1)].to_vec())
    }

    /// `None` if it was interrupted.
    pub(super) fn descends(&self, mut afterstate: Board, is_over: &dyn Fn() -> bool) -> Option<bool> {
        let mut passed = Vec::new();
        let descends = loop {
            if self.openings.contains_key(&afterstate) {
                break true;
            } else if let Some(known) = self.descents.0.get(&afterstate) {
                break known;
            } else if is_over() {
                return None;
            }
            passed.push(afterstate);
            match self.hop(afterstate).and_then(|path| path.last().copied()) {
                Some(end) => afterstate = end,
                None => break false,
            }
        };
        passed.into_iter().for_each(|start| self.descents.0.insert(start, descends));
        Some(descends)
    }

    /// Extends a path, whose last afterstate is known to descend, to an opening.
    pub(super) fn complete(&self, path: &mut Vec<Board>) {
        while let Some(&last) = path.last().filter(|last| !self.openings.contains_key(last)) {
            path.extend(self.hop(last).expect("this descent has succeeded before"));
        }
    }
}
