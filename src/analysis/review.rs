//! A replay, move by move, against the databases that cover it. A move that none covers is left out.

use crate::database::{Answer, Database, Databases, Question, ValueKind};
use crate::error::{Adviser, ErrorKind, Result, ensure};
use crate::game::{Board, Mask, Move, Size};
use crate::notation::{
    BoardReader,
    replay::{self, Replay, Turn},
};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

/// How many mistakes are listed as the worst.
const WORST: usize = 5;

#[derive(Serialize, JsonSchema)]
pub struct Review {
    /// ROWSxCOLUMNS.
    pub size: String,
    /// The moves of the replay.
    pub length: usize,
    /// Each move that a database covers.
    pub moves: Vec<Reviewed>,
    /// The share of those that are best. Null if there is none.
    pub accuracy: Option<f64>,
    /// How many are not.
    pub mistakes: usize,
    /// The greatest mistakes, the worst first.
    pub worst: Vec<Reviewed>,
    /// Where the file broke off, if it did.
    pub cut_short: Option<String>,
    /// The first step that the rules do not allow. The review ends before it.
    pub illegal: Option<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Reviewed {
    /// The move's number, from 1.
    pub number: usize,
    pub board: Board,
    pub played: Move,
    pub best: Move,
    /// The best move's value.
    pub value: f64,
    /// What the move played is worth less: 0 for any best move, and everything for one that the game forbids.
    pub loss: f64,
    pub value_kind: ValueKind,
    /// The name of the database's folder.
    pub database: String,
}

impl Databases<'_> {
    pub fn read_replay(&self, bytes: &[u8], name: &str, reader: BoardReader) -> Result<Replay> {
        replay::read(bytes, name, &self.reader(reader), &|size| self.common_walls(size))
    }

    /// The walls that every game of this size has. `None` if there is no such game.
    fn common_walls(&self, size: Size) -> Option<Mask> {
        let games = self.0.iter().map(|database| database.game()).filter(|game| game.size() == size);
        games.map(|game| game.options().walls).reduce(|common, walls| common & walls)
    }

    pub fn review(&self, replay: &Replay, question: Question, adviser: Adviser) -> Result<Review> {
        let size = replay.last.size();
        ensure!(
            self.0.iter().any(|database| database.game().size() == size),
            "the replay is of a {size} game, and no database here is of that size"
        );
        let reviewed =
            replay.turns.par_iter().enumerate().map(|(index, turn)| self.review_turn(index + 1, turn, question));
        let moves: Vec<Reviewed> = reviewed.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        let mut worst: Vec<Reviewed> =
            moves.iter().filter(|reviewed| reviewed.played != reviewed.best).cloned().collect();
        let mistakes = worst.len();
        worst.sort_by(|a, b| b.loss.total_cmp(&a.loss));
        worst.truncate(WORST);
        Ok(Review {
            size: size.to_string(),
            length: replay.turns.len(),
            accuracy: (!moves.is_empty()).then(|| 1.0 - mistakes as f64 / moves.len() as f64),
            moves,
            mistakes,
            worst,
            cut_short: replay.cut_short.clone(),
            illegal: replay.fault.as_ref().map(|fault| fault.explain(adviser)),
        })
    }

    fn review_turn(&self, number: usize, turn: &Turn, question: Question) -> Result<Option<Reviewed>> {
        let answers = match self.answers(&turn.position, question) {
            Err(error) if matches!(error.kind(), ErrorKind::NotCovered | ErrorKind::Invalid) => return Ok(None),
            answers => answers?,
        };
        let answer = answers.into_iter().find(|(database, answer)| applies(database, answer));
        let Some((database, answer)) = answer else { return Ok(None) };
        let valuation = answer.valuation;
        let played = turn.played(valuation.moves);
        let is_best = valuation.best_moves.contains(&played) || valuation.value == 0.0;
        Ok(Some(Reviewed {
            number,
            board: turn.position,
            played,
            best: valuation.best.filter(|_| !is_best).unwrap_or(played),
            value: valuation.value,
            loss: if is_best { 0.0 } else { valuation.value - valuation.moves[played].unwrap_or(0.0) },
            value_kind: valuation.value_kind,
            database: database.name(),
        }))
    }
}

/// Early in a game, small tiles can fall into a formation's shape by chance. Such an answer says nothing of the move.
fn applies(database: &Database, answer: &Answer) -> bool {
    let goal = database.game().options().goal;
    let is_really_large = answer.large_tiles.last().is_none_or(|&least| Some(least) >= goal);
    answer.valuation.best.is_some() && is_really_large
}
