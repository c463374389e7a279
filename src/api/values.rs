//! Routes that give values and verdicts. Each takes a turn to search only if what is stored is not enough.

use super::{
    Upload,
    app::App,
    parameters::{Asked, Place, flag, parse},
    queues::IsOver,
};
use crate::analysis::review::{Review, Reviewer};
use crate::control::Control;
use crate::database::{Database, Databases, EvalRow, Extras, Fit, QueryRow, Question, ReachRow, Reading, RealBoard};
use crate::depth::check_depth;
use crate::error::{Error, ErrorKind, Result};
use crate::game::{Board, Reachability};
use crate::notation::BoardReader;
use crate::reach::Proof;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Deserialize, JsonSchema)]
pub struct Query {
    /// `true` reads the board as an afterstate.
    after: Option<String>,
    /// `true` adds each move's new tiles, the worst of them, and the likeliest line.
    explain: Option<String>,
    /// `true` adds the positions one turn before and after.
    neighbours: Option<String>,
    #[serde(flatten)]
    asked: Asked,
}

pub async fn query(app: Arc<App>, Query { after, explain, neighbours, asked }: Query) -> Result<QueryRow> {
    let is_afterstate = flag("after", &after)?;
    let extras = Extras { explanation: flag("explain", &explain)?, neighbours: flag("neighbours", &neighbours)? };
    let reader = app.databases(&asked.place)?.reader(app.reader(&asked)?);
    let board = reader.read(&asked.board)?;
    app.look_up_or_search(move |app, is_over| {
        let question = Question { is_afterstate, is_over, ..Question::POSITION };
        app.databases(&asked.place)?.row(&board, question, extras, &app.rankings)
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
pub struct Eval {
    /// The number of moves to look at.
    depth: String,
    /// `true` adds each move's new tiles, the worst of them, and the likeliest line.
    explain: Option<String>,
    #[serde(flatten)]
    asked: Asked,
}

pub async fn eval(app: Arc<App>, Eval { depth, explain, asked }: Eval) -> Result<EvalRow> {
    let board = app.board(&asked)?;
    let depth = parse("depth", &depth)?;
    check_depth(depth)?;
    let explains = flag("explain", &explain)?;
    app.look_up_or_search(move |app, is_over| {
        let game = app.game(&asked.place, board.size())?;
        let leaves = app.leaves_for(game);
        let row = EvalRow::new(game, &board, depth, leaves, explains, is_over)?;
        if is_over() {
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
    witness: Option<String>,
    #[serde(flatten)]
    asked: Asked,
}

pub async fn reach(app: Arc<App>, Reach { witness, asked }: Reach) -> Result<ReachRow> {
    let board = app.board(&asked)?;
    let wants_witness = flag("witness", &witness)?;
    let game = app.game(&asked.place, board.size())?.to_string();
    let mut proof = app.look_up_or_search(move |app, is_over| prove(app, &asked.place, &board, is_over)).await?;
    if !wants_witness {
        proof.witness = None;
    }
    Ok(ReachRow { board, game, proof })
}

/// From the database's solution if it has one, and otherwise by a search.
fn prove(app: &App, place: &Place, board: &Board, is_over: IsOver) -> Result<Proof> {
    let game = app.game(place, board.size())?;
    let reading = match Reading::of(game, board)? {
        Fit::Inside(reading) => reading,
        Fit::Outside(why) => return Err(Error::not_covered(format!("board {board} is outside {game}: {why}"))),
    };
    let prover = app.prover(place, board.size())?;
    let table = app.database(place)?.and_then(|database| database.table()).filter(|table| table.reached().is_some());
    let mut proof = match table {
        Some(table) => {
            let is_reached = |afterstate: &Board| Ok(table.reachability(afterstate)? == Reachability::Reachable);
            prover.prove_with(&reading.board, &is_reached)?
        }
        None => prover.prove_until(&reading.board, u64::MAX, is_over)?,
    };
    let real = RealBoard::new(board, &reading);
    for position in proof.witness.iter_mut().flatten() {
        *position = real.turned_back(position);
    }
    Ok(proof)
}

#[derive(Serialize, JsonSchema)]
pub struct Cover {
    /// Null if no database has an answer.
    database: Option<String>,
}

/// The database named keeps a board that its game fits, unless only another has exact values for it.
pub async fn cover(app: Arc<App>, asked: Asked) -> Result<Cover> {
    let size = asked.place.size.as_deref().map(str::parse).transpose()?;
    let board = BoardReader { size, ..app.reader(&asked)? }.read(&asked.board)?;
    app.look_up_or_search(move |app, is_over| {
        let question = Question { is_over, ..Question::POSITION };
        let own = app.databases(&asked.place)?.guide(&board, question)?;
        let guide = match own.filter(|(_, answer)| answer.valuation.value_kind.is_exact()) {
            None => app.shelf.all().guide(&board, question)?,
            own => own,
        };
        // A board that is won or lost has no guide, but may still be in a table.
        let mut database = guide.map(|(database, _)| database);
        for databases in [app.databases(&asked.place)?, app.shelf.all()] {
            if database.is_none() {
                database = first_to_store(databases, &board)?;
            }
        }
        Ok(Cover { database: database.map(|database| app.name_of(database)) })
    })
    .await
}

fn first_to_store<'a>(databases: Databases<'a>, board: &Board) -> Result<Option<&'a Database>> {
    match databases.answers(board, Question::STORED_POSITION) {
        Ok(answers) => Ok(answers.first().map(|&(database, _)| database)),
        Err(error) if matches!(error.kind(), ErrorKind::NotCovered | ErrorKind::Invalid) => Ok(None),
        Err(error) => Err(error),
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Reviewing {
    /// The share of the best move's value above which a loss is notable, such as `0.001` or `0.1%`.
    tolerance: Option<String>,
    /// `true` reads separated numbers as exponents.
    exponents: Option<String>,
    #[serde(flatten)]
    place: Place,
}

pub async fn review(
    app: Arc<App>,
    Reviewing { tolerance, exponents, place }: Reviewing,
    upload: Upload,
) -> Result<Review> {
    let tolerance = tolerance.as_deref().map(str::parse).transpose()?.unwrap_or_default();
    let exponents = flag("exponents", &exponents)?;
    let shared = app.clone();
    let review = move |is_over: IsOver| {
        let databases = shared.databases(&place)?;
        let reader = BoardReader { size: shared.size(&place)?, exponents, ..BoardReader::default() };
        let estimator = shared.estimator.as_ref();
        let replay = databases.read_replay(upload.bytes(), "the replay", reader, estimator)?;
        let question = Question { is_over, ..Question::POSITION };
        let reviewer = Reviewer { question, estimator, tolerance, adviser: super::advice::advise_on_upload };
        // A pool of its own keeps the review to the one core that its turn stands for.
        let one_core = Control { threads: Some(1), ..Control::default() };
        one_core.run(|_| databases.review(&replay, &reviewer))
    };
    app.queues.search_if_needed(&app.queues.surveys, review).await
}
