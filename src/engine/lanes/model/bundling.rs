//! How the orders of some big tiles are numbered as lanes.
//!
//! A few kinds are **bundled**, and the others are **loose**. Orders that differ only among the bundled tiles
//! are neighbours, a **bundle**. However the slots are moved, a bundle stays together, so it can go in one vector.
//!
//! Kinds get **labels**: first the loose ones and then the bundled ones, each by falling count and then by rising value.
//! Multisets of one **shape** (the same counts by label) number their lanes alike, and share every map of lanes.

use super::multiset::{KINDS, Kind, Multiset, OrderCounter};
use std::cmp::Reverse;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LaneShape {
    /// By label.
    pub counts: Multiset,
    /// The number of loose kinds.
    pub loose: Kind,
}

impl LaneShape {
    /// In a bundle's number, all bundled tiles count as one label, the last.
    pub fn outer_label(self, label: Kind) -> Kind {
        label.min(self.loose)
    }

    /// The tiles whose orders are the bundles.
    pub fn outer(self) -> Multiset {
        let add = |outer: Multiset, label: Kind| outer.with(self.outer_label(label), self.counts.count(label));
        self.counts.kinds().fold(Multiset::default(), add)
    }

    /// The tiles whose orders are the lanes of a bundle.
    pub fn inner(self) -> Multiset {
        (0..self.loose).fold(self.counts, |inner, label| inner.without(label, inner.count(label)))
    }
}

/// Finds a lane as its labels are put down. What each adds depends only on the labels that are still to come.
#[derive(Clone, Copy)]
pub struct LaneCounter {
    loose: Kind,
    bundle_lanes: u64,
    outer: OrderCounter,
    inner: OrderCounter,
}

impl LaneCounter {
    pub fn new(shape: LaneShape) -> Self {
        let inner = shape.inner();
        let outer = OrderCounter::new(shape.outer());
        Self { loose: shape.loose, bundle_lanes: inner.width(), outer, inner: OrderCounter::new(inner) }
    }

    pub fn with(mut self, label: Kind) -> Self {
        self.outer.push(label.min(self.loose));
        if label >= self.loose {
            self.inner.push(label);
        }
        self
    }

    pub fn lane(&self) -> u64 {
        self.outer.number * self.bundle_lanes + self.inner.number
    }
}

#[derive(Clone, Copy)]
pub struct Bundling {
    pub shape: LaneShape,
    /// By kind.
    labels: [Kind; KINDS as usize],
}

/// The widest that `chosen` can get with whole kinds of the `rest`. A tie goes to the greater tiles.
fn widest_within(rest: Multiset, chosen: Multiset, most_lanes: u64) -> Multiset {
    let Some(kind) = rest.greatest_kind().filter(|_| 2 * chosen.width() <= most_lanes) else { return chosen };
    let others = rest.without(kind, rest.count(kind));
    let more = chosen.with(kind, rest.count(kind));
    let without = widest_within(others, chosen, most_lanes);
    if more.width() > most_lanes {
        return without;
    }
    std::cmp::max_by_key(without, widest_within(others, more, most_lanes), |bundled| bundled.width())
}

impl Bundling {
    /// No bundle gets more than `most_lanes`.
    pub fn new(tiles: Multiset, most_lanes: u64) -> Self {
        let bundled = widest_within(tiles, Multiset::default(), most_lanes);
        let mut kinds: [Kind; KINDS as usize] = std::array::from_fn(|kind| kind as Kind);
        kinds.sort_by_key(|&kind| (tiles.count(kind) == 0, bundled.count(kind) > 0, Reverse(tiles.count(kind))));

        let loose = (tiles.kinds().count() - bundled.kinds().count()) as Kind;
        let mut bundling = Self { shape: LaneShape { counts: Multiset::default(), loose }, labels: [0; _] };
        for (label, kind) in (0..).zip(kinds) {
            bundling.labels[usize::from(kind)] = label;
            bundling.shape.counts = bundling.shape.counts.with(label, tiles.count(kind));
        }
        bundling
    }

    pub fn label(&self, kind: Kind) -> Kind {
        self.labels[usize::from(kind)]
    }

    pub fn lane_of(&self, order: &[Kind]) -> u64 {
        order.iter().fold(LaneCounter::new(self.shape), |counter, &kind| counter.with(self.label(kind))).lane()
    }

    /// The inverse of [`Self::lane_of`].
    pub fn order_of(&self, lane: u64) -> Vec<Kind> {
        let shape = self.shape;
        let lanes = shape.inner().width();
        let mut inner = shape.inner().order_of(lane % lanes).into_iter();
        let kind_of = |outer_label: Kind| {
            let label = if outer_label < shape.loose { Some(outer_label) } else { inner.next() };
            (0..KINDS).find(|&kind| Some(self.label(kind)) == label).expect("every label has a kind")
        };
        shape.outer().order_of(lane / lanes).into_iter().map(kind_of).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_bundles_the_orders_go_by_falling_count() {
        let bundling = Bundling::new(Multiset::of(&[0, 4, 4]), 1);
        assert_eq!([0, 1, 2].map(|lane| bundling.order_of(lane)), [[4, 4, 0], [4, 0, 4], [0, 4, 4]]);
    }

    #[test]
    fn the_orders_of_the_greatest_tiles_are_neighbours() {
        let bundling = Bundling::new(Multiset::of(&[0, 4, 5]), 2);
        assert_eq!([0, 1, 2].map(|lane| bundling.order_of(lane)), [[0, 4, 5], [0, 5, 4], [4, 0, 5]]);

        let bundling = Bundling::new(Multiset::of(&[1, 2, 2, 5, 15, 15, 15]), 24);
        assert_eq!(bundling.shape.inner().width(), 20);
        assert!((0..420).all(|lane| bundling.lane_of(&bundling.order_of(lane)) == lane));
    }
}
