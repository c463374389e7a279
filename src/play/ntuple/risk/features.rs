//! From a packed board to the indices of a risk network's entries. Their sum is the log odds of being safe.
//!
//! Tuples in all eight images learn fast, which the roomy stages need. Blurs of the whole board learn the tight ones.

use super::stages::{LargeSet, STAGE_SUM, StandIns};
use crate::play::ntuple::{Blur, IndexRow, SummedIndices};
use crate::rules::game::{Game, Size, tile_of};
use crate::rules::kernel::machine::prefetch;
use std::array;

pub(super) const TUPLES: usize = 3;
const IMAGES: usize = 8;
const BLURS: [Blur; 7] =
    [Blur::UpTo(4), Blur::UpTo(5), Blur::From(4), Blur::From(5), Blur::From(6), Blur::From(7), Blur::From(9)];
pub(super) const FIRST_BLUR: usize = TUPLES * IMAGES;
/// The last feature is the clock: how many large tiles there are, how many will merge, and how soon.
const CLOCK: usize = FIRST_BLUR + BLURS.len();
pub const FEATURES: usize = CLOCK + 1;

/// A tuple sees all tiles from 2048 up alike.
const SYMBOLS: u32 = 12;

const TICKS: u32 = STAGE_SUM / 2;
/// The clock tells a run of large tiles from 512 up from a shorter one, up to this length.
const LONGEST_RUN: u32 = 3;
const CLOCK_ENTRIES: usize = (LargeSet::BITS * (LONGEST_RUN + 1) * TICKS) as usize;

/// The boards whose entries are fetched together.
pub(super) const BOARDS_AT_ONCE: usize = 16;

pub type RiskIndices = IndexRow<FEATURES>;

fn tuple_entries(tuple: &[u8]) -> usize {
    SYMBOLS.pow(tuple.len() as u32) as usize
}

pub fn entries_of(tuples: &[Vec<u8>], blur_bits: u32) -> usize {
    tuples.iter().map(|tuple| tuple_entries(tuple)).sum::<usize>() + (BLURS.len() << blur_bits) + CLOCK_ENTRIES
}

pub struct RiskFeatures {
    stand_ins: StandIns,
    indices: SummedIndices<FEATURES>,
    masks: [u32; FEATURES],
    /// Where each feature's table starts.
    starts: [u32; FEATURES],
}

impl RiskFeatures {
    pub fn new(tuples: &[Vec<u8>], blur_bits: u32) -> Self {
        let game = Game::plain(Size::STANDARD);
        let term = |feature: usize, cell: usize, nibble: u8| match feature {
            ..FIRST_BLUR => {
                let symmetry = &game.symmetries()[feature % IMAGES];
                let place = tuples[feature / IMAGES].iter().position(|&member| symmetry.source(member.into()) == cell);
                place.map_or(0, |place| u32::from(nibble).min(SYMBOLS - 1) * SYMBOLS.pow(place as u32))
            }
            FIRST_BLUR..CLOCK => BLURS[feature - FIRST_BLUR].term(feature - FIRST_BLUR, cell, nibble),
            _ => tile_of(nibble) / 2,
        };
        let mask = |feature: usize| match feature {
            ..FIRST_BLUR => u32::MAX,
            FIRST_BLUR..CLOCK => (1 << blur_bits) - 1,
            _ => TICKS - 1,
        };
        let start = |feature: usize| {
            let of_tuples: usize = tuples.iter().take(feature / IMAGES).map(|tuple| tuple_entries(tuple)).sum();
            (of_tuples + (feature.saturating_sub(FIRST_BLUR) << blur_bits)) as u32
        };
        Self {
            stand_ins: StandIns::new(),
            indices: SummedIndices::new(term),
            masks: array::from_fn(mask),
            starts: array::from_fn(start),
        }
    }

    /// Finds each board's indices, and starts to load its entries of the features from `first_far` on.
    #[inline(always)]
    pub fn find_indices<T>(&self, boards: &[u64], entries: &[T], first_far: usize, found: &mut [RiskIndices]) {
        for (boards, found) in boards.chunks(BOARDS_AT_ONCE).zip(found.chunks_mut(BOARDS_AT_ONCE)) {
            let (stand_ins, large_sets) = self.stand_ins.of::<BOARDS_AT_ONCE>(boards);
            for (place, indices) in found[..boards.len()].iter_mut().enumerate() {
                *indices = self.indices(stand_ins[place], large_sets[place]);
                for &index in &indices.0[first_far..] {
                    prefetch(entries, index as usize);
                }
            }
        }
    }

    #[inline(always)]
    fn indices(&self, stand_in: u64, large_set: LargeSet) -> RiskIndices {
        let sums = self.indices.sums(stand_in);
        let mut indices = array::from_fn(|feature| self.starts[feature] + (sums[feature] & self.masks[feature]));
        let run = large_set.trailing_ones().min(LONGEST_RUN);
        indices[CLOCK] += (large_set.count_ones() * (LONGEST_RUN + 1) + run) * TICKS;
        IndexRow(indices)
    }
}
