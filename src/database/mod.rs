//! An open database, and the one query path that the command line, HTTP and Python share.

mod advice;
mod answer;
mod info;
mod reading;
mod rows;
mod search;
mod shelf;

pub use answer::{Answer, Source, Valuation, ValueKind};
pub use info::{Info, SolutionInfo};
pub use rows::{EvalRow, Identity, QueryRow, Rankings, ReachRow, Verdict};
pub use shelf::{Databases, Shelf};

use crate::catalog::Catalog;
use crate::control::Control;
use crate::depth::Expectimax;
use crate::error::{Result, ensure};
use crate::game::{Board, Game, Moves, Reachability};
use crate::reach::{DEFAULT_EFFORT, Prover};
use crate::store::{Folder, Scale, Solution, Unpacked};
use rayon::prelude::*;
pub use reading::Reading;
use search::Search;
use std::path::Path;

/// One game's folder, open for queries. It can be shared between threads.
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
    pub(crate) folder: Folder,
    pub(crate) solution: Option<Solution>,
    pub(crate) catalogs: Vec<Catalog>,
    pub(crate) game_name: String,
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
}

impl Question<'static> {
    pub const POSITION: Self = Self { is_afterstate: false, is_over: &|| false };
    /// Answered only from what is stored.
    pub const STORED_POSITION: Self = Self { is_afterstate: false, is_over: &|| true };
}

impl Database {
    /// Reads only the manifest and the solution's summary, so it takes milliseconds at any size.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = Folder::open(folder.as_ref())?;
        Ok(Self {
            solution: Solution::open(&folder)?,
            catalogs: Catalog::all_in(&folder)?,
            game_name: folder.game.to_string(),
            folder,
        })
    }

    /// The game that the database holds.
    pub fn game(&self) -> &Game {
        &self.folder.game
    }

    /// The database's folder.
    pub fn path(&self) -> &Path {
        &self.folder.path
    }

    /// A position's reachability, its value and the value of each move.
    ///
    /// A board that no game reaches is searched until play rejoins the table. If that takes more than a few seconds'
    /// work, the error is [`NotCovered`](crate::ErrorKind::NotCovered), and its message gives the command that
    /// covers the board.
    pub fn query(&self, position: &Board) -> Result<Answer> {
        self.ask(position, Question::POSITION)
    }

    /// An afterstate's reachability and value. The answer has no moves.
    pub fn query_afterstate(&self, afterstate: &Board) -> Result<Answer> {
        self.ask(afterstate, Question { is_afterstate: true, ..Question::POSITION })
    }

    /// Whether some game passes through a position. With a solution, this never has to search.
    pub fn reachability(&self, position: &Board) -> Result<Reachability> {
        match (&self.solution, Reading::of(self.game(), position)?) {
            (Some(solution), Ok(reading)) => Ok(solution.reaches(&reading.board)?.into()),
            _ => Ok(self.query(position)?.reachability),
        }
    }

    /// The value of each move of many positions, on every core. It is faster than [`query`](Self::query).
    pub fn move_values(&self, positions: &[Board]) -> Result<Vec<Moves>> {
        self.prepare_for(positions.len())?;
        positions.par_iter().with_min_len(64).map(|position| self.moves_of(position)).collect()
    }

    pub(crate) fn prepare_for(&self, positions: usize) -> Result<()> {
        self.solution.as_ref().map_or(Ok(()), |solution| solution.prepare_for(positions))
    }

    pub(crate) fn moves_of(&self, position: &Board) -> Result<Moves> {
        if let Some(solution) =
            self.solution.as_ref().filter(|_| self.game().options().large_count() == 0 && position.large_cells() == 0)
        {
            self.game().check_board(position)?;
            if let Ok(moves) = solution.moves(position)? {
                return Ok(moves);
            }
        }
        Ok(self.query(position)?.valuation.moves)
    }

    /// Decodes the whole solution into memory, after which no lookup reads a file.
    pub fn preload(&self, control: &Control) -> Result<()> {
        let solution = self.finished_solution()?;
        control.run(|job| {
            job.check_memory(Unpacked::peak_bytes(&solution.summary), "preloading")
                .and_then(|()| solution.preload(|| job.check_stop()))
        })
    }

    pub(crate) fn finished_solution(&self) -> Result<&Solution> {
        self.solution.as_ref().ok_or_else(|| self.lacks_solution())
    }

    pub(crate) fn ask(&self, board: &Board, question: Question) -> Result<Answer> {
        let reading = Reading::of(self.game(), board)?.map_err(|why| self.outside_formation(board, &why))?;
        let game_board = &reading.board;
        ensure!(
            !question.is_afterstate || self.game().empty_cells(game_board) != 0,
            "board {board} is full, so it is no afterstate"
        );
        let exact =
            self.solution.as_ref().map(|solution| self.exact(solution, game_board, question)).transpose()?.flatten();
        let found = if exact.is_some() { exact } else { self.to_depth(game_board, question)? };
        let Found { reachability, source, value, moves, scale, depth } =
            found.ok_or_else(|| self.not_covered(&reading, question))?;
        let moves = Moves::from_fn(|direction| moves[reading.orientation.apply_to_move(direction)]);
        let valuation = Valuation::new(value, moves, scale, depth);
        Ok(Answer { reachability, source, valuation, large_tiles: reading.large_tiles, warnings: reading.warnings })
    }

    fn exact(&self, solution: &Solution, board: &Board, question: Question) -> Result<Option<Found>> {
        let (game, scale) = (self.game(), solution.scale());
        let found = |reachable: bool, source, value, moves| Found {
            reachability: reachable.into(),
            source,
            value,
            moves,
            scale,
            depth: None,
        };
        let mut search = Search::new(solution, question.is_over);
        if question.is_afterstate {
            return Ok(match solution.afterstate_value(board)? {
                Some(value) => Some(found(true, Source::Solution, value, Moves::default())),
                None => search
                    .afterstate_values(&[*board])?
                    .map(|values| found(false, Source::Search, values[0], Moves::default())),
            });
        }
        let mut catalogs = self
            .catalogs
            .iter()
            .filter(|catalog| catalog.kind().depth.is_none() && catalog.kind().precision == scale.precision);
        let entry = catalogs.find_map(|catalog| catalog.lookup(board).transpose()).transpose()?.map(|(entry, _)| entry);
        let value_of = |moves: Moves| moves.greatest().unwrap_or_else(|| game.final_value(board));
        if let Some(value) = entry.and_then(|entry| entry.value) {
            return Ok(Some(found(true, Source::Catalog, value, solution.stored_moves(board)?)));
        }
        if entry.is_none() && solution.reaches(board)? {
            let moves = solution.stored_moves(board)?;
            return Ok(Some(found(true, Source::Solution, value_of(moves), moves)));
        }
        Ok(search.moves(board)?.map(|moves| found(false, Source::Search, value_of(moves), moves)))
    }

    fn to_depth(&self, board: &Board, question: Question) -> Result<Option<Found>> {
        let game = self.game();
        for (catalog, depth) in self.catalogs.iter().filter_map(|catalog| Some((catalog, catalog.kind().depth?))) {
            let Some((entry, scale)) = catalog.lookup(board)? else { continue };
            // Depth 2 takes microseconds, so it never counts as a search.
            let is_over = || depth > 2 && (question.is_over)();
            let mut search = Expectimax::new(game, &is_over);
            let found = if question.is_afterstate {
                let reachability = Prover::new(game).settle(board, DEFAULT_EFFORT, question.is_over);
                let value = scale.round(search.afterstate_value(board, depth));
                Some(Found {
                    reachability,
                    source: Source::Search,
                    value,
                    moves: Moves::default(),
                    scale,
                    depth: Some(depth),
                })
                .filter(|_| !(question.is_over)())
            } else {
                let moves = search.moves(board, depth);
                let moves = Moves::from_fn(|direction| moves[direction].map(|value| scale.round(value)));
                let value = entry.value.unwrap_or(0.0);
                Some(Found {
                    reachability: entry.reachability,
                    source: Source::Catalog,
                    value,
                    moves,
                    scale,
                    depth: Some(depth),
                })
            };
            return Ok(found.filter(|_| !is_over()));
        }
        Ok(None)
    }
}

/// An answer, still in the game's own orientation.
struct Found {
    reachability: Reachability,
    source: Source,
    value: f64,
    moves: Moves,
    scale: Scale,
    depth: Option<u32>,
}
