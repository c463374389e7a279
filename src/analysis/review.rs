//! A replay, move by move, against the databases that cover it. Where none does, a move gets a network's estimate, or
//! is left out.

use crate::database::{BoundedValuation, Databases, Question, Valuation, ValueKind, reader_for};
use crate::error::{Adviser, Result, ensure};
use crate::game::{Board, Game, Move, Moves, Size};
use crate::notation::{
    BoardReader,
    replay::{self, Replay, Turn},
};
use crate::players::learned::Learned;
use crate::store::Interval;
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
    /// Each move that a database or the network covers.
    pub moves: Vec<Reviewed>,
    /// How many of those have only estimates.
    pub estimated: usize,
    /// The share of those that are best, the unsettled ones aside. Null if there is none.
    pub accuracy: Option<f64>,
    /// How many are not.
    pub mistakes: usize,
    /// How many may or may not be, for all that a thin table's bounds say.
    pub unsettled: usize,
    /// The greatest mistakes, the worst first. Those that are only estimated follow the others.
    pub worst: Vec<Reviewed>,
    /// Where the file broke off, if it did.
    pub cut_short: Option<String>,
    /// The first step that the rules do not allow. The review ends before it.
    pub illegal: Option<String>,
    /// What else the file held, such as lines of words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Reviewed {
    /// The move's number, from 1.
    pub number: usize,
    pub board: Board,
    pub played: Move,
    /// Null if a thin table's bounds do not settle it.
    pub best: Option<Move>,
    /// The best move's value. Null if there are only `bounds`.
    pub value: Option<f64>,
    /// The least and the most that the value can be, if it is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Interval>,
    /// What the move played is worth less: 0 for any best move, and everything for one that the game forbids.
    /// Null if there are only `loss_bounds`.
    pub loss: Option<f64>,
    /// The least and the most that the loss can be, if it is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loss_bounds: Option<Interval>,
    pub value_kind: ValueKind,
    /// The name of the database's folder, or of the network.
    pub database: String,
}

impl Reviewed {
    fn least_loss(&self) -> f64 {
        self.loss_bounds.map_or(self.loss.unwrap_or(0.0), |bounds| bounds.lower)
    }

    pub fn is_best(&self) -> bool {
        self.best == Some(self.played)
    }

    pub fn is_estimate(&self) -> bool {
        self.value_kind == ValueKind::Estimate
    }

    fn is_mistake(&self) -> bool {
        !self.is_best() && (self.loss.is_some() || self.least_loss() > 0.0)
    }
}

impl Databases<'_> {
    pub fn read_replay(
        &self,
        bytes: &[u8],
        name: &str,
        reader: BoardReader,
        estimator: Option<&Learned>,
    ) -> Result<Replay> {
        let mut games: Vec<&Game> = self.0.iter().map(|database| database.game()).collect();
        games.extend(estimator.map(|estimator| estimator.network.game()));
        // Those that every game of a size has. `None` if there is no such game.
        let common_walls = |size: Size| {
            let fitting = games.iter().filter(|game| game.size() == size);
            fitting.map(|game| game.options().walls).reduce(|common, walls| common & walls)
        };
        replay::read(bytes, name, &reader_for(reader, games.iter().map(|game| game.size())), &common_walls)
    }

    pub fn review(
        &self,
        replay: &Replay,
        question: Question,
        estimator: Option<&Learned>,
        adviser: Adviser,
    ) -> Result<Review> {
        let size = replay.last.size();
        let estimator = estimator.filter(|estimator| estimator.network.game().size() == size);
        ensure!(
            estimator.is_some() || self.0.iter().any(|database| database.game().size() == size),
            "the replay is of a {size} game, and no database or network here is of that size"
        );
        let reviewed = replay
            .turns
            .par_iter()
            .enumerate()
            .map(|(index, turn)| self.review_turn(index + 1, turn, question, estimator));
        let moves: Vec<Reviewed> = reviewed.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        let mut worst: Vec<Reviewed> = moves.iter().filter(|reviewed| reviewed.is_mistake()).cloned().collect();
        let mistakes = worst.len();
        let settled = mistakes + moves.iter().filter(|reviewed| reviewed.is_best()).count();
        worst.sort_by(|a, b| a.is_estimate().cmp(&b.is_estimate()).then(b.least_loss().total_cmp(&a.least_loss())));
        let kinds = worst.chunk_by(|a, b| a.is_estimate() == b.is_estimate());
        let worst = kinds.flat_map(|mistakes| mistakes.iter().take(WORST).cloned()).collect();
        Ok(Review {
            size: size.to_string(),
            length: replay.turns.len(),
            accuracy: (settled > 0).then(|| 1.0 - mistakes as f64 / settled as f64),
            unsettled: moves.len() - settled,
            estimated: moves.iter().filter(|reviewed| reviewed.is_estimate()).count(),
            moves,
            mistakes,
            worst,
            cut_short: replay.cut_short.clone(),
            note: replay.note.clone(),
            illegal: replay.fault.as_ref().map(|fault| fault.explain(adviser)),
        })
    }

    /// The most useful values of a position, and the name of what gave them.
    fn valuation(
        &self,
        position: &Board,
        question: Question,
        estimator: Option<&Learned>,
    ) -> Result<Option<(String, BoundedValuation)>> {
        let stored = self.guide(position, question)?.map(|(database, answer)| (database.name(), answer.valuation));
        let is_exact = stored.as_ref().is_some_and(|(_, valuation)| valuation.value_kind.is_exact());
        let Some(Learned { network, depth }) = estimator.filter(|_| !is_exact) else { return Ok(stored) };
        network.game().check_board(position)?;
        let estimated = Valuation::search(network.game(), position, *depth, Some(network), question.is_over);
        let is_usable = estimated.best.is_some() && !(question.is_over)();
        Ok(if is_usable { Some((network.name().into(), estimated.into())) } else { stored })
    }

    fn review_turn(
        &self,
        number: usize,
        turn: &Turn,
        question: Question,
        estimator: Option<&Learned>,
    ) -> Result<Option<Reviewed>> {
        let Some((database, valuation)) = self.valuation(&turn.position, question, estimator)? else { return Ok(None) };
        let played = turn.played(Moves::from_fn(|direction| Some(valuation.move_interval(direction)?.upper)));
        let is_best = valuation.best_moves.contains(&played) || valuation.value == Some(0.0);
        let loss = if is_best { Interval::at(0.0) } else { loss_of(played, &valuation) };
        Ok(Some(Reviewed {
            number,
            board: turn.position,
            played,
            best: if is_best { Some(played) } else { valuation.best },
            value: valuation.value,
            bounds: valuation.bounds,
            loss: loss.settled(),
            loss_bounds: loss.unsettled(),
            value_kind: valuation.value_kind,
            database,
        }))
    }
}

/// What a move is worth less than the best of the others.
fn loss_of(played: Move, valuation: &BoundedValuation) -> Interval {
    let Some(own) = valuation.move_interval(played) else { return valuation.interval() };
    let others =
        Move::ALL.into_iter().filter(|&other| other != played).filter_map(|other| valuation.move_interval(other));
    let rival = others.reduce(Interval::max).unwrap_or(own);
    // A depth catalog's own value may differ from its best move's by a rounding.
    let rival = if valuation.is_exact() { valuation.interval() } else { rival };
    Interval { lower: (rival.lower - own.upper).max(0.0), upper: (rival.upper - own.lower).max(0.0) }
}
