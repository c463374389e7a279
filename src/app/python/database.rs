//! Values over arrays. Lookups release the GIL, and keep working in a forked process.

use super::{
    arrays::{self, Array, FlatCells, NotationKeywords},
    game::PyGame,
    jobs::{SMALL_BATCH, in_job, watched},
    json,
};
use crate::query::analysis::review::Reviewer;
use crate::query::database::{self, Databases, Extras, Question, Rankings, answer_list};
use crate::rules::notation::BoardReader;
use crate::sys::error::Result;
use crate::{Board, Move};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use std::path::PathBuf;

#[pyclass(frozen, name = "Database")]
pub struct PyDatabase {
    pub database: crate::Database,
    rankings: Rankings,
}

/// The options of `query`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct QueryArguments {
    after: bool,
    bounds: bool,
    explain: bool,
    neighbours: bool,
    effort: Option<usize>,
    stored: bool,
}

/// The effort that each board may take, and whether only stored values are wanted.
type Searching = (Option<usize>, bool);

fn question(is_afterstate: bool, (effort, is_stored_only): Searching) -> Result<Question<'static>> {
    Question { is_afterstate, ..Question::POSITION }.with_effort(effort, is_stored_only)
}

impl QueryArguments {
    fn row(&self, databases: Databases, board: &Board, rankings: &Rankings) -> Result<String> {
        let question = question(self.after, (self.effort, self.stored))?;
        let extras = Extras { explanation: self.explain, neighbours: self.neighbours };
        let row = databases.row(board, question, extras, rankings)?;
        if self.bounds || row.verdict.answer.valuation.is_exact() {
            return Ok(json(&row));
        }
        let (thin, _) = databases.answers(board, question)?.swap_remove(0);
        Err(thin.only_bounds(board))
    }
}

impl PyDatabase {
    fn value(&self, board: &Board, question: Question) -> Result<f64> {
        // The best move's value is cheaper than a whole answer.
        if !question.is_afterstate
            && !self.database.is_thin()
            && let Some(value) = self.database.moves_of(board, question)?.greatest()
        {
            return Ok(value);
        }
        self.database.ask(board, question)?.valuation.value.ok_or_else(|| self.database.only_bounds(board))
    }

    /// Applies `value` to each board, on every core if there are many.
    ///
    /// A board that is wrong or not covered gets the `stand_in`, if there is one. Damage is always an error.
    fn map<T: Copy + Default + Send + Sync>(
        &self,
        py: Python,
        cells: &FlatCells,
        stand_in: Option<T>,
        question: Question,
        value: impl Fn(&Board, Question) -> Result<T> + Sync + Send,
    ) -> PyResult<Vec<T>> {
        let size = self.database.game().size();
        let cells = cells.as_slice()?.to_vec();
        let count = cells.len() / size.cells();
        let value_at = |index: usize, question: Question| {
            let board = arrays::board(size, &cells[index * size.cells()..][..size.cells()]);
            let board = board.map_err(|error| error.within(format_args!("board {index}")));
            let answer = board.and_then(|board| value(&board, question));
            answer.or_else(|error| stand_in.filter(|_| error.is_about_the_board()).ok_or(error))
        };
        if count <= SMALL_BATCH {
            return Ok(py.detach(|| answer_list(count, false, question, value_at))?);
        }
        in_job(py, |job| {
            self.database.prepare_for(count)?;
            answer_list(count, true, question, |index, question| {
                job.check_stop().and_then(|()| value_at(index, question))
            })
        })
    }
}

#[pymethods]
impl PyDatabase {
    #[new]
    fn new(path: PathBuf) -> PyResult<Self> {
        Ok(Self { database: crate::Database::open(path)?, rankings: Rankings::new(None)? })
    }

    fn game(&self) -> PyGame {
        PyGame(self.database.game().clone())
    }

    fn preload(&self, py: Python) -> PyResult<()> {
        watched(py, None, None, None, |control| self.database.preload(&control))
    }

    fn info(&self, py: Python) -> PyResult<String> {
        Ok(json(&in_job(py, |_| self.database.info())?))
    }

    fn query(&self, py: Python, cells: FlatCells, asking: QueryArguments) -> PyResult<String> {
        let board = arrays::board(self.database.game().size(), cells.as_slice()?)?;
        let databases = Databases::named(&self.database);
        Ok(py.detach(|| asking.row(databases, &board, &self.rankings))?)
    }

    /// For each board, the two bounds of its value and then those of each move.
    fn bounds<'py>(
        &self,
        py: Python<'py>,
        cells: FlatCells,
        is_afterstate: bool,
        searching: Searching,
        is_lenient: bool,
    ) -> PyResult<Array<'py, f64>> {
        let bounds = |board: &Board, question: Question| {
            let valuation = self.database.ask(board, question)?.valuation;
            let [left, right, up, down] = Move::ALL.map(|direction| valuation.move_interval(direction));
            Ok([Some(valuation.interval()), left, right, up, down]
                .map(|interval| interval.map_or([f64::NAN; 2], Into::into)))
        };
        let bounds = self.map(
            py,
            &cells,
            is_lenient.then_some([[f64::NAN; 2]; 5]),
            question(is_afterstate, searching)?,
            bounds,
        )?;
        Ok(bounds.into_flattened().into_flattened().into_pyarray(py))
    }

    fn values<'py>(
        &self,
        py: Python<'py>,
        cells: FlatCells,
        is_afterstate: bool,
        searching: Searching,
        is_lenient: bool,
    ) -> PyResult<Array<'py, f64>> {
        let value = |board: &Board, question: Question| self.value(board, question);
        let values =
            self.map(py, &cells, is_lenient.then_some(f64::NAN), question(is_afterstate, searching)?, value)?;
        Ok(values.into_pyarray(py))
    }

    fn move_values<'py>(
        &self,
        py: Python<'py>,
        cells: FlatCells,
        searching: Searching,
        is_lenient: bool,
    ) -> PyResult<Array<'py, f64>> {
        let values = |board: &Board, question: Question| {
            let moves = self.database.moves_of(board, question)?;
            Ok(Move::ALL.map(|direction| moves[direction].unwrap_or(f64::NAN)))
        };
        let values = self.map(py, &cells, is_lenient.then_some([f64::NAN; 4]), question(false, searching)?, values)?;
        Ok(values.into_flattened().into_pyarray(py))
    }

    fn estimates<'py>(
        &self,
        py: Python<'py>,
        cells: FlatCells,
        is_afterstate: bool,
        is_lenient: bool,
    ) -> PyResult<Array<'py, f64>> {
        let estimate = |board: &Board, question: Question| {
            let valuation = self.database.ask(board, question)?.valuation;
            Ok(valuation.value.or(valuation.estimate).unwrap_or(f64::NAN))
        };
        let stored = question(is_afterstate, (None, true))?;
        Ok(self.map(py, &cells, is_lenient.then_some(f64::NAN), stored, estimate)?.into_pyarray(py))
    }

    fn reachability<'py>(&self, py: Python<'py>, cells: FlatCells) -> PyResult<Array<'py, i8>> {
        let code = |board: &Board, _: Question| Ok(self.database.reachability(board)?.code());
        Ok(self.map(py, &cells, None, Question::POSITION, code)?.into_pyarray(py))
    }
}

#[pyclass(frozen, name = "Shelf")]
pub struct PyShelf {
    shelf: database::Shelf,
    rankings: Rankings,
}

#[pymethods]
impl PyShelf {
    #[new]
    fn new(paths: Vec<PathBuf>) -> PyResult<Self> {
        let mut shelf = database::Shelf::default();
        paths.iter().try_for_each(|path| shelf.add(path))?;
        Ok(Self { shelf, rankings: Rankings::new(None)? })
    }

    fn paths(&self) -> Vec<PathBuf> {
        self.shelf.databases.iter().map(|database| database.path().to_owned()).collect()
    }

    fn query(&self, py: Python, text: &str, asking: QueryArguments) -> PyResult<String> {
        let databases = self.shelf.all();
        let board = databases.reader(BoardReader::default()).read(text)?;
        Ok(py.detach(|| asking.row(databases, &board, &self.rankings))?)
    }

    fn review(
        &self,
        py: Python,
        bytes: Vec<u8>,
        name: &str,
        notation: NotationKeywords,
        tolerance: Option<f64>,
    ) -> PyResult<String> {
        let databases = self.shelf.all();
        let review = in_job(py, |job| {
            let replay = databases.read_replay(&bytes, name, notation.reader()?, None)?;
            let tolerance = tolerance.map(|share| share.to_string().parse()).transpose()?.unwrap_or_default();
            let adviser = super::advice::advise;
            let progress = &|done, total| job.progress("moves", done, total);
            let reviewer = Reviewer { question: Question::POSITION, estimator: None, tolerance, adviser, progress };
            databases.review(&replay, &reviewer)
        })?;
        Ok(json(&review))
    }
}
