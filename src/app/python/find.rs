//! Searches of a database, as columns.

use super::{database::PyDatabase, jobs::watched};
use crate::query::find::{Filter, FindOptions, Finder, FoundRow, Pick, Preference, columns::ColumnSet};
use crate::rules::notation::csv_form;
use crate::sys::control::Job;
use crate::sys::error::{Error, Result};
use numpy::IntoPyArray;
use pyo3::{prelude::*, types::PyDict};
use serde::de::DeserializeOwned;

/// A row's share of the columns here, and of their copies in Python.
const BYTES_PER_ROW: u64 = 800;

#[derive(Default)]
struct Columns {
    boards: Vec<String>,
    ranks: Vec<Option<String>>,
    tiles: Vec<u8>,
    sums: Vec<u32>,
    reachability: Vec<i8>,
    numbers: Vec<(&'static str, Vec<f64>)>,
    ids: Vec<Option<String>>,
    class_sizes: Vec<u8>,
    kinds: Vec<&'static str>,
    moves: Vec<(&'static str, Vec<Option<&'static str>>)>,
    measures: Vec<(&'static str, Vec<f64>)>,
}

fn named_columns<T>(names: &[&'static str]) -> Vec<(&'static str, Vec<T>)> {
    names.iter().map(|&name| (name, Vec::new())).collect()
}

fn push_cells<T>(columns: &mut [(&str, Vec<T>)], cells: impl Iterator<Item = T>) {
    columns.iter_mut().zip(cells).for_each(|((_, column), cell)| column.push(cell));
}

impl Columns {
    fn new(shape: &ColumnSet) -> Self {
        let [numbers, measures] = [&shape.numbers, shape.measures].map(named_columns);
        Self { numbers, moves: named_columns(shape.moves), measures, ..Self::default() }
    }

    fn push(&mut self, shape: &ColumnSet, row: &FoundRow) {
        self.boards.push(csv_form(&row.board));
        self.ranks.push(shape.rank_text(row));
        self.tiles.push(row.board.tile_count() as u8);
        self.sums.push(row.board.tile_sum());
        self.reachability.push(row.found.reachability.code());
        push_cells(&mut self.numbers, shape.numbers_of(row).map(|number| number.unwrap_or(f64::NAN)));
        self.ids.push(row.id().map(|id| id.to_string()));
        self.class_sizes.push(row.class_size);
        self.kinds.push(row.found.kind.name());
        push_cells(&mut self.moves, shape.moves_of(row));
        push_cells(&mut self.measures, shape.measures_of(row).map(|measure| measure.unwrap_or(f64::NAN)));
    }

    fn into_dict(self, py: Python) -> PyResult<Bound<PyDict>> {
        let columns = PyDict::new(py);
        columns.set_item("board", self.boards)?;
        columns.set_item("rank", self.ranks)?;
        columns.set_item("t", self.tiles.into_pyarray(py))?;
        columns.set_item("sum", self.sums.into_pyarray(py))?;
        columns.set_item("reachability", self.reachability.into_pyarray(py))?;
        for (name, column) in self.numbers {
            columns.set_item(name, column.into_pyarray(py))?;
        }
        columns.set_item("id", self.ids)?;
        columns.set_item("class_size", self.class_sizes.into_pyarray(py))?;
        columns.set_item("value_kind", self.kinds)?;
        for (name, column) in self.moves {
            columns.set_item(name, column)?;
        }
        for (name, column) in self.measures {
            columns.set_item(name, column.into_pyarray(py))?;
        }
        Ok(columns)
    }
}

/// The filter as JSON, whether to take one board of each class, the table to differ from, and a function for warnings.
#[derive(FromPyObject)]
pub struct FindArguments(String, bool, Option<Py<PyDatabase>>, Py<PyAny>);

impl FindArguments {
    fn run<T: Send>(
        self,
        py: Python,
        database: &PyDatabase,
        pick: Pick,
        with_visits: bool,
        work: impl FnOnce(&Finder, &Job) -> Result<T> + Send,
    ) -> PyResult<T> {
        let Self(filter, by_classes, other, warn) = self;
        let filter: Filter = from_json(&filter)?;
        let differs_from = other.as_ref().map(|other| &other.get().database);
        let options = FindOptions { preference: Preference::Catalog, pick, by_classes, with_visits, differs_from };
        watched(py, None, None, Some(warn), |control| {
            control.run(|job| work(&Finder::new(&database.database, &filter, options, job)?, job))
        })
    }
}

fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    let invalid = |error: serde_json::Error| Error::invalid(error.to_string());
    // A value, unlike a text, gives errors with no line and column.
    serde_json::from_value(serde_json::from_str(text).map_err(invalid)?).map_err(invalid)
}

/// `by` is JSON.
#[pyfunction]
pub fn find<'py>(
    py: Python<'py>,
    database: &PyDatabase,
    search: FindArguments,
    counts: [Option<u64>; 3],
    by: &str,
    with_visits: bool,
) -> PyResult<Bound<'py, PyDict>> {
    let [top, bottom, limit] = counts;
    let pick = Pick::of(top, bottom, limit, from_json(by)?)?;
    let columns = search.run(py, database, pick, with_visits, |finder, job| {
        let shape = ColumnSet::new(finder);
        let mut columns = Columns::new(&shape);
        finder.list(&mut |rows| {
            rows.iter().for_each(|row| columns.push(&shape, row));
            job.check_memory(BYTES_PER_ROW * columns.boards.len() as u64, "listing so many boards")
        })?;
        Ok(columns)
    })?;
    columns.into_dict(py)
}

/// `key` is JSON.
#[pyfunction]
pub fn count_by(
    py: Python,
    database: &PyDatabase,
    search: FindArguments,
    key: &str,
) -> PyResult<Vec<(Option<u32>, u64)>> {
    let key = from_json(key)?;
    let counts = search.run(py, database, Pick::ALL, false, |finder, _| finder.count_by(key))?;
    Ok(counts.into_iter().map(|count| (count.key, count.count)).collect())
}
