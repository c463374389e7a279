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
        let last =
            vec![name_of(answer.source), crate::notation::spreadsheet_text(database), answer.warnings.join("; ")];
        [self.row.identity.cells(), vec![game.clone(), answer.reachability.to_string()], answer.valuation.cells(), last]
            .concat()
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = identity_lines(&self.row.identity, self.walls);
        for Verdict { game, answer, database } in [&self.row.verdict].into_iter().chain(&self.row.others) {
            let large = answer.large_tiles.iter().map(u32::to_string).collect::<Vec<_>>().join(" ");
            lines.push(field("game", format_args!("{game}  ({database}, {})", name_of(answer.source))));
            lines.extend((!large.is_empty()).then(|| field("large tiles", large)));
            lines.extend(answer.warnings.iter().map(|warning| field("warning", warning)));
            lines.push(field("reachability", answer.reachability));
            lines.extend(valuation_lines(&answer.valuation, self.with_moves));
        }
        lines
    }
}

pub fn run(arguments: Arguments, out: &mut Output) -> Outcome {
    let (shelf, rankings) = (Shelf::open(&arguments.folder)?, Rankings::new(arguments.max_tile)?);
    let question = Question { is_afterstate: arguments.after, ..Question::POSITION };
    let walls = shelf.databases.iter().fold(Mask::MAX, |walls, database| walls & database.game().options().walls);
    arguments.boards.answer(&shelf.all().reader(arguments.boards.reader()), out, |board| {
        Ok(Shown {
            row: shelf.all().row(board, question, &rankings)?,
            walls: if board.occupied() & walls == 0 { walls } else { 0 },
            with_moves: !arguments.after,
        })
    })
}
