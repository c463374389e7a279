use super::{Layer, Piece, Word};
use crate::kernel::{Layout, SUFFIX_BITS, SUFFIX_CELLS};
use std::sync::OnceLock;

const SUFFIXES: usize = 1 << SUFFIX_BITS;

/// Numbers start in the second word, so that no key is zero.
const FIRST_NUMBER: u16 = 64;

/// Decoding past a word's last board costs less than the branch that would avoid it.
const DECODED_AT_ONCE: usize = 8;

/// Gives a packed board its word and bit within a layer.
///
/// In one layer a board's prefix fixes the tile sum of its suffix, so the suffix is numbered among those with that sum.
pub struct Numbering {
    numbers: Box<[u16; SUFFIXES]>,
    layout: Layout,
    byte_sums: [u32; 256],
    /// Where the suffixes of each half sum start in `suffixes`, and then their end.
    starts: Vec<u32>,
    /// The inverse of `numbers`. A query does without it.
    suffixes: OnceLock<Vec<u32>>,
}

/// Visits every suffix in order, with half its tile sum.
fn for_each_suffix(layout: &Layout, mut visit: impl FnMut(u32, usize)) {
    let lasts = layout.runs(1);
    for (high, sum) in layout.runs(SUFFIX_CELLS - 1) {
        for &(nibble, tile) in &lasts {
            visit(high << 4 | nibble, (sum + tile) as usize / 2);
        }
    }
}

impl Numbering {
    pub fn new(layout: &Layout) -> Self {
        let greatest = layout.runs(1).iter().map(|&(_, tile)| tile as usize).max().unwrap_or(0);
        let mut counts = vec![0; SUFFIX_CELLS * greatest / 2 + 2];
        let mut numbers: Box<[u16; SUFFIXES]> = bytemuck::zeroed_box();
        for_each_suffix(layout, |suffix, half_sum| {
            numbers[suffix as usize] = FIRST_NUMBER + counts[half_sum] as u16;
            counts[half_sum] += 1;
        });
        let starts = counts.iter().scan(0, |next, count| Some(std::mem::replace(next, *next + count))).collect();
        let byte_sums = std::array::from_fn(|byte| layout.tile(byte >> 4) + layout.tile(byte & 15));
        Self { numbers, layout: layout.clone(), byte_sums, starts, suffixes: OnceLock::new() }
    }

    /// Gives the number of a board's suffix, or 0 if the game has no such suffix.
    #[inline(always)]
    pub fn numbers(&self) -> impl Fn(u64) -> u16 + Copy + '_ {
        let numbers = &*self.numbers;
        move |board| numbers[board as usize % SUFFIXES]
    }

    #[inline(always)]
    pub fn suffixes_with_sum(&self, sum: u32) -> u32 {
        self.starts.get(sum as usize / 2..sum as usize / 2 + 2).map_or(0, |bounds| bounds[1] - bounds[0])
    }

    /// The key of a board's word × 64 + the place of its bit there.
    #[inline(always)]
    pub fn address(&self, board: u64) -> u64 {
        board >> SUFFIX_BITS << 14 | u64::from(self.numbers()(board))
    }

    /// The key of a board's word, and the place of its bit there.
    #[inline(always)]
    pub fn locate(&self, board: u64) -> (u64, u32) {
        let address = self.address(board);
        (address / 64, address as u32 % 64)
    }

    #[inline(always)]
    pub fn tile_sum(&self, board: u64) -> u32 {
        board.to_le_bytes().iter().map(|&byte| self.byte_sums[usize::from(byte)]).sum()
    }

    /// Whether every bit of a word read from a file stands for a board of this layer.
    pub fn is_valid(&self, word: Word, sum: u32) -> bool {
        let suffixes = self.suffixes_with_sum(sum.wrapping_sub(self.tile_sum(word.key >> 8)));
        let numbers = u32::from(FIRST_NUMBER)..u32::from(FIRST_NUMBER) + suffixes;
        word.key >> (72 - SUFFIX_BITS) == 0
            && word.bits != 0
            && numbers.contains(&(word.key as u8 as u32 * 64 + word.bits.ilog2()))
    }

    /// The boards of one piece of a layer, in order.
    #[inline(always)]
    pub fn decode<'a>(&self, layer: &Layer, piece: &Piece, buffer: &'a mut Vec<u64>) -> &'a [u64] {
        let suffixes = self.suffixes.get_or_init(|| self.invert());
        buffer.resize(buffer.len().max(piece.boards.len() + DECODED_AT_ONCE), 0);
        let mut decoded = 0;
        for word in &layer.words[piece.words.clone()] {
            let prefix = word.key >> 8;
            let start = self.starts[(layer.sum - self.tile_sum(prefix)) as usize / 2] as usize;
            // One more than a word's 64, for the bit that an exhausted word gives.
            let suffixes = &suffixes[start + usize::from(word.key as u8 - 1) * 64..][..65];
            let (mut bits, mut next) = (word.bits, decoded);
            while bits != 0 {
                for board in &mut buffer[next..][..DECODED_AT_ONCE] {
                    *board = prefix << SUFFIX_BITS | u64::from(suffixes[bits.trailing_zeros() as usize]);
                    bits &= bits.wrapping_sub(1);
                }
                next += DECODED_AT_ONCE;
            }
            decoded += word.bits.count_ones() as usize;
        }
        &buffer[..decoded]
    }

    fn invert(&self) -> Vec<u32> {
        let mut suffixes = vec![0; self.starts[self.starts.len() - 1] as usize + 65];
        for_each_suffix(&self.layout, |suffix, half_sum| {
            suffixes[self.starts[half_sum] as usize + usize::from(self.numbers[suffix as usize] - FIRST_NUMBER)] =
                suffix;
        });
        suffixes
    }
}
