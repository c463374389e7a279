//! Every move of a board as a user has it. In a formation it is read as a database reads it, and keeps its own tiles.

use crate::database::{Fit, Reading};
use crate::error::Result;
use crate::game::{Board, Game, LARGE, Move};

/// What comes of a move. An illegal one leaves the board as it is.
pub struct Attempt {
    pub afterstate: Board,
    pub score: u32,
    pub is_legal: bool,
}

pub fn attempts(game: &Game, given: &Board) -> Result<[Attempt; 4]> {
    let reading = reading_of(game, given)?;
    Ok(Move::ALL.map(|direction| {
        let slide = match &reading {
            None => game.slide(given, direction).map(|slide| (slide.afterstate, slide.score)),
            Some(reading) => slide_as_read(game, given, reading, direction),
        };
        let (afterstate, score) = slide.unwrap_or((*given, 0));
        Attempt { afterstate, score, is_legal: slide.is_some() }
    }))
}

/// `None` where the rules take the board as it is.
fn reading_of(game: &Game, given: &Board) -> Result<Option<Reading>> {
    let options = game.options();
    let marked = given.large_cells().count_ones() as usize;
    if marked > options.large_count() || marked == options.large_count() && options.keeps_formation(given) {
        return Ok(None);
    }
    Ok(match Reading::of(game, given)? {
        Fit::Inside(reading) => Some(reading),
        Fit::Outside(_) => None,
    })
}

/// The afterstate, with the given board's tiles and the same way up, and the score.
fn slide_as_read(game: &Game, given: &Board, reading: &Reading, direction: Move) -> Option<(Board, u32)> {
    let orientation = reading.orientation;
    let direction = orientation.apply_to_move(direction);
    let slide = game.slide(&reading.board, direction)?;

    let mut afterstate = *given;
    for cell in 0..given.size().cells() {
        afterstate.cells[orientation.source(cell)] = slide.afterstate.cells[cell];
    }
    // Large tiles neither merge nor pass each other, so along the lines they come in the same order as before.
    let large_cells = |board: Board| {
        let cells = game.lines(direction).iter().flatten().map(|&cell| usize::from(cell));
        cells.filter(move |&cell| board.cells[cell] == LARGE).map(|cell| orientation.source(cell))
    };
    for (from, to) in large_cells(reading.board).zip(large_cells(slide.afterstate)) {
        afterstate.cells[to] = given.cells[from];
    }
    Some((afterstate, slide.score))
}
