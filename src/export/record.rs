//! One row of an export. Every format has these columns, in this order.

use crate::game::{Board, Reachability};
use crate::index::Ranking;
use crate::store::{Interval, MoveIntervals};

/// Before these come `board`, `rank`, `t`, `sum` and `reachability`.
const VALUE_COLUMNS: [&str; 5] = ["value", "left", "right", "up", "down"];

/// These come last, and only for a thin table. Each pair is filled just where the table leaves that value out.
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
pub struct Shape<'a> {
    pub ranking: &'a Ranking,
    /// The names of the last columns, which hold numbers.
    pub numbers: Vec<&'static str>,
}

impl<'a> Shape<'a> {
    pub fn new(ranking: &'a Ranking, is_thin: bool) -> Self {
        let bounds: &[&str] = if is_thin { &BOUND_COLUMNS } else { &[] };
        Self { ranking, numbers: [&VALUE_COLUMNS[..], bounds].concat() }
    }

    /// Whether some ranks pass 64 bits, so that the typed formats must write them all as text.
    pub fn has_wide_ranks(&self) -> bool {
        self.ranking.count() > u64::MAX.into()
    }
}

pub struct Record {
    pub board: Board,
    pub rank: Option<u128>,
    pub reachability: Reachability,
    pub value: Option<Interval>,
    pub moves: MoveIntervals,
}

impl Record {
    /// In the order of [`Shape::numbers`].
    pub fn numbers(&self, shape: &Shape) -> impl Iterator<Item = Option<f64>> {
        let values = [self.value].into_iter().chain(self.moves.0).map(|interval| interval?.settled());
        let bounds = std::iter::once_with(|| bound_cells(self.value, self.moves.0)).flatten();
        values.chain(bounds).take(shape.numbers.len())
    }

    pub fn rank_text(&self) -> Option<String> {
        self.rank.map(|rank| rank.to_string())
    }
}
