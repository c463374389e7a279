//! A layer as blocks, and back. A block is some of the layer's words, and then a value for each of their boards.
//!
//! The forward pass's scratch files use the same blocks with no values.

use crate::container::{
    Block, Compression, Container,
    bytes::{Cursor, push_varint},
};
use crate::control::tasks_per_turn;
use crate::error::Result;
use crate::kernel::machine::Isa;
use crate::layer::{Layer, Piece, Word, cut};
use crate::store::Scale;
use rayon::prelude::*;

/// The boards of a block. Smaller blocks cost disk, and larger ones slow a lookup that misses the cache.
const VALUED_BOARDS: usize = 4096;
const UNVALUED_BOARDS: usize = 32768;

/// A word's bits, and a generous guess at its key.
const WORD_BYTES: usize = 12;

/// A layer is decoded this many blocks at a time, so that a wide one is never in memory twice.
const STRETCH_BLOCKS: usize = 512;

/// The pages of a smaller file are not worth a system call to give back.
const RELEASED_FILE_BYTES: u64 = 8 << 20;

/// Small layers give their pages back only once in this many blocks.
const RELEASE_PERIOD: usize = 64;
const SMALL_LAYER_BLOCKS: usize = 8;

/// Compresses a layer and its values into one group of blocks, named by its tile sum.
pub fn encode_valued(layer: &Layer, values: &[f64], scale: Scale) -> Vec<Block> {
    debug_assert_eq!(values.len(), layer.len());
    in_blocks(layer, VALUED_BOARDS, |piece, words| {
        let mut raw = encode_words(words, piece.boards.len() * scale.precision.bytes());
        Isa::detect().run(
            #[inline(always)]
            || scale.encode(&values[piece.boards.clone()], &mut raw),
        );
        Block::new(Compression::Numbers, layer.sum, words[0].key, &raw)
    })
}

/// Compresses a layer's boards alone into one group of blocks.
pub fn encode_unvalued(layer: &Layer, group: u32) -> Vec<Block> {
    in_blocks(layer, UNVALUED_BOARDS, |_, words| {
        Block::new(Compression::Fastest, group, words[0].key, &encode_words(words, 0))
    })
}

fn in_blocks(layer: &Layer, boards: usize, encode: impl Fn(&Piece, &[Word]) -> Block + Sync) -> Vec<Block> {
    let pieces = cut(&layer.words, boards);
    let shared_out = pieces.par_iter().with_max_len(tasks_per_turn(pieces.len()));
    shared_out.map(|piece| encode(piece, &layer.words[piece.words.clone()])).collect()
}

/// The first word's key is the block's own, so only the gaps after it are written.
fn encode_words(words: &[Word], room_for_values: usize) -> Vec<u8> {
    let mut raw = Vec::with_capacity(WORD_BYTES * words.len() + room_for_values);
    raw.extend((words.len() as u32).to_le_bytes());
    for pair in words.windows(2) {
        push_varint(&mut raw, pair[1].key - pair[0].key);
    }
    raw.extend(words.iter().flat_map(|word| word.bits.to_le_bytes()));
    raw
}

/// `None` if the bytes are malformed.
fn decode_words(cursor: &mut Cursor, first_key: u64) -> Option<Vec<Word>> {
    let count = cursor.u32()? as usize;
    // Checked before anything is allocated for it.
    if count == 0 || count > cursor.0.len() / size_of::<u64>() {
        return None;
    }
    let mut words = vec![Word { key: first_key, bits: 0 }; count];
    for index in 1..count {
        let gap = cursor.varint().filter(|&gap| gap > 0)?;
        words[index].key = words[index - 1].key.checked_add(gap)?;
    }
    let (bits, _) = cursor.take(count * size_of::<u64>())?.as_chunks();
    for (word, &bytes) in words.iter_mut().zip(bits) {
        word.bits = u64::from_le_bytes(bytes);
    }
    Some(words)
}

/// One block, decoded as far as its words. Its values stay as they were stored.
pub(super) struct WordBlock {
    pub words: Vec<Word>,
    raw: Vec<u8>,
    values_start: usize,
}

impl WordBlock {
    pub fn read(file: &Container, block: usize, value_bytes: usize) -> Result<Self> {
        let raw = file.read(block)?;
        let mut cursor = Cursor(&raw);
        let words = decode_words(&mut cursor, file.key(block)).ok_or_else(|| file.malformed(block))?;
        let boards: usize = words.iter().map(|word| word.bits.count_ones() as usize).sum();
        if cursor.0.len() != boards * value_bytes {
            return Err(file.malformed(block));
        }
        let values_start = raw.len() - cursor.0.len();
        Ok(Self { words, raw, values_start })
    }

    pub fn values(&self) -> &[u8] {
        &self.raw[self.values_start..]
    }
}

/// A whole layer, and the stored bytes of its values in the order of its boards.
pub struct StoredLayer {
    pub layer: Layer,
    pub values: Vec<u8>,
}

/// Reads a whole group, on every thread.
pub fn read_layer(file: &Container, group: u32, sum: u32, value_bytes: usize) -> Result<StoredLayer> {
    let blocks = file.group(group);
    let is_small_layer = blocks.len() <= SMALL_LAYER_BLOCKS;
    let ends_a_period = blocks.start / RELEASE_PERIOD != blocks.end / RELEASE_PERIOD;
    let is_worth_releasing = file.file_bytes() > RELEASED_FILE_BYTES && (!is_small_layer || ends_a_period);
    let mut words = Vec::new();
    let mut values = Vec::new();
    for first in blocks.clone().step_by(STRETCH_BLOCKS) {
        let stretch = (first..blocks.end.min(first + STRETCH_BLOCKS)).into_par_iter().with_min_len(8);
        let decoded: Vec<WordBlock> =
            stretch.map(|block| WordBlock::read(file, block, value_bytes)).collect::<Result<_>>()?;
        for block in decoded {
            words.extend_from_slice(&block.words);
            values.extend_from_slice(block.values());
        }
        if is_worth_releasing {
            file.release();
        }
    }
    words.shrink_to_fit();
    Ok(StoredLayer { layer: Layer::new(sum, words), values })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_read_back_and_cut_ones_do_not() {
        let words = [Word { key: 5, bits: 1 }, Word { key: 6, bits: 6 }, Word { key: 1 << 40, bits: u64::MAX }];
        let raw = encode_words(&words, 0);
        assert_eq!(decode_words(&mut Cursor(&raw), 5).unwrap(), words);
        for length in 0..raw.len() {
            assert_eq!(decode_words(&mut Cursor(&raw[..length]), 5), None);
        }
    }
}
