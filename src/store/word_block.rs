//! A block of a layer: some of its words, and then a value for each of their boards, or none.

use super::{
    Block, Scale, Table, TableKind,
    bytes::{Cursor, push_varint},
};
use crate::error::Result;
use crate::kernel::machine::Isa;
use crate::layer::{Layer, Word, cut, share};
use rayon::prelude::*;

/// Smaller blocks cost disk, and larger ones slow a lookup that misses the cache.
const VALUED_BOARDS: usize = 4096;
const UNVALUED_BOARDS: usize = 32768;

/// Compresses a layer into one group of blocks.
pub fn encode(kind: TableKind, group: u32, words: &[Word], values: Option<(&[f64], Scale)>) -> Vec<Block> {
    let pieces = cut(words, if values.is_some() { VALUED_BOARDS } else { UNVALUED_BOARDS });
    let blocks = pieces.par_iter().with_max_len(share(pieces.len())).map(|piece| {
        let words = &words[piece.words.clone()];
        let mut raw = Vec::with_capacity(12 * words.len() + values.map_or(0, |_| 8 * piece.boards.len()));
        raw.extend((words.len() as u32).to_le_bytes());
        words.windows(2).for_each(|pair| push_varint(&mut raw, pair[1].key - pair[0].key));
        raw.extend(words.iter().flat_map(|word| word.bits.to_le_bytes()));
        if let Some((values, scale)) = values {
            Isa::detect().run(
                #[inline(always)]
                || scale.encode(&values[piece.boards.clone()], &mut raw),
            );
        }
        Block::new(kind, group, words[0].key, &raw)
    });
    blocks.collect()
}

pub struct WordBlock {
    pub words: Vec<Word>,
    raw: Vec<u8>,
    values_start: usize,
}

impl WordBlock {
    pub fn read(table: &Table, block: usize, value_bytes: usize) -> Result<Self> {
        let raw = table.read(block)?;
        let mut cursor = Cursor(&raw);
        let words = read_words(&mut cursor, table.entries[block].key).ok_or_else(|| table.malformed(block))?;
        if cursor.0.len() != value_bytes * words.iter().map(|word| word.bits.count_ones() as usize).sum::<usize>() {
            return Err(table.malformed(block));
        }
        Ok(Self { words, values_start: raw.len() - cursor.0.len(), raw })
    }

    pub fn values(&self) -> &[u8] {
        &self.raw[self.values_start..]
    }
}

fn read_words(cursor: &mut Cursor, first_key: u64) -> Option<Vec<Word>> {
    let count = cursor.u32().map(|count| count as usize).filter(|count| (1..=cursor.0.len() / 8).contains(count))?;
    let mut words = vec![Word { key: first_key, bits: 0 }; count];
    for index in 1..count {
        words[index].key = words[index - 1].key.checked_add(cursor.varint().filter(|&gap| gap > 0)?)?;
    }
    for (word, &bits) in words.iter_mut().zip(cursor.take(8 * count)?.as_chunks().0) {
        word.bits = u64::from_le_bytes(bits);
    }
    Some(words)
}

/// Reads a whole group: its layer, and the stored bytes of its values.
pub fn read_layer(table: &Table, group: u32, sum: u32, value_bytes: usize) -> Result<(Layer, Vec<u8>)> {
    let range = table.group(group);
    let (mut words, mut values) = (Vec::new(), Vec::new());
    // A stretch at a time, so that a wide layer is never in memory twice.
    for first in range.clone().step_by(512) {
        let stretch = (first..range.end.min(first + 512)).into_par_iter().with_min_len(8);
        for block in stretch.map(|block| WordBlock::read(table, block, value_bytes)).collect::<Result<Vec<_>>>()? {
            words.extend_from_slice(&block.words);
            values.extend_from_slice(block.values());
        }
        // The pages of a small file are not worth a system call a layer.
        if table.file_bytes() > 8 << 20 && (range.len() > 8 || first % 64 + range.len() >= 64) {
            table.release();
        }
    }
    words.shrink_to_fit();
    Ok((Layer::new(sum, words), values))
}
