//! The hard part of a proof: a backward beam by layer, made wider each time that it dies.
//!
//! A beam that dies without ever having left an afterstate out has tried everything.

use super::{Allowance, Prover, descent::HOP, undo::Undoing};
use crate::game::Board;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

const FIRST_WIDTH: usize = 4;
/// Bounds the memory of a search that has a time limit and no other.
const MAX_NODES: usize = 1 << 23;

pub enum Outcome {
    /// Canonical afterstates, from a root back to one that descends to the start.
    Found(Vec<Board>),
    Exhausted {
        boards: usize,
    },
    GaveUp,
}

pub fn knob(i: usize) -> i64 {
    static K: std::sync::LazyLock<Vec<i64>> = std::sync::LazyLock::new(|| {
        std::env::var("K").unwrap_or("0,4,3".into()).split(',').map(|x| x.parse().unwrap()).collect()
    });
    K[i]
}

/// Low where the big tiles lie together in one corner, out of the way of the small ones.
pub fn disorder(board: &Board) -> u32 {
    let (rows, columns) = (board.size().rows() as u32, board.size().columns() as u32);
    let (mut weight, mut down, mut across) = (0, 0, 0);
    for (row, cells) in (0..).zip(board.exponents().chunks(columns as usize)) {
        for (column, &exponent) in (0..).zip(cells) {
            let tile = match knob(0) {
                0 => u32::from(exponent).pow(2),
                1 => u32::from(exponent),
                2 => u32::from(exponent.saturating_sub(2)),
                3 => u32::from(exponent).pow(3),
                _ => 0,
            };
            (weight, down, across) = (weight + tile, down + tile * row, across + tile * column);
        }
    }
    down.min(weight * (rows - 1) - down) + across.min(weight * (columns - 1) - across)
}

struct Node {
    afterstate: Board,
    /// The node that this one leads to, or itself for a root.
    later: usize,
}

#[derive(Default)]
struct Pending {
    roots: Vec<Board>,
    undoings: Vec<(usize, Undoing)>,
}

struct Beam<'a> {
    prover: &'a Prover,
    width: usize,
    nodes: Vec<Node>,
    left_out: bool,
}

impl Prover {
    pub(super) fn search(&self, roots: &[Board], allowance: &mut Allowance) -> Outcome {
        let mut width = FIRST_WIDTH;
        loop {
            let mut beam = Beam { prover: self, width, nodes: Vec::new(), left_out: false };
            match beam.run(roots, allowance) {
                Some(Some(last)) => return Outcome::Found(beam.path_to(last)),
                Some(None) if beam.left_out => width *= 4,
                Some(None) => return Outcome::Exhausted { boards: beam.nodes.len() },
                None => return Outcome::GaveUp,
            }
        }
    }
}

impl Beam<'_> {
    /// The node that descends to the start, if the beam finds one. `None` once the allowance is spent.
    fn run(&mut self, roots: &[Board], allowance: &mut Allowance) -> Option<Option<usize>> {
        let prover = self.prover;
        let mut layers = BTreeMap::<u32, Pending>::new();
        for root in roots {
            layers.entry(root.tile_sum()).or_default().roots.push(prover.game.canonical(root));
        }
        // The first moves back are the tight ones, so a descent is tried only after them, and then once a hop.
        let mut try_from = roots.iter().map(Board::tile_sum).max().unwrap_or(0).saturating_sub(HOP / 4) / HOP * HOP;
        while let Some((sum, pending)) = layers.pop_last() {
            let first = self.nodes.len();
            self.choose(pending);
            if let Some(opening) =
                (first..self.nodes.len()).find(|&node| prover.openings.contains_key(&self.nodes[node].afterstate))
            {
                return Some(Some(opening));
            }
            if sum <= try_from && first < self.nodes.len() {
                match prover.descend(self.nodes[first].afterstate, allowance.is_over)? {
                    Ok(()) => return Some(Some(first)),
                    // Most of a long failure is shared with other tries, and costs nothing the second time.
                    Err(nodes) => allowance.spend(nodes.min(256))?,
                }
                try_from = sum.saturating_sub(1) / HOP * HOP;
            }
            for node in first..self.nodes.len() {
                allowance.spend(1).filter(|()| node < MAX_NODES)?;
                for undoing in prover.undoings(&self.nodes[node].afterstate) {
                    layers.entry(undoing.sum).or_default().undoings.push((node, undoing));
                }
            }
        }
        Some(None)
    }

    /// Adds a layer's best afterstates, spread over several sets of tiles.
    fn choose(&mut self, Pending { roots, mut undoings }: Pending) {
        let (full, per_set) = (self.nodes.len() + roots.len() + self.width, self.width.div_ceil(knob(1) as usize));
        for afterstate in roots {
            self.nodes.push(Node { afterstate, later: self.nodes.len() });
        }
        undoings.sort_by_key(|(_, undoing)| undoing.cost);
        let mut found = FxHashMap::default();
        for alike in undoings.chunk_by(|a, b| a.1.cost == b.1.cost) {
            let room = per_set.min(full - self.nodes.len());
            if room == 0 {
                self.left_out = true;
                return;
            }
            for (later, undoing) in alike {
                if found.len() > knob(2) as usize * room {
                    break;
                }
                self.prover.earlier(&self.nodes[*later].afterstate, undoing, |earlier| {
                    _ = found.entry(earlier).or_insert(*later)
                });
            }
            let mut nodes: Vec<Node> = found.drain().map(|(afterstate, later)| Node { afterstate, later }).collect();
            self.left_out |= nodes.len() > room;
            nodes.sort_by_cached_key(|node| (disorder(&node.afterstate), node.afterstate.key()));
            self.nodes.extend(nodes.into_iter().take(room));
        }
    }

    fn path_to(&self, last: usize) -> Vec<Board> {
        let nodes =
            std::iter::successors(Some(last), |&node| Some(self.nodes[node].later).filter(|&later| later != node));
        let mut path: Vec<Board> = nodes.map(|node| self.nodes[node].afterstate).collect();
        path.reverse();
        path
    }
}
