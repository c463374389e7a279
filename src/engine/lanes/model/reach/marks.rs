//! One bit for each lane of a layer, which any thread may set: whether some game gets there.

use crate::engine::lanes::model::{Atlas, Group, LayerMap, Multiset};
use crate::rules::game::Board;
use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

const WORD: usize = u64::BITS as usize;

/// Bits are only ever set, so the order of the threads changes nothing.
pub struct Marks(Vec<AtomicU64>);

impl Marks {
    pub fn new(bits: usize) -> Self {
        // A word may be read from any place.
        Self(bytemuck::zeroed_vec(bits / WORD + 2))
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|word| word.load(Relaxed) == 0)
    }

    /// Up to 64 bits from this place on.
    #[inline(always)]
    pub fn word_at(&self, first: usize, count: usize) -> u64 {
        let [low, high] = [0, 1].map(|next| u128::from(self.0[first / WORD + next].load(Relaxed)));
        ((high << WORD | low) >> (first % WORD)) as u64 & u64::MAX >> (WORD - count)
    }

    #[inline(always)]
    pub fn add_word(&self, first: usize, bits: u64) {
        let shifted = u128::from(bits) << (first % WORD);
        for (word, bits) in self.0[first / WORD..].iter().zip([shifted as u64, (shifted >> WORD) as u64]) {
            if bits & !word.load(Relaxed) != 0 {
                word.fetch_or(bits, Relaxed);
            }
        }
    }

    /// Sets the bits of the lanes that hold 1.
    #[inline(always)]
    pub fn add_row(&self, first: usize, row: &[u32]) {
        for (number, lanes) in row.chunks(WORD).enumerate() {
            let bits = lanes.iter().enumerate().fold(0, |bits, (lane, &mark)| bits | u64::from(mark == 1) << lane);
            self.add_word(first + number * WORD, bits);
        }
    }

    /// Fills a row with 0s and 1s, and says whether there is any 1.
    #[inline(always)]
    pub fn read_row(&self, first: usize, row: &mut [u32]) -> bool {
        let mut any = 0;
        for (number, lanes) in row.chunks_mut(WORD).enumerate() {
            let bits = self.word_at(first + number * WORD, lanes.len());
            lanes.iter_mut().enumerate().for_each(|(lane, mark)| *mark = (bits >> lane & 1) as u32);
            any |= bits;
        }
        any != 0
    }
}

/// The afterstates of one layer, by their big tiles. Once it is finished, only first rows count.
#[derive(Default)]
pub struct MarkedLayer(pub BTreeMap<Multiset, (Group, Marks)>);

impl MarkedLayer {
    pub fn new(map: &LayerMap) -> Self {
        let with_rows = map.groups.iter().filter(|group| group.stored > 0);
        Self(with_rows.map(|&group| (group.tiles, (group, Marks::new(group.lengths.values)))).collect())
    }

    pub fn of(&self, tiles: Multiset) -> Option<&Marks> {
        self.0.get(&tiles).map(|(_, marks)| marks)
    }

    fn place_of(&self, atlas: &Atlas, afterstate: &Board) -> Option<(&Marks, usize)> {
        let (tiles, place) = atlas.place_of(afterstate)?;
        Some((self.of(tiles)?, place))
    }

    pub fn has(&self, atlas: &Atlas, afterstate: &Board) -> bool {
        self.place_of(atlas, afterstate).is_some_and(|(marks, place)| marks.word_at(place, 1) == 1)
    }

    /// The afterstate must follow a position that some game reaches.
    pub fn add(&self, atlas: &Atlas, afterstate: &Board) {
        let (marks, place) = self.place_of(atlas, afterstate).expect("the plan leaves out nothing that a game reaches");
        marks.add_word(place, 1);
    }
}
