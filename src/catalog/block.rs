//! A block of a shard: three bitmaps over its places, and then a value for each place that has one.

use crate::game::Reachability;
use crate::store::Scale;

pub const BLOCK_PLACES: usize = 8192;
const WORDS: usize = BLOCK_PLACES / 64;
const BITMAP_BYTES: usize = 3 * BLOCK_PLACES / 8;

const VALUED: usize = 0;
const REACHABLE: usize = 1;
const OPEN: usize = 2;

/// What a catalog says of one board.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub reachability: Reachability,
    pub value: Option<f64>,
}

impl Entry {
    pub const NOTHING: Self = Self { reachability: Reachability::Unreachable, value: None };
}

pub struct BlockBuilder {
    bitmaps: [[u64; WORDS]; 3],
    values: Vec<f64>,
}

impl BlockBuilder {
    pub fn new() -> Self {
        Self { bitmaps: [[0; WORDS]; 3], values: Vec::new() }
    }

    /// Places must come in ascending order.
    pub fn push(&mut self, place: usize, entry: Entry) {
        let flags = [
            entry.value.is_some(),
            entry.reachability == Reachability::Reachable,
            entry.reachability == Reachability::Open,
        ];
        for (bitmap, flag) in self.bitmaps.iter_mut().zip(flags) {
            bitmap[place / 64] |= u64::from(flag) << (place % 64);
        }
        self.values.extend(entry.value);
    }

    /// `None` for a block with nothing in it, which a shard leaves out.
    pub fn encode(&self, scale: Scale) -> Option<Vec<u8>> {
        (!self.values.is_empty()).then(|| {
            let mut raw: Vec<u8> = self.bitmaps.as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect();
            scale.encode(&self.values, &mut raw);
            raw
        })
    }
}

pub struct DecodedBlock {
    raw: Vec<u8>,
    scale: Scale,
    /// For each word of the first bitmap, the values before it.
    firsts: [u16; WORDS],
}

impl DecodedBlock {
    /// `None` if the bytes are malformed.
    pub fn new(raw: Vec<u8>, scale: Scale) -> Option<Self> {
        let mut block = Self { raw: Some(raw).filter(|raw| raw.len() >= BITMAP_BYTES)?, scale, firsts: [0; WORDS] };
        let mut values = 0;
        for word in 0..WORDS {
            block.firsts[word] = values;
            values += block.word(VALUED, word).count_ones() as u16;
        }
        (block.raw.len() == BITMAP_BYTES + usize::from(values) * scale.precision.bytes()).then_some(block)
    }

    pub fn bytes(&self) -> usize {
        self.raw.len() + size_of::<Self>()
    }

    fn word(&self, bitmap: usize, word: usize) -> u64 {
        u64::from_le_bytes(self.raw.as_chunks().0[bitmap * WORDS + word])
    }

    pub fn entry(&self, place: usize) -> Entry {
        let (word, bit) = (place / 64, place as u32 % 64);
        let reachability = match [REACHABLE, OPEN].map(|bitmap| self.word(bitmap, word) >> bit & 1 == 1) {
            [true, _] => Reachability::Reachable,
            [false, true] => Reachability::Open,
            [false, false] => Reachability::Unreachable,
        };
        let index = crate::layer::Word::index_of(self.word(VALUED, word), bit);
        Entry {
            reachability,
            value: index
                .map(|index| self.scale.decode(&self.raw[BITMAP_BYTES..], usize::from(self.firsts[word]) + index)),
        }
    }
}
