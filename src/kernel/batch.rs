use super::{images::Pairs, layout::SLOTS, planes::LANES};
use fearless_simd::{prelude::*, u16x8};

/// The boards of one call. Their successors stay in the first-level cache.
pub const BATCH: usize = 256;

pub(super) const GROUPS: usize = BATCH / LANES;
pub const MAX_EDGES: usize = SLOTS * BATCH;

/// For each byte, the places of its set bits.
static SET_BITS: [[u16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut rest, mut found) = (byte as u8, 0);
        while rest != 0 {
            table[byte][found] = rest.trailing_zeros() as u16;
            rest &= rest - 1;
            found += 1;
        }
        byte += 1;
    }
    table
};

/// The kernel's output: edges, each from a board of the batch to a canonical successor.
pub struct Batch {
    pub(super) len: usize,
    /// An edge's move or slot × BATCH + the lane of the board that it leaves.
    pub(super) tags: [u16; MAX_EDGES + 8],
    pub(super) targets: [u64; MAX_EDGES + LANES],
    /// The boards that the targets are picked from: after `slides`, every move's afterstate, legal or not, by tag.
    pub(super) slid: [u64; 4 * BATCH],
    /// A quarter of the merge score along rows, then along columns, by lane.
    pub(super) quarter_scores: [u16; 2 * BATCH],
    pub(super) empty_cells: [u8; BATCH],
    /// Where the edges of each move or slot end.
    pub(super) ends: [usize; SLOTS],
    pub(super) pairs: Pairs,
    pub(super) won: [u32; GROUPS],
    /// The boards that have a legal move, over every call to `slides`.
    pub movable: u64,
    /// The greatest exponent of any board given to the kernel, large tiles aside.
    pub top_exponent: u8,
}

impl Batch {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            len: 0,
            tags: [0; _],
            targets: [0; _],
            slid: [0; _],
            quarter_scores: [0; _],
            empty_cells: [0; _],
            ends: [0; _],
            pairs: Pairs([[0; _]; _]),
            won: [0; _],
            movable: 0,
            top_exponent: 0,
        })
    }

    pub fn targets(&self) -> &[u64] {
        &self.targets[..self.len]
    }

    pub fn tags(&self) -> &[u16] {
        &self.tags[..self.len]
    }

    #[inline(always)]
    pub fn lane(tag: u16) -> usize {
        usize::from(tag) % BATCH
    }

    /// The merge score of a slide's edge, if `slides` was asked for scores.
    #[inline(always)]
    pub fn score(&self, tag: u16) -> u32 {
        4 * u32::from(self.quarter_scores[usize::from(tag) / (2 * BATCH) % 2 * BATCH + Self::lane(tag)])
    }

    /// The empty cells of each board given to `find_empty_cells`.
    pub fn empty_cells(&self) -> &[u8; BATCH] {
        &self.empty_cells
    }

    pub fn won_count(&self) -> u64 {
        self.won.iter().map(|lanes| u64::from(lanes.count_ones())).sum()
    }

    /// The lanes of the boards that are already won. They have no edges.
    pub fn won_lanes(&self) -> impl Iterator<Item = usize> + '_ {
        self.won.iter().enumerate().flat_map(|(group, &lanes)| {
            let rests = std::iter::successors(Some(lanes), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| group * LANES + rest.trailing_zeros() as usize)
        })
    }

    /// Lists an edge for each set bit, without a branch that depends on the boards.
    #[inline(always)]
    pub(super) fn list_edges<S: Simd>(&mut self, simd: S, kinds: &[[u32; GROUPS]], groups: usize) {
        let mut len = 0;
        for (kind, masks) in kinds.iter().enumerate() {
            let groups = if *masks == [0; GROUPS] { 0 } else { groups };
            for (group, mask) in masks[..groups].iter().enumerate() {
                for (eighth, byte) in mask.to_le_bytes().into_iter().enumerate() {
                    let first = (kind * BATCH + group * LANES + eighth * 8) as u16;
                    let tags = u16x8::load_array_ref(simd, &SET_BITS[usize::from(byte)]) + first;
                    tags.store_slice(&mut self.tags[len % MAX_EDGES..][..8]);
                    len += byte.count_ones() as usize;
                }
            }
            self.ends[kind] = len;
        }
        self.len = len;
    }
}
