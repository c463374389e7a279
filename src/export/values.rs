//! What an export says of a board. It is what a query would say, so a position is worth as much as its best move.
//! Nothing is searched for, so a value that a thin table leaves out has the bounds of one lookup.

use super::record::Record;
use crate::catalog::Catalog;
use crate::database::{Database, Question};
use crate::error::Result;
use crate::game::{Board, Move, Reachability};
use crate::store::{MoveIntervals, Side, Table};

pub fn in_catalog(database: &Database, catalog: &Catalog, board: Board, rank: Option<u128>) -> Result<Record> {
    let mut record =
        Record { board, rank, reachability: Reachability::Unreachable, value: None, moves: MoveIntervals::default() };
    if let Some((entry, _)) = catalog.lookup(&board)?
        && entry.value.is_some()
    {
        // The shard's own value may have been rounded twice.
        let valuation = database.ask(&board, Question::POSITION)?.valuation;
        record.reachability = entry.reachability;
        record.value = Some(valuation.interval());
        record.moves = MoveIntervals(Move::ALL.map(|direction| valuation.move_interval(direction)));
    }
    Ok(record)
}

/// For a board that the table lists, or that play by the table meets.
pub fn in_solution(table: &dyn Table, side: Side, board: Board, rank: Option<u128>) -> Result<Record> {
    let reachability = match side {
        _ if table.holds_only_reachable() => Reachability::Reachable,
        Side::Afterstates => table.reachability(&board)?,
        Side::Positions => table.reaches(&board)?,
    };
    if side == Side::Afterstates {
        let value = Some(table.afterstate_interval(&board)?);
        return Ok(Record { board, rank, reachability, value, moves: MoveIntervals::default() });
    }
    let moves = table.move_intervals(&board)?;
    Ok(Record { board, rank, reachability, value: Some(moves.of_position(table.game(), &board)), moves })
}
