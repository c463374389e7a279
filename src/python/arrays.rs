//! The rules and the ranks, over flat arrays of exponents.

use crate::error::Result;
use crate::game::{Board, LARGE, Move, Size, cells_of};
use crate::notation::{BoardReader, GameChoice, GameFile};
use crate::players::{Dice, Starts};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use rayon::prelude::*;

pub type Cells<'py> = PyReadonlyArray1<'py, u8>;
pub type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// What stands for a large tile in an array, as it does for players.
const LARGE_EXPONENT: u8 = 15;

pub fn boards(size: Size, cells: &Cells) -> PyResult<Vec<Board>> {
    let board =
        |(index, exponents)| Board::new(size, exponents).map_err(|error| error.within(format_args!("board {index}")));
    Ok(cells.as_slice()?.chunks(size.cells()).enumerate().map(board).collect::<Result<_>>()?)
}

pub fn flat<'py>(py: Python<'py>, boards: impl IntoIterator<Item = Board>) -> Array<'py, u8> {
    let mut cells = Vec::new();
    for board in boards {
        cells.extend(
            board.exponents().iter().map(|&exponent| if exponent == LARGE { LARGE_EXPONENT } else { exponent }),
        );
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
    let board =
        BoardReader { size: size.map(str::parse).transpose()?, exponents, ..BoardReader::default() }.read(text)?;
    Ok((board.size().rows(), board.size().columns(), flat(py, [board])))
}

#[pyclass(frozen)]
pub struct Game(pub crate::Game);

impl Game {
    /// In a formation, every 32768 is a large tile.
    fn boards(&self, cells: &Cells) -> PyResult<Vec<Board>> {
        let mut boards = boards(self.0.size(), cells)?;
        for board in &mut boards {
            self.0.check_board(board)?;
            let large = if self.0.options().large_count() > 0 {
                board.cells_where(|exponent| exponent == LARGE_EXPONENT)
            } else {
                0
            };
            cells_of(large).for_each(|cell| board.cells[cell] = LARGE);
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
        let of_board = |board: &Board| {
            Move::ALL.map(|direction| {
                self.0.slide(board, direction).map_or((*board, 0, false), |slide| (slide.afterstate, slide.score, true))
            })
        };
        let slides: Vec<_> = py.detach(|| boards.par_iter().with_min_len(1024).flat_map_iter(of_board).collect());
        let (scores, legal): (Vec<u32>, Vec<bool>) = slides.iter().map(|&(_, score, legal)| (score, legal)).unzip();
        Ok((flat(py, slides.iter().map(|slide| slide.0)), scores.into_pyarray(py), legal.into_pyarray(py)))
    }

    fn spawn<'py>(&self, py: Python<'py>, cells: Cells, seed: u64) -> PyResult<Array<'py, u8>> {
        let (boards, mut dice) = (self.boards(&cells)?, Dice::new(seed, 0));
        Ok(flat(py, py.detach(|| boards.iter().map(|board| dice.spawn(&self.0, board)).collect::<Vec<_>>())))
    }

    fn starts<'py>(&self, py: Python<'py>, count: usize, seed: u64) -> Array<'py, u8> {
        let (starts, mut dice) = (Starts::new(&self.0), Dice::new(seed, 0));
        flat(py, (0..count).map(|_| starts.draw(&mut dice)))
    }

    /// Every position that can follow, its chance, and the index of its afterstate.
    fn successors<'py>(
        &self,
        py: Python<'py>,
        cells: Cells,
    ) -> PyResult<(Array<'py, u8>, Array<'py, f64>, Array<'py, i64>)> {
        let boards = self.boards(&cells)?;
        let all: Vec<_> = py.detach(|| {
            (0..)
                .zip(&boards)
                .flat_map(|(index, board)| self.0.spawns(board).map(move |(next, chance)| (next, chance, index)))
                .collect()
        });
        let (chances, indices): (Vec<f64>, Vec<i64>) = all.iter().map(|&(_, chance, index)| (chance, index)).unzip();
        Ok((flat(py, all.iter().map(|successor| successor.0)), chances.into_pyarray(py), indices.into_pyarray(py)))
    }
}

#[pyclass(frozen)]
pub struct Ranking(crate::Ranking);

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
        let (boards, max_tile) = (boards(self.0.size(), &cells)?, self.0.max_tile());
        let rank = |board: &Board| {
            self.0.rank(board).ok_or_else(|| {
                crate::error::invalid!(
                    "board {board} has no rank: it needs two tiles or more, and none above {max_tile}"
                )
            })
        };
        let halves = py.detach(|| {
            boards
                .iter()
                .map(|board| rank(board).map(|rank| [rank as u64, (rank >> 64) as u64]))
                .collect::<Result<Vec<_>>>()
        })?;
        Ok(halves.into_flattened().into_pyarray(py))
    }

    fn unrank<'py>(&self, py: Python<'py>, halves: PyReadonlyArray1<u64>) -> PyResult<Array<'py, u8>> {
        let ranks: Vec<u128> = halves
            .as_slice()?
            .as_chunks()
            .0
            .iter()
            .map(|&[low, high]| u128::from(high) << 64 | u128::from(low))
            .collect();
        Ok(flat(py, py.detach(|| ranks.into_iter().map(|rank| self.0.unrank(rank)).collect::<Result<Vec<_>>>())?))
    }

    fn id(&self, cells: Cells) -> PyResult<Vec<String>> {
        Ok(boards(self.0.size(), &cells)?
            .iter()
            .map(|board| crate::BoardId::of(board).map(|id| id.to_string()))
            .collect::<Result<_>>()?)
    }
}
