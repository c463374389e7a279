//! Where a board's values come from: the solution, a search that rejoins it, or else the deepest catalog.
//!
//! The board is already in the game's own terms. A shard that cannot be read is passed over while anything else can
//! answer.

use super::{
    BoundedAnswer, BoundedValuation, Database, Question, RealBoard, Source, ValueKind, bounded::Estimates, focused,
    search::Rejoining, uncovered,
};
use crate::engine::catalog::table::{Catalog, Entry};
use crate::play::depth::Expectimax;
use crate::rules::game::{Board, Game, Move, Moves, Reachability};
use crate::rules::reach::{DEFAULT_EFFORT, Prover};
use crate::storage::{Interval, Lookup, MoveIntervals, MoveLookup, Scale, Table};
use crate::sys::error::{Error, ErrorKind, Result};

/// Up to this depth a value takes microseconds, so finding it never counts as a search.
const INSTANT_DEPTH: u32 = 2;

const SECOND_BEST: &str = "a better catalog of this database is damaged or cannot be read, and was passed over";

/// An answer, still in the game's own orientation.
#[derive(Clone, Copy)]
pub struct RawAnswer {
    pub reachability: Reachability,
    pub source: Source,
    /// `None` only for an unreachable board that is listed, and not asked about.
    pub value: Option<Interval>,
    pub moves: MoveIntervals,
    /// `Some` just for a focused table.
    pub estimates: Option<Estimates>,
    pub scale: Scale,
    pub kind: ValueKind,
    pub depth: Option<u32>,
    /// Whether a better catalog could not be read.
    pub is_second_best: bool,
}

impl RawAnswer {
    pub fn of_table(
        table: &dyn Table,
        reachability: Reachability,
        source: Source,
        value: Interval,
        moves: MoveIntervals,
    ) -> Self {
        let scale = table.scale();
        let kind = ValueKind::of(scale);
        let estimates = table.is_focused().then(Estimates::default);
        Self {
            reachability,
            source,
            value: Some(value),
            moves,
            estimates,
            scale,
            kind,
            depth: None,
            is_second_best: false,
        }
    }

    /// With the moves named for the board as it was given.
    pub fn answer(&self, game: &Game, real: &RealBoard) -> BoundedAnswer {
        let moves = Move::ALL.map(|direction| self.moves.0[real.turned(direction) as usize]);
        let mut valuation = BoundedValuation::new(self.value, MoveIntervals(moves), self.scale, self.kind, self.depth);
        if let Some(estimates) = self.estimates {
            let moves = Moves::from_fn(|direction| estimates.moves[real.turned(direction)]);
            valuation = valuation.with_estimates(Estimates { moves, ..estimates });
        }
        BoundedAnswer {
            reachability: real.reachability(self.reachability),
            source: self.source,
            valuation,
            large_tiles: real.large_tiles(),
            warnings: real.warnings(game).into_iter().chain(self.is_second_best.then(|| SECOND_BEST.into())).collect(),
        }
    }
}

#[cfg(feature = "api")]
impl RawAnswer {
    /// The answer for the board that a symmetry makes of this one.
    pub fn image(&self, symmetry: &crate::rules::game::Symmetry) -> Self {
        let mut image = *self;
        for direction in Move::ALL {
            image.moves.0[symmetry.apply_to_move(direction) as usize] = self.moves.0[direction as usize];
        }
        image
    }

    pub fn best_moves(&self) -> Vec<Move> {
        super::bounded::surely_best(self.moves, self.scale)
    }

    /// The `best` of a whole answer.
    pub fn best(&self) -> Option<Move> {
        let has_strategy = self.estimates.is_some() && self.value.is_some_and(|value| value.lower > 0.0);
        self.moves.surest().filter(|_| has_strategy).or_else(|| self.best_moves().first().copied())
    }

    /// What the second best move is worth less than the best. `None` without two legal moves.
    pub fn gap(&self) -> Option<Interval> {
        let two_greatest = |bound: fn(Interval) -> f64| {
            let mut bounds = self.moves.0.map(|interval| interval.map_or(f64::NEG_INFINITY, bound));
            bounds.sort_unstable_by(|one, other| other.total_cmp(one));
            [bounds[0], bounds[1]]
        };
        let lower = two_greatest(|interval| interval.lower);
        let upper = two_greatest(|interval| interval.upper);
        lower[1].is_finite().then(|| Interval { lower: (lower[0] - upper[1]).max(0.0), upper: upper[0] - lower[1] })
    }
}

pub fn find(database: &Database, board: &Board, question: Question) -> Result<RawAnswer> {
    let solved = match database.table() {
        Some(table) if question.is_afterstate => solved_afterstate(table, board, question)?,
        Some(table) if table.is_focused() => focused::position(table, board, question)?,
        Some(table) => solved_position(table, database.catalogs(), board, question)?,
        None => None,
    };
    let found = if solved.is_some() { solved } else { in_depth_catalogs(database, board, question)? };
    found.ok_or_else(|| uncovered::board(database, board, question))
}

fn is_unreadable(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Damaged | ErrorKind::Io)
}

fn solved_afterstate(table: &dyn Table, afterstate: &Board, question: Question) -> Result<Option<RawAnswer>> {
    let found = table.lookup(afterstate)?;
    let (source, value) = match found.interval() {
        Some(value) => (Source::Solution, value),
        None => match Rejoining::new(table, question).afterstate(afterstate)? {
            Some(value) => (Source::Search, value),
            None => return Ok(None),
        },
    };
    let reachability = table.reachability(afterstate)?;
    let estimates = found.estimate().map(|estimate| Estimates { value: Some(estimate), ..Estimates::default() });
    Ok(Some(RawAnswer {
        estimates,
        ..RawAnswer::of_table(table, reachability, source, value, MoveIntervals::default())
    }))
}

fn solved_position(
    table: &dyn Table,
    catalogs: &[Catalog],
    position: &Board,
    question: Question,
) -> Result<Option<RawAnswer>> {
    let reachability = table.reaches(position)?;
    let with_value = |moves: MoveIntervals| (moves.of_position(table.game(), position), moves);
    let (source, (value, moves)) = match stored_moves(table, position, reachability)?.map(with_value) {
        Some(stored) if is_in_exact_catalog(table, catalogs, position)? => (Source::Catalog, stored),
        Some(stored) => (Source::Solution, stored),
        None => match Rejoining::new(table, question).position(position)? {
            Some(searched) => (Source::Search, searched),
            None => return Ok(None),
        },
    };
    Ok(Some(RawAnswer::of_table(table, reachability, source, value, moves)))
}

/// `None` if it takes a search.
fn stored_moves(table: &dyn Table, position: &Board, reachability: Reachability) -> Result<Option<MoveIntervals>> {
    if reachability == Reachability::Unreachable {
        return Ok(None);
    }
    match table.moves(position)? {
        MoveLookup::Stored(moves) => Ok(Some(moves.into())),
        MoveLookup::Missing { found: Lookup::AtMost(_), .. } => table.move_intervals(position).map(Some),
        MoveLookup::Missing { afterstate, found: Lookup::Absent } if reachability == Reachability::Reachable => {
            Err(table.lacks(&afterstate, Lookup::Absent))
        }
        MoveLookup::Missing { .. } => Ok(None),
    }
}

/// An exact catalog was made from the solution, so its blocks have nothing to add and are not read. Its values are no
/// better: where the step is over 4, they were rounded again after a merge score was added.
fn is_in_exact_catalog(table: &dyn Table, catalogs: &[Catalog], position: &Board) -> Result<bool> {
    for catalog in catalogs {
        if catalog.kind().depth.is_some() || catalog.kind().precision != table.scale().precision {
            continue;
        }
        match catalog.covers(position) {
            Ok(true) => return Ok(true),
            Err(error) if !is_unreadable(&error) => return Err(error),
            Ok(false) | Err(_) => {}
        }
    }
    Ok(false)
}

fn in_depth_catalogs(database: &Database, board: &Board, question: Question) -> Result<Option<RawAnswer>> {
    let mut first_failure = None;
    for catalog in database.catalogs() {
        let Some(depth) = catalog.kind().depth else { continue };
        let look_up = || -> Result<_> {
            let Some(stored) = catalog.lookup(board)? else { return Ok(None) };
            to_depth(database, catalog, board, question, stored, depth).map(Some)
        };
        match look_up() {
            Ok(Some(found)) => {
                return Ok(found.map(|found| RawAnswer { is_second_best: first_failure.is_some(), ..found }));
            }
            Ok(None) => {}
            Err(error) if is_unreadable(&error) => first_failure = first_failure.or(Some(error)),
            Err(error) => return Err(error),
        }
    }
    first_failure.map_or(Ok(None), Err)
}

/// A shard holds only a position's own value, so the rest is searched for. `None` if the time ran out.
fn to_depth(
    database: &Database,
    catalog: &Catalog,
    board: &Board,
    question: Question,
    (entry, scale): (Entry, Scale),
    depth: u32,
) -> Result<Option<RawAnswer>> {
    let game = catalog.folder.game();
    let leaves = database.leaves(catalog)?;
    let is_over = || depth > INSTANT_DEPTH && (question.is_over)();
    let mut search = Expectimax::new(game, &is_over).with_leaves(leaves);
    let mut found = RawAnswer {
        reachability: entry.reachability,
        source: Source::Catalog,
        value: entry.value.map(Interval::at),
        moves: MoveIntervals::default(),
        estimates: None,
        scale,
        kind: ValueKind::of_search(leaves.is_some()),
        depth: Some(depth),
        is_second_best: false,
    };
    if question.is_afterstate {
        found.reachability = Prover::new(game).settle(board, DEFAULT_EFFORT, question.is_over);
        found.source = Source::Search;
        found.value = Some(Interval::at(scale.round(search.afterstate_value(board, depth))));
        return Ok((!(question.is_over)()).then_some(found));
    }
    let mut value_after = |afterstate: &Board| {
        let mut compute = || Some(search.afterstate_value(afterstate, depth - 1)).filter(|_| !is_over());
        if depth == 1 { compute() } else { catalog.remembering(afterstate, compute) }
    };
    let value_of = |direction: Move| {
        let slide = game.slide(board, direction)?;
        Some(scale.round(f64::from(slide.score) + value_after(&slide.afterstate)?))
    };
    found.moves = Moves::from_fn(value_of).into();
    Ok((!is_over()).then_some(found))
}
