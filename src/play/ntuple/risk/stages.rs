//! The stages of a 4x4 game, and the board that stands in for all those whose large tiles stand alike.
//!
//! Stage n starts once n × 512 is on the board and has had time to merge. Its tiles from 512 up are then the bits of n.

use crate::play::ntuple::pack;
use crate::rules::game::{Board, tile_of};
use crate::rules::kernel::{SLOT_BITS, SLOT_MASK};
use std::array;

pub const STAGE_EXPONENT: u8 = 9;
pub const STAGE_SUM: u32 = 1 << STAGE_EXPONENT;
/// What the tile sum gains while a stage's last merges are made.
pub const SETTLING_SUM: u32 = 128;

/// Whether a 512 is there decides what the next one does, so only the gaps from 1024 up are closed.
pub const LEAST_CLOSED_EXPONENT: u8 = STAGE_EXPONENT + 1;

/// A bit for each exponent from that of a stage up to 15.
pub type LargeSet = u8;
const LARGE_SETS: usize = 1 << (SLOT_MASK + 1 - STAGE_EXPONENT);

pub fn stage_of(sum: u32) -> u32 {
    sum.saturating_sub(SETTLING_SUM) / STAGE_SUM
}

#[cfg(feature = "cli")]
pub const fn first_sum_of(stage: u32) -> u32 {
    stage * STAGE_SUM + SETTLING_SUM
}

/// The packed afterstate that starts a stage before 65536 with no two tiles alike, and those in order.
#[cfg(feature = "cli")]
pub fn tidy_entrance(stage: u32) -> u64 {
    const SNAKE: [usize; 8] = [15, 14, 13, 12, 8, 9, 10, 11];
    let exponents = (1..u16::BITS).rev().filter(|exponent| first_sum_of(stage) >> exponent & 1 == 1);
    exponents.zip(SNAKE).map(|(exponent, cell)| u64::from(exponent) << (SLOT_BITS * cell)).sum()
}

/// How far a game has come.
#[derive(Clone, Copy)]
pub struct Advance {
    pub sum: u32,
    /// The score of building every tile from 2s.
    pub potential: u32,
}

impl From<&Board> for Advance {
    fn from(board: &Board) -> Self {
        Self { sum: board.tile_sum(), potential: board.potential() as u32 }
    }
}

impl From<u64> for Advance {
    #[inline(always)]
    fn from(packed: u64) -> Self {
        /// The sum of two cells, with their potential in the high half.
        static OF_BYTES: [u64; 256] = {
            const fn of_cell(exponent: usize) -> u64 {
                if exponent == 0 { 0 } else { (1 | (exponent as u64 - 1) << u32::BITS) << exponent }
            }
            let mut table = [0; 256];
            let mut byte = 0;
            while byte < table.len() {
                table[byte] = of_cell(byte % 16) + of_cell(byte / 16);
                byte += 1;
            }
            table
        };
        let both: u64 = packed.to_le_bytes().iter().map(|&byte| OF_BYTES[usize::from(byte)]).sum();
        Self { sum: both as u32, potential: (both >> u32::BITS) as u32 }
    }
}

/// The potential of the board with this sum that has no two tiles alike.
pub fn tidy_potential(sum: u32) -> u32 {
    (1..u32::BITS as u8).map(|exponent| u32::from(exponent - 1) * (sum & tile_of(exponent))).sum()
}

/// Packs a board whose tiles may pass 32768. Its highest gaps are closed until they do not, or until none is left.
pub fn pack_any(board: &Board) -> u64 {
    let mut board = *board;
    while board.top_exponent() > SLOT_MASK {
        let is_gap = |exponent: &u8| !board.exponents().contains(exponent);
        let Some(gap) = (LEAST_CLOSED_EXPONENT..board.top_exponent()).rfind(is_gap) else { break };
        board.cells = board.cells.map(|exponent| exponent - u8::from(exponent > gap));
    }
    pack(&board)
}

/// The greatest of a packed board's eight images.
#[inline(always)]
pub fn upright(board: u64) -> u64 {
    let greatest_flip = |board: u64| {
        let mirrored = mirror(board);
        board.max(mirrored).max(half_turn(board)).max(half_turn(mirrored))
    };
    greatest_flip(board).max(greatest_flip(transpose(board)))
}

#[inline(always)]
fn swap(board: u64, low_parts: u64, distance: u32) -> u64 {
    let unlike = (board ^ board >> distance) & low_parts;
    board ^ unlike ^ unlike << distance
}

#[inline(always)]
fn swap_neighbours(board: u64) -> u64 {
    swap(board, 0x0f0f_0f0f_0f0f_0f0f, 4)
}

#[inline(always)]
fn mirror(board: u64) -> u64 {
    swap(swap_neighbours(board), 0x00ff_00ff_00ff_00ff, 8)
}

#[inline(always)]
fn half_turn(board: u64) -> u64 {
    swap_neighbours(board).swap_bytes()
}

#[inline(always)]
fn transpose(board: u64) -> u64 {
    swap(swap(board, 0x0000_f0f0_0000_f0f0, 12), 0x0000_0000_ff00_ff00, 24)
}

pub struct StandIns {
    /// By the value of a byte.
    large_sets: [LargeSet; 256],
    /// For each set of tiles from 1024 up, what each byte becomes.
    closed_bytes: Vec<[u8; 256]>,
}

impl StandIns {
    pub fn new() -> Self {
        let bit = |exponent: usize| (1u32 << exponent >> STAGE_EXPONENT) as LargeSet;
        let closed_bytes = |set: usize| {
            let closed = |exponent: usize| match exponent.checked_sub(LEAST_CLOSED_EXPONENT.into()) {
                Some(place) => LEAST_CLOSED_EXPONENT + (set % (1 << place)).count_ones() as u8,
                None => exponent as u8,
            };
            array::from_fn(|byte| closed(byte % 16) | closed(byte / 16) << SLOT_BITS)
        };
        Self {
            large_sets: array::from_fn(|byte| bit(byte % 16) | bit(byte / 16)),
            closed_bytes: (0..LARGE_SETS / 2).map(closed_bytes).collect(),
        }
    }

    /// The stand-ins of up to `N` packed boards, and their own large tiles.
    #[inline(always)]
    pub fn of<const N: usize>(&self, boards: &[u64]) -> ([u64; N], [LargeSet; N]) {
        let mut stand_ins = [0; N];
        let mut large_sets = [0; N];
        for ((stand_in, large_set), board) in stand_ins.iter_mut().zip(&mut large_sets).zip(boards) {
            let bytes = board.to_le_bytes();
            *large_set = bytes.iter().fold(0, |set, &byte| set | self.large_sets[usize::from(byte)]);
            let closed_bytes = &self.closed_bytes[usize::from(*large_set / 2)];
            *stand_in = u64::from_le_bytes(bytes.map(|byte| closed_bytes[usize::from(byte)]));
        }
        // In a loop of its own, this turns several boards at once.
        for stand_in in &mut stand_ins {
            *stand_in = upright(*stand_in);
        }
        (stand_ins, large_sets)
    }
}
