//! The table of the three tightest stages before 32768. It also serves every other stage of their kinds.
//!
//! Its blocks are not compressed, since a game reads a few for each move.

use super::stages::{LEAST_CLOSED_EXPONENT, STAGE_SUM, stage_of, upright};
use crate::play::ntuple::pack;
use crate::rules::game::Board;
use crate::storage::container::Container;
use crate::sys::error::Result;
#[cfg(feature = "cli")]
use {super::stages::first_sum_of, std::ops::Range};

/// The tile whose chance the table proves.
pub const TABLE_GOAL: u32 = 32768;
const LAST_STAGE: u32 = TABLE_GOAL / STAGE_SUM - 1;
#[cfg(feature = "cli")]
pub const TABLE_SUMS: Range<u32> = first_sum_of(LAST_STAGE - 2)..first_sum_of(LAST_STAGE + 1);

/// A board, its bound and its safety.
pub const ENTRY_BYTES: usize = size_of::<u64>() + 2 * size_of::<u16>();
const STEPS: f64 = u16::MAX as f64;

/// The board of the table's own stages whose large tiles stand as this one's do, if there is one.
pub fn table_board(board: &Board) -> Option<Board> {
    let sum = board.tile_sum();
    let stage = stage_of(sum);
    if (LAST_STAGE - 2..=LAST_STAGE).contains(&stage) {
        return Some(*board);
    }
    let own_stage = match ((stage / 2).count_ones(), stage % 2) {
        (4, 1) => LAST_STAGE - 2,
        (5, has_512) => LAST_STAGE - 1 + has_512,
        _ => return None,
    };
    let mut moved = *board;
    for exponent in moved.cells.iter_mut().filter(|exponent| **exponent >= LEAST_CLOSED_EXPONENT) {
        let this_and_greater = stage >> 1 >> (*exponent - LEAST_CLOSED_EXPONENT);
        if this_and_greater.is_multiple_of(2) {
            return None;
        }
        *exponent = (TABLE_GOAL.ilog2() - this_and_greater.count_ones()) as u8;
    }
    // They part once a large tile has merged.
    (moved.tile_sum() + stage * STAGE_SUM == sum + own_stage * STAGE_SUM).then_some(moved)
}

/// What the table has of one afterstate.
#[derive(Clone, Copy)]
pub struct Tabled {
    /// The chance of the goal that a strategy is proven to have.
    pub proven: f64,
    pub safety: f64,
}

/// For an afterstate of the table's own stages.
pub(super) fn look_up(file: &Container, afterstate: &Board) -> Result<Option<Tabled>> {
    let wanted = upright(pack(afterstate));
    let Some(block) = file.find_at_most(afterstate.tile_sum(), wanted) else { return Ok(None) };
    let bytes = file.read_stored(block)?;
    let (entries, []) = bytes.as_chunks::<ENTRY_BYTES>() else { return Err(file.malformed(block)) };
    let board_of = |&[board @ .., _, _, _, _]: &[u8; ENTRY_BYTES]| u64::from_le_bytes(board);
    let Ok(place) = entries.binary_search_by_key(&wanted, board_of) else { return Ok(None) };
    let [.., proven_low, proven_high, safety_low, safety_high] = entries[place];
    let share = |bytes| f64::from(u16::from_le_bytes(bytes)) / STEPS;
    Ok(Some(Tabled { proven: share([proven_low, proven_high]), safety: share([safety_low, safety_high]) }))
}

/// The blocks of one layer, whose upright boards ascend.
#[cfg(feature = "cli")]
pub fn layer_blocks(sum: u32, layer: &[(u64, Tabled)]) -> Vec<crate::storage::container::Block> {
    const BLOCK_ENTRIES: usize = 512;
    let block = |entries: &[(u64, Tabled)]| {
        let mut bytes = Vec::with_capacity(entries.len() * ENTRY_BYTES);
        for (board, Tabled { proven, safety }) in entries {
            bytes.extend(board.to_le_bytes());
            bytes.extend(((proven * STEPS).floor() as u16).to_le_bytes());
            bytes.extend(((safety * STEPS).round() as u16).to_le_bytes());
        }
        crate::storage::container::Block::uncompressed(sum, entries[0].0, bytes)
    };
    layer.chunks(BLOCK_ENTRIES).map(block).collect()
}
