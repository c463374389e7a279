//! 2048verse's replays: a header such as `4x4-1_`, and then records of three characters.
//!
//! A record is a number in base 128 that holds a move and the tile that appeared after it. The first two records are
//! the starting tiles, and their moves mean nothing.

use super::{Replay, Walls};
use crate::error::{Result, ensure, invalid};
use crate::game::{Board, Move};

const BASE: usize = 128;
const MOVES: [Move; 4] = [Move::Up, Move::Down, Move::Left, Move::Right];

// The fields of a record, from its lowest bits.
const MOVE_MASK: usize = 0b11;
const TILE_SHIFT: usize = 2;
const TILE_MASK: usize = 0b11;
const COLUMN_SHIFT: usize = 4;
const ROW_SHIFT: usize = 7;
const COORDINATE_MASK: usize = 0b111;

struct Record {
    direction: Move,
    exponent: u8,
    row: usize,
    column: usize,
}

impl Record {
    fn parse(marks: &[char; 3]) -> Result<Self> {
        let mut number = 0;
        for &mark in marks {
            let digit = digit_of(mark).ok_or_else(|| invalid!("`{mark}` is no character of a 2048verse replay"))?;
            number = number * BASE + digit;
        }
        Ok(Self {
            direction: MOVES[number & MOVE_MASK],
            exponent: (number >> TILE_SHIFT & TILE_MASK) as u8 + 1,
            row: number >> ROW_SHIFT & COORDINATE_MASK,
            column: number >> COLUMN_SHIFT & COORDINATE_MASK,
        })
    }

    /// The board with this record's new tile.
    fn place_on(&self, board: Board) -> Result<Board> {
        let Self { exponent, row, column, .. } = *self;
        let size = board.size();
        let is_free = row < size.rows() && column < size.columns() && board.cells[size.cell_at(row, column)] == 0;
        ensure!(
            is_free && exponent <= 2,
            "a new {} cannot appear at row {}, column {} of {board}",
            1 << exponent,
            row + 1,
            column + 1
        );
        Ok(board.with(size.cell_at(row, column), exponent))
    }
}

fn digit_of(mark: char) -> Option<usize> {
    let mut digits =
        ('0'..='9').chain('a'..='z').chain('A'..='Z').chain('\u{c0}'..='\u{ff}').chain(['\u{a4}', '\u{be}']);
    digits.position(|digit| digit == mark)
}

/// The size and the records, if the text starts as such a replay does.
pub fn split_header(text: &str) -> Option<(&str, &str)> {
    let (size, rest) = text.trim_start().split_once('-')?;
    let (_, records) = rest.split_once('_')?;
    let is_size = size.len() <= 5 && size.contains('x') && size.starts_with(|digit| ('1'..='9').contains(&digit));
    is_size.then_some((size, records.trim_end()))
}

pub fn read(size: &str, text: &str, walls: Walls) -> Result<Replay> {
    let empty = Board::empty(size.parse()?);
    let whole = text.trim_end_matches(char::REPLACEMENT_CHARACTER);
    let marks: Vec<char> = whole.chars().filter(|mark| !matches!(mark, '\r' | '\n')).collect();
    let (records, rest) = marks.as_chunks::<3>();
    let is_cut = !rest.is_empty() || whole.len() < text.len();

    let Some((first_two, moves)) = records.split_first_chunk::<2>() else {
        return Err(invalid!("the replay is cut short before its two starting tiles"));
    };
    let start = first_two.iter().try_fold(empty, |board, marks| Record::parse(marks)?.place_on(board));
    let mut replay = Replay::new(start.map_err(|error| error.within("the start"))?, walls)?;
    for marks in moves {
        if let Err(fault) = play(&mut replay, marks) {
            return Ok(replay.refused(fault));
        }
    }
    Ok(if is_cut { replay.broken_off() } else { replay })
}

fn play(replay: &mut Replay, marks: &[char; 3]) -> Result<()> {
    let record = Record::parse(marks)?;
    let Some(slide) = replay.rules.slide(&replay.last, record.direction) else {
        return Err(invalid!("{} changes nothing on {}", record.direction, replay.last));
    };
    let next = record.place_on(slide.afterstate)?;
    replay.step(next, Some(record.direction))
}
