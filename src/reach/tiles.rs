//! What an afterstate's tiles alone say, with geometry ignored: whether they can occur, and how easily they come apart.

use crate::game::{Board, Game, LARGE, tile_of};
use std::fmt;

/// How many tiles there are of each exponent. Empty cells and large tiles are counted, and never looked at.
#[derive(Clone, Copy)]
pub struct Tiles {
    counts: [u8; LARGE as usize + 1],
    /// The exponents that have a count, as a bit set.
    present: u32,
    total: i64,
}

impl Tiles {
    pub fn of(board: &Board) -> Self {
        let mut counts = [0; _];
        board.exponents().iter().for_each(|&exponent| counts[usize::from(exponent)] += 1);
        let present = board.exponents().iter().fold(0, |present, &exponent| present | tile_of(exponent));
        Self { counts, present, total: board.tile_count() as i64 - i64::from(counts[usize::from(LARGE)]) }
    }

    pub fn split(&mut self, exponent: u8) {
        self.counts[usize::from(exponent)] -= 1;
        self.counts[usize::from(exponent) - 1] += 2;
        self.present &= !(u32::from(self.counts[usize::from(exponent)] == 0) << exponent);
        (self.present, self.total) = (self.present | 1 << (exponent - 1), self.total + 1);
    }

    pub fn without(mut self, exponent: u8) -> Option<Self> {
        let count = &mut self.counts[usize::from(exponent)];
        *count = count.checked_sub(1)?;
        self.present &= !(u32::from(*count == 0) << exponent);
        self.total -= 1;
        Some(self)
    }
}

/// Why some tiles cannot be those of an afterstate.
#[derive(Clone, Copy)]
pub enum Objection {
    NeverAppears,
    TooFewSmall { tile: u32, moves: i64 },
    NoRoom { tile: u32, count: i64 },
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NeverAppears => f.write_str("it has a 2, and only 4s appear in this game"),
            Self::TooFewSmall { tile, moves } => write!(
                f,
                "the last merges that make a {tile} take {moves} moves, each of which brings a new tile, and the smaller tiles on the board are too few to account for them"
            ),
            Self::NoRoom { tile, count: 1 } => write!(f, "the board has no room to build a {tile}"),
            Self::NoRoom { tile, count } => write!(f, "the board has no room to build {count} tiles of {tile} or more"),
        }
    }
}

pub struct TileRules {
    /// The bounds below count from the usual start.
    usual_start: bool,
    least_new: u8,
    greatest_new: u8,
    /// The most tiles that a position holds.
    room: i64,
}

const COST_PER_TILE: u32 = 10;

/// What it costs that a tile must be split soon. Geometry often blocks a split, so each wants moves to spare.
/// The weights were tuned on samples of 4x4 boards.
fn haste(merges: i64, spare_moves: i64) -> u32 {
    let short = (6 * merges + 14 - 4 * spare_moves).max(0);
    ((3 * short + short * short / 2) / 4) as u32
}

impl TileRules {
    pub fn new(game: &Game) -> Self {
        let options = game.options();
        Self {
            usual_start: options.given_starts().next().is_none(),
            least_new: game.new_exponents().min().unwrap_or(1),
            greatest_new: game.new_exponents().max().unwrap_or(2),
            room: options.budget.unwrap_or(usize::MAX).min(options.open_cells().count_ones() as usize) as i64,
        }
    }

    pub fn objection(&self, afterstate: &Board) -> Option<Objection> {
        self.cost(&Tiles::of(afterstate)).err()
    }

    /// Lower is easier to play backward: few tiles, and time to split the big ones. The low bits tell multisets apart.
    ///
    /// Two facts rule tiles out. Every part of a tile that is d merges above a new tile has been on the board for d
    /// moves, so the d − 1 tiles that appeared since are in smaller tiles. And before there were n tiles of some size
    /// or more, there were n + 1 of half that size or more.
    pub fn cost(&self, tiles: &Tiles) -> Result<u32, Objection> {
        let (mut at_least, mut present) = (tiles.total, tiles.present);
        let (mut moves_supplied, mut cost, mut mark) = (0, COST_PER_TILE * at_least as u32, 0u32);
        while present != 0 {
            let exponent = present.trailing_zeros() as usize;
            let count = tiles.counts[exponent];
            present &= present - 1;
            let (tile, merges) = (1 << exponent, exponent as i64 - i64::from(self.greatest_new));
            let spare_moves = moves_supplied - (merges - 1);
            if self.usual_start {
                if exponent < self.least_new.into() {
                    return Err(Objection::NeverAppears);
                } else if at_least + merges > self.room {
                    return Err(Objection::NoRoom { tile, count: at_least });
                } else if spare_moves < 0 {
                    return Err(Objection::TooFewSmall { tile, moves: merges });
                }
            }
            cost += haste(merges, spare_moves);
            mark = (mark ^ (exponent as u32 * 32 + u32::from(count))).wrapping_mul(0x9e37_79b1).rotate_left(13);
            // With no move to spare, the tile's last part came as a 4, in one move where two 2s take two.
            let hurried = spare_moves == 0 && self.least_new < self.greatest_new;
            moves_supplied += (i64::from(count) << exponent >> self.least_new) - i64::from(hurried);
            at_least -= i64::from(count);
        }
        Ok(cost << 16 | mark >> 16)
    }
}
