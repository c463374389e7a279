//! The columns of an export, and of a search in Python. Every format has them in one order: the first, the numbers,
//! the last, the moves and the measures.

use super::{Finder, FoundRow};
use crate::rules::game::{Game, Move};
use crate::rules::index::Ranking;
use crate::storage::Interval;

pub const FIRST_COLUMNS: [&str; 5] = ["board", "rank", "t", "sum", "reachability"];
const VALUE_COLUMNS: [&str; 5] = ["value", "left", "right", "up", "down"];
pub const LAST_COLUMNS: [&str; 5] = ["id", "global_id", "local_id", "class_size", "value_kind"];

const MOVE_COLUMNS: [&str; 2] = ["best", "other_best"];
const MEASURE_COLUMNS: [&str; 2] = ["gap", "visits"];

/// These follow the values, and only for a thin table. Each pair is filled just where the table leaves that value out.
pub const BOUND_COLUMNS: [&str; 10] = [
    "lower",
    "upper",
    "left_lower",
    "left_upper",
    "right_lower",
    "right_upper",
    "up_lower",
    "up_upper",
    "down_lower",
    "down_upper",
];

/// In the order of [`BOUND_COLUMNS`].
pub fn bound_cells(value: Option<Interval>, moves: [Option<Interval>; 4]) -> [Option<f64>; 10] {
    std::array::from_fn(|column| {
        let interval = if column < 2 { value } else { moves[column / 2 - 1] };
        Some(<[f64; 2]>::from(interval?.unsettled()?)[column % 2])
    })
}

/// What the columns of an export depend on.
pub struct ColumnSet<'a> {
    pub game: &'a Game,
    pub ranking: &'a Ranking,
    /// The names of the columns that hold values and bounds.
    pub numbers: Vec<&'static str>,
    pub moves: &'static [&'static str],
    pub measures: &'static [&'static str],
}

impl<'a> ColumnSet<'a> {
    pub fn new(finder: &'a Finder) -> Self {
        let database = finder.database;
        let bounds: &[&str] = if database.is_thin() { &BOUND_COLUMNS } else { &[] };
        Self {
            game: database.game(),
            ranking: finder.ranking(),
            numbers: [&VALUE_COLUMNS[..], bounds].concat(),
            moves: &MOVE_COLUMNS[..1 + usize::from(finder.rival.is_some())],
            measures: &MEASURE_COLUMNS[..1 + usize::from(finder.follows_play)],
        }
    }

    /// Whether some ranks pass 64 bits, so that the typed formats must write them all as text.
    pub fn has_wide_ranks(&self) -> bool {
        self.ranking.count() > u64::MAX.into()
    }

    pub fn rank_text(&self, row: &FoundRow) -> Option<String> {
        self.ranking.rank(&row.board).map(|rank| rank.to_string())
    }

    pub fn numbers_of(&self, row: &FoundRow) -> impl Iterator<Item = Option<f64>> {
        (0..self.numbers.len()).map(|column| number(row, column))
    }

    pub fn moves_of(&self, row: &FoundRow) -> impl Iterator<Item = Option<&'static str>> {
        self.moves.iter().map(|name| move_name(row, name))
    }

    pub fn measures_of(&self, row: &FoundRow) -> impl Iterator<Item = Option<f64>> {
        self.measures.iter().map(|name| measure(row, name))
    }
}

/// `column` is one of [`ColumnSet::moves`].
pub fn move_name(row: &FoundRow, column: &str) -> Option<&'static str> {
    let direction = if column == MOVE_COLUMNS[0] { row.found.best() } else { row.other_best };
    direction.map(Move::name)
}

/// `column` is one of [`ColumnSet::measures`].
pub fn measure(row: &FoundRow, column: &str) -> Option<f64> {
    if column == MEASURE_COLUMNS[0] { row.found.gap()?.settled() } else { row.visits }
}

/// `column` is a place in [`ColumnSet::numbers`].
#[inline]
pub fn number(row: &FoundRow, column: usize) -> Option<f64> {
    let found = &row.found;
    match column.checked_sub(VALUE_COLUMNS.len()) {
        None if column == 0 => found.value?.settled(),
        None => found.moves.0[column - 1]?.settled(),
        Some(bound) => bound_cells(found.value, found.moves.0)[bound],
    }
}
