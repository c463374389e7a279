//! A reviewed game in parts: the moves in a row that one table covers, around one set of large tiles.

use super::{Reviewed, reviewed::MoveCounts};
use crate::query::database::ValueKind;
use crate::rules::notation::replay::Replay;
use crate::storage::Interval;
use schemars::JsonSchema;
use serde::Serialize;

/// How an endgame ended.
#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EndgameOutcome {
    /// Its goal was made.
    Made,
    /// The game ended there, with no move left.
    Lost,
    /// The game went on without the table.
    Left,
    /// The replay stops in it.
    Open,
}

#[derive(Serialize, JsonSchema)]
pub struct Endgame {
    /// The numbers of its first move and its last.
    pub first: usize,
    pub last: usize,
    pub database: String,
    pub value_kind: ValueKind,
    pub outcome: EndgameOutcome,
    /// The share of its settled moves that are best.
    pub accuracy: Option<f64>,
    /// The product, over its moves, of the played move's chance ÷ the best one's. A move that leaves the table does
    /// not count, here or in `loss`. Null where values are scores, or if there are only `chance_kept_bounds`.
    pub chance_kept: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chance_kept_bounds: Option<Interval>,
    /// The least and the most that its moves lose in all.
    pub loss: Interval,
    /// The moves whose loss is above the tolerance.
    pub notable: usize,
    /// Those of its moves, each once.
    pub warnings: Vec<String>,
}

pub fn split(moves: &[Reviewed], replay: &Replay) -> Vec<Endgame> {
    let follows = |earlier: &Reviewed, later: &Reviewed| {
        later.number == earlier.number + 1
            && !earlier.leaves_table
            && !earlier.makes_goal
            && later.value_kind == earlier.value_kind
            && later.database == earlier.database
            && later.large_tiles == earlier.large_tiles
    };
    let exact = moves.chunk_by(follows).filter(|moves| moves[0].value_kind.is_exact());
    exact.map(|moves| Endgame::of(moves, outcome_after(&moves[moves.len() - 1], replay))).collect()
}

fn outcome_after(last: &Reviewed, replay: &Replay) -> EndgameOutcome {
    if last.makes_goal {
        EndgameOutcome::Made
    } else if last.number < replay.turns.len() {
        EndgameOutcome::Left
    } else if replay.is_lost() {
        EndgameOutcome::Lost
    } else if last.leaves_table {
        EndgameOutcome::Left
    } else {
        EndgameOutcome::Open
    }
}

impl Endgame {
    fn of(moves: &[Reviewed], outcome: EndgameOutcome) -> Self {
        let mut kept = Interval::at(1.0);
        let mut loss = Interval::at(0.0);
        for reviewed in moves.iter().filter(|reviewed| !reviewed.leaves_table) {
            let share = share_kept(reviewed);
            kept = Interval { lower: kept.lower * share.lower, upper: kept.upper * share.upper };
            let lost = reviewed.loss_interval();
            loss = Interval { lower: loss.lower + lost.lower, upper: loss.upper + lost.upper };
        }
        let mut warnings: Vec<String> = moves.iter().flat_map(|reviewed| reviewed.warnings.clone()).collect();
        warnings.sort();
        warnings.dedup();
        let kept = Some(kept).filter(|_| moves[0].value_kind == ValueKind::Chance);
        Self {
            first: moves[0].number,
            last: moves[moves.len() - 1].number,
            database: moves[0].database.clone(),
            value_kind: moves[0].value_kind,
            outcome,
            accuracy: MoveCounts::of(moves).accuracy(),
            chance_kept: kept.and_then(Interval::settled),
            chance_kept_bounds: kept.and_then(Interval::unsettled),
            loss,
            notable: moves.iter().filter(|reviewed| reviewed.notable).count(),
            warnings,
        }
    }
}

fn share_kept(reviewed: &Reviewed) -> Interval {
    let loss = reviewed.loss_interval();
    let best = reviewed.value_interval();
    let kept = |loss: f64, best: f64| if loss == 0.0 { 1.0 } else { (1.0 - loss / best).max(0.0) };
    Interval { lower: kept(loss.upper, best.lower), upper: kept(loss.lower, best.upper) }
}
