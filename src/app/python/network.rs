//! A network's estimates over arrays.

use super::{
    arrays::{self, Array, FlatCells},
    game::PyGame,
    jobs::for_each_board,
    json,
};
use crate::play::depth::{Expectimax, check_depth};
use crate::query::database::EvalRow;
use crate::{Board, Move};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use std::path::PathBuf;

#[pyclass(frozen, name = "Network")]
pub struct PyNetwork(pub crate::Network);

#[pymethods]
impl PyNetwork {
    #[new]
    fn new(name: PathBuf) -> PyResult<Self> {
        Ok(Self(crate::Network::named(&name)?))
    }

    fn game(&self) -> PyGame {
        PyGame(self.0.game().clone())
    }

    fn info(&self) -> String {
        let mut info = serde_json::json!(self.0.description());
        info["fingerprint"] = self.0.fingerprint().to_string().into();
        json(&info)
    }

    fn evaluate(&self, py: Python, cells: FlatCells) -> PyResult<Vec<String>> {
        let boards = arrays::boards_of(self.0.game(), &cells)?;
        let row = |board: &Board, is_over: &dyn Fn() -> bool| {
            Ok(json(&EvalRow::new(self.0.game(), board, None, Some(&self.0), false, is_over)?))
        };
        for_each_board(py, &boards, false, row)
    }

    fn afterstate_values<'py>(&self, py: Python<'py>, cells: FlatCells) -> PyResult<Array<'py, f64>> {
        let boards = arrays::boards_of(self.0.game(), &cells)?;
        let values: Vec<f64> = py.detach(|| boards.iter().map(|board| self.0.estimate(board)).collect());
        Ok(values.into_pyarray(py))
    }

    fn move_values<'py>(&self, py: Python<'py>, cells: FlatCells, depth: u32) -> PyResult<Array<'py, f64>> {
        check_depth(depth)?;
        let boards = arrays::boards_of(self.0.game(), &cells)?;
        let values = |board: &Board, is_over: &dyn Fn() -> bool| {
            let moves = Expectimax::new(self.0.game(), is_over).with_leaves(Some(&self.0)).moves(board, depth);
            Ok(Move::ALL.map(|direction| moves[direction].unwrap_or(f64::NAN)))
        };
        Ok(for_each_board(py, &boards, depth == 1, values)?.into_flattened().into_pyarray(py))
    }
}
