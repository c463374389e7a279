//! Replays: a list of boards, the texts of 2048verse and 2048next, and `.vrs` and `.rpl` files.
//!
//! Each format has a file that turns it into steps, and [`Replay`] checks each step against the rules. A replay that
//! is cut short or breaks the rules keeps the turns before that point.

mod boards;
#[cfg(feature = "cli")]
mod files;
mod next;
mod rpl;
mod verse;
mod vrs;

#[cfg(feature = "cli")]
pub use files::{for_each_in, visible_files};

use super::{BoardReader, board::unpadded, encoding};
use crate::rules::game::{Board, Game, GameOptions, LARGE, Mask, Move, Moves, Size};
use crate::sys::error::{Error, Result, ensure, invalid};

/// Where a cell has four bits, this exponent also stands for any greater one.
const CAPPED_EXPONENT: u8 = 15;

const UNKNOWN_FORMAT: &str =
    "it is in no known format: no list of boards, no replay of 2048verse or 2048next, and no .vrs or .rpl file";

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
    /// What else was in the file.
    pub note: Option<String>,
    /// The game's mode and its chance of a 4, where the file says.
    pub mode: Option<(String, f64)>,
    rules: Game,
}

/// A new tile, as a replay records it.
#[derive(Clone, Copy)]
struct NewTile {
    row: usize,
    column: usize,
    exponent: u8,
}

impl NewTile {
    fn place_on(self, board: Board) -> Result<Board> {
        let Self { exponent, row, column } = self;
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

pub struct Turn {
    pub position: Board,
    /// The moves that can have been played: several where the file does not say, and they lead to the same board.
    pub moves: Vec<Move>,
}

pub fn read(bytes: &[u8], name: &str, reader: &BoardReader, walls: Walls) -> Result<Replay> {
    let text = encoding::decode_cut(bytes);
    let replay = if let Some((size, records)) = verse::split_header(&text) {
        verse::read(size, records, walls)
    } else if let Some((size, records)) = verse::split_older_header(&text) {
        verse::read_older(size, records, walls)
    } else if let Some(base64) = next::strip_prefix(&text) {
        next::read_text(base64, walls)
    } else if bytes.starts_with(next::MAGIC) {
        next::read(bytes, walls)
    } else if !encoding::is_binary(bytes) {
        boards::read(text, reader, walls)
    } else if rpl::is_one(bytes) {
        rpl::read(bytes, walls)
    } else if vrs::is_one(bytes) {
        vrs::read(bytes, walls)
    } else {
        Err(invalid!("{UNKNOWN_FORMAT}"))
    };
    let mut replay = replay.map_err(|error| error.within(name))?;
    replay.fault = replay.fault.map(|fault| fault.within(name));
    Ok(replay)
}

impl Turn {
    /// The player gets the benefit of any doubt.
    pub fn played(&self, values: Moves) -> Move {
        let better = |best: Move, next: Move| if values[next] > values[best] { next } else { best };
        self.moves.iter().copied().reduce(better).unwrap_or(Move::Left)
    }
}

impl Replay {
    /// Whether it ends with no move left.
    pub fn is_lost(&self) -> bool {
        self.rules.slides(&self.last).next().is_none()
    }

    fn new(start: Board, walls: Walls) -> Result<Self> {
        let mut options = GameOptions::new(start.size());
        options.walls = walls(start.size()).unwrap_or(0);
        let rules = Game::new(options)?;
        rules.check_board(&start)?;
        Ok(Self {
            turns: Vec::new(),
            last: start,
            score: 0,
            cut_short: None,
            fault: None,
            note: None,
            mode: None,
            rules,
        })
    }

    /// Whether a game's values can judge these moves: it has the size, and any chance of a 4 that the file states.
    pub fn suits(&self, game: &Game) -> bool {
        let has_chance = |(_, chance): &(String, f64)| *chance == game.options().four_chance;
        game.size() == self.last.size() && self.mode.as_ref().is_none_or(has_chance)
    }

    /// Such as `a 3x3 game`, with all that [`Self::suits`] asks for.
    pub fn game_text(&self) -> String {
        let size = self.last.size();
        match &self.mode {
            Some((mode, chance)) => format!("a {size} game in the mode `{mode}`, whose chance of a 4 is {chance}"),
            None => format!("a {size} game"),
        }
    }

    /// Ends the replay at a step that the rules do not allow.
    fn refused(mut self, fault: Error) -> Self {
        self.fault = Some(fault.within(format_args!("move {}", self.turns.len() + 1)));
        self
    }

    fn broken_off(mut self) -> Self {
        self.cut_short = Some(format!("the file is cut short in move {}", self.turns.len() + 1));
        self
    }

    fn play(&mut self, direction: Move, tile: NewTile) -> Result<()> {
        let Some(slide) = self.rules.slide(&self.last, direction) else {
            return Err(invalid!("{direction} changes nothing on {}", self.last));
        };
        self.step(tile.place_on(slide.afterstate)?, Some(direction))
    }

    /// As `step`, where only the stated move will do.
    fn step_by(&mut self, next: Board, direction: Move) -> Result<()> {
        let leads_there = follow(&self.rules, &self.last, direction, &next).is_some();
        ensure!(leads_there, "{direction} and a new tile do not lead from {} to {next}", self.last);
        self.step(next, Some(direction))
    }

    /// Takes back the last move, if there is one.
    fn undo(&mut self) -> bool {
        let Some(turn) = self.turns.pop() else { return false };
        let step = follow(&self.rules, &turn.position, turn.moves[0], &self.last);
        self.score -= u64::from(step.map_or(0, |(_, score)| score));
        self.last = turn.position;
        true
    }

    /// Steps to `next` by the stated move if that leads there, and else by any that does.
    fn step(&mut self, next: Board, stated: Option<Move>) -> Result<()> {
        let step_by = |direction| follow(&self.rules, &self.last, direction, &next);
        let moves: Vec<Move> = match stated {
            Some(direction) if step_by(direction).is_some() => vec![direction],
            _ => Move::ALL.into_iter().filter(|&direction| step_by(direction).is_some()).collect(),
        };
        let Some((next, score)) = moves.first().copied().and_then(step_by) else {
            return Err(invalid!("no move and new tile lead from {} to {next}", self.last));
        };
        self.score += u64::from(score);
        self.turns.push(Turn { position: self.last, moves });
        self.last = next;
        Ok(())
    }
}

/// The board that starts a binary record: a little-endian number with the top-left cell in its highest four bits.
fn packed_digits(record: &[u8]) -> String {
    let board = record.first_chunk().expect("a record is longer than its board");
    format!("{:016x}", u64::from_le_bytes(*board))
}

/// A board smaller than 4x4 is padded to that.
fn packed_board(record: &[u8], size: Size) -> Result<Board> {
    BoardReader::of_size(size).read(&packed_digits(record))
}

/// A formation of four large tiles in a row looks just like a padded 3x4, so a padded size must also be expected.
fn size_of_packed<const BYTES: usize>(records: &[[u8; BYTES]], walls: Walls) -> Size {
    let is_padded_to = |&size: &Size| records.iter().all(|record| unpadded(size, &packed_digits(record)).is_some());
    let padded = ["3x3", "2x4", "3x4"].into_iter().filter_map(|size| size.parse().ok()).find(is_padded_to);
    padded.filter(|&size| walls(size).is_some()).unwrap_or(Size::STANDARD)
}

/// The true board and the score, if a move and a new tile lead from `position` to one that is `written` so.
fn follow(rules: &Game, position: &Board, direction: Move, written: &Board) -> Option<(Board, u32)> {
    // Two capped tiles merge into one that is written as they were.
    let is_written = |next: &Board| {
        let mut capped = *next;
        capped.cells = next.cells.map(|exponent| if exponent == LARGE { LARGE } else { exponent.min(CAPPED_EXPONENT) });
        [*next, capped].contains(written)
    };
    if let Some(slide) = rules.slide(position, direction)
        && let Some((next, _)) = rules.spawns(&slide.afterstate).find(|(next, _)| is_written(next))
    {
        return Some((next, slide.score));
    }
    // Or they differed before the file began, and do not merge.
    let as_large = |board: &Board| board.with_large(board.cells_where(|exponent| exponent == CAPPED_EXPONENT));
    let slide = rules.slide(&as_large(position), direction)?;
    let leads_there = rules.spawns(&slide.afterstate).any(|(next, _)| next == as_large(written));
    leads_there.then_some((*written, slide.score))
}
