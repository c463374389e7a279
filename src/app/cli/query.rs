//! `query`: what a database, or a folder of them, says of each board. CSV holds only the first that covers it.

use super::{
    CommandResult,
    boards::BoardArguments,
    explain::{explanation_lines, neighbour_lines},
    leaves::LeavesArguments,
    output::{Output, field, identity_lines, interval_text, next_tile_lines, valuation_lines},
    rows::{CHUNK_ROWS, Cells, Round, Row, optional},
};
use crate::play::ntuple::Network;
use crate::query::database::{
    BoundedValuation, Database, Extras, Identity, ListSearch, QueryRow, Question, Rankings, Shelf, Verdict, reader_for,
};
use crate::query::find::columns::{BOUND_COLUMNS, bound_cells};
use crate::rules::game::{Mask, Move, Size};
use crate::rules::index::BoardId;
use crate::rules::notation::{BoardReader, csv_form, whole_number};
use crate::sys::error::{ErrorKind, Result, invalid};
use serde::Serialize;
use std::{
    path::PathBuf,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// A database, a folder of them, or a network's file. With --leaves, a network answers the positions that no database covers
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Also the board with this rank. It may be repeated
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    rank: Vec<String>,
    /// Give each move's new tiles with their values and best replies, the worst of them, and the likeliest line
    #[arg(long, conflicts_with_all = ["after", "csv"])]
    explain: bool,
    /// Give the positions one turn before and after, with their ranks
    #[arg(long, alias = "neighbors", conflicts_with_all = ["after", "csv"])]
    neighbours: bool,
    /// Read the boards as afterstates: after the slide, before the new tile
    #[arg(long)]
    after: bool,
    /// The greatest tile that has a rank
    #[arg(long, value_name = "N")]
    max_tile: Option<u32>,
    /// The afterstates that each board's search off the table may expand. Without it, a list shares one allowance
    #[arg(long, value_name = "N")]
    effort: Option<usize>,
    /// Give only stored values, and never search off the table
    #[arg(long, conflicts_with = "effort")]
    stored: bool,
    #[command(flatten)]
    leaves: LeavesArguments,
    #[command(flatten)]
    boards: BoardArguments,
}

/// A row, with what its text form needs beyond the JSON.
#[derive(Serialize)]
#[serde(transparent)]
struct Shown<const IS_THIN: bool> {
    row: QueryRow,
    #[serde(skip)]
    walls: Mask,
    #[serde(skip)]
    with_moves: bool,
}

pub fn one_line(QueryRow { identity, verdict, .. }: &QueryRow) -> String {
    let valuation = &verdict.answer.valuation;
    let kind = valuation.value_kind;
    let has_value = valuation.value.is_some() || valuation.bounds.is_some();
    let value = if has_value { interval_text(valuation.interval(), kind) } else { "-".into() };
    let board = csv_form(&identity.board);
    let id = identity.id.as_deref().unwrap_or("-");
    let rank = identity.rank.as_deref().unwrap_or("-");
    let reachability = verdict.answer.reachability;
    let best = optional(valuation.best);
    format!("{board}  {id:<16}  {rank:>12}  {reachability:<11}  {value:>12} {}  {best:<5}", kind.name())
}

/// A row as CSV, which has columns for bounds only if a table is thin.
pub struct QueryCells<const IS_THIN: bool>;

impl<const IS_THIN: bool> QueryCells<IS_THIN> {
    pub fn columns() -> Vec<&'static str> {
        [
            Identity::columns(),
            vec!["game", "reachability"],
            BoundedValuation::columns(),
            vec!["source", "database", "warnings"],
            if IS_THIN { [&BOUND_COLUMNS[..], &["estimate"]].concat() } else { Vec::new() },
        ]
        .concat()
    }

    pub fn fill(row: &QueryRow, cells: &mut Cells) {
        let Verdict { game, answer, database, .. } = &row.verdict;
        row.identity.cells(cells);
        cells.text(game);
        cells.text(answer.reachability.name());
        answer.valuation.cells(cells);
        cells.text(answer.source.name());
        cells.text(&crate::rules::notation::spreadsheet_text(database));
        cells.text(&answer.warnings.join("; "));
        if IS_THIN {
            let moves = Move::ALL.map(|direction| answer.valuation.move_bounds.get(&direction).copied());
            bound_cells(answer.valuation.bounds, moves).into_iter().for_each(|bound| cells.optional(bound));
            cells.optional(answer.valuation.estimate);
        }
    }
}

impl<const IS_THIN: bool> Row for Shown<IS_THIN> {
    fn columns() -> Vec<&'static str> {
        QueryCells::<IS_THIN>::columns()
    }

    fn cells(&self, cells: &mut Cells) {
        QueryCells::<IS_THIN>::fill(&self.row, cells);
    }

    fn lines(&self) -> Vec<String> {
        let Self { walls, with_moves, .. } = *self;
        let mut lines = identity_lines(&self.row.identity, walls);
        for Verdict { game, answer, database, hint, next_tile } in
            [&self.row.verdict].into_iter().chain(&self.row.others)
        {
            lines.push(field("game", format_args!("{game}  ({database}, {})", answer.source.name())));
            if !answer.large_tiles.is_empty() {
                let tiles: Vec<String> = answer.large_tiles.iter().map(u32::to_string).collect();
                lines.push(field("large tiles", tiles.join(" ")));
            }
            lines.extend(answer.warnings.iter().map(|warning| field("warning", warning)));
            lines.push(field("reachability", answer.reachability));
            lines.extend(valuation_lines(&answer.valuation, with_moves));
            lines.extend(next_tile.iter().flat_map(next_tile_lines));
            lines.extend(hint.iter().map(|hint| field("hint", hint)));
        }
        let kind = self.row.verdict.answer.valuation.value_kind;
        lines.extend(self.row.explanation.iter().flat_map(|explanation| explanation_lines(explanation, kind)));
        lines.extend(self.row.neighbours.iter().flat_map(neighbour_lines));
        lines
    }
}

/// The cells that are walls in every database's game.
fn common_walls(shelf: &Shelf) -> Mask {
    shelf.databases.iter().fold(Mask::MAX, |walls, database| walls & database.game().options().walls)
}

/// The IDs of the boards with these ranks.
fn ids_of(ranks: &[String], reader: &BoardReader, rankings: &Rankings) -> Result<Vec<String>> {
    let ranking = rankings.of(reader.size.unwrap_or(Size::STANDARD));
    let id_of = |text: &String| {
        let rank = whole_number(text).ok_or_else(|| invalid!("`{text}` is no rank; write a whole number from 0"))?;
        Ok(BoardId::of(&ranking.unrank(rank)?)?.to_string())
    };
    ranks.iter().map(id_of).collect()
}

/// A long list may make preloading worthwhile.
fn prepare_for(shelf: &Shelf, rows: usize) {
    if let [only] = &shelf.databases[..]
        && rows >= CHUNK_ROWS
    {
        // A damaged block fails only the rows that need it.
        let _ = only.prepare_for(rows);
    }
}

pub fn run(arguments: Arguments, out: &mut Output) -> CommandResult {
    let is_network = crate::storage::container::starts_like_one(&arguments.folder);
    if is_network && arguments.leaves.leaves.is_some() {
        return Err(invalid!("{} is a network itself, so leave out --leaves", arguments.folder.display()).into());
    }
    let (shelf, network) = match is_network {
        true => (Shelf::default(), Some(Network::open(&arguments.folder)?)),
        false => (Shelf::open(&arguments.folder)?, arguments.leaves.open()?),
    };
    if shelf.databases.iter().any(Database::is_thin) {
        answer::<true>(&shelf, network.as_ref(), arguments, out)
    } else {
        answer::<false>(&shelf, network.as_ref(), arguments, out)
    }
}

fn answer<const IS_THIN: bool>(
    shelf: &Shelf,
    network: Option<&Network>,
    mut arguments: Arguments,
    out: &mut Output,
) -> CommandResult {
    let asks_only_databases = arguments.after || arguments.stored || arguments.neighbours;
    if network.is_some() && asks_only_databases {
        return Err(invalid!("--after, --stored and --neighbours need a database, and no network").into());
    }
    let rankings = Rankings::new(arguments.max_tile)?;
    let question = Question { is_afterstate: arguments.after, ..Question::POSITION };
    let question = question.with_effort(arguments.effort, arguments.stored)?;
    let games = shelf.databases.iter().map(Database::game).chain(network.map(Network::game));
    let reader = BoardReader { max_tile: arguments.max_tile, ..arguments.boards.reader() };
    let reader = reader_for(reader, games.map(|game| game.size()));
    arguments.boards.add(ids_of(&arguments.rank, &reader, &rankings)?);
    let extras = Extras { explanation: arguments.explain, neighbours: arguments.neighbours };
    let walls = common_walls(shelf);
    prepare_for(shelf, arguments.boards.likely_rows());
    let search = ListSearch::default();
    let rows_begun = AtomicUsize::new(0);
    arguments.boards.answer(&reader, out, |board, round| {
        // A list that has come this far is likely to go on for several times as long.
        let begun = rows_begun.fetch_add(1, Relaxed);
        if begun >= CHUNK_ROWS && begun.is_power_of_two() {
            prepare_for(shelf, 4 * begun);
        }
        let ask = |question: Question| shelf.all().row(board, question, extras, &rankings);
        let stored = || match round {
            Round::Alone => ask(question),
            Round::Together => ListSearch::at_once(question, ask).ok_or_else(Round::ask_again)?,
            Round::InTurn { place } => search.in_turn(place, question, ask),
        };
        let estimated = |network| QueryRow::of_network(network, board, extras.explanation, &rankings);
        let row = match network {
            Some(network) if shelf.databases.is_empty() => estimated(network)?,
            Some(network) if network.game().size() == board.size() => {
                let is_uncovered = |error: &crate::Error| error.kind() == ErrorKind::NotCovered;
                stored().or_else(|error| if is_uncovered(&error) { estimated(network) } else { Err(error) })?
            }
            _ => stored()?,
        };
        // A wall is never drawn over a tile.
        let walls = if board.occupied() & walls == 0 { walls } else { 0 };
        Ok(Shown::<IS_THIN> { row, walls, with_moves: !arguments.after })
    })
}
