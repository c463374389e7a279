//! What a move does to the big tiles, and which lane of its afterstate each lane of its position then reads.
//!
//! Most tiles are **carried**: they keep their kinds and their order. The others are **fixed**, such as two that merge,
//! or one that is born. A lane is a sum of what its head and its tail add, so heads with the same tiles share their tails.

use super::{
    bundling::{Bundling, LaneCounter, LaneShape},
    multiset::{KINDS, Kind, Multiset},
    orders::LabelWord,
};
use crate::rules::game::MAX_CELLS;
use crate::rules::kernel::landing::{Landing, LanePair, LaneRun};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A head grows until its tails are no more than this many.
const MOST_TAILS: u64 = 512;

/// The slots of a row, each with its kind of tile if that is fixed.
#[derive(Clone, Copy, Default)]
pub struct Slots {
    fixed: [Option<Kind>; MAX_CELLS],
    len: usize,
}

impl Slots {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, fixed: Option<Kind>) {
        self.fixed[self.len] = fixed;
        self.len += 1;
    }
}

/// One side of a passage, in labels alone.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PassageEnd {
    shape: LaneShape,
    /// The label here of each of the passage's own.
    labels: LabelWord,
    /// A bit for each fixed slot, and the labels in those.
    is_fixed: u32,
    fixed: LabelWord,
}

/// It names no kind of tile, so that groups of one shape share it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Passage {
    /// By the passage's own labels.
    carried: Multiset,
    /// The row that is filled, and the row that is read.
    ends: [PassageEnd; 2],
}

/// Some carried tiles, put down on both sides.
#[derive(Clone, Copy)]
struct PartOrder {
    rest: Multiset,
    /// For each side: its lane so far, and its next slot.
    sides: [(LaneCounter, usize); 2],
}

impl PartOrder {
    fn lanes(&self) -> LanePair {
        let [filled, read] = self.sides.map(|(counter, _)| counter.lane() as u32);
        LanePair { filled, read }
    }
}

impl Passage {
    pub fn new(carried: Multiset, filled: (&Bundling, &Slots), read: (&Bundling, &Slots)) -> Self {
        let mut kinds = [0; KINDS as usize];
        let count = kinds.iter_mut().zip(carried.kinds()).map(|(place, kind)| *place = kind).count();
        let kinds = &mut kinds[..count];
        kinds.sort_unstable_by_key(|&kind| read.0.label(kind));

        let end = |(bundling, slots): (&Bundling, &Slots)| {
            let labels = LabelWord::of(kinds.iter().map(|&kind| bundling.label(kind)));
            let fixed = LabelWord::of(slots.fixed.iter().map(|kind| kind.map_or(0, |kind| bundling.label(kind))));
            let is_fixed = (0..slots.len).filter(|&slot| slots.fixed[slot].is_some()).map(|slot| 1 << slot).sum();
            PassageEnd { shape: bundling.shape, labels, is_fixed, fixed }
        };
        let add = |counts: Multiset, (label, &kind): (Kind, &Kind)| counts.with(label, carried.count(kind));
        Self { carried: (0..).zip(kinds.iter()).fold(Multiset::default(), add), ends: [end(filled), end(read)] }
    }

    pub fn landing(&self) -> Landing {
        let mut runs = Vec::new();
        let mut steps = Vec::new();
        let mut tails = FxHashMap::default();
        let mut places: FxHashMap<Multiset, Range<u32>> = FxHashMap::default();
        let sides = self.ends.map(|end| end.past_fixed((LaneCounter::new(end.shape), 0)));
        self.visit_heads(PartOrder { rest: self.carried, sides }, &mut |head| {
            let own_steps = places.entry(head.rest).or_insert_with(|| {
                let start = steps.len() as u32;
                steps.extend_from_slice(self.tails_of(head, &mut tails));
                start..steps.len() as u32
            });
            runs.push(LaneRun { first: head.lanes(), steps: own_steps.clone() });
        });
        Landing::new(runs, steps)
    }

    /// Each way to put down one more tile.
    fn longer(&self, order: PartOrder) -> impl Iterator<Item = PartOrder> {
        order.rest.kinds().map(move |label| {
            let put_down = |side: usize| {
                let end = &self.ends[side];
                let (counter, slot) = order.sides[side];
                end.past_fixed((counter.with(end.labels.at(label.into())), slot + 1))
            };
            PartOrder { rest: order.rest.without(label, 1), sides: [put_down(0), put_down(1)] }
        })
    }

    fn visit_heads(&self, order: PartOrder, visit: &mut dyn FnMut(PartOrder)) {
        if order.rest.width() <= MOST_TAILS {
            return visit(order);
        }
        self.longer(order).for_each(|longer| self.visit_heads(longer, visit));
    }

    /// What each order of the rest adds to the lanes. `known` has that for other rests.
    fn tails_of<'k>(&self, order: PartOrder, known: &'k mut FxHashMap<Multiset, Vec<LanePair>>) -> &'k [LanePair] {
        if order.rest == Multiset::default() {
            return &[LanePair { filled: 0, read: 0 }];
        }
        if !known.contains_key(&order.rest) {
            let mut tails = Vec::with_capacity(order.rest.width() as usize);
            for longer in self.longer(order) {
                let added = longer.lanes().minus(order.lanes());
                tails.extend(self.tails_of(longer, known).iter().map(|&tail| added.plus(tail)));
            }
            known.insert(order.rest, tails);
        }
        &known[&order.rest]
    }
}

impl PassageEnd {
    /// Puts down the fixed tiles that come next.
    fn past_fixed(&self, (mut counter, mut slot): (LaneCounter, usize)) -> (LaneCounter, usize) {
        while self.is_fixed >> slot & 1 == 1 {
            counter = counter.with(self.fixed.at(slot));
            slot += 1;
        }
        (counter, slot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_landing_agrees_with_numbering_each_order_by_itself() {
        // The first two tiles merge, and a tile is born before the last.
        for (rest, most_lanes) in [([0, 1, 4, 7, 8, 9], 24), ([0, 0, 4, 4, 15, 15], 24), ([0, 2, 2, 3, 4, 5], 1)] {
            let carried = Multiset::of(&rest);
            let tiles = [carried.with(3, 2), carried.with(4, 1).with(0, 1)];
            let [before, after] = tiles.map(|tiles| Bundling::new(tiles, most_lanes));
            let [mut from, mut to] = [Slots::default(); 2];
            [Some(3), Some(3)].into_iter().chain([None; 6]).for_each(|fixed| from.push(fixed));
            [Some(4), None, None, None, None, None, Some(0), None].into_iter().for_each(|fixed| to.push(fixed));

            let lanes: Vec<u32> = (0..tiles[1].width() as u32).collect();
            let mut landed = vec![u32::MAX; tiles[0].width() as usize];
            Passage::new(carried, (&before, &from), (&after, &to)).landing().copy(&lanes, &mut landed);
            for (lane, landed) in (0..).zip(landed) {
                let expected = match before.order_of(lane)[..] {
                    [3, 3, a, b, c, d, e, f] => after.lane_of(&[4, a, b, c, d, e, 0, f]) as u32,
                    _ => u32::MAX,
                };
                assert_eq!(landed, expected, "{rest:?}");
            }
        }
    }
}
