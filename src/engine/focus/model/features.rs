//! From a packed board to the places of the guide's weights.
//!
//! Ten features are tuples of cells, as in any n-tuple network. The other six are the whole board, blurred: with all
//! big tiles alike, which shows its tactics; or without its small tiles, which shows its order. Those halve the error.

use crate::play::ntuple::{Blur, IndexRow, SummedIndices, random_term};
use crate::rules::game::{Mask, cells_of, subsets_of};
use crate::rules::kernel::{Kernel, SLOT_BITS};
use std::{array, cmp::Reverse};

pub const FEATURES: usize = 16;
const TUPLE_CELLS: u32 = 6;

const BLURS: [Blur; 6] = [Blur::UpTo(4), Blur::UpTo(5), Blur::UpTo(6), Blur::From(3), Blur::From(4), Blur::From(5)];

/// So many of a tuple's first cells number their weights side by side.
const NEAR_TUPLE_CELLS: usize = 2;

pub type WeightPlaces = IndexRow<FEATURES>;

pub struct GuideFeatures {
    indices: SummedIndices<FEATURES>,
    /// Each feature has two to this power of weights.
    bits: u32,
}

impl GuideFeatures {
    pub fn new(kernel: &Kernel, bits: u32) -> Self {
        let tuples = compact_tuples(kernel);
        let term = |feature: usize, cell: usize, nibble: u8| {
            if let Some(blur) = BLURS.get(feature) {
                return blur.term(feature, cell, nibble);
            }
            let tuple = tuples[(feature - BLURS.len()) % tuples.len()];
            match cells_of(tuple).position(|member| member == cell) {
                Some(place @ ..NEAR_TUPLE_CELLS) => u32::from(nibble) << (SLOT_BITS * place),
                Some(_) => random_term(feature, cell, nibble),
                None => 0,
            }
        };
        Self { indices: SummedIndices::new(term), bits }
    }

    pub fn weight_count(&self) -> usize {
        FEATURES << self.bits
    }

    #[inline(always)]
    pub fn places(&self, board: u64) -> WeightPlaces {
        let sums = self.indices.sums(board);
        let mask = (1 << self.bits) - 1;
        IndexRow(array::from_fn(|feature| (feature as u32) << self.bits | sums[feature] & mask))
    }
}

/// The sets of cells with the most neighbours inside. Among equals, those far from the greatest tiles come first.
fn compact_tuples(kernel: &Kernel) -> Vec<Mask> {
    let varying = kernel.layout.varying_cells();
    let cells = TUPLE_CELLS.min(varying.count_ones().saturating_sub(1));
    let mut tuples: Vec<Mask> = subsets_of(varying).filter(|tuple| tuple.count_ones() == cells).collect();
    tuples.sort_by_cached_key(|&tuple| (Reverse(kernel.game.size().neighbouring_pairs(tuple)), tuple));
    tuples
}
