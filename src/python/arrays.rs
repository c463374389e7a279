//! The rules and the ranks, over flat arrays of exponents.
//!
//! An array holds its boards one after another, each in reading order. The package gives it its shape.

use super::{
    attempts::{Attempt, attempts},
    jobs::{SMALL_BATCH, watched},
};
use crate::error::{Result, invalid};
use crate::game::{Board, LARGE, Size, cells_of};
use crate::notation::{BoardReader, GameChoice, GameFile};
use crate::players::{Dice, Starts};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use rayon::prelude::*;

pub type Cells<'py> = PyReadonlyArray1<'py, u8>;
pub type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// What stands for a large tile in an array, as it does for players.
const LARGE_EXPONENT: u8 = 15;

/// Fewer boards than this are not worth handing to another thread.
const BOARDS_PER_TASK: usize = 1024;

/// A rank crosses as two numbers of this width, the low one first.
const HALF_BITS: u32 = u64::BITS;

pub fn boards(size: Size, cells: &Cells) -> PyResult<Vec<Board>> {
    let mut boards = Vec::new();
    for (index, exponents) in cells.as_slice()?.chunks(size.cells()).enumerate() {
        boards.push(Board::new(size, exponents).map_err(|error| error.within(format_args!("board {index}")))?);
    }
    Ok(boards)
}

pub fn flat<'py>(py: Python<'py>, boards: impl IntoIterator<Item = Board>) -> Array<'py, u8> {
    let mut cells = Vec::new();
    for board in boards {
        for &exponent in board.exponents() {
            cells.push(if exponent == LARGE { LARGE_EXPONENT } else { exponent });
        }
    }
    cells.into_pyarray(py)
}

#[pyfunction]
pub fn read_board<'py>(
    py: Python<'py>,
    text: &str,
    size: Option<&str>,
    exponents: bool,
) -> PyResult<(usize, usize, Array<'py, u8>)> {
    let size = size.map(str::parse).transpose()?;
    let board = BoardReader { size, exponents, ..BoardReader::default() }.read(text)?;
    Ok((board.size().rows(), board.size().columns(), flat(py, [board])))
}

#[pyclass(frozen)]
pub struct Game(pub crate::Game);

impl Game {
    /// In a formation, every 32768 is a large tile.
    fn boards(&self, cells: &Cells) -> PyResult<Vec<Board>> {
        let mut boards = boards(self.0.size(), cells)?;
        let has_large_tiles = self.0.options().large_count() > 0;
        for board in &mut boards {
            self.0.check_board(board)?;
            if has_large_tiles {
                for cell in cells_of(board.cells_where(|exponent| exponent == LARGE_EXPONENT)) {
                    board.cells[cell] = LARGE;
                }
            }
        }
        Ok(boards)
    }
}

#[pymethods]
impl Game {
    #[new]
    #[allow(clippy::too_many_arguments)]
    fn new(
        name: &str,
        goal: Option<u32>,
        four_chance: Option<f64>,
        budget: Option<usize>,
        walls: Option<String>,
        from: Vec<String>,
        large: Option<usize>,
        extra_sum: Option<u32>,
    ) -> PyResult<Self> {
        let base = crate::store::named_game(name)?;
        let from = from.iter().map(|text| BoardReader::of_size(base.size).read(text)).collect::<Result<_>>()?;
        Ok(Self(GameChoice { goal, four_chance, budget, walls, from, large, extra_sum }.apply_to(base)?))
    }

    #[staticmethod]
    fn from_json(text: &str) -> PyResult<Self> {
        let file: GameFile = serde_json::from_str(text).map_err(|error| crate::Error::invalid(error.to_string()))?;
        Ok(Self(crate::Game::new(file.options()?)?))
    }

    fn to_json(&self) -> String {
        super::json(&GameFile::from(&self.0))
    }

    fn describe(&self) -> (String, String, usize, usize) {
        (self.0.to_string(), self.0.folder_name(), self.0.size().rows(), self.0.size().columns())
    }

    /// For each board and move: the afterstate, the score, and whether the move is legal.
    fn slides<'py>(
        &self,
        py: Python<'py>,
        cells: Cells,
    ) -> PyResult<(Array<'py, u8>, Array<'py, u32>, Array<'py, bool>)> {
        let boards = self.boards(&cells)?;
        let try_moves = |board: &Board| attempts(&self.0, board);
        let tried: Vec<[Attempt; 4]> = if boards.len() <= SMALL_BATCH {
            py.detach(|| boards.iter().map(try_moves).collect::<Result<_>>())?
        } else {
            watched(py, None, Some(u64::MAX), None, |control| {
                control.run(|_| boards.par_iter().with_min_len(BOARDS_PER_TASK).map(try_moves).collect())
            })?
        };
        let tried = tried.as_flattened();
        let afterstates = flat(py, tried.iter().map(|attempt| attempt.afterstate));
        let scores = PyArray1::from_iter(py, tried.iter().map(|attempt| attempt.score));
        let legal = PyArray1::from_iter(py, tried.iter().map(|attempt| attempt.is_legal));
        Ok((afterstates, scores, legal))
    }

    fn spawn<'py>(&self, py: Python<'py>, cells: Cells, seed: u64) -> PyResult<Array<'py, u8>> {
        let boards = self.boards(&cells)?;
        let mut dice = Dice::new(seed, 0);
        let positions: Vec<Board> = py.detach(|| boards.iter().map(|board| dice.spawn(&self.0, board)).collect());
        Ok(flat(py, positions))
    }

    fn starts<'py>(&self, py: Python<'py>, count: usize, seed: u64) -> Array<'py, u8> {
        let starts = Starts::new(&self.0);
        let mut dice = Dice::new(seed, 0);
        flat(py, (0..count).map(|_| starts.draw(&mut dice)))
    }

    /// Every position that can follow, its chance, and the index of its afterstate.
    fn successors<'py>(
        &self,
        py: Python<'py>,
        cells: Cells,
    ) -> PyResult<(Array<'py, u8>, Array<'py, f64>, Array<'py, i64>)> {
        let boards = self.boards(&cells)?;
        let mut positions = Vec::new();
        let mut chances = Vec::new();
        let mut indices = Vec::new();
        py.detach(|| {
            for (index, afterstate) in boards.iter().enumerate() {
                for (position, chance) in self.0.spawns(afterstate) {
                    positions.push(position);
                    chances.push(chance);
                    indices.push(index as i64);
                }
            }
        });
        Ok((flat(py, positions), chances.into_pyarray(py), indices.into_pyarray(py)))
    }
}

#[pyclass(frozen)]
pub struct Ranking(crate::Ranking);

impl Ranking {
    fn rank_halves(&self, board: &Board) -> Result<[u64; 2]> {
        let Some(rank) = self.0.rank(board) else {
            let max_tile = self.0.max_tile();
            return Err(invalid!("board {board} has no rank: it needs two tiles or more, and none above {max_tile}"));
        };
        Ok([rank as u64, (rank >> HALF_BITS) as u64])
    }
}

fn join_halves([low, high]: [u64; 2]) -> u128 {
    u128::from(high) << HALF_BITS | u128::from(low)
}

#[pymethods]
impl Ranking {
    #[new]
    fn new(size: &str, max_tile: Option<u32>) -> PyResult<Self> {
        Ok(Self(crate::Ranking::with_optional_max_tile(size.parse()?, max_tile)?))
    }

    fn describe(&self) -> (usize, usize, u128) {
        (self.0.size().rows(), self.0.size().columns(), self.0.count())
    }

    /// Each rank's low 64 bits, and then its high ones.
    fn rank<'py>(&self, py: Python<'py>, cells: Cells) -> PyResult<Array<'py, u64>> {
        let boards = boards(self.0.size(), &cells)?;
        let halves: Result<Vec<_>> = py.detach(|| boards.iter().map(|board| self.rank_halves(board)).collect());
        Ok(halves?.into_flattened().into_pyarray(py))
    }

    fn unrank<'py>(&self, py: Python<'py>, halves: PyReadonlyArray1<u64>) -> PyResult<Array<'py, u8>> {
        let (pairs, _) = halves.as_slice()?.as_chunks();
        let ranks: Vec<u128> = pairs.iter().copied().map(join_halves).collect();
        let boards: Result<Vec<_>> = py.detach(|| ranks.into_iter().map(|rank| self.0.unrank(rank)).collect());
        Ok(flat(py, boards?))
    }

    fn id(&self, cells: Cells) -> PyResult<Vec<String>> {
        let mut ids = Vec::new();
        for board in boards(self.0.size(), &cells)? {
            ids.push(crate::BoardId::of(&board)?.to_string());
        }
        Ok(ids)
    }
}
