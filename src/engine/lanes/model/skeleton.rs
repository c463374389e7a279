//! A board with its big tiles replaced by slots, and what a slide does to one.
//!
//! A skeleton lists the open cells in the order of some view (`geometry.rs`): line by line, each from the side that
//! the tiles slide to. A slide then keeps the slots in order, unless big tiles merge or are born.

use crate::rules::game::{MAX_CELLS, cells_of, tile_of};
use std::ops::Range;

const BITS: usize = 4;

/// Stands for any big tile. The other nibbles are 0 for an empty cell, and the exponents of small tiles.
pub const SLOT: u8 = 15;

/// A large tile of a formation. It stays in the skeleton, so that whether a move keeps the formation is the same for
/// every lane.
pub const KEPT: u8 = 14;

/// The lowest bit of every nibble.
const EACH_NIBBLE: u64 = 0x1111_1111_1111_1111;

/// For each place of an image, the place that its nibble comes from.
pub type Reordering = [u8; MAX_CELLS];

/// One nibble a place, the first place lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Skeleton(pub u64);

/// A set of neighbouring slots: bit i stands for slots i and i + 1.
pub type Pairs = u16;

/// The big tiles that small ones make in a slide: nibble i counts those that come to lie just before the old slot i.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Births(u64);

impl Births {
    pub const NONE: Self = Self(0);

    pub fn before(self, slot: usize) -> usize {
        Skeleton(self.0).at(slot).into()
    }

    pub fn count(self) -> usize {
        // There are fewer than 16 in all, so the product's top nibble is the sum of all of them.
        (self.0.wrapping_mul(EACH_NIBBLE) >> (u64::BITS as usize - BITS)) as usize
    }
}

/// What a slide does.
pub struct Slid {
    pub skeleton: Skeleton,
    /// The slots that come to touch, and so merge in the lanes where their tiles are equal.
    pub touching: Pairs,
    pub births: Births,
    /// For each pair that touches, the place of its second slot afterwards, as a set of bits.
    second_places: u16,
}

impl Slid {
    /// The skeleton when the touching pairs `merging` merge too. They must not overlap.
    #[inline(always)]
    pub fn merged(&self, lines: &[Range<usize>], merging: Pairs) -> Skeleton {
        let pairs = cells_of(self.touching).zip(cells_of(self.second_places));
        let mut merged = self.skeleton;
        let mut last_line_end = 0;
        let mut closed_in_line = 0;
        for (_, place) in pairs.filter(|&(pair, _)| merging >> pair & 1 == 1) {
            let line_end = lines.iter().find(|line| place < line.end).map_or(MAX_CELLS, |line| line.end);
            closed_in_line = if line_end == last_line_end { closed_in_line + 1 } else { 0 };
            merged = merged.closing_up(place - closed_in_line, line_end);
            last_line_end = line_end;
        }
        merged
    }
}

fn is_small(nibble: u8) -> bool {
    (1..KEPT).contains(&nibble)
}

impl Skeleton {
    #[inline(always)]
    pub fn at(self, place: usize) -> u8 {
        (self.0 >> (BITS * place)) as u8 % (1 << BITS)
    }

    /// The place must be empty.
    #[inline(always)]
    pub fn with(self, place: usize, nibble: u8) -> Self {
        debug_assert_eq!(self.at(place), 0);
        Self(self.0 | u64::from(nibble) << (BITS * place))
    }

    /// Adds a line, given from place 0, at this place.
    pub fn with_line(self, place: usize, line: Skeleton) -> Self {
        Self(self.0 | line.0 << (BITS * place))
    }

    #[inline(always)]
    pub fn reordered(self, sources: &Reordering) -> Self {
        let mut image = Self(0);
        for (place, &source) in sources.iter().enumerate() {
            image.0 |= u64::from(self.at(usize::from(source) % MAX_CELLS)) << (BITS * place);
        }
        image
    }

    /// Takes out the tile at a place, and moves the rest of its line up. The line ends at `line_end`.
    #[inline(always)]
    fn closing_up(self, place: usize, line_end: usize) -> Self {
        let up_to_line_end = u64::MAX >> (BITS * (MAX_CELLS - line_end));
        let rest_of_line = up_to_line_end & (u64::MAX << (BITS * place));
        let moved_up = ((self.0 & rest_of_line) >> BITS) & rest_of_line;
        Self((self.0 & !rest_of_line) | moved_up)
    }

    /// The slots alone.
    pub fn slots(self) -> Self {
        let is_slot = self.0 & self.0 >> 1 & self.0 >> 2 & self.0 >> 3 & EACH_NIBBLE;
        Self(is_slot * u64::from(SLOT))
    }

    pub fn places_of(self, nibble: u8, places: usize) -> impl Iterator<Item = usize> {
        (0..places).filter(move |&place| self.at(place) == nibble)
    }

    /// The exponents of the small tiles.
    fn small_tiles(self) -> impl Iterator<Item = u8> {
        (0..MAX_CELLS).map(move |place| self.at(place)).filter(|&nibble| is_small(nibble))
    }

    pub fn top_exponent(self) -> u8 {
        self.small_tiles().max().unwrap_or(0)
    }

    /// As `Board::potential`, of the small tiles.
    pub fn potential(self) -> u32 {
        self.small_tiles().map(|exponent| u32::from(exponent - 1) * tile_of(exponent)).sum()
    }

    /// Each line without its slots. No merge of big tiles changes this.
    pub fn without_slots(self, lines: &[Range<usize>]) -> Self {
        let mut rest = Self(0);
        for line in lines {
            let tiles = line.clone().map(|place| self.at(place)).filter(|&nibble| nibble != SLOT);
            rest = (line.start..).zip(tiles).fold(rest, |rest, (place, nibble)| rest.with(place, nibble));
        }
        rest
    }

    /// The slide in which only small tiles merge. Two tiles of the exponent just below `threshold` make a slot.
    pub fn slide(self, lines: &[Range<usize>], threshold: u8) -> Slid {
        let mut slid = Slid { skeleton: Self(0), touching: 0, births: Births::NONE, second_places: 0 };
        let mut slots_seen = 0;
        for line in lines {
            let mut filled = line.start;
            // The tile last put down, unless it has merged already.
            let mut last = 0;
            for tile in line.clone().map(|place| self.at(place)).filter(|&tile| tile != 0) {
                slots_seen += usize::from(tile == SLOT);
                let pair: Pairs = if tile == SLOT && last == SLOT { 1 << (slots_seen - 2) } else { 0 };
                slid.touching |= pair;
                slid.second_places |= u16::from(pair != 0) << filled;
                if tile == last && is_small(tile) {
                    let is_birth = tile + 1 == threshold;
                    let made = if is_birth { SLOT } else { tile + 1 };
                    slid.skeleton.0 += u64::from(made - tile) << (BITS * (filled - 1));
                    slid.births.0 += u64::from(is_birth) << (BITS * slots_seen);
                    last = 0;
                } else {
                    slid.skeleton = slid.skeleton.with(filled, tile);
                    filled += 1;
                    last = tile;
                }
            }
        }
        slid
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads hex digits with the first place on the left.
    fn skeleton(digits: &str) -> Skeleton {
        Skeleton(u64::from_str_radix(&digits.chars().rev().collect::<String>(), 16).unwrap())
    }

    #[test]
    fn a_slide_tells_of_touching_slots_and_of_births() {
        let lines = [0..4, 4..8, 8..12];
        let slid = skeleton("f0ff22f1ee11").slide(&lines, 3);
        assert_eq!(slid.skeleton, skeleton("fff0ff10ee20"));
        assert_eq!((slid.touching, slid.second_places), (0b011, 0b110));
        assert_eq!(slid.skeleton.closing_up(5, 8), skeleton("fff0f100ee20"));
        assert_eq!((slid.births.count(), slid.births.before(3)), (1, 1));
        assert_eq!(slid.merged(&lines, 0b010), skeleton("ff00ff10ee20"));
    }

    #[test]
    fn merges_close_up_their_own_lines() {
        let lines = [0..5, 5..10];
        let slid = skeleton("ffff1f0f2f").slide(&lines, 3);
        assert_eq!(slid.merged(&lines, 0b10101), skeleton("ff100f2f00"));
    }

    #[test]
    fn slots_are_told_from_other_tiles() {
        assert_eq!(skeleton("f1e0f7").slots(), skeleton("f000f0"));
        assert_eq!(skeleton("f1ef20").without_slots(&[0..3, 3..6]), skeleton("1e0200"));
    }
}
