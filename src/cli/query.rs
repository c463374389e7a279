//! `query`: what a database, or a folder of them, says of each board. CSV holds only the first that covers it.

use super::{
    Outcome,
    boards::BoardArguments,
    output::{Output, field, identity_lines, valuation_lines},
    rows::{Row, name_of},
};
use crate::database::{Identity, QueryRow, Question, Rankings, Shelf, Valuation, Verdict};
use crate::game::Mask;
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
    #[command(flatten)]
    boards: BoardArguments,
}

/// A row, with what its text form needs beyond the JSON.
#[derive(Serialize)]
#[serde(transparent)]
struct Shown {
    row: QueryRow,
    #[serde(skip)]
    walls: Mask,
    #[serde(skip)]
    with_moves: bool,
}

impl Row for Shown {
    fn columns() -> Vec<&'static str> {
        [
            Identity::columns(),
            vec!["game", "reachability"],
            Valuation::columns(),
            vec!["source", "database", "warnings"],
        ]
        .concat()
    }

    fn cells(&self) -> Vec<String> {
        let Verdict { game, answer, database } = &self.row.verdict;
        let mut cells = self.row.identity.cells();
        cells.extend([game.clone(), answer.reachability.to_string()]);
        cells.extend(answer.valuation.cells());
        cells.extend([name_of(answer.source), crate::notation::spreadsheet_text(database), answer.warnings.join("; ")]);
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
    let rankings = Rankings::new(arguments.max_tile)?;
    let question = Question { is_afterstate: arguments.after, ..Question::POSITION };
    let reader = shelf.all().reader(arguments.boards.reader());
    let walls = common_walls(&shelf);
    arguments.boards.answer(&reader, out, |board| {
        let row = shelf.all().row(board, question, &rankings)?;
        // A wall is never drawn over a tile.
        let walls = if board.occupied() & walls == 0 { walls } else { 0 };
        Ok(Shown { row, walls, with_moves: !arguments.after })
    })
}
