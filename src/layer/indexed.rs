//! From boards to their indices in a layer, which must hold them.

use super::{Finder, Layer, Numbering, Slot, WordTable, trie::Trie};
use crate::kernel::{
    Layout,
    machine::{Isa, prefetch, zeroed},
};

pub enum IndexedLayer {
    Trie(Trie),
    Hashed(Vec<Slot>),
}

impl IndexedLayer {
    pub fn new(layer: &Layer, layout: &Layout) -> Self {
        let max_bytes = Self::max_bytes(layer.words.len() as u64);
        if let Some(trie) = Isa::detect().run(
            #[inline(always)]
            || Trie::new(layer, layout.prefix_cells(), max_bytes),
        ) {
            return Self::Trie(trie);
        }
        let mut slots = zeroed(WordTable::slots_for(layer.words.len()));
        WordTable::fill(&mut slots, layer);
        Self::Hashed(slots)
    }

    /// The most memory that the index of this many words takes.
    pub fn max_bytes(words: u64) -> u64 {
        (WordTable::slots_for(words as usize) * size_of::<Slot>()) as u64 + (1 << 18)
    }

    /// Finds each board's index, and starts loading that item.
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
            Self::Trie(trie) => trie.find(numbering, boards, indices, items),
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
