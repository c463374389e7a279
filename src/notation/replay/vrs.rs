//! `.vrs` replays: a record of 13 bytes for each position.
//!
//! A record is the board in 8 bytes, a score in 4, which is ignored, and a move from 1 to 4. The board is a
//! little-endian number with the top-left cell in its highest four bits. A board smaller than 4x4 is padded.

use super::{Replay, Walls, score_of_step};
use crate::error::{Result, ensure, invalid};
use crate::game::{Board, Move, Size};
use crate::notation::{BoardReader, board::unpadded};

const RECORD_BYTES: usize = 13;
const MOVE_BYTE: usize = 12;
/// The steps that decide on which side of its board a move stands.
const SAMPLED_STEPS: usize = 200;

type Record = [u8; RECORD_BYTES];

fn digits(record: &Record) -> String {
    let board = record.first_chunk().expect("a record is longer than its board");
    format!("{:016x}", u64::from_le_bytes(*board))
}

fn board_of(record: &Record, size: Size) -> Result<Board> {
    BoardReader::of_size(size).read(&digits(record))
}

fn move_of(record: &Record) -> Option<Move> {
    let index = record[MOVE_BYTE].checked_sub(1)?;
    Move::ALL.get(usize::from(index)).copied()
}

/// A formation of four large tiles in a row looks just like a padded 3x4, so a padded size must also be expected.
fn size_of_boards(records: &[Record], walls: Walls) -> Size {
    let is_padded_to = |&size: &Size| records.iter().all(|record| unpadded(size, &digits(record)).is_some());
    let padded = ["3x3", "2x4", "3x4"].into_iter().filter_map(|size| size.parse().ok()).find(is_padded_to);
    padded.filter(|&size| walls(size).is_some()).unwrap_or(Size::STANDARD)
}

/// A record holds the move that led to its board. Some writers put there the move that follows it.
fn moves_follow_boards(records: &[Record], replay: &Replay) -> bool {
    let size = replay.last.size();
    let mut leading = 0;
    let mut following = 0;
    for [earlier, later] in records.array_windows().take(SAMPLED_STEPS) {
        let Ok(position) = board_of(earlier, size) else { continue };
        let Ok(next) = board_of(later, size) else { continue };
        let explains = |direction| score_of_step(&replay.rules, &position, direction, &next).is_some();
        leading += usize::from(move_of(later).is_some_and(explains));
        following += usize::from(move_of(earlier).is_some_and(explains));
    }
    following > leading
}

pub fn read(bytes: &[u8], walls: Walls) -> Result<Replay> {
    let (records, rest) = bytes.as_chunks::<RECORD_BYTES>();
    ensure!(!records.is_empty(), "the file is cut short before its first board");
    let size = size_of_boards(records, walls);
    let mut replay = Replay::new(board_of(&records[0], size)?, walls)?;
    let moves_follow = moves_follow_boards(records, &replay);
    for [earlier, later] in records.array_windows() {
        let stated = move_of(if moves_follow { earlier } else { later });
        if let Err(fault) = play(&mut replay, board_of(later, size)?, stated) {
            return Ok(replay.refused(fault));
        }
    }
    Ok(if rest.is_empty() { replay } else { replay.broken_off() })
}

fn play(replay: &mut Replay, next: Board, stated: Option<Move>) -> Result<()> {
    if let Some(direction) = stated
        && score_of_step(&replay.rules, &replay.last, direction, &next).is_none()
    {
        return Err(invalid!("{direction} and a new tile do not lead from {} to {next}", replay.last));
    }
    replay.step(next, stated)
}
