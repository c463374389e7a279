//! The hard part of a proof: a backward beam by layer, made wider each time that it dies.
//!
//! A beam that dies without ever having left an afterstate out has tried everything.

use super::{Allowance, Prover, undo::Undoing};
use crate::game::Board;
use rustc_hash::FxHashMap;
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap, binary_heap::PeekMut},
};

const FIRST_WIDTH: usize = 4;
/// The first moves back, down by about this tile sum, are the tight ones.
const TIGHT_SUM: u32 = 24;
/// How many afterstates are generated for each that the beam has room for.
const CANDIDATES_PER_PLACE: usize = 6;
/// What a descent is charged. The true cost depends on the memo, which a verdict must not.
const DESCENT_NODES: u64 = 200;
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

/// Low where the big tiles lie together in one corner, out of the way of the small ones.
fn disorder(board: &Board) -> u32 {
    let (rows, columns) = (board.size().rows() as u32, board.size().columns() as u32);
    let (mut weight, mut down, mut across) = (0, 0, 0);
    for (row, cells) in (0..).zip(board.exponents().chunks(columns as usize)) {
        for (column, tile) in (0..).zip(cells.iter().map(|&exponent| u32::from(exponent))) {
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

pub struct Beam<'a> {
    prover: &'a Prover,
    width: usize,
    /// A beam that only looks for a game can save time by trying few merges a move.
    pub most_merges: u32,
    nodes: Vec<Node>,
    /// The nodes before this one have put their undoings among the pending layers.
    expanded: usize,
    layers: BTreeMap<u32, Pending>,
    left_out: bool,
}

/// The nodes of note in a layer that the beam has just reached.
pub struct Reached {
    pub sum: u32,
    pub best: Option<usize>,
    pub opening: Option<usize>,
}

impl Prover {
    pub(super) fn search(&self, roots: &[Board], allowance: &mut Allowance) -> Outcome {
        let mut width = FIRST_WIDTH;
        loop {
            let mut beam = Beam::new(self, roots, width);
            match beam.run(allowance) {
                Some(Some(last)) => return Outcome::Found(beam.path_to(last)),
                Some(None) if beam.left_out => width *= 4,
                Some(None) => return Outcome::Exhausted { boards: beam.nodes.len() },
                None => return Outcome::GaveUp,
            }
        }
    }
}

impl<'a> Beam<'a> {
    pub fn new(prover: &'a Prover, roots: &[Board], width: usize) -> Self {
        let mut layers = BTreeMap::<u32, Pending>::new();
        for root in roots {
            layers.entry(root.tile_sum()).or_default().roots.push(prover.game.canonical(root));
        }
        Self { prover, width, most_merges: u32::MAX, nodes: Vec::new(), expanded: 0, layers, left_out: false }
    }

    /// Goes on to the next layer down. `None` once the beam has died.
    pub fn advance(&mut self) -> Option<Reached> {
        for node in self.expanded..self.nodes.len() {
            let afterstate = &self.nodes[node].afterstate;
            let undoings = self.prover.undoings_up_to(afterstate, self.most_merges);
            for sum in [2, 4]
                .map(|tile| afterstate.tile_sum().wrapping_sub(tile))
                .into_iter()
                .filter(|&sum| undoings.iter().any(|undoing| undoing.sum == sum))
            {
                self.layers
                    .entry(sum)
                    .or_default()
                    .undoings
                    .extend(undoings.iter().filter(|undoing| undoing.sum == sum).map(|&undoing| (node, undoing)));
            }
        }
        self.expanded = self.nodes.len();
        let (sum, pending) = self.layers.pop_last()?;
        self.choose(pending);
        let mut nodes = self.expanded..self.nodes.len();
        Some(Reached {
            sum,
            best: nodes.clone().next(),
            opening: nodes.find(|&node| self.prover.openings.contains_key(&self.nodes[node].afterstate)),
        })
    }

    /// The node that descends to the start, if the beam finds one. `None` once the allowance is spent.
    fn run(&mut self, allowance: &mut Allowance) -> Option<Option<usize>> {
        // A descent is tried after the tight moves, and again after as many more.
        let mut try_from = self.layers.keys().last().map_or(0, |sum| sum.saturating_sub(TIGHT_SUM));
        while let Some(Reached { sum, best, opening }) = self.advance() {
            if opening.is_some() {
                return Some(opening);
            }
            if let Some(best) = best.filter(|_| sum <= try_from) {
                allowance.spend(DESCENT_NODES)?;
                if self.prover.descends(self.nodes[best].afterstate, allowance.is_over)? {
                    return Some(Some(best));
                }
                try_from = sum.saturating_sub(TIGHT_SUM);
            }
            allowance.spend((self.nodes.len() - self.expanded) as u64).filter(|()| self.nodes.len() < MAX_NODES)?;
        }
        Some(None)
    }

    /// Adds a layer's best afterstates: those with the easiest tiles, and among equal tiles the most orderly.
    fn choose(&mut self, Pending { roots, undoings }: Pending) {
        let full = self.nodes.len() + roots.len() + self.width;
        for afterstate in roots {
            self.nodes.push(Node { afterstate, later: self.nodes.len() });
        }
        // Few are ever tried, so they come off a heap: the cheapest first, and among equals those of the best nodes.
        let mut cheapest: BinaryHeap<Reverse<u64>> =
            (0..).zip(&undoings).map(|(index, (_, undoing))| Reverse(u64::from(undoing.cost) << 32 | index)).collect();
        let mut found = FxHashMap::default();
        while let Some(cost) = cheapest.peek().map(|next| next.0 >> 32) {
            let room = full - self.nodes.len();
            if room == 0 {
                self.left_out = true;
                return;
            }
            while found.len() <= CANDIDATES_PER_PLACE * room
                && let Some(next) = cheapest.peek_mut().filter(|next| next.0 >> 32 == cost)
            {
                let (later, undoing) = &undoings[PeekMut::pop(next).0 as u32 as usize];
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

    pub fn path_to(&self, last: usize) -> Vec<Board> {
        let nodes =
            std::iter::successors(Some(last), |&node| Some(self.nodes[node].later).filter(|&later| later != node));
        let mut path: Vec<Board> = nodes.map(|node| self.nodes[node].afterstate).collect();
        path.reverse();
        path
    }
}
