//! Routes that play the game, so that the page needs no rules of its own.
//!
//! Boards and moves go out as the client gave them, however a formation turns the board to read it.

use super::{
    app::App,
    parameters::{Asked, Place},
};
use crate::query::database::{Identity, Legality, Misfit, RealBoard, drills::with_stand_ins};
use crate::rules::game::{Board, Dice, Game, Move, StartDeck, seeded_dice};
use crate::sys::error::{ErrorKind, Result};
use crate::sys::platform::random_seed;
use schemars::JsonSchema;
use serde::Serialize;
use std::{collections::BTreeMap, sync::Arc};

/// Dice that differ from request to request.
pub fn fresh_dice() -> Dice {
    seeded_dice(random_seed(), 0)
}

#[derive(Serialize, JsonSchema)]
pub struct Slides {
    /// Whether the board holds the game's goal.
    won: bool,
    /// The legal moves.
    slides: Vec<LegalSlide>,
    /// Why each of the others cannot be made.
    illegal: BTreeMap<Move, Legality>,
    /// Why the board is outside the game's formation, if it is. It then plays by the plain rules.
    #[serde(skip_serializing_if = "Option::is_none")]
    outside: Option<String>,
    /// Why real play would differ from the game, for a real board that is in its formation.
    #[serde(skip_serializing_if = "Option::is_none")]
    misfit: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct LegalSlide {
    direction: Move,
    afterstate: Board,
    score: u32,
    /// For each tile, the cell that it leaves and the cell where it ends.
    paths: Vec<[usize; 2]>,
}

pub async fn slides(app: Arc<App>, asked: Asked) -> Result<Slides> {
    let board = app.board(&asked)?;
    let game = app.game(&asked.place, board.size())?;
    match RealBoard::of(game, &board) {
        Err(outside) if outside.kind() == ErrorKind::NotCovered => {
            let plain = all_slides(app.plain_game(board.size()), &RealBoard::as_given(&board));
            Ok(Slides { outside: Some(outside.problem().into()), ..plain })
        }
        real => {
            let real = real?;
            let differs = |misfit: &Misfit| *misfit != Misfit::Won && real.least_real_large().is_some();
            let misfit = Misfit::of(game, &board).filter(differs).zip(app.database(&asked.place)?);
            Ok(Slides { misfit: misfit.map(|(misfit, database)| misfit.explain(database)), ..all_slides(game, &real) })
        }
    }
}

fn all_slides(game: &Game, position: &RealBoard) -> Slides {
    let slide = |direction: Move| {
        let (after, score) = position.slide(game, direction)?;
        Some(LegalSlide { direction, afterstate: after.given, score, paths: position.paths(game, direction, &after) })
    };
    let legalities = Move::ALL.into_iter().map(|direction| (direction, position.legality(game, direction)));
    Slides {
        won: game.is_won(&position.read),
        slides: Move::ALL.into_iter().filter_map(slide).collect(),
        illegal: legalities.filter(|&(_, legality)| legality != Legality::Legal).collect(),
        outside: None,
        misfit: None,
    }
}

pub async fn start(app: Arc<App>, place: Place) -> Result<Identity> {
    let game = app.game(&place, app.size_or_standard(&place)?)?;
    Ok(app.identity(&with_stand_ins(StartDeck::new(game).draw(&mut fresh_dice()))))
}
