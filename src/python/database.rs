//! Values over arrays, and grading an agent written in Python.
//!
//! Lookups release the GIL, and keep working in a forked process.

use super::{
    arrays::{self, Array, Cells},
    jobs::{SMALL_BATCH, watched},
    json,
};
use crate::analysis::check_policy;
use crate::control::lock;
use crate::database::{DEFAULT_SEARCH_EFFORT, Databases, Question, Rankings};
use crate::error::{Error, Result, ensure};
use crate::{Board, Game, GradeOptions, Move, Player};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use rayon::prelude::*;
use std::{path::PathBuf, sync::Mutex};

#[pyclass(frozen)]
pub struct Database {
    database: crate::Database,
    rankings: Rankings,
}

impl Database {
    fn value(&self, board: &Board, is_afterstate: bool) -> Result<f64> {
        // The best move's value is cheaper than a whole answer.
        if !is_afterstate
            && !self.database.is_thin()
            && let Some(value) = self.database.moves_of(board)?.greatest()
        {
            return Ok(value);
        }
        let question = Question { is_afterstate, ..Question::POSITION };
        self.database.ask(board, question)?.valuation.value.ok_or_else(|| self.database.only_bounds(board))
    }

    /// Applies `value` to each board, on every core if there are many.
    fn map<T: Send>(
        &self,
        py: Python,
        cells: &Cells,
        value: impl Fn(&Board) -> Result<T> + Sync + Send,
    ) -> PyResult<Vec<T>> {
        let boards = arrays::boards(self.database.game().size(), cells)?;
        if boards.len() <= SMALL_BATCH {
            return Ok(py.detach(|| boards.iter().map(value).collect::<Result<_>>())?);
        }
        watched(py, None, Some(u64::MAX), None, |control| {
            control.run(|job| {
                self.database.prepare_for(boards.len())?;
                boards.par_iter().map(|board| job.check_stop().and_then(|()| value(board))).collect()
            })
        })
    }
}

#[pymethods]
impl Database {
    #[new]
    fn new(path: PathBuf) -> PyResult<Self> {
        Ok(Self { database: crate::Database::open(path)?, rankings: Rankings::new(None)? })
    }

    fn game(&self) -> arrays::Game {
        arrays::Game(self.database.game().clone())
    }

    fn preload(&self, py: Python) -> PyResult<()> {
        watched(py, None, None, None, |control| self.database.preload(&control))
    }

    fn info(&self, py: Python) -> PyResult<String> {
        Ok(json(&py.detach(|| self.database.info())?))
    }

    fn query(&self, py: Python, cells: Cells, is_afterstate: bool, takes_bounds: bool) -> PyResult<Vec<String>> {
        let databases = Databases(std::slice::from_ref(&self.database));
        let question = Question { is_afterstate, ..Question::POSITION };
        self.map(py, &cells, |board| {
            let row = databases.row(board, question, &self.rankings)?;
            let is_wanted = takes_bounds || row.verdict.answer.valuation.is_exact();
            if is_wanted { Ok(json(&row)) } else { Err(self.database.only_bounds(board)) }
        })
    }

    /// For each board, the two bounds of its value and then those of each move.
    fn bounds<'py>(
        &self,
        py: Python<'py>,
        cells: Cells,
        is_afterstate: bool,
        effort: Option<usize>,
    ) -> PyResult<Array<'py, f64>> {
        let question =
            Question { is_afterstate, effort: effort.unwrap_or(DEFAULT_SEARCH_EFFORT), ..Question::POSITION };
        let bounds = |board: &Board| {
            let valuation = self.database.ask(board, question)?.valuation;
            let [left, right, up, down] = Move::ALL.map(|direction| valuation.move_interval(direction));
            Ok([Some(valuation.interval()), left, right, up, down]
                .map(|interval| interval.map_or([f64::NAN; 2], Into::into)))
        };
        Ok(self.map(py, &cells, bounds)?.into_flattened().into_flattened().into_pyarray(py))
    }

    fn values<'py>(&self, py: Python<'py>, cells: Cells, is_afterstate: bool) -> PyResult<Array<'py, f64>> {
        let values = self.map(py, &cells, |board| self.value(board, is_afterstate))?;
        Ok(values.into_pyarray(py))
    }

    fn move_values<'py>(&self, py: Python<'py>, cells: Cells) -> PyResult<Array<'py, f64>> {
        let values = |board: &Board| {
            let moves = self.database.moves_of(board)?;
            Ok(Move::ALL.map(|direction| moves[direction].unwrap_or(f64::NAN)))
        };
        Ok(self.map(py, &cells, values)?.into_flattened().into_pyarray(py))
    }

    fn grade(
        &self,
        py: Python,
        policy: Py<PyAny>,
        is_symmetric: bool,
        games: Option<u64>,
        seed: u64,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<String> {
        let agent = Agent { policy, is_symmetric, raised: Mutex::new(None) };
        let grade = watched(py, None, None, progress, |control| {
            crate::grade(&self.database, &agent, &GradeOptions { games, seed, control })
        });
        if let Some(exception) = lock(&agent.raised).take() {
            return Err(exception);
        }
        Ok(json(&grade?))
    }
}

struct Agent {
    /// Takes flat boards, and gives four chances for each.
    policy: Py<PyAny>,
    is_symmetric: bool,
    /// The agent's own exception, to be raised again as it is.
    raised: Mutex<Option<PyErr>>,
}

impl Player for Agent {
    fn choose(&self, game: &Game, position: &Board, seed: u64) -> Result<Move> {
        let chances = self.policy(game, &[*position])?;
        ensure!(chances.len() == 1, "the agent gave {} choices for one position", chances.len());
        check_policy(game, position, &chances[0])?;
        // The chances lie end to end, and the draw falls in one. The last also takes what rounding leaves over.
        let mut draw = crate::players::Dice::new(seed, 0).unit();
        let mut chosen = Move::Left;
        for (direction, chance) in Move::ALL.into_iter().zip(chances[0]) {
            if chance > 0.0 && draw >= 0.0 {
                chosen = direction;
                draw -= chance;
            }
        }
        Ok(chosen)
    }

    fn policy(&self, _: &Game, positions: &[Board]) -> Result<Vec<[f64; 4]>> {
        let call = |py: Python| -> PyResult<Vec<[f64; 4]>> {
            let chances = self.policy.bind(py).call1((arrays::flat(py, positions.iter().copied()),))?;
            Ok(chances.extract::<PyReadonlyArray1<f64>>()?.as_slice()?.as_chunks().0.to_vec())
        };
        Python::attach(call).map_err(|error| {
            *lock(&self.raised) = Some(error);
            Error::invalid("the agent raised an exception")
        })
    }

    fn is_symmetric(&self) -> bool {
        self.is_symmetric
    }
}
