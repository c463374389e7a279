//! An open database, and the one query path that the command line, HTTP and Python share.
//!
//! [`Database::ask`] reads a board as its game sees it (`real.rs`), finds its values (`find.rs`), and turns the
//! moves back to the board as it was given. A position's value is always the greatest of its moves'.

mod answer;
#[cfg(feature = "api")]
mod borrowed;
mod bounded;
#[cfg(feature = "api")]
pub mod drills;
#[cfg(feature = "api")]
mod explain;
mod find;
mod focused;
mod info;
mod list;
#[cfg(feature = "api")]
mod neighbours;
#[cfg(feature = "api")]
mod next_tile;
#[cfg(feature = "api")]
mod pack;
mod real;
#[cfg(feature = "api")]
mod real_play;
#[cfg(feature = "api")]
mod rows;
mod search;
#[cfg(feature = "api")]
mod shelf;
#[cfg(feature = "api")]
mod speaker;
#[cfg(feature = "api")]
pub mod stepping;
mod uncovered;

pub use answer::{Answer, Source, Valuation, ValueKind};
pub use bounded::{BoundedAnswer, BoundedValuation};
pub use find::find;
pub use info::{Info, SolutionInfo};
pub use list::answer_list;
pub use real::RealBoard;
#[cfg(feature = "api")]
pub use {
    borrowed::BorrowedPolicy,
    explain::Explanation,
    find::RawAnswer,
    neighbours::Neighbours,
    next_tile::NextTile,
    real_play::Legality,
    rows::{EvalRow, Extras, Identity, QueryRow, Rankings, ReachRow, Verdict},
    search::THIN_EFFORT,
    shelf::{Shelf, reader_for},
    speaker::{Databases, Misfit, Reply, Suitability},
};
#[cfg(feature = "cli")]
pub use {explain::Spawn, info::TableInfo, list::ListSearch, neighbours::Neighbour};

use crate::engine::catalog::table::Catalog;
use crate::engine::open::open_table;
use crate::play::ntuple::Network;
use crate::rules::game::{Board, Game, Moves, Reachability};
use crate::storage::{Folder, MoveLookup, Table};
use crate::sys::control::Control;
use crate::sys::error::{Advice, Error, ErrorKind, Result, ensure};
use list::Ration;
use std::{path::Path, sync::OnceLock};

/// One game's folder, or a pack of it, open for queries. It can be shared between threads.
///
/// ```
/// use tb2048::{Database, Game, Move, SolveOptions};
///
/// let folder = tempfile::tempdir()?;
/// tb2048::solve(&Game::plain("2x2".parse()?), folder.path(), &SolveOptions::default())?;
/// let answer = Database::open(folder.path())?.query(&"4 4 / 2 .".parse()?)?;
/// assert_eq!(answer.valuation.best, Some(Move::Left));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Database {
    folder: Folder,
    table: Option<Box<dyn Table>>,
    catalogs: Vec<Catalog>,
    /// The network of each catalog, once it has been read.
    networks: Vec<OnceLock<Option<Network>>>,
    /// Kept because every row of a query shows it.
    game_name: String,
    /// How far the game is from the usual one, which every query of a folder asks.
    #[cfg(feature = "api")]
    option_count: usize,
}

impl std::fmt::Debug for Database {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Database").field("path", &self.path()).field("game", &self.game_name).finish_non_exhaustive()
    }
}

/// How a board is asked about.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub is_afterstate: bool,
    /// Ends a search early.
    pub is_over: &'a (dyn Fn() -> bool + Sync),
    /// The afterstates that a search off the table may expand. `None` leaves that to the kind of table.
    pub effort: Option<usize>,
    /// For a board of a list, its part of the list's search.
    pub ration: Option<&'a Ration<'a>>,
    /// Whether a board that is not covered is worth working out the build that would cover it.
    pub advises: bool,
}

impl Question<'static> {
    pub const POSITION: Self =
        Self { is_afterstate: false, is_over: &|| false, effort: None, ration: None, advises: true };
    /// Answered only from what is stored.
    #[cfg(feature = "api")]
    pub const STORED_POSITION: Self = Self { is_over: &|| true, advises: false, ..Self::POSITION };
    pub const AFTERSTATE: Self = Self { is_afterstate: true, ..Self::POSITION };

    /// As the front ends take it. Stored values alone are an effort of 0.
    #[cfg(feature = "api")]
    pub fn with_effort(self, effort: Option<usize>, is_stored_only: bool) -> Result<Self> {
        ensure!(effort.is_none() || !is_stored_only, "stored values take no effort; ask for one or the other");
        Ok(Self { effort: if is_stored_only { Some(0) } else { effort }, advises: !is_stored_only, ..self })
    }
}

impl Database {
    /// Reads only the manifest and the solution's summary, so it takes milliseconds at any size.
    ///
    /// If the files are overwritten while it is open, each answer is still right, or else an error.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Self::in_folder(Folder::open(folder.as_ref())?)
    }

    /// The same as [`open`](Self::open), which maps no file either.
    pub fn open_unmapped(folder: impl AsRef<Path>) -> Result<Self> {
        Self::open(folder)
    }

    pub(crate) fn in_folder(folder: Folder) -> Result<Self> {
        let table = open_table(&folder)?;
        let catalogs = Catalog::all_in(&folder)?;
        let networks = vec![OnceLock::new(); catalogs.len()];
        Ok(Self {
            table,
            catalogs,
            networks,
            game_name: folder.game().to_string(),
            #[cfg(feature = "api")]
            option_count: folder.game().options().settings().len(),
            folder,
        })
    }

    /// `None` unless the catalog, which is one of this database's, holds estimates.
    pub(crate) fn leaves(&self, catalog: &Catalog) -> Result<Option<&Network>> {
        let place = self.catalogs.element_offset(catalog).expect("the catalog is this database's");
        if let Some(network) = self.networks[place].get() {
            return Ok(network.as_ref());
        }
        let read = Network::of_catalog(catalog)?;
        Ok(self.networks[place].get_or_init(|| read).as_ref())
    }

    /// The game that the database holds.
    pub fn game(&self) -> &Game {
        self.folder.game()
    }

    /// The database's folder.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// The name of the database's folder.
    #[cfg(feature = "api")]
    pub(crate) fn name(&self) -> String {
        self.path().file_name().unwrap_or(self.path().as_os_str()).to_string_lossy().into()
    }

    pub(crate) fn game_name(&self) -> &str {
        &self.game_name
    }

    /// The solution, if it is finished.
    pub(crate) fn table(&self) -> Option<&dyn Table> {
        self.table.as_deref()
    }

    pub(crate) fn finished_table(&self) -> Result<&dyn Table> {
        self.table().ok_or_else(|| uncovered::no_solution(self))
    }

    /// Exact values first, then estimates, then the greatest depth.
    pub(crate) fn catalogs(&self) -> &[Catalog] {
        &self.catalogs
    }

    /// A position's reachability, its value and the value of each move.
    ///
    /// A board that no game reaches is searched until play rejoins the table. If that takes more than a few seconds'
    /// work, the error is [`NotCovered`](crate::ErrorKind::NotCovered), and its message gives the build that covers
    /// the board. So it is where a thin table has only bounds for any move: see [`query_bounds`](Self::query_bounds).
    pub fn query(&self, position: &Board) -> Result<Answer> {
        self.ask_exactly(position, Question::POSITION)
    }

    /// An afterstate's reachability and value. The answer has no moves.
    pub fn query_afterstate(&self, afterstate: &Board) -> Result<Answer> {
        self.ask_exactly(afterstate, Question::AFTERSTATE)
    }

    /// As [`query`](Self::query), with bounds for the values that a thin table leaves out and a search does not settle.
    pub fn query_bounds(&self, position: &Board) -> Result<BoundedAnswer> {
        self.ask(position, Question::POSITION)
    }

    /// As [`query_bounds`](Self::query_bounds), for an afterstate.
    pub fn query_afterstate_bounds(&self, afterstate: &Board) -> Result<BoundedAnswer> {
        self.ask(afterstate, Question::AFTERSTATE)
    }

    /// Whether some game passes through a position. With a solution, this never has to search.
    ///
    /// It is open for a board whose real tiles a formation reads as large.
    pub fn reachability(&self, position: &Board) -> Result<Reachability> {
        match (self.table(), RealBoard::of(self.game(), position)) {
            (Some(table), Ok(real)) => Ok(real.reachability(table.reaches(&real.read)?)),
            _ => Ok(self.query(position)?.reachability),
        }
    }

    /// The value of each move of many positions, on every core. It is faster than [`query`](Self::query).
    ///
    /// The positions that are not stored share a second or two of searching, and a little more in a long list.
    pub fn move_values(&self, positions: &[Board]) -> Result<Vec<Moves>> {
        self.prepare_for(positions.len())?;
        answer_list(positions.len(), true, Question::POSITION, |place, question| {
            self.moves_of(&positions[place], question)
        })
    }

    pub(crate) fn prepare_for(&self, positions: usize) -> Result<()> {
        self.table().map_or(Ok(()), |table| table.prepare_for(positions))
    }

    /// As `query`, but for most boards it skips what only the rest of an answer needs.
    pub(crate) fn moves_of(&self, position: &Board, question: Question) -> Result<Moves> {
        let needs_reading = self.game().options().large_count() > 0 || position.large_cells() != 0;
        if let Some(table) = self.table().filter(|_| !needs_reading) {
            self.game().check_board(position)?;
            if let MoveLookup::Stored(moves) = table.moves(position)? {
                return Ok(moves);
            }
        }
        Ok(self.ask_exactly(position, question)?.valuation.moves)
    }

    /// Decodes the whole solution into memory, after which no lookup reads a file.
    pub fn preload(&self, control: &Control) -> Result<()> {
        let table = self.finished_table()?;
        control.run(|job| table.preload(job))
    }

    /// Whether the solution leaves values out.
    #[cfg(feature = "cli")]
    pub(crate) fn is_thin(&self) -> bool {
        self.table().is_some_and(|table| !table.is_whole())
    }

    pub(crate) fn ask_exactly(&self, given: &Board, question: Question) -> Result<Answer> {
        self.ask(given, question)?.into_exact().ok_or_else(|| self.only_bounds(given))
    }

    /// The error for a caller that cannot take bounds.
    pub(crate) fn only_bounds(&self, board: &Board) -> Error {
        let kind = self.table().map_or("thin", |table| table.kind_name());
        let problem = format!("{} is a {kind} table, and leaves out a value of {board}", self.path().display());
        Error::not_covered(problem).advise(Advice::AskForBounds)
    }

    pub(crate) fn ask(&self, given: &Board, question: Question) -> Result<BoundedAnswer> {
        let real = RealBoard::of(self.game(), given).map_err(|error| match error.kind() {
            ErrorKind::NotCovered => uncovered::outside_formation(self, given, error.problem(), question),
            _ => error,
        })?;
        let has_room = self.game().empty_cells(&real.read) != 0;
        ensure!(!question.is_afterstate || has_room, "board {given} is full, so it is no afterstate");
        Ok(find(self, &real.read, question)?.answer(self.game(), &real))
    }
}
