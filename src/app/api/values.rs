//! Routes that give values and verdicts. Each takes a turn to search only if what is stored is not enough.

use super::{
    app::App,
    parameters::{Asked, Place},
    queues::IsOver,
};
use crate::play::depth::check_depth;
use crate::query::database::{
    Database, Databases, EvalRow, Extras, Misfit, QueryRow, Question, ReachRow, RealBoard, Suitability,
};
use crate::rules::game::{Board, Reachability};
use crate::rules::notation::BoardReader;
use crate::rules::reach::Proof;
use crate::sys::error::{Error, ErrorKind, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Deserialize, JsonSchema)]
pub struct Query {
    /// `true` reads the board as an afterstate.
    #[serde(default)]
    after: bool,
    /// `true` adds each move's new tiles, the worst of them, and the likeliest line.
    #[serde(default)]
    explain: bool,
    /// `true` adds the positions one turn before and after.
    #[serde(default)]
    neighbours: bool,
    /// The afterstates that a search off the table may expand.
    effort: Option<usize>,
    /// `true` gives only stored values, and never searches off the table.
    #[serde(default)]
    stored: bool,
    #[serde(flatten)]
    asked: Asked,
}

pub async fn query(
    app: Arc<App>,
    Query { after, explain, neighbours, effort, stored, asked }: Query,
) -> Result<QueryRow> {
    let extras = Extras { explanation: explain, neighbours };
    let question = Question { is_afterstate: after, ..Question::POSITION }.with_effort(effort, stored)?;
    let reader = app.databases(&asked.place)?.reader(app.reader(&asked)?);
    let board = reader.read(&asked.board)?;
    app.look_up_or_search(move |app, is_over| {
        app.databases(&asked.place)?.row(&board, Question { is_over, ..question }, extras, &app.rankings)
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
pub struct Eval {
    /// The number of moves to look at. Without it that is 3, and a whole-game player chooses, and gives `next_tile`.
    depth: Option<u32>,
    /// `true` adds each move's new tiles, the worst of them, and the likeliest line.
    #[serde(default)]
    explain: bool,
    #[serde(flatten)]
    asked: Asked,
}

pub async fn eval(app: Arc<App>, Eval { depth, explain, asked }: Eval) -> Result<EvalRow> {
    let board = app.board(&asked)?;
    depth.map_or(Ok(()), check_depth)?;
    app.look_up_or_search(move |app, is_over| {
        let game = app.game(&asked.place, board.size())?;
        let leaves = app.leaves_for(game);
        let row = EvalRow::new(game, &board, depth, leaves, explain, is_over)?;
        if is_over() {
            let depth = row.valuation.depth.unwrap_or(1);
            let problem = format!("depth {depth} takes longer than the time limit; ask for less");
            return Err(Error::new(ErrorKind::DoesNotFit, problem));
        }
        Ok(row)
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
pub struct Reach {
    /// `true` adds a game that reaches the board.
    #[serde(default)]
    witness: bool,
    #[serde(flatten)]
    asked: Asked,
}

pub async fn reach(app: Arc<App>, Reach { witness, mut asked }: Reach) -> Result<ReachRow> {
    let board = app.board(&asked)?;
    // A formation's verdict says nothing of a real board, so the usual game is asked.
    let real = RealBoard::of(app.game(&asked.place, board.size())?, &board);
    if real.is_ok_and(|real| real.least_real_large().is_some()) {
        asked.place.database = None;
    }
    let game = app.game(&asked.place, board.size())?.to_string();
    let mut proof = app.look_up_or_search(move |app, is_over| prove(app, &asked.place, &board, is_over)).await?;
    if !witness {
        proof.witness = None;
    }
    Ok(ReachRow { board, game, proof })
}

/// From the database's solution if it has one, and otherwise by a search.
fn prove(app: &App, place: &Place, board: &Board, is_over: IsOver) -> Result<Proof> {
    let game = app.game(place, board.size())?;
    let real = RealBoard::of(game, board).map_err(|error| match error.kind() {
        ErrorKind::NotCovered => error.within(format_args!("board {board} is outside {game}")),
        _ => error,
    })?;
    let prover = app.prover(place, board.size())?;
    let table = app.database(place)?.and_then(|database| database.table()).filter(|table| table.decides_reachability());
    let mut proof = match table {
        Some(table) => {
            let is_reached = |afterstate: &Board| Ok(table.reachability(afterstate)? == Reachability::Reachable);
            prover.prove_with(&real.read, &is_reached)?
        }
        None => prover.prove_until(&real.read, u64::MAX, is_over)?,
    };
    for position in proof.witness.iter_mut().flatten() {
        *position = real.turned_back(position);
    }
    Ok(proof)
}

#[derive(Serialize, JsonSchema)]
pub struct Cover {
    /// Null if no database has an answer.
    database: Option<String>,
    /// Why the values of the database named would mislead, though the board is in its formation.
    #[serde(skip_serializing_if = "Option::is_none")]
    misfit: Option<String>,
}

/// The table that speaks for a board. The database named keeps it, if it has exact values and is as suitable.
pub async fn cover(app: Arc<App>, asked: Asked) -> Result<Cover> {
    let size = asked.place.size.as_deref().map(str::parse).transpose()?;
    let board = BoardReader { size, ..app.reader(&asked)? }.read(&asked.board)?;
    app.look_up_or_search(move |app, is_over| {
        let question = Question { is_over, ..Question::POSITION };
        let suitability = |database: &Database| Suitability::of(database.game(), &board, false);
        let mut speaker = app.shelf.all().reply_for(&board, question)?.map(|(database, _)| database);
        let named = app.database(&asked.place)?;
        if let Some((named, best)) = named.zip(speaker)
            && suitability(named) <= suitability(best)
            && let Some((_, answer)) = Databases::named(named).reply_for(&board, question)?
            && answer.valuation.value_kind.is_exact()
        {
            speaker = Some(named);
        }
        let misfit = named.and_then(|named| {
            let misfit = Misfit::of(named.game(), &board).filter(|&misfit| misfit != Misfit::Outside)?;
            Some(misfit.explain(named))
        });
        Ok(Cover { database: speaker.map(|database| app.name_of(database)), misfit })
    })
    .await
}
