//! An agent written in Python, graded or followed through every board that it can meet.

use super::{arrays, database::PyDatabase, jobs::watched, json};
use crate::engine::flow::Crowd;
use crate::query::analysis::{self, check_policy};
use crate::query::database::BorrowedPolicy;
use crate::sys::control::lock;
use crate::sys::error::{Error, Result, ensure};
use crate::{Board, Game, GradeOptions, Move, Player};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use rand::RngExt;
use std::sync::Mutex;

#[pyfunction]
pub fn grade(
    py: Python,
    database: &PyDatabase,
    policy: Py<PyAny>,
    is_symmetric: bool,
    games: Option<u64>,
    seed: u64,
    progress: Option<Py<PyAny>>,
) -> PyResult<String> {
    let agent = Agent::new(policy, is_symmetric);
    let grade = watched(py, None, None, progress, |control| {
        crate::grade(&database.database, &agent, &GradeOptions { games, seed, control })
    });
    Ok(json(&agent.unless_raised(grade)?))
}

/// Grades the policy of another table.
#[pyfunction]
pub fn grade_table(
    py: Python,
    database: &PyDatabase,
    other: &PyDatabase,
    games: Option<u64>,
    seed: u64,
    progress: Option<Py<PyAny>>,
) -> PyResult<String> {
    let player = BorrowedPolicy::new(&other.database, database.database.game())?;
    let grade = watched(py, None, None, progress, |control| {
        crate::grade(&database.database, &player, &GradeOptions { games, seed, control })
    });
    Ok(json(&grade?))
}

/// Calls `visit(cells, chances)` with the positions of each tile sum, and the chance that a game meets each.
#[pyfunction]
pub fn follow(
    py: Python,
    database: &PyDatabase,
    policy: Py<PyAny>,
    is_symmetric: bool,
    visit: Py<PyAny>,
) -> PyResult<()> {
    let agent = Agent::new(policy, is_symmetric);
    let game = database.database.game();
    let visit_layer = |Crowd { boards, chances }: &Crowd<Board, f64>, _: &[_]| {
        agent.call(|py| {
            let arguments = (arrays::flat(py, boards.iter().copied()), PyArray1::from_slice(py, chances));
            visit.call1(py, arguments).map(drop)
        })
    };
    let followed = watched(py, None, None, None, |control| {
        control.run(|job| analysis::follow(game, &agent, game.first_positions(), job, visit_layer))
    });
    agent.unless_raised(followed)
}

struct Agent {
    /// Takes flat boards, and gives four chances for each.
    policy: Py<PyAny>,
    is_symmetric: bool,
    /// The agent's own exception, to be raised again as it is.
    raised: Mutex<Option<PyErr>>,
}

impl Agent {
    fn new(policy: Py<PyAny>, is_symmetric: bool) -> Self {
        Self { policy, is_symmetric, raised: Mutex::new(None) }
    }

    fn call<T>(&self, call: impl FnOnce(Python) -> PyResult<T>) -> Result<T> {
        Python::attach(call).map_err(|error| {
            *lock(&self.raised) = Some(error);
            Error::invalid("the agent raised an exception")
        })
    }

    fn unless_raised<T>(&self, result: PyResult<T>) -> PyResult<T> {
        lock(&self.raised).take().map_or(result, Err)
    }
}

impl Player for Agent {
    fn choose(&self, game: &Game, position: &Board, seed: u64) -> Result<Move> {
        let chances = self.policy(game, &[*position])?;
        ensure!(chances.len() == 1, "the agent gave {} choices for one position", chances.len());
        check_policy(game, position, &chances[0])?;
        // The chances lie end to end, and the draw falls in one. The last also takes what rounding leaves over.
        let mut draw = crate::rules::game::seeded_dice(seed, 0).random::<f64>();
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
        self.call(|py| {
            let chances = self.policy.bind(py).call1((arrays::flat(py, positions.iter().copied()),))?;
            Ok(chances.extract::<PyReadonlyArray1<f64>>()?.as_slice()?.as_chunks().0.to_vec())
        })
    }

    fn is_symmetric(&self) -> bool {
        self.is_symmetric
    }
}
