//! One move of a replay, and what it lost.

use super::{Reviewer, habits::Habit};
use crate::play::players::learned::Learned;
use crate::query::database::{BoundedValuation, NextTile, RealBoard, Reply, Valuation, ValueKind};
use crate::rules::game::{Board, Game, Move, Moves};
use crate::rules::notation::replay::Turn;
use crate::storage::Interval;
use crate::sys::error::Result;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Serialize, JsonSchema)]
pub struct Reviewed {
    /// The move's number, from 1.
    pub number: usize,
    pub board: Board,
    pub played: Move,
    /// Null if a thin table's bounds do not settle it.
    pub best: Option<Move>,
    /// Where a focused table does not settle the best move, that of its proven strategy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proven: Option<Move>,
    /// The best move's value. Null if there are only `bounds`.
    pub value: Option<f64>,
    /// The least and the most that the value can be, if it is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Interval>,
    /// What the move played is worth less, which is 0 for any best move. Null if there are only `loss_bounds`.
    pub loss: Option<f64>,
    /// The least and the most that the loss can be, if it is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loss_bounds: Option<Interval>,
    /// A focused table's guess at the loss, if it stores the move played. It makes no move a mistake.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loss_estimate: Option<f64>,
    /// Whether the table's game forbids the move. The real game goes on, so the table cannot say what was lost.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub leaves_table: bool,
    /// Whether the loss is surely above the tolerance.
    pub notable: bool,
    /// For a mistake, what it does that the best move does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub habit: Option<Habit>,
    /// For a mistake, the board as its table stores it, whichever way up it lay and whatever its large tiles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Board>,
    /// For a mistake that a whole-game player finds, each move's chance of the next great tile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_tile: Option<NextTile>,
    pub value_kind: ValueKind,
    /// The name of the database's folder, or of the network.
    pub database: String,
    /// The tiles that were read as large, the greatest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub large_tiles: Vec<u32>,
    /// Where real play could differ.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub(super) makes_goal: bool,
}

/// What a table or a network says of a position.
struct Assessment<'a> {
    name: String,
    game: &'a Game,
    valuation: BoundedValuation,
    next_tile: Option<NextTile>,
    large_tiles: Vec<u32>,
    warnings: Vec<String>,
}

impl<'a> Assessment<'a> {
    /// A solution's comes first, then the network's, then a catalog's.
    fn of(position: &Board, reply: Option<Reply<'a>>, reviewer: &Reviewer<'a>) -> Result<Option<Self>> {
        let stored = reply.map(|(database, answer)| Self {
            name: database.name(),
            game: database.game(),
            valuation: answer.valuation,
            next_tile: None,
            large_tiles: answer.large_tiles,
            warnings: answer.warnings,
        });
        if stored.as_ref().is_some_and(|stored| stored.valuation.value_kind.is_exact()) {
            return Ok(stored);
        }
        Ok(Self::of_network(position, reviewer)?.or(stored))
    }

    /// `None` if there is no network, or it has no move or no time.
    fn of_network(position: &Board, reviewer: &Reviewer<'a>) -> Result<Option<Self>> {
        let Some(Learned { network, depth }) = reviewer.estimator else { return Ok(None) };
        let game = network.game();
        game.check_board(position)?;
        let is_over = reviewer.question.is_over;
        // A whole-game player's judgement is short, and is not cut off once it has begun.
        if is_over() {
            return Ok(None);
        }
        let (estimated, next_tile) = Valuation::estimate(game, position, *depth, Some(network), is_over)?;
        if estimated.best.is_none() || is_over() {
            return Ok(None);
        }
        let name = network.name().into();
        let valuation = estimated.into();
        Ok(Some(Self { name, game, valuation, next_tile, large_tiles: Vec::new(), warnings: Vec::new() }))
    }
}

impl Reviewed {
    /// `None` if nothing covers the turn.
    pub(super) fn of(number: usize, turn: &Turn, reply: Option<Reply>, reviewer: &Reviewer) -> Result<Option<Self>> {
        let board = turn.position;
        let Some(Assessment { name, game, valuation, next_tile, large_tiles, warnings }) =
            Assessment::of(&board, reply, reviewer)?
        else {
            return Ok(None);
        };
        let real = RealBoard::of(game, &board)?;
        let played = turn.played(Moves::from_fn(|direction| Some(valuation.move_interval(direction)?.upper)));
        let is_best = valuation.best_moves.contains(&played) || valuation.value == Some(0.0);
        let loss = if is_best { Interval::at(0.0) } else { loss_of(played, &valuation) };
        let better = valuation.moves_to_play().first().filter(|_| loss.lower > 0.0);
        let after = real.slide(game, played);
        Ok(Some(Self {
            number,
            board,
            played,
            best: if is_best { Some(played) } else { valuation.best_moves.first().copied() },
            proven: valuation.best.filter(|_| valuation.best_moves.is_empty()),
            value: valuation.value,
            bounds: valuation.bounds,
            loss: loss.settled(),
            loss_bounds: loss.unsettled(),
            loss_estimate: estimated_loss(played, &valuation).filter(|_| !is_best),
            leaves_table: after.is_none() && !is_best,
            notable: loss.lower > reviewer.tolerance.0 * valuation.interval().lower,
            habit: better.map(|&better| Habit::of(game, &board, played, better)),
            position: better.map(|_| game.canonical(&real.read)),
            next_tile: better.and(next_tile),
            value_kind: valuation.value_kind,
            database: name,
            large_tiles,
            warnings,
            makes_goal: after.is_some_and(|(after, _)| game.is_won(&after.read)),
        }))
    }

    pub fn loss_interval(&self) -> Interval {
        self.loss_bounds.unwrap_or(Interval::at(self.loss.unwrap_or(0.0)))
    }

    pub fn value_interval(&self) -> Interval {
        self.bounds.unwrap_or(Interval::at(self.value.unwrap_or(0.0)))
    }

    fn is_best(&self) -> bool {
        self.best == Some(self.played)
    }

    pub(super) fn is_estimate(&self) -> bool {
        self.value_kind == ValueKind::Estimate
    }

    pub(super) fn is_mistake(&self) -> bool {
        !self.is_best() && (self.loss.is_some() || self.loss_interval().lower > 0.0)
    }
}

/// How many of some moves are best, how many are not, and how many may be.
#[derive(Default)]
pub struct MoveCounts {
    best: usize,
    pub mistakes: usize,
    pub unsettled: usize,
}

impl MoveCounts {
    pub fn of<'a>(moves: impl IntoIterator<Item = &'a Reviewed>) -> Self {
        let mut counts = Self::default();
        for reviewed in moves {
            counts.best += usize::from(reviewed.is_best());
            counts.mistakes += usize::from(reviewed.is_mistake());
            counts.unsettled += usize::from(!reviewed.is_best() && !reviewed.is_mistake());
        }
        counts
    }

    pub fn accuracy(&self) -> Option<f64> {
        let settled = self.best + self.mistakes;
        (settled > 0).then(|| 1.0 - self.mistakes as f64 / settled as f64)
    }
}

fn estimated_loss(played: Move, valuation: &BoundedValuation) -> Option<f64> {
    Some((valuation.estimate? - valuation.move_estimates.get(&played)?).max(0.0))
}

/// What a move is worth less than the best of the others.
fn loss_of(played: Move, valuation: &BoundedValuation) -> Interval {
    let Some(own) = valuation.move_interval(played) else { return Interval { lower: 0.0, ..valuation.interval() } };
    let others =
        Move::ALL.into_iter().filter(|&other| other != played).filter_map(|other| valuation.move_interval(other));
    let rival = others.reduce(Interval::max).unwrap_or(own);
    // A depth catalog's own value may differ from its best move's by a rounding.
    let rival = if valuation.is_exact() { valuation.interval() } else { rival };
    Interval { lower: (rival.lower - own.upper).max(0.0), upper: (rival.upper - own.lower).max(0.0) }
}
