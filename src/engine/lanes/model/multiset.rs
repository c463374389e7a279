//! The big tiles of a board, their order ignored, and the lexicographic numbering of their orders.

use crate::rules::game::{LARGE, MAX_CELLS, MAX_EXPONENT, tile_of};
use std::{cmp::Reverse, num::NonZero};

/// The least tile that can be big. A new 4 must be small, so that a spawn changes only the skeleton.
pub const LEAST_BIG_EXPONENT: u8 = 3;

/// A kind of big tile: its exponent less 3, or 15 for a large tile. In a shape, it is a label.
pub type Kind = u8;

pub const KINDS: Kind = 16;
const LARGE_KIND: Kind = KINDS - 1;
const COUNT_BITS: u8 = 4;
const MAX_COUNT: u64 = 15;

const FACTORIALS: [u64; MAX_CELLS + 1] = {
    let mut factorials = [1; _];
    let mut number = 1;
    while number <= MAX_CELLS {
        factorials[number] = factorials[number - 1] * number as u64;
        number += 1;
    }
    factorials
};

pub fn kind_of(exponent: u8) -> Kind {
    debug_assert!(exponent == LARGE || (LEAST_BIG_EXPONENT..=MAX_EXPONENT).contains(&exponent));
    if exponent == LARGE { LARGE_KIND } else { exponent - LEAST_BIG_EXPONENT }
}

pub fn exponent_of(kind: Kind) -> u8 {
    if kind == LARGE_KIND { LARGE } else { kind + LEAST_BIG_EXPONENT }
}

/// A count of up to 15 for each kind, the least kind in the lowest nibble. An afterstate has at most 15 tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Multiset(pub u64);

impl Multiset {
    pub fn of(kinds: &[Kind]) -> Self {
        kinds.iter().fold(Self::default(), |multiset, &kind| multiset.with(kind, 1))
    }

    pub fn count(self, kind: Kind) -> usize {
        (self.0 >> (COUNT_BITS * kind) & MAX_COUNT) as usize
    }

    pub fn with(self, kind: Kind, more: usize) -> Self {
        debug_assert!(self.count(kind) + more <= MAX_COUNT as usize);
        Self(self.0 + ((more as u64) << (COUNT_BITS * kind)))
    }

    pub fn without(self, kind: Kind, fewer: usize) -> Self {
        debug_assert!(self.count(kind) >= fewer);
        Self(self.0 - ((fewer as u64) << (COUNT_BITS * kind)))
    }

    /// The kinds that are present, in ascending order.
    pub fn kinds(self) -> impl Iterator<Item = Kind> + Clone {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let kind = NonZero::new(rest)?.trailing_zeros() as Kind / COUNT_BITS;
            rest &= !(MAX_COUNT << (COUNT_BITS * kind));
            Some(kind)
        })
    }

    pub fn greatest_kind(self) -> Option<Kind> {
        Some(self.0.checked_ilog2()? as Kind / COUNT_BITS)
    }

    /// Large tiles aside.
    pub fn top_exponent(self) -> u8 {
        self.kinds().filter(|&kind| kind != LARGE_KIND).last().map_or(0, exponent_of)
    }

    pub fn len(self) -> usize {
        const LOW_NIBBLES: u64 = 0x0f0f_0f0f_0f0f_0f0f;
        let by_bytes = (self.0 & LOW_NIBBLES) + (self.0 >> COUNT_BITS & LOW_NIBBLES);
        // The product's top byte is the sum of all bytes.
        by_bytes.wrapping_mul(u64::MAX / 0xff).to_be_bytes()[0].into()
    }

    pub fn tile_sum(self) -> u32 {
        self.kinds().map(|kind| self.count(kind) as u32 * tile_of(exponent_of(kind))).sum()
    }

    /// Sorts the groups of a layer so that a slide leads only to later ones, and those of one family are neighbours.
    pub fn turn(self) -> (u32, Reverse<usize>, Self) {
        (self.tile_sum(), Reverse(self.len()), self)
    }

    /// Whether groups with these tiles and the others have the same rows, in any layer.
    pub fn is_of_family(self, other: Self) -> bool {
        self.len() == other.len() && self.tile_sum() == other.tile_sum()
    }

    /// As `Board::potential`.
    pub fn potential(self) -> u64 {
        let of_tile = |exponent: u8| u64::from(exponent - 1) * u64::from(tile_of(exponent));
        self.kinds().map(|kind| self.count(kind) as u64 * of_tile(exponent_of(kind))).sum()
    }

    /// The kinds that are at least this tile, large ones aside.
    pub fn kinds_from(self, tile: u32) -> impl Iterator<Item = Kind> {
        self.kinds().filter(move |&kind| tile_of(exponent_of(kind)) >= tile)
    }

    /// The kinds of which two tiles are there and can merge.
    pub fn mergeable_kinds(self) -> impl Iterator<Item = Kind> {
        self.kinds().filter(move |&kind| kind != LARGE_KIND && self.count(kind) >= 2)
    }

    /// Every multiset that one slide can make of this one, itself included, geometry ignored.
    pub fn after_merges(self) -> Vec<Self> {
        let mut results = vec![self];
        for kind in self.mergeable_kinds() {
            let before = std::mem::take(&mut results);
            for pairs in 0..=self.count(kind) / 2 {
                results.extend(before.iter().map(|result| result.without(kind, 2 * pairs).with(kind + 1, pairs)));
            }
        }
        results
    }

    /// The number of orders.
    pub fn width(self) -> u64 {
        FACTORIALS[self.len()] / self.kinds().map(|kind| FACTORIALS[self.count(kind)]).product::<u64>()
    }

    /// The order with this number.
    pub fn order_of(self, mut number: u64) -> Vec<Kind> {
        debug_assert!(number < self.width());
        let mut rest = self;
        let mut rest_width = self.width();
        let mut order = Vec::new();
        for left in (1..=self.len() as u64).rev() {
            for kind in rest.kinds() {
                let going_on = rest_width * rest.count(kind) as u64 / left;
                if number < going_on {
                    order.push(kind);
                    rest = rest.without(kind, 1);
                    rest_width = going_on;
                    break;
                }
                number -= going_on;
            }
        }
        order
    }
}

/// Numbers an order of some tiles as they are put down.
#[derive(Clone, Copy)]
pub struct OrderCounter {
    rest: Multiset,
    left: u64,
    rest_width: u64,
    /// That of the first order which starts with the tiles so far.
    pub number: u64,
}

impl OrderCounter {
    pub fn new(tiles: Multiset) -> Self {
        Self { rest: tiles, left: tiles.len() as u64, rest_width: tiles.width(), number: 0 }
    }

    pub fn push(&mut self, kind: Kind) {
        // The orders that go on with a kind are its share of the tiles that are left.
        let earlier = Multiset(self.rest.0 & !(u64::MAX << (COUNT_BITS * kind))).len() as u64;
        self.number += self.rest_width * earlier / self.left;
        self.rest_width = self.rest_width * self.rest.count(kind) as u64 / self.left;
        self.rest = self.rest.without(kind, 1);
        self.left -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tile_merges_once_a_slide_and_a_large_one_never() {
        let results = Multiset::of(&[0, 0, 1, 15, 15]).after_merges();
        assert_eq!(results, [Multiset::of(&[0, 0, 1, 15, 15]), Multiset::of(&[1, 1, 15, 15])]);
    }
}
