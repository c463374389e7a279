//! The permutations of lanes that follow from moving the slots, built in about two nanoseconds a bundle.
//!
//! The order of a bundle's outer tiles is cut into a head and a tail. Its number is the first number with that head,
//! plus its tail's number, and both are looked up by the digits' code. A code is a sum over slots, so moving the tiles
//! to other slots only changes the weights: the codes of all heads and all tails are found once, and each bundle then
//! costs an addition and two lookups.

use super::{
    bundling::LaneShape,
    geometry::SlotOrder,
    multiset::{Kind, Multiset},
};
use crate::rules::game::cells_of;
use crate::rules::kernel::{bundles::Permutation, vectors::LaneShuffle};
use crate::storage::Decoded;
use rustc_hash::FxHashMap;
use std::ops::Range;

const LABEL_BITS: usize = 4;

/// A code holds the head's digits above this bit, and the tail's below it.
const HEAD_SHIFT: u32 = 32;

/// A label for each slot, the first in the lowest nibble.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LabelWord(u64);

impl LabelWord {
    pub fn of(labels: impl Iterator<Item = Kind>) -> Self {
        labels.enumerate().fold(Self(0), |word, (slot, label)| word.with(slot, label))
    }

    pub fn at(self, slot: usize) -> Kind {
        (self.0 >> (LABEL_BITS * slot)) as Kind % (1 << LABEL_BITS)
    }

    /// The slot must hold 0.
    fn with(self, slot: usize, label: Kind) -> Self {
        Self(self.0 | u64::from(label) << (LABEL_BITS * slot))
    }
}

/// A head or a tail.
#[derive(Clone, Copy)]
struct HalfOrder {
    word: LabelWord,
    /// A bit for each slot with a bundled tile.
    bundled: u16,
}

/// Every order of one shape.
pub struct Orders {
    head_slots: Range<usize>,
    tail_slots: Range<usize>,
    shape: LaneShape,
    /// In the order of their bundles, each with the tails that can follow it.
    heads: Vec<(HalfOrder, Range<usize>)>,
    tails: Vec<HalfOrder>,
    bundles: usize,
    /// By a head's code, its first bundle.
    first_bundles: Vec<u32>,
    /// By a tail's code, its number among the tails with the same tiles.
    tail_numbers: Vec<u32>,
    /// For each lane of a bundle, the order of the bundled tiles.
    inner: Vec<LabelWord>,
}

/// Visits, in lexicographic order, each way to fill some slots, with the tiles that are left.
fn draw(rest: Multiset, mut slots: Range<usize>, drawn: LabelWord, visit: &mut impl FnMut(LabelWord, Multiset)) {
    let Some(slot) = slots.next() else { return visit(drawn, rest) };
    for label in rest.kinds() {
        draw(rest.without(label, 1), slots.clone(), drawn.with(slot, label), visit);
    }
}

impl Decoded for Orders {
    fn bytes(&self) -> usize {
        let halves = size_of_val(&self.heads[..]) + size_of_val(&self.tails[..]);
        halves + size_of_val(&self.first_bundles[..]) + size_of_val(&self.tail_numbers[..])
    }
}

impl Orders {
    pub fn new(shape: LaneShape) -> Self {
        let head_slots = 0..shape.counts.len() / 2;
        let tail_slots = head_slots.end..shape.counts.len();
        let codes = |slots: &Range<usize>| bytemuck::zeroed_vec((usize::from(shape.loose) + 1).pow(slots.len() as u32));
        let mut orders = Self {
            first_bundles: codes(&head_slots),
            tail_numbers: codes(&tail_slots),
            head_slots: head_slots.clone(),
            tail_slots,
            shape,
            heads: Vec::new(),
            tails: Vec::new(),
            bundles: 0,
            inner: Vec::new(),
        };
        draw(shape.inner(), 0..shape.inner().len(), LabelWord(0), &mut |order, _| orders.inner.push(order));
        let mut tails_of: FxHashMap<Multiset, Range<usize>> = FxHashMap::default();
        draw(shape.outer(), head_slots.clone(), LabelWord(0), &mut |head, rest| {
            let tails = tails_of.entry(rest).or_insert_with(|| orders.add_tails(rest)).clone();
            let code = orders.code(head, head_slots.clone()) >> HEAD_SHIFT;
            orders.first_bundles[code as usize] = orders.bundles as u32;
            orders.bundles += tails.len();
            orders.heads.push((orders.half(head, head_slots.clone()), tails));
        });
        debug_assert_eq!((orders.bundles * orders.inner.len()) as u64, shape.counts.width());
        orders
    }

    fn add_tails(&mut self, tiles: Multiset) -> Range<usize> {
        let first = self.tails.len();
        draw(tiles, self.tail_slots.clone(), LabelWord(0), &mut |tail, _| {
            let code = self.code(tail, self.tail_slots.clone());
            self.tail_numbers[code as usize] = (self.tails.len() - first) as u32;
            self.tails.push(self.half(tail, self.tail_slots.clone()));
        });
        first..self.tails.len()
    }

    fn half(&self, word: LabelWord, slots: Range<usize>) -> HalfOrder {
        HalfOrder { word, bundled: slots.filter(|&slot| word.at(slot) == self.shape.loose).map(|slot| 1 << slot).sum() }
    }

    fn code(&self, word: LabelWord, slots: Range<usize>) -> u64 {
        slots.map(|slot| self.weight(slot) * u64::from(word.at(slot))).sum()
    }

    /// What a label is multiplied by in this slot.
    fn weight(&self, slot: usize) -> u64 {
        let base = u64::from(self.shape.loose) + 1;
        match slot.checked_sub(self.head_slots.end) {
            Some(place) => base.pow(place as u32),
            None => base.pow(slot as u32) << HEAD_SHIFT,
        }
    }

    /// Fills a row from one that has the tile of each slot in the slot that `order` gives for it.
    pub fn permutation(&self, order: &SlotOrder) -> Permutation {
        const NO_TURN: u16 = u16::MAX;
        let weights: Vec<u64> = order[..self.tail_slots.end].iter().map(|&slot| self.weight(slot.into())).collect();
        let code_there = |half: &HalfOrder, slots: &Range<usize>| -> u64 {
            slots.clone().map(|slot| weights[slot] * u64::from(half.word.at(slot))).sum()
        };
        let tail_codes: Vec<u64> = self.tails.iter().map(|tail| code_there(tail, &self.tail_slots)).collect();
        let lanes = self.inner.len() as u32;
        let mut shuffles = Shuffles::default();
        let mut turns_by_bundled = vec![NO_TURN; 1 << self.tail_slots.end];
        let mut read = Vec::with_capacity(self.bundles);
        let mut turns = Vec::with_capacity(self.bundles);
        for (head, tails) in &self.heads {
            let head_code = code_there(head, &self.head_slots);
            read.extend(tail_codes[tails.clone()].iter().map(|tail_code| lanes * self.bundle(head_code + tail_code)));
            turns.extend(self.tails[tails.clone()].iter().map(|tail| {
                let bundled = head.bundled | tail.bundled;
                let turn = &mut turns_by_bundled[usize::from(bundled)];
                if *turn == NO_TURN {
                    *turn = shuffles.turn(&self.inner, bundled, order);
                }
                *turn
            }));
        }
        Permutation::new(read, turns, shuffles.all, self.inner.len())
    }

    #[inline(always)]
    fn bundle(&self, code: u64) -> u32 {
        self.first_bundles[(code >> HEAD_SHIFT) as usize] + self.tail_numbers[code as u32 as usize]
    }
}

/// Those of one permutation.
#[derive(Default)]
struct Shuffles {
    all: Vec<LaneShuffle>,
    /// By the place that each bundled tile comes to have among them.
    turns: FxHashMap<LabelWord, u16>,
}

impl Shuffles {
    /// For the bundles that have their bundled tiles in these slots.
    #[inline(never)]
    fn turn(&mut self, inner: &[LabelWord], bundled: u16, order: &SlotOrder) -> u16 {
        let moved: u16 = cells_of(bundled).map(|slot| 1 << order[slot]).sum();
        let places =
            LabelWord::of(cells_of(bundled).map(|slot| (moved & ((1 << order[slot]) - 1)).count_ones() as Kind));
        *self.turns.entry(places).or_insert_with(|| {
            let mut shuffle = LaneShuffle::default();
            for (read, own) in shuffle.0.iter_mut().zip(inner) {
                let seat = |there: LabelWord, tile: usize| there.with(places.at(tile).into(), own.at(tile));
                let there = (0..bundled.count_ones() as usize).fold(LabelWord(0), seat);
                *read = inner.iter().position(|&lane| lane == there).expect("a bundle has every order") as u8;
            }
            self.all.push(shuffle);
            (self.all.len() - 1) as u16
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::lanes::model::{Bundling, geometry::IN_ORDER};

    #[test]
    fn a_permutation_agrees_with_numbering_each_order_by_itself() {
        let mut order = IN_ORDER;
        order[..6].copy_from_slice(&[5, 0, 3, 4, 2, 1]);
        for tiles in [[0, 0, 3, 3, 7, 8], [0, 1, 2, 3, 4, 5], [15, 15, 15, 15, 1, 1]] {
            let bundling = Bundling::new(Multiset::of(&tiles), 24);
            let permutation = Orders::new(bundling.shape).permutation(&order);
            let read =
                permutation.bundles().flat_map(|(first, lanes)| lanes.iter().map(move |&lane| first + lane as usize));
            let expected = (0..Multiset::of(&tiles).width()).map(|lane| {
                let own = bundling.order_of(lane);
                bundling.lane_of(&[own[1], own[5], own[4], own[2], own[3], own[0]]) as usize
            });
            assert!(read.eq(expected), "{tiles:?}");
        }
    }
}
