//! Where at most ten cells vary, every board that fits a layer gets an address: no hashing, and no sorting.

use super::{Layer, Numbering, Word};
use crate::kernel::{Layout, SUFFIX_BITS};
use rayon::prelude::*;

const MAX_PREFIX_CELLS: usize = 5;

/// The words that one thread merges at a time.
const UNION_WORDS: usize = 1 << 15;

/// Every prefix that a game's canonical boards can have, in order, each with its tile sum.
pub struct Prefixes {
    all: Vec<(u64, u32)>,
    /// The bits of a prefix that vary.
    mask: usize,
}

impl Prefixes {
    /// `None` if there are too many.
    pub fn new(layout: &Layout) -> Option<Self> {
        let cells = layout.prefix_cells();
        let mask = (cells <= MAX_PREFIX_CELLS).then(|| (1 << (4 * cells)) - 1)?;
        let fixed = layout.fixed_nibbles() >> SUFFIX_BITS;
        let all = layout.runs(cells).into_iter().map(|(run, sum)| (fixed | u64::from(run), sum));
        Some(Self { all: all.filter(|&(prefix, _)| layout.may_be_canonical(prefix)).collect(), mask })
    }
}

/// The words of one prefix.
struct Stretch {
    prefix: u64,
    first_word: u32,
    words: u32,
}

/// The addresses of one layer.
pub struct Space {
    pub sum: u32,
    /// For each prefix, what to add to a suffix's number.
    bases: Vec<u32>,
    stretches: Vec<Stretch>,
    pub words: usize,
}

impl Space {
    pub fn new(prefixes: &Prefixes, numbering: &Numbering, sum: u32) -> Self {
        let (mut bases, mut stretches) = (vec![0; prefixes.mask + 1], Vec::new());
        // Suffixes are numbered from the second word on.
        let mut first_word = 1;
        for &(prefix, prefix_sum) in &prefixes.all {
            let words = numbering.suffixes_with_sum(sum.wrapping_sub(prefix_sum)).div_ceil(64);
            if words > 0 {
                bases[prefix as usize & prefixes.mask] = (first_word - 1) * 64;
                stretches.push(Stretch { prefix, first_word, words });
                first_word += words;
            }
        }
        Self { sum, bases, stretches, words: first_word as usize }
    }

    pub fn bytes(&self) -> u64 {
        (size_of_val(self.bases.as_slice()) + size_of_val(self.stretches.as_slice())) as u64
    }

    /// Gives a board's word × 64 + its bit. The board must fit the layer.
    #[inline(always)]
    pub fn addresses<'a>(&'a self, numbering: &'a Numbering) -> impl Fn(u64) -> usize + Copy + 'a {
        let (bases, number) = (self.bases.as_slice(), numbering.numbers());
        let mask = bases.len().checked_sub(1).expect("there is a prefix");
        #[inline(always)]
        move |board| bases[(board >> SUFFIX_BITS) as usize & mask] as usize + usize::from(number(board))
    }

    /// The union of bitmaps over this space.
    pub fn union(&self, mut bitmaps: Vec<Vec<u64>>) -> Layer {
        let Some(mut union) = bitmaps.pop() else { return Layer::new(self.sum, Vec::new()) };
        let merge = |(chunk, union): (usize, &mut [u64])| {
            for bitmap in &bitmaps {
                union.iter_mut().zip(&bitmap[chunk * UNION_WORDS..]).for_each(|(all, bits)| *all |= bits);
            }
            union.iter().filter(|&&bits| bits != 0).count()
        };
        let count: usize = union.par_chunks_mut(UNION_WORDS).enumerate().map(merge).sum();
        // Used and empty words follow no pattern, so every word is stored and an empty one is then overwritten.
        let (mut words, mut used) = (vec![Word::default(); count + 1], 0);
        for stretch in &self.stretches {
            for (number, &bits) in (1..).zip(&union[stretch.first_word as usize..][..stretch.words as usize]) {
                words[used] = Word { key: stretch.prefix << 8 | number, bits };
                used += usize::from(bits != 0);
            }
        }
        words.truncate(count);
        Layer::new(self.sum, words)
    }
}
