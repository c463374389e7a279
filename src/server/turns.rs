//! Routes that play the game, so that the page needs no rules of its own.
//!
//! Boards and moves go out as the client gave them, however a formation turns the board to read it.

use super::{
    app::App,
    parameters::{Asked, Place},
};
use crate::database::{Fit, Identity, Reading};
use crate::error::{Result, ensure};
use crate::game::{Board, Game, LARGE, Move, cells_of};
use crate::players::{Dice, Starts};
use schemars::JsonSchema;
use serde::Serialize;
use std::{
    hash::{BuildHasher, RandomState},
    sync::Arc,
};

/// Players know a large tile as a 32768.
const LARGE_STAND_IN_EXPONENT: u8 = 15;

/// Dice that differ from request to request.
pub fn fresh_dice() -> Dice {
    let seed = RandomState::new().hash_one(0);
    Dice::new(seed, 0)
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

pub async fn slides(app: Arc<App>, asked: Asked) -> Result<Slides> {
    let board = app.board(&asked)?;
    let game = app.game(&asked.place, board.size())?;
    Ok(match Reading::of(game, &board)? {
        Fit::Inside(reading) => all_slides(game, &board, &reading),
        // Outside its formation, a board plays by the plain rules.
        Fit::Outside(_) => all_slides(app.plain_game(board.size()), &board, &Reading::as_given(&board)),
    })
}

fn all_slides(game: &Game, given: &Board, reading: &Reading) -> Slides {
    let slides = Move::ALL.into_iter().filter_map(|direction| slide(game, given, reading, direction)).collect();
    Slides { won: game.is_won(&reading.board), slides }
}

/// Slides the board as the game reads it, and turns the result back. `None` if the move is not legal.
fn slide(game: &Game, given: &Board, reading: &Reading, direction: Move) -> Option<Slid> {
    let turned_direction = reading.orientation.apply_to_move(direction);
    let turned = game.slide(&reading.board, turned_direction)?;
    let mut afterstate = Board::empty(given.size());
    let mut paths = Vec::new();
    for [turned_from, turned_to] in tile_paths(game, turned_direction, &reading.board, &turned.afterstate) {
        let from = reading.orientation.source(turned_from);
        let to = reading.orientation.source(turned_to);
        afterstate.cells[to] = match turned.afterstate.cells[turned_to] {
            // A large tile never merges, so it keeps the value that it was given with.
            LARGE => given.cells[from],
            exponent => exponent,
        };
        paths.push([from, to]);
    }
    Some(Slid { direction, afterstate, score: turned.score, paths })
}

/// Where each tile goes, as the board before and after the slide shows.
fn tile_paths(game: &Game, direction: Move, before: &Board, after: &Board) -> Vec<[usize; 2]> {
    let mut paths = Vec::new();
    for line in game.lines(direction) {
        let cells = line.iter().map(|&cell| usize::from(cell));
        let mut tiles = cells.clone().filter(|&cell| before.cells[cell] != 0);
        for end in cells {
            let Some(first) = tiles.next() else { break };
            paths.push([first, end]);
            let has_merged = before.cells[first] != after.cells[end];
            if has_merged && let Some(second) = tiles.next() {
                paths.push([second, end]);
            }
        }
    }
    paths
}

pub async fn spawn(app: Arc<App>, asked: Asked) -> Result<Identity> {
    let board = app.board(&asked)?;
    let game = app.game(&asked.place, board.size())?;
    ensure!(game.empty_cells(&board) != 0, "board {board} is full");
    Ok(app.identity(&fresh_dice().spawn(game, &board)))
}

pub async fn start(app: Arc<App>, place: Place) -> Result<Identity> {
    let game = app.game(&place, app.size_or_standard(&place)?)?;
    let mut start = Starts::new(game).draw(&mut fresh_dice());
    for cell in cells_of(start.large_cells()) {
        start = start.with(cell, LARGE_STAND_IN_EXPONENT);
    }
    Ok(app.identity(&start))
}
