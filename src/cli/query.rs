//! `query`: what a database, or a folder of them, says of each board. CSV holds only the first that covers it.

use super::{
    Outcome,
    boards::BoardArguments,
    output::{Output, field, identity_lines, valuation_lines},
    rows::{Row, name_of, optional},
};
use crate::database::{
    BoundedValuation, DEFAULT_SEARCH_EFFORT, Database, Identity, QueryRow, Question, Rankings, Shelf, Verdict,
};
use crate::export::{BOUND_COLUMNS, bound_cells};
use crate::game::{Mask, Move};
use serde::Serialize;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A database, or a folder of them
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Read the boards as afterstates: after the slide, before the new tile
    #[arg(long)]
    after: bool,
    /// The greatest tile that has a rank
    #[arg(long, value_name = "N")]
    max_tile: Option<u32>,
    /// The afterstates that a search off a thin table may expand. More can narrow the bounds
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEARCH_EFFORT)]
    effort: usize,
    #[command(flatten)]
    boards: BoardArguments,
}

/// A row, with what its text form needs beyond the JSON. CSV has columns for bounds only if a table is thin.
#[derive(Serialize)]
#[serde(transparent)]
struct Shown<const IS_THIN: bool> {
    row: QueryRow,
    #[serde(skip)]
    walls: Mask,
    #[serde(skip)]
    with_moves: bool,
}

impl<const IS_THIN: bool> Row for Shown<IS_THIN> {
    fn columns() -> Vec<&'static str> {
        [
            Identity::columns(),
            vec!["game", "reachability"],
            BoundedValuation::columns(),
            vec!["source", "database", "warnings"],
            if IS_THIN { BOUND_COLUMNS.to_vec() } else { Vec::new() },
        ]
        .concat()
    }

    fn cells(&self) -> Vec<String> {
        let Verdict { game, answer, database } = &self.row.verdict;
        let mut cells = self.row.identity.cells();
        cells.extend([game.clone(), answer.reachability.to_string()]);
        cells.extend(answer.valuation.cells());
        cells.extend([name_of(answer.source), crate::notation::spreadsheet_text(database), answer.warnings.join("; ")]);
        if IS_THIN {
            let moves = Move::ALL.map(|direction| answer.valuation.move_bounds.get(&direction).copied());
            cells.extend(bound_cells(answer.valuation.bounds, moves).map(optional));
        }
        cells
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = identity_lines(&self.row.identity, self.walls);
        for Verdict { game, answer, database } in [&self.row.verdict].into_iter().chain(&self.row.others) {
            lines.push(field("game", format_args!("{game}  ({database}, {})", name_of(answer.source))));
            if !answer.large_tiles.is_empty() {
                let tiles: Vec<String> = answer.large_tiles.iter().map(u32::to_string).collect();
                lines.push(field("large tiles", tiles.join(" ")));
            }
            lines.extend(answer.warnings.iter().map(|warning| field("warning", warning)));
            lines.push(field("reachability", answer.reachability));
            lines.extend(valuation_lines(&answer.valuation, self.with_moves));
        }
        lines
    }
}

/// The cells that are walls in every database's game.
fn common_walls(shelf: &Shelf) -> Mask {
    shelf.databases.iter().fold(Mask::MAX, |walls, database| walls & database.game().options().walls)
}

pub fn run(arguments: Arguments, out: &mut Output) -> Outcome {
    let shelf = Shelf::open(&arguments.folder)?;
    if shelf.databases.iter().any(Database::is_thin) {
        answer::<true>(&shelf, &arguments, out)
    } else {
        answer::<false>(&shelf, &arguments, out)
    }
}

fn answer<const IS_THIN: bool>(shelf: &Shelf, arguments: &Arguments, out: &mut Output) -> Outcome {
    let rankings = Rankings::new(arguments.max_tile)?;
    let question = Question { is_afterstate: arguments.after, effort: arguments.effort, ..Question::POSITION };
    let reader = shelf.all().reader(arguments.boards.reader());
    let walls = common_walls(shelf);
    arguments.boards.answer(&reader, out, |board| {
        let row = shelf.all().row(board, question, &rankings)?;
        // A wall is never drawn over a tile.
        let walls = if board.occupied() & walls == 0 { walls } else { 0 };
        Ok(Shown::<IS_THIN> { row, walls, with_moves: !arguments.after })
    })
}
