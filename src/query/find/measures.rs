//! The tests that need a board's values, which come after all the others.

use super::{Finder, Match, Measure};
use crate::query::database::RawAnswer;
use crate::rules::game::{Board, Move};
use crate::storage::Interval;
use crate::sys::error::Result;
use std::sync::atomic::Ordering::Relaxed;

impl Finder<'_> {
    /// Keeps the matches that pass. With an order, each that is kept has an exact `sort_key`.
    pub(super) fn sift_by_values(&self, matches: Vec<Match>, order: Option<Measure>) -> Result<Vec<Match>> {
        let sieve = &self.sieve;
        let has_limits = sieve.visits.or(sieve.values).or(sieve.gaps).is_some();
        if order.is_none() && !has_limits && !self.tests_moves() {
            return Ok(matches);
        }
        matches.into_iter().filter_map(|found| self.sifted(found, order).transpose()).collect()
    }

    fn tests_moves(&self) -> bool {
        self.sieve.best_moves.is_some() || self.rival.is_some()
    }

    fn sifted(&self, mut found: Match, order: Option<Measure>) -> Result<Option<Match>> {
        let sieve = &self.sieve;
        let mut known = None;
        let mut answer = |found: &Match| -> Result<RawAnswer> {
            Ok(*match &mut known {
                Some(answer) => answer,
                None => known.insert(self.answer(found)?),
            })
        };
        let tests = [(Measure::Visits, sieve.visits), (Measure::Value, sieve.values), (Measure::Gap, sieve.gaps)];
        for (measure, limits) in tests {
            let is_order = order == Some(measure);
            if limits.is_none() && !is_order {
                continue;
            }
            let figure = match (measure, found.value) {
                (Measure::Visits, _) => Some(Interval::at(found.visits)),
                (Measure::Value, Some(value)) => Some(Interval::at(value)),
                (Measure::Value, None) => answer(&found)?.value,
                (Measure::Gap, _) => answer(&found)?.gap(),
            };
            let Some(figure) = figure.filter(|&figure| self.passes(figure, limits, is_order, &found)) else {
                return Ok(None);
            };
            if is_order {
                found.sort_key = figure.lower;
            }
        }
        if !self.tests_moves() {
            return Ok(Some(found));
        }
        let answer = answer(&found)?;
        self.keep_rows(found, |board, symmetry| self.admits_moves(board, &answer.image(symmetry)))
    }

    /// Counts a match whose bounds leave it open.
    fn passes(&self, figure: Interval, limits: Option<Interval>, must_be_exact: bool, found: &Match) -> bool {
        let wanted = limits.unwrap_or(Interval { lower: f64::NEG_INFINITY, upper: f64::INFINITY });
        let may_pass = wanted.lower <= figure.upper && figure.lower <= wanted.upper;
        let is_inside = wanted.lower <= figure.lower && figure.upper <= wanted.upper;
        let passes = is_inside && (!must_be_exact || figure.settled().is_some());
        if may_pass && !passes {
            self.unsettled.fetch_add(found.row_count(), Relaxed);
        }
        passes
    }

    fn admits_moves(&self, board: &Board, answer: &RawAnswer) -> Result<bool> {
        let is_wanted = |wanted: &Vec<Move>| answer.best().is_some_and(|best| wanted.contains(&best));
        if !self.sieve.best_moves.as_ref().is_none_or(is_wanted) {
            return Ok(false);
        }
        Ok(self.rival.is_none() || self.differing_move(board, answer)?.is_some())
    }

    /// The other table's move, if none of its best ones is best here.
    pub(super) fn differing_move(&self, board: &Board, answer: &RawAnswer) -> Result<Option<Move>> {
        let Some(rival) = &self.rival else { return Ok(None) };
        let own = answer.best_moves();
        if own.is_empty() {
            return Ok(None);
        }
        let others = rival.favourites(self.sieve.game, board)?;
        let differs = others.iter().all(|other| !own.contains(other));
        Ok(others.first().copied().filter(|_| differs))
    }
}
