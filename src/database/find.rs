//! Where a board's values come from: the solution, a search that rejoins it, or else the deepest catalog.
//!
//! The board is already in the game's own terms. A shard that cannot be read is passed over while anything else can
//! answer.

use super::{Database, Question, Source, search::Search};
use crate::catalog::{Catalog, Entry};
use crate::depth::Expectimax;
use crate::error::{Error, ErrorKind, Result};
use crate::game::{Board, Game, Moves, Reachability};
use crate::reach::{DEFAULT_EFFORT, Prover};
use crate::store::{MoveLookup, Scale, Table};

/// Up to this depth a value takes microseconds, so finding it never counts as a search.
const INSTANT_DEPTH: u32 = 2;

/// An answer, still in the game's own orientation.
pub struct Found {
    pub reachability: Reachability,
    pub source: Source,
    pub value: f64,
    pub moves: Moves,
    pub scale: Scale,
    pub depth: Option<u32>,
}

/// `None` if nothing covers the board.
pub fn find(database: &Database, board: &Board, question: Question) -> Result<Option<Found>> {
    let exact = match database.table() {
        Some(table) if question.is_afterstate => exact_afterstate(table, board, question)?,
        Some(table) => exact_position(table, database.catalogs(), board, question)?,
        None => None,
    };
    if exact.is_some() { Ok(exact) } else { in_depth_catalogs(database, board, question) }
}

fn is_unreadable(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Damaged | ErrorKind::Io)
}

fn exact_afterstate(table: &dyn Table, afterstate: &Board, question: Question) -> Result<Option<Found>> {
    let (source, value) = match table.lookup(afterstate)?.exact() {
        Some(value) => (Source::Solution, value),
        None => match Search::new(table, question.is_over).afterstate_value(afterstate)? {
            Some(value) => (Source::Search, value),
            None => return Ok(None),
        },
    };
    let reachability = table.reachability(afterstate)?;
    Ok(Some(Found { reachability, source, value, moves: Moves::default(), scale: table.scale(), depth: None }))
}

fn exact_position(
    table: &dyn Table,
    catalogs: &[Catalog],
    position: &Board,
    question: Question,
) -> Result<Option<Found>> {
    let (reachability, stored_in) = match exact_entry(table, catalogs, position)? {
        Some(entry) => (entry.reachability, Source::Catalog),
        None => (table.reaches(position)?, Source::Solution),
    };
    let stored = match reachability {
        Reachability::Reachable => Some(table.stored_moves(position)?),
        Reachability::Open => match table.moves(position)? {
            MoveLookup::Stored(moves) => Some(moves),
            MoveLookup::Missing { .. } => None,
        },
        Reachability::Unreachable => None,
    };
    let (source, moves) = match stored {
        Some(moves) => (stored_in, moves),
        None => match Search::new(table, question.is_over).moves(position)? {
            Some(moves) => (Source::Search, moves),
            None => return Ok(None),
        },
    };
    // A catalog's own value is not used: where the step is over 4, it was rounded again after a merge score was added.
    let value = moves.greatest().unwrap_or_else(|| table.game().final_value(position));
    Ok(Some(Found { reachability, source, value, moves, scale: table.scale(), depth: None }))
}

/// What an exact catalog of this solution says of a position.
fn exact_entry(table: &dyn Table, catalogs: &[Catalog], position: &Board) -> Result<Option<Entry>> {
    for catalog in catalogs {
        if catalog.kind().depth.is_some() || catalog.kind().precision != table.scale().precision {
            continue;
        }
        match catalog.lookup(position) {
            Ok(Some((entry, _))) => return Ok(Some(entry)),
            Err(error) if !is_unreadable(&error) => return Err(error),
            Ok(None) | Err(_) => {}
        }
    }
    Ok(None)
}

fn in_depth_catalogs(database: &Database, board: &Board, question: Question) -> Result<Option<Found>> {
    let mut first_failure = None;
    for catalog in database.catalogs() {
        let Some(depth) = catalog.kind().depth else { continue };
        match catalog.lookup(board) {
            Ok(Some((entry, scale))) => return Ok(to_depth(database.game(), board, question, entry, scale, depth)),
            Ok(None) => {}
            Err(error) if is_unreadable(&error) => first_failure = first_failure.or(Some(error)),
            Err(error) => return Err(error),
        }
    }
    first_failure.map_or(Ok(None), Err)
}

/// A shard holds only a position's own value, so the rest is searched for. `None` if the time ran out.
fn to_depth(game: &Game, board: &Board, question: Question, entry: Entry, scale: Scale, depth: u32) -> Option<Found> {
    let is_over = || depth > INSTANT_DEPTH && (question.is_over)();
    let mut search = Expectimax::new(game, &is_over);
    let mut found = Found {
        reachability: entry.reachability,
        source: Source::Catalog,
        value: entry.value.unwrap_or(0.0),
        moves: Moves::default(),
        scale,
        depth: Some(depth),
    };
    if question.is_afterstate {
        found.reachability = Prover::new(game).settle(board, DEFAULT_EFFORT, question.is_over);
        found.source = Source::Search;
        found.value = scale.round(search.afterstate_value(board, depth));
        return (!(question.is_over)()).then_some(found);
    }
    let moves = search.moves(board, depth);
    found.moves = Moves::from_fn(|direction| moves[direction].map(|value| scale.round(value)));
    (!is_over()).then_some(found)
}
