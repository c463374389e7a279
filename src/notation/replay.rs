//! Replays: a list of boards, 2048verse's text, or a `.vrs` file.

use super::{BoardList, BoardReader, board::unpadded, decode, read_small_file};
use crate::error::{AtPath, Error, Result, ensure, invalid};
use crate::game::{Board, Game, GameOptions, LARGE, Mask, Move, Moves, Size, cells_of};
use std::path::{Path, PathBuf};

const VRS_RECORD: usize = 13;

/// Gives the walls of the game of each size, or `None` if no such game is expected.
pub type Walls<'a> = &'a dyn Fn(Size) -> Option<Mask>;

/// A game, as far as it could be read and follows the rules.
pub struct Replay {
    pub turns: Vec<Turn>,
    pub last: Board,
    pub score: u64,
    /// Where the file broke off, if it did.
    pub cut_short: Option<String>,
    /// The first step that the rules do not allow.
    pub fault: Option<Error>,
    rules: Game,
}

pub struct Turn {
    pub position: Board,
    /// The moves that can have been played: several where the file does not say, and they lead to the same board.
    pub moves: Vec<Move>,
}

pub fn read(bytes: &[u8], name: &str, reader: &BoardReader, walls: Walls) -> Result<Replay> {
    let is_utf16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
    let text = match std::str::from_utf8(bytes) {
        // Cut inside a character, the rest is still UTF-8.
        Err(error) if error.error_len().is_none() && !bytes[..error.valid_up_to()].is_ascii() => {
            decode(&bytes[..error.valid_up_to()]) + "\u{fffd}"
        }
        _ => decode(bytes),
    };
    let header = text.trim_start().split_once('-').and_then(|(size, rest)| Some((size, rest.split_once('_')?.1)));
    let replay = match header.filter(|(size, _)| {
        size.len() <= 5 && size.contains('x') && size.starts_with(|digit: char| ('1'..='9').contains(&digit))
    }) {
        Some((size, records)) => size.parse().and_then(|size| read_verse(size, records.trim_end(), walls)),
        None if bytes.contains(&0) && !is_utf16 => read_vrs(bytes, walls),
        None => read_list(text, reader, walls),
    };
    let mut replay = replay.map_err(|error| error.within(name))?;
    replay.fault = replay.fault.map(|fault| fault.within(name));
    Ok(replay)
}

/// Reads a replay of this game, or each one in a folder. A step against the rules is an error.
pub fn for_each_in(path: &Path, game: &Game, mut visit: impl FnMut(Replay) -> Result<()>) -> Result<()> {
    let mut paths: Vec<PathBuf> = match path.is_dir() {
        true => {
            std::fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect()).at(path)?
        }
        false => vec![path.into()],
    };
    let is_hidden = |file: &Path| {
        file.file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with('.') || name == "Thumbs.db" || name == "desktop.ini")
    };
    paths.retain(|file| file == path || file.is_file() && !is_hidden(file));
    paths.sort();
    ensure!(!paths.is_empty(), "{} holds no replay", path.display());
    for path in paths {
        let (name, walls) = (path.to_string_lossy(), |size| (size == game.size()).then_some(game.options().walls));
        let replay = read(&read_small_file(&path)?, &name, &BoardReader::of_size(game.size()), &walls)?;
        game.check_board(&replay.last).map_err(|error| error.within(&name))?;
        replay.fault.clone().map_or_else(|| visit(replay), Err)?;
    }
    Ok(())
}

impl Turn {
    /// The player gets the benefit of any doubt.
    pub fn played(&self, values: Moves) -> Move {
        self.moves
            .iter()
            .copied()
            .reduce(|best, next| if values[next] > values[best] { next } else { best })
            .unwrap_or(Move::Left)
    }
}

impl Replay {
    fn new(start: Board, walls: Walls) -> Result<Self> {
        let rules =
            Game::new(GameOptions { walls: walls(start.size()).unwrap_or(0), ..GameOptions::new(start.size()) })?;
        rules.check_board(&start)?;
        Ok(Self { turns: Vec::new(), last: start, score: 0, cut_short: None, fault: None, rules })
    }

    fn refuse(mut self, why: impl std::fmt::Display) -> Result<Self> {
        self.fault = Some(invalid!("move {}: {why}", self.turns.len() + 1));
        Ok(self)
    }

    fn broken_off(mut self, is_cut: bool) -> Result<Self> {
        self.cut_short = is_cut.then(|| format!("the file is cut short in move {}", self.turns.len() + 1));
        Ok(self)
    }

    /// The score of a move, if it and a new tile lead to `next`.
    fn score_of(&self, direction: Move, next: &Board) -> Option<u32> {
        // Where a cell has four bits, 32768 also stands for any greater tile, and then two of them may not merge.
        let as_large = |board: &Board| {
            cells_of(board.cells_where(|exponent| exponent >= 15)).fold(*board, |board, cell| board.with(cell, LARGE))
        };
        let follows =
            |afterstate: Board, next: &Board| self.rules.spawns(&afterstate).any(|(position, _)| position == *next);
        let capped = next.top_exponent().max(self.last.top_exponent()) == 15;
        let real = self.rules.slide(&self.last, direction).filter(|slide| {
            follows(slide.afterstate, next) || capped && follows(as_large(&slide.afterstate), &as_large(next))
        });
        let unmerged = || {
            self.rules
                .slide(&as_large(&self.last), direction)
                .filter(|slide| capped && follows(slide.afterstate, &as_large(next)))
        };
        real.or_else(unmerged).map(|slide| slide.score)
    }

    /// Steps to `next` by the first of the `stated` moves that leads there, or else by any. False if none does.
    fn step(&mut self, next: Board, stated: &[Move]) -> bool {
        let mut moves: Vec<Move> =
            Move::ALL.into_iter().filter(|&direction| self.score_of(direction, &next).is_some()).collect();
        if let Some(&direction) = stated.iter().find(|direction| moves.contains(direction)) {
            moves = vec![direction];
        }
        let Some(score) = moves.first().and_then(|&direction| self.score_of(direction, &next)) else { return false };
        self.score += u64::from(score);
        self.turns.push(Turn { position: std::mem::replace(&mut self.last, next), moves });
        true
    }

    fn no_step_to(self, next: &Board) -> Result<Self> {
        let why = format!("no move and new tile lead from {} to {next}", self.last);
        self.refuse(why)
    }
}

fn read_list(text: String, reader: &BoardReader, walls: Walls) -> Result<Replay> {
    let ends_in_line = !text.ends_with(['\n', '\r']);
    let mut list = BoardList::new(Box::new(std::io::Cursor::new(text)), "the replay", reader)?;
    let first = list.next()?.ok_or_else(|| invalid!("the replay is empty"))?;
    let mut replay = Replay::new(
        first.read(reader).map_err(|error| {
            error.within(format_args!("it is no replay of 2048verse, and line {} is no board", first.line))
        })?,
        walls,
    )?;
    let reader = BoardReader { size: Some(replay.last.size()), ..reader.clone() };
    while let Some(item) = list.next()? {
        match item.read(&reader) {
            Ok(next) if replay.step(next, &[]) => {}
            Ok(next) => return replay.no_step_to(&next),
            Err(_) if (ends_in_line || item.text.len() < first.text.len()) && list.next()?.is_none() => {
                return replay.broken_off(true);
            }
            Err(error) => return replay.refuse(format_args!("line {}: {error}", item.line)),
        }
    }
    Ok(replay)
}

fn verse_digit(mark: char) -> Option<usize> {
    let mut digits =
        ('0'..='9').chain('a'..='z').chain('A'..='Z').chain('\u{c0}'..='\u{ff}').chain(['\u{a4}', '\u{be}']);
    digits.position(|digit| digit == mark)
}

fn read_verse(size: Size, records: &str, walls: Walls) -> Result<Replay> {
    let marks: Vec<char> =
        records.trim_end_matches('\u{fffd}').chars().filter(|mark| !"\r\n".contains(*mark)).collect();
    let (records, rest) = (marks.as_chunks::<3>().0, marks.len() % 3 + usize::from(records.ends_with('\u{fffd}')));
    let fields = |record: &[char; 3]| {
        let number = record.iter().try_fold(0, |number, &mark| {
            verse_digit(mark)
                .map(|digit| number * 128 + digit)
                .ok_or_else(|| invalid!("`{mark}` is no character of a 2048verse replay"))
        })?;
        Ok::<_, Error>((
            [Move::Up, Move::Down, Move::Left, Move::Right][number & 3],
            (number >> 2 & 3) as u8 + 1,
            number >> 7 & 7,
            number >> 4 & 7,
        ))
    };
    let place = |board: Board, exponent: u8, row: usize, column: usize| {
        let cell = row * size.columns() + column;
        let is_free = row < size.rows() && column < size.columns() && board.cells[cell] == 0;
        ensure!(
            is_free && exponent <= 2,
            "a new {} cannot appear at row {}, column {} of {board}",
            1 << exponent,
            row + 1,
            column + 1
        );
        Ok(board.with(cell, exponent))
    };
    ensure!(records.len() >= 2, "the replay is cut short before its two starting tiles");
    let start = records[..2].iter().try_fold(Board::empty(size), |board, record| {
        fields(record).and_then(|(_, exponent, row, column)| place(board, exponent, row, column))
    });
    let mut replay = Replay::new(start.map_err(|error| error.within("the start"))?, walls)?;
    for record in &records[2..] {
        let step = fields(record).and_then(|(direction, exponent, row, column)| {
            let slide = replay
                .rules
                .slide(&replay.last, direction)
                .ok_or_else(|| invalid!("{direction} changes nothing on {}", replay.last))?;
            Ok((direction, place(slide.afterstate, exponent, row, column)?))
        });
        match step {
            Ok((direction, next)) if replay.step(next, &[direction]) => {}
            Ok((_, next)) => return replay.no_step_to(&next),
            Err(error) => return replay.refuse(error),
        }
    }
    replay.broken_off(rest > 0)
}

fn read_vrs(bytes: &[u8], walls: Walls) -> Result<Replay> {
    let (records, rest) = bytes.as_chunks::<VRS_RECORD>();
    ensure!(!records.is_empty(), "the file is cut short before its first board");
    let digits = |record: &[u8; VRS_RECORD]| format!("{:016x}", u64::from_le_bytes(record.as_chunks().0[0]));
    let padded = ["3x3", "2x4", "3x4"]
        .into_iter()
        .filter_map(|size| size.parse().ok())
        .find(|&size| records.iter().all(|record| unpadded(size, &digits(record)).is_some()));
    // A formation of four large tiles in a row looks just like a padded 3x4.
    let size = padded.filter(|&size| walls(size).is_some()).unwrap_or(Size::STANDARD);
    let board = |record: &[u8; VRS_RECORD]| BoardReader::of_size(size).read(&digits(record));
    let stated = |record: &[u8; VRS_RECORD]| Move::ALL.get(usize::from(record[12]).wrapping_sub(1)).copied();
    let mut replay = Replay::new(board(&records[0])?, walls)?;
    // A record holds the move that led to its board. Some writers put there the move that follows it.
    let agreeing = |side: usize| {
        let agrees = |pair: &&[[u8; VRS_RECORD]]| {
            let from = board(&pair[0]).and_then(|last| Replay::new(last, walls)).ok();
            from.zip(stated(&pair[side]))
                .zip(board(&pair[1]).ok())
                .is_some_and(|((from, direction), next)| from.score_of(direction, &next).is_some())
        };
        records.windows(2).take(200).filter(agrees).count()
    };
    let side = usize::from(agreeing(1) >= agreeing(0));
    for pair in records.windows(2) {
        let next = board(&pair[1])?;
        match stated(&pair[side]) {
            Some(direction) if replay.score_of(direction, &next).is_none() => {
                let why = format!("{direction} and a new tile do not lead from {} to {next}", replay.last);
                return replay.refuse(why);
            }
            direction if replay.step(next, direction.as_slice()) => {}
            _ => return replay.no_step_to(&next),
        }
    }
    replay.broken_off(!rest.is_empty())
}
