//! What an export says of a board. It is what a query would say, so a position is worth as much as its best move.

use super::record::Record;
use crate::catalog::Catalog;
use crate::database::{Database, Question};
use crate::error::Result;
use crate::game::{Board, Moves, Reachability};
use crate::store::{Side, Table};

pub fn in_catalog(database: &Database, catalog: &Catalog, board: Board, rank: Option<u128>) -> Result<Record> {
    let mut record =
        Record { board, rank, reachability: Reachability::Unreachable, value: None, moves: Moves::default() };
    if let Some((entry, _)) = catalog.lookup(&board)?
        && entry.value.is_some()
    {
        // The shard's own value may have been rounded twice.
        let valuation = database.ask(&board, Question::POSITION)?.valuation;
        record.reachability = entry.reachability;
        record.value = Some(valuation.value);
        record.moves = valuation.moves;
    }
    Ok(record)
}

/// For a board that the table lists, or that play by the table meets.
pub fn in_solution(table: &dyn Table, side: Side, board: Board, rank: Option<u128>) -> Result<Record> {
    let reachability = match side {
        _ if table.reached().is_some() => Reachability::Reachable,
        Side::Afterstates => table.reachability(&board)?,
        Side::Positions => table.reaches(&board)?,
    };
    if side == Side::Afterstates {
        let value = Some(table.afterstate_value(&board)?);
        return Ok(Record { board, rank, reachability, value, moves: Moves::default() });
    }
    let moves = table.stored_moves(&board)?;
    Ok(Record { board, rank, reachability, value: Some(moves.greatest().unwrap_or(0.0)), moves })
}
