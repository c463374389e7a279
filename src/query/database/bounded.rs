//! What a query gives where a table may have only bounds. A bound is never put where a value belongs.

use super::{Answer, Source, Valuation, ValueKind};
use crate::rules::game::{Move, Moves, Reachability};
use crate::storage::{Interval, MoveIntervals, Scale};
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::BTreeMap;

/// A board's value and its moves, each of which is either exact or between bounds.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct BoundedValuation {
    /// For a position, the greatest of its moves' values. Null if there are only `bounds`.
    pub value: Option<f64>,
    /// The least and the most that the value can be, if it is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Interval>,
    /// A focused table's guess at the value, with no error bound. A board that is off the table has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimate: Option<f64>,
    /// What the values measure.
    pub value_kind: ValueKind,
    /// The number of moves that a depth value or an estimate looks at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
    /// The first of `best_moves`. From a focused table, the move of the strategy that the lower bound is proven for.
    pub best: Option<Move>,
    /// Every move that the stored precision cannot tell from the best. It is empty unless the bounds settle that.
    pub best_moves: Vec<Move>,
    /// Each move's value, the score of its own merges included. A move without one is illegal, or in `move_bounds`.
    pub moves: Moves,
    /// The bounds of each legal move whose value is not known.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub move_bounds: BTreeMap<Move, Interval>,
    /// A focused table's guess at the value of each move that it stores.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub move_estimates: BTreeMap<Move, f64>,
}

/// What a focused table says beside its bounds.
#[derive(Clone, Copy, Default)]
pub struct Estimates {
    pub value: Option<f64>,
    pub moves: Moves,
}

impl BoundedValuation {
    pub(crate) fn new(
        value: Option<Interval>,
        moves: MoveIntervals,
        scale: Scale,
        value_kind: ValueKind,
        depth: Option<u32>,
    ) -> Self {
        let best_moves = surely_best(moves, scale);
        Self {
            value: value.and_then(Interval::settled),
            bounds: value.and_then(Interval::unsettled),
            estimate: None,
            value_kind,
            depth,
            best: best_moves.first().copied(),
            best_moves,
            moves: moves.settled(),
            move_bounds: moves.legal().filter(|(_, interval)| interval.settled().is_none()).collect(),
            move_estimates: BTreeMap::new(),
        }
    }

    /// The same from a focused table, whose strategy is the best that is known.
    pub(crate) fn with_estimates(self, estimates: Estimates) -> Self {
        let moves = MoveIntervals(Move::ALL.map(|direction| self.move_interval(direction)));
        let strategy = moves.surest().filter(|_| self.interval().lower > 0.0);
        Self {
            estimate: estimates.value.filter(|_| self.value.is_none()),
            best: strategy.or(self.best),
            move_estimates: estimates.moves.legal().collect(),
            ..self
        }
    }

    /// The moves that are surely best, or else that of a proven strategy.
    #[cfg(feature = "api")]
    pub(crate) fn moves_to_play(&self) -> &[Move] {
        if self.best_moves.is_empty() { self.best.as_slice() } else { &self.best_moves }
    }

    /// Whether the board and each of its moves has a value.
    pub fn is_exact(&self) -> bool {
        self.bounds.is_none() && self.move_bounds.is_empty()
    }

    /// The bounds of the board's value, which meet if it is known.
    pub fn interval(&self) -> Interval {
        self.bounds.unwrap_or(Interval::at(self.value.unwrap_or_default()))
    }

    /// The same for a move. `None` if it is illegal.
    pub fn move_interval(&self, direction: Move) -> Option<Interval> {
        self.moves[direction].map(Interval::at).or_else(|| self.move_bounds.get(&direction).copied())
    }
}

impl From<Valuation> for BoundedValuation {
    fn from(Valuation { value, value_kind, depth, best, best_moves, moves }: Valuation) -> Self {
        Self {
            value: Some(value),
            bounds: None,
            estimate: None,
            value_kind,
            depth,
            best,
            best_moves,
            moves,
            move_bounds: BTreeMap::new(),
            move_estimates: BTreeMap::new(),
        }
    }
}

/// The moves that are best whatever the unknown values are.
pub(super) fn surely_best(moves: MoveIntervals, scale: Scale) -> Vec<Move> {
    let settled = moves.settled();
    let beats_the_others = |&(direction, interval): &(Move, Interval)| {
        moves.legal().all(|(other, rival)| other == direction || rival.upper <= interval.lower)
    };
    match moves.legal().find(beats_the_others) {
        Some((direction, _)) if settled[direction].is_some() => scale.best_moves(settled).collect(),
        Some((direction, _)) => vec![direction],
        None => Vec::new(),
    }
}

/// What a database says of one board, with bounds for what a thin table leaves out.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct BoundedAnswer {
    /// Whether some game passes through the board.
    pub reachability: Reachability,
    /// The values and the bounds.
    #[serde(flatten)]
    pub valuation: BoundedValuation,
    /// Where the board's value came from.
    pub source: Source,
    /// In a formation, the tiles that were read as large, greatest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub large_tiles: Vec<u32>,
    /// Where real play would differ from the game.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl BoundedAnswer {
    /// `None` if there is any bound, since a missing move would pass for an illegal one.
    pub(crate) fn into_exact(self) -> Option<Answer> {
        let Self { reachability, valuation, source, large_tiles, warnings } = self;
        let value = valuation.value.filter(|_| valuation.is_exact())?;
        let BoundedValuation { value_kind, depth, best, best_moves, moves, .. } = valuation;
        let valuation = Valuation { value, value_kind, depth, best, best_moves, moves };
        Some(Answer { reachability, valuation, source, large_tiles, warnings })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn best_of(intervals: [Option<(f64, f64)>; 4]) -> Vec<Move> {
        let moves = MoveIntervals(intervals.map(|bounds| bounds.map(|(lower, upper)| Interval { lower, upper })));
        surely_best(moves, Scale::UNROUNDED_SCORE)
    }

    #[test]
    fn a_move_is_best_only_if_no_bound_reaches_above_it() {
        let exactly = |value| Some((value, value));
        assert_eq!(best_of([exactly(5.0), Some((0.0, 6.0)), None, None]), []);
        assert_eq!(best_of([exactly(5.0), Some((0.0, 4.0)), None, exactly(5.0)]), [Move::Left, Move::Down]);
        assert_eq!(best_of([exactly(5.0), Some((5.5, 9.0)), None, None]), [Move::Right]);
        assert_eq!(best_of([None, None, Some((0.0, 9.0)), None]), [Move::Up]);
    }
}
