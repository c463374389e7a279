//! Routes that give values and verdicts.

use super::{App, Asked, Call, IsOver, Place, parsed};
use crate::analysis::review::Review;
use crate::database::{EvalRow, Fit, QueryRow, Question, ReachRow, Reading, Valuation};
use crate::depth::{Expectimax, check_depth};
use crate::error::{Error, ErrorKind, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// A search of up to this many afterstates costs about what a lookup does, and so waits for no turn.
const QUICK_SEARCH: u32 = 300;

/// Tries a little of some work at once, and takes a turn for all of it only if that was not enough.
async fn quick_or_slow<T: Send + 'static>(
    app: std::sync::Arc<App>,
    work: impl Fn(&App, IsOver) -> Result<T> + Send + 'static,
) -> Result<T> {
    let steps = AtomicU32::new(0);
    match work(&app, &|| steps.fetch_add(1, Relaxed) >= QUICK_SEARCH) {
        _ if steps.load(Relaxed) > QUICK_SEARCH => app.search(work).await,
        result => result,
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Query {
    /// `true` reads the board as an afterstate.
    after: Option<String>,
    #[serde(flatten)]
    asked: Asked,
}

pub async fn query(Call { app, parameters: Query { after, asked }, .. }: Call<Query>) -> Result<QueryRow> {
    let is_afterstate = parsed("after", &after)?.unwrap_or(false);
    quick_or_slow(app, move |app, is_over| {
        let shelf = app.shelf(&asked.place)?;
        shelf.row(
            &shelf.reader(app.reader(&asked)?).read(&asked.board)?,
            Question { is_afterstate, is_over },
            &app.rankings,
        )
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
pub struct Eval {
    /// The number of moves to look at.
    depth: String,
    #[serde(flatten)]
    asked: Asked,
}

pub async fn eval(Call { app, parameters: Eval { depth, asked }, .. }: Call<Eval>) -> Result<EvalRow> {
    let (board, depth) = (app.board(&asked)?, parsed("depth", &Some(depth))?.unwrap_or(0));
    check_depth(depth)?;
    quick_or_slow(app, move |app, is_over| {
        let game = app.game(&asked.place, board.size())?;
        game.check_board(&board)?;
        let moves = Expectimax::new(game, is_over).moves(&board, depth);
        if is_over() {
            return Err(Error::new(
                ErrorKind::DoesNotFit,
                format!("depth {depth} takes longer than the time limit; ask for less"),
            ));
        }
        Ok(EvalRow { board, valuation: Valuation::of_search(moves, depth) })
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

pub async fn reach(Call { app, parameters: Reach { witness, asked }, .. }: Call<Reach>) -> Result<ReachRow> {
    let (board, with_witness) = (app.board(&asked)?, parsed("witness", &witness)?.unwrap_or(false));
    app.search(move |app, is_over| {
        let game = app.game(&asked.place, board.size())?;
        let reading = match Reading::of(game, &board)? {
            Fit::Inside(reading) => reading,
            Fit::Outside(why) => return Err(Error::not_covered(format!("board {board} is outside {game}: {why}"))),
        };
        let solution = app.database(&asked.place)?.and_then(|database| database.table());
        let prover = app.prover(&asked.place, board.size())?;
        let mut proof = match solution {
            Some(solution) => prover
                .prove_with(&reading.board, &|afterstate| Ok(solution.reachability(afterstate)? == true.into()))?,
            None => prover.prove_until(&reading.board, u64::MAX, is_over)?,
        };
        proof.witness.take_if(|_| !with_witness);
        Ok(ReachRow { board, game: game.to_string(), proof })
    })
    .await
}

pub async fn review(Call { app, parameters: place, body }: Call<Place>) -> Result<Review> {
    app.search(move |app, is_over| {
        let shelf = app.shelf(&place)?;
        let replay = shelf.read_replay(&body, "the replay", Default::default())?;
        // A pool of its own keeps the review to its share of the cores.
        crate::Control { threads: Some(1), ..Default::default() }
            .run(|_| shelf.review(&replay, Question { is_afterstate: false, is_over }))
    })
    .await
}
