//! From boards to their indices in a layer, which must hold them.

use super::{Finder, Numbering, Slot, Space, WordTable};
use crate::kernel::machine::prefetch;
use std::sync::Arc;

pub enum IndexedLayer {
    Direct(Arc<Space>, Vec<[u64; 2]>),
    Hashed(Vec<Slot>),
}

impl IndexedLayer {
    /// Finds each board's index, and starts loading that item. Short loops keep many cache misses in flight.
    #[inline(always)]
    pub fn find<T>(
        &self,
        numbering: &Numbering,
        boards: &[u64],
        finders: &mut [Finder],
        indices: &mut [usize],
        items: &[T],
    ) {
        match self {
            Self::Direct(space, words) => {
                let (address, words) = (space.addresses(numbering), words.as_slice());
                for (index, &board) in indices.iter_mut().zip(boards) {
                    let address = address(board);
                    let [bits, first] = words[address / 64];
                    *index = first as usize + (bits & !(u64::MAX << (address % 64))).count_ones() as usize;
                    prefetch(items, *index);
                }
            }
            Self::Hashed(slots) => {
                let table = WordTable(slots);
                for (finder, &board) in finders.iter_mut().zip(boards) {
                    *finder = table.start(numbering, board);
                    table.prefetch(*finder);
                }
                for (index, &finder) in indices.iter_mut().zip(&finders[..boards.len()]) {
                    *index = table.finish(finder);
                    prefetch(items, *index);
                }
            }
        }
    }

    pub fn index_of(&self, numbering: &Numbering, board: u64) -> usize {
        let mut index = [0];
        self.find::<()>(numbering, &[board], &mut [Finder::default()], &mut index, &[]);
        index[0]
    }
}
