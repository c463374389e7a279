//! Routes that play the game, so that the page needs no rules of its own.

use super::{Asked, Call, Place};
use crate::database::{Fit, Identity, Reading};
use crate::error::{Result, ensure};
use crate::game::{Board, Game, Move, Size, cells_of};
use crate::players::{Dice, Starts};
use schemars::JsonSchema;
use serde::Serialize;
use std::hash::BuildHasher;

pub fn fresh_dice() -> Dice {
    Dice::new(std::hash::RandomState::new().hash_one(0), 0)
}

#[derive(Serialize, JsonSchema)]
pub struct Slides {
    /// Whether the board holds the game's goal.
    won: bool,
    /// The legal moves.
    slides: Vec<Slid>,
}

#[derive(Serialize, JsonSchema)]
pub struct Slid {
    direction: Move,
    afterstate: Board,
    score: u32,
    /// For each tile, the cell that it leaves and the cell where it ends.
    paths: Vec<[usize; 2]>,
}

/// Where each tile goes, as the board before and after the slide shows.
fn paths(game: &Game, direction: Move, before: &Board, after: &Board) -> Vec<[usize; 2]> {
    let mut paths = Vec::new();
    for line in game.lines(direction) {
        let mut tiles = line.iter().map(|&cell| usize::from(cell)).filter(|&cell| before.cells[cell] != 0);
        for end in line.iter().map(|&cell| usize::from(cell)) {
            let Some(first) = tiles.next() else { break };
            paths.push([first, end]);
            paths.extend(
                (before.cells[first] != after.cells[end]).then(|| tiles.next()).flatten().map(|second| [second, end]),
            );
        }
    }
    paths
}

pub async fn slides(Call { app, parameters, .. }: Call<Asked>) -> Result<Slides> {
    let board = app.board(&parameters)?;
    let game = app.game(&parameters.place, board.size())?;
    // Outside its formation, a board plays by the plain rules.
    let (game, reading) = match Reading::of(game, &board)? {
        Fit::Inside(reading) => (game, reading),
        Fit::Outside(_) => (app.plain_games.get(board.size(), || Game::plain(board.size())), Reading::as_given(&board)),
    };
    let slid = |direction: Move| {
        let turned = reading.orientation.apply_to_move(direction);
        let slide = game.slide(&reading.board, turned)?;
        let (mut afterstate, mut paths) =
            (Board::empty(board.size()), paths(game, turned, &reading.board, &slide.afterstate));
        for path in &mut paths {
            let made = slide.afterstate.cells[path[1]];
            *path = path.map(|cell| reading.orientation.source(cell));
            afterstate.cells[path[1]] = if made == crate::game::LARGE { board.cells[path[0]] } else { made };
        }
        Some(Slid { direction, afterstate, score: slide.score, paths })
    };
    Ok(Slides { won: game.is_won(&reading.board), slides: Move::ALL.into_iter().filter_map(slid).collect() })
}

pub async fn spawn(Call { app, parameters, .. }: Call<Asked>) -> Result<Identity> {
    let board = app.board(&parameters)?;
    let game = app.game(&parameters.place, board.size())?;
    ensure!(game.empty_cells(&board) != 0, "board {board} is full");
    Ok(app.identity(&fresh_dice().spawn(game, &board)))
}

pub async fn start(Call { app, parameters: place, .. }: Call<Place>) -> Result<Identity> {
    let start = Starts::new(app.game(&place, app.size(&place)?.unwrap_or(Size::STANDARD))?).draw(&mut fresh_dice());
    // Players know a large tile as a 32768.
    Ok(app.identity(&cells_of(start.large_cells()).fold(start, |board, cell| board.with(cell, 15))))
}
