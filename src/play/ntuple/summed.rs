//! Indices that are sums of one term for each cell. Eight rows of a table then add up to all of a board's indices.
//!
//! So a feature may look at any cells, and read several tiles as one.

use crate::rules::game::MAX_CELLS;
use crate::rules::kernel::{SLOT_BITS, SLOT_MASK};
use crate::sys::math::scramble;
use std::array;

/// So many of a board's first cells add less than `NEAR_SPREAD` to a blur's index. They are the cells that change
/// most, so the entries of a board's neighbours lie on the same pages of memory.
const NEAR_CELLS: usize = 5;
const NEAR_SPREAD: u32 = 512;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct IndexRow<const N: usize>(pub [u32; N]);

impl<const N: usize> Default for IndexRow<N> {
    fn default() -> Self {
        Self([0; N])
    }
}

/// For each byte of a packed board and each value of it, what its two cells add.
pub struct SummedIndices<const N: usize>(Vec<[IndexRow<N>; 256]>);

impl<const N: usize> SummedIndices<N> {
    /// `term` takes a feature, a cell and its nibble.
    pub fn new(term: impl Fn(usize, usize, u8) -> u32) -> Self {
        let terms_of = |cell: usize| -> [[u32; N]; 1 << SLOT_BITS] {
            array::from_fn(|nibble| array::from_fn(|feature| term(feature, cell, nibble as u8)))
        };
        let rows_of = |first_cell: usize| {
            let (low, high) = (terms_of(first_cell), terms_of(first_cell + 1));
            array::from_fn(|byte| IndexRow(add(&low[byte & usize::from(SLOT_MASK)], &high[byte >> SLOT_BITS])))
        };
        Self((0..MAX_CELLS).step_by(2).map(rows_of).collect())
    }

    #[inline(always)]
    pub fn sums(&self, board: u64) -> [u32; N] {
        let mut sums = [0; N];
        for (rows, byte) in self.0[..size_of::<u64>()].iter().zip(board.to_le_bytes()) {
            sums = add(&sums, &rows[usize::from(byte)].0);
        }
        sums
    }
}

#[inline(always)]
fn add<const N: usize>(one: &[u32; N], other: &[u32; N]) -> [u32; N] {
    array::from_fn(|feature| one[feature].wrapping_add(other[feature]))
}

pub fn random_term(feature: usize, cell: usize, nibble: u8) -> u32 {
    scramble(u64::from_le_bytes([1, feature as u8, cell as u8, nibble, 0, 0, 0, 0]))
}

/// A feature that sees the whole board, but only some of its tiles.
#[derive(Clone, Copy)]
pub enum Blur {
    /// All from this exponent up look alike, which shows a board's tactics.
    UpTo(u8),
    /// Those below this exponent look like empty cells, which shows its order.
    From(u8),
}

impl Blur {
    pub fn term(self, feature: usize, cell: usize, nibble: u8) -> u32 {
        let seen = match self {
            Self::UpTo(greatest) => nibble.min(greatest),
            Self::From(least) if nibble < least => 0,
            Self::From(_) => nibble,
        };
        let term = random_term(feature, cell, seen);
        if cell < NEAR_CELLS { term % NEAR_SPREAD } else { term }
    }
}
