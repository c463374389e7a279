//! Routes that set a player exercises: a position to start from, and new tiles that are kind or cruel.

use super::{
    app::App,
    parameters::{Asked, Place},
    queues::IsOver,
    turns::fresh_dice,
};
use crate::query::database::{Identity, Question, Valuation, drills};
use crate::rules::game::Board;
use crate::rules::notation::whole_number;
use crate::sys::error::{Error, ErrorKind, Result, ensure, invalid};
use rand::seq::SliceRandom;
use schemars::JsonSchema;
use serde::Deserialize;
use std::sync::Arc;

/// That of the page, for a board that no table covers.
const FALLBACK_DEPTH: u32 = 3;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Luck {
    #[default]
    Random,
    /// The new tile that leaves the greatest value.
    Kindest,
    /// The one that leaves the least. Where a thin table has only bounds, both go by the lower ones.
    Cruellest,
}

#[derive(Deserialize, JsonSchema)]
pub struct Spawning {
    /// `random` by default.
    luck: Option<Luck>,
    #[serde(flatten)]
    asked: Asked,
}

pub async fn spawn(app: Arc<App>, Spawning { luck, asked }: Spawning) -> Result<Identity> {
    let board = app.board(&asked)?;
    let game = app.game(&asked.place, board.size())?;
    ensure!(game.empty_cells(&board) != 0, "board {board} is full");
    let luck = luck.unwrap_or_default();
    if luck == Luck::Random {
        return Ok(app.identity(&game.spawn(&board, &mut fresh_dice())));
    }
    let mut positions: Vec<Board> = game.spawns(&board).map(|(position, _)| position).collect();
    // Equal values are then chosen among by chance.
    positions.shuffle(&mut fresh_dice());
    app.look_up_or_search(move |app, is_over| {
        let values = values_of(app, &asked.place, &positions, is_over)?;
        let sign = if luck == Luck::Kindest { 1.0 } else { -1.0 };
        let chosen =
            positions.iter().zip(values).max_by(|(_, one), (_, other)| (sign * one).total_cmp(&(sign * other)));
        Ok(app.identity(chosen.expect("there is an empty cell").0))
    })
    .await
}

/// All of one kind: a table's if it covers every position. In the usual game, that is the table that speaks for them.
fn values_of(app: &App, place: &Place, positions: &[Board], is_over: IsOver) -> Result<Vec<f64>> {
    let question = Question { is_over, ..Question::POSITION };
    let own = app.database(place)?;
    let may_borrow = own.is_none_or(|own| own.table().is_none() && own.game() == app.plain_game(positions[0].size()));
    let speaker = if may_borrow { app.shelf.all().reply_for(&positions[0], question)? } else { None };
    let lender = speaker
        .map(|(database, _)| database)
        .filter(|lender| lender.table().is_some() && lender.game().options().walls == 0);
    for database in lender.into_iter().chain(own) {
        let value = |position| Ok(database.ask(position, question)?.valuation.interval().lower);
        match positions.iter().map(value).collect::<Result<_>>() {
            Err(error) if error.kind() == ErrorKind::NotCovered => {}
            values => return values,
        }
    }
    let game = app.plain_game(positions[0].size());
    let value = |position| Valuation::search(game, position, FALLBACK_DEPTH, app.leaves_for(game), is_over).value;
    let values = positions.iter().map(value).collect();
    if is_over() { Err(Error::new(ErrorKind::DoesNotFit, "valuing the new tiles takes too long")) } else { Ok(values) }
}

#[derive(Deserialize, JsonSchema)]
pub struct Drill {
    /// The tile sum, large tiles aside.
    sum: String,
    #[serde(flatten)]
    place: Place,
}

pub async fn drill(app: Arc<App>, Drill { sum, place }: Drill) -> Result<Identity> {
    let index = app.required_index(&place)?;
    let sum = whole_number(&sum).ok_or_else(|| invalid!("`{sum}` is no tile sum; write a whole number"))?;
    app.look_up_or_search(move |app, is_over| {
        Ok(app.identity(&drills::drill(&app.shelf.databases[index], sum, &mut fresh_dice(), is_over)?))
    })
    .await
}
