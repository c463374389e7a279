//! From a board to its index in a layer, by tables that its prefix indexes. Unlike a hash table, they keep
//! neighbouring boards together and need no search.

use super::{Layer, Numbering, Word};
use crate::kernel::{
    SUFFIX_BITS,
    machine::{prefetch, zeroed},
};

/// The most cells of a prefix that one table resolves.
const ROOT_CELLS: usize = 5;

/// A longer prefix leaves its last cells to a second, small table.
const LEAF_CELLS: usize = 2;
const LEAF_BITS: usize = 4 * LEAF_CELLS;

/// Unused words at the start, so that no base is negative.
const PADDING: usize = 256;

pub struct Trie {
    /// The bits of a prefix that vary.
    mask: usize,
    /// Where each leaf starts in `bases`. Empty if prefixes are short enough to index `bases` themselves.
    leaves: Vec<u32>,
    /// For each prefix, the place in `words` that its key number 0 would have.
    bases: Vec<u32>,
    /// A word's bits, and the index of its first board.
    words: Vec<[u64; 2]>,
}

fn number(word: &Word) -> usize {
    usize::from(word.key as u8)
}

impl Trie {
    /// `None` if the prefixes are too long, or so scattered that the tables would take over `max_bytes`.
    #[inline(always)]
    pub fn new(layer: &Layer, prefix_cells: usize, max_bytes: u64) -> Option<Self> {
        let mask = (prefix_cells <= ROOT_CELLS + LEAF_CELLS).then(|| (1 << (4 * prefix_cells)) - 1)?;
        let prefix = |word: &Word| (word.key >> 8) as usize & mask;
        let (mut word_count, mut leaf_count) = (PADDING + 1, 1);
        for pair in layer.words.windows(2) {
            let same_prefix = prefix(&pair[0]) == prefix(&pair[1]);
            word_count += if same_prefix { (pair[1].key - pair[0].key) as usize } else { 1 };
            leaf_count += usize::from(prefix(&pair[0]) >> LEAF_BITS != prefix(&pair[1]) >> LEAF_BITS);
        }
        let (last, has_leaves) = (prefix(layer.words.last()?), prefix_cells > ROOT_CELLS);
        let (roots, bases) =
            if has_leaves { ((last >> LEAF_BITS) + 1, leaf_count << LEAF_BITS) } else { (0, last + 1) };
        if (4 * (roots + bases) + 16 * word_count) as u64 > max_bytes || u32::try_from(word_count).is_err() {
            return None;
        }

        let mut trie = Self { mask, leaves: zeroed(roots), bases: zeroed(bases), words: zeroed(word_count) };
        let (mut place, mut leaf, mut first, mut previous) = (PADDING, 0, 0, &layer.words[0]);
        for word in &layer.words {
            let mut entry = prefix(word);
            place += if entry == prefix(previous) { (word.key - previous.key) as usize } else { 1 };
            if has_leaves {
                leaf += usize::from(entry >> LEAF_BITS != prefix(previous) >> LEAF_BITS) << LEAF_BITS;
                trie.leaves[entry >> LEAF_BITS] = leaf as u32;
                entry = leaf + entry % (1 << LEAF_BITS);
            }
            trie.bases[entry] = (place - number(word)) as u32;
            trie.words[place] = [word.bits, first];
            first += u64::from(word.bits.count_ones());
            previous = word;
        }
        Some(trie)
    }

    /// Finds each board's index, and starts loading that item. The layer must hold the boards.
    #[inline(always)]
    pub fn find<T>(&self, numbering: &Numbering, boards: &[u64], indices: &mut [usize], items: &[T]) {
        let (leaves, bases, words) = (self.leaves.as_slice(), self.bases.as_slice(), self.words.as_slice());
        let (mask, suffix_number, indices) = (self.mask, numbering.numbers(), &mut indices[..boards.len()]);
        let prefix = |board: u64| (board >> SUFFIX_BITS) as usize & mask;
        let address = |entry: usize, board: u64| {
            let address = bases[entry] as usize * 64 + usize::from(suffix_number(board));
            prefetch(words, address / 64);
            address
        };
        // Short loops keep many cache misses in flight.
        if leaves.is_empty() {
            for (index, &board) in indices.iter_mut().zip(boards) {
                *index = address(prefix(board), board);
            }
        } else {
            for (index, &board) in indices.iter_mut().zip(boards) {
                let leaf = leaves[prefix(board) >> LEAF_BITS] as usize;
                *index = address(leaf + prefix(board) % (1 << LEAF_BITS), board);
            }
        }
        for index in indices {
            let [bits, first] = words[*index / 64];
            *index = first as usize + (bits & !(u64::MAX << (*index % 64))).count_ones() as usize;
            prefetch(items, *index);
        }
    }
}
