//! From a board to its index in a layer, by a hash table of the layer's words.

use super::{Layer, Numbering, Word};
use crate::kernel::machine::{as_atomics, prefetch};
use rayon::prelude::*;
use std::sync::atomic::Ordering::Relaxed;

/// A word's key (zero in a free slot), its bits, and the index of its first board.
pub type Slot = [u64; 3];

/// The index of a board that is not in the layer.
pub const MISSING: usize = usize::MAX;

#[inline(always)]
pub(super) fn hash(key: u64) -> u64 {
    key.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Where the search for a key starts.
#[inline(always)]
pub fn home(key: u64, slots: usize) -> usize {
    ((u128::from(hash(key)) * slots as u128) >> 64) as usize
}

#[inline(always)]
pub fn next(slot: usize, slots: usize) -> usize {
    if slot + 1 == slots { 0 } else { slot + 1 }
}

#[derive(Clone, Copy)]
pub struct WordTable<'a>(pub &'a [Slot]);

impl WordTable<'_> {
    /// A small table is kept emptier, because a second probe costs it more than a cache miss does.
    pub fn slots_for(words: usize) -> usize {
        2 * words + (2 * words).min(1 << 16) + 1
    }

    /// Fills zeroed slots with a layer's words.
    pub fn fill(slots: &mut [Slot], layer: &Layer) {
        let count = slots.len();
        let (slots, _) = as_atomics(slots.as_flattened_mut()).as_chunks::<3>();
        layer.pieces.par_iter().with_min_len(256).for_each(|piece| {
            let words = &layer.words[piece.words.clone()];
            words.iter().for_each(|word| prefetch(slots, home(word.key, count)));
            let mut first = piece.boards.start as u64;
            for word in words {
                let mut slot = home(word.key, count);
                while slots[slot][0].compare_exchange(0, word.key, Relaxed, Relaxed).is_err() {
                    slot = next(slot, count);
                }
                slots[slot][1].store(word.bits, Relaxed);
                slots[slot][2].store(first, Relaxed);
                first += u64::from(word.bits.count_ones());
            }
        });
    }

    #[inline(always)]
    pub fn start(self, numbering: &Numbering, board: u64) -> Finder {
        let address = numbering.address(board);
        Finder { address, slot: home(address / 64, self.0.len()) }
    }

    /// Lets a search's cache miss pass while others are started.
    #[inline(always)]
    pub fn prefetch(self, finder: Finder) {
        // A slot can straddle two cache lines.
        prefetch(self.0.as_flattened(), 3 * finder.slot);
        prefetch(self.0.as_flattened(), 3 * finder.slot + 2);
    }

    #[inline(always)]
    pub fn finish(self, Finder { address, mut slot }: Finder) -> usize {
        let (key, bit) = (address / 64, address as u32 % 64);
        loop {
            let [found, bits, first] = self.0[slot];
            if found == key {
                return Word::index_of(bits, bit).map_or(MISSING, |index| first as usize + index);
            }
            if found == 0 {
                return MISSING;
            }
            slot = next(slot, self.0.len());
        }
    }
}

/// A search that has been started.
#[derive(Clone, Copy, Default)]
pub struct Finder {
    address: u64,
    slot: usize,
}
