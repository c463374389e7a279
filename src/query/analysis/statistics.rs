//! All that `analyze` tells of a solved game.

use super::{perfect, survey};
use crate::query::database::{Database, ValueKind};
use crate::storage::Solved;
use crate::sys::control::Job;
use crate::sys::error::Result;
use schemars::JsonSchema;
use serde::Serialize;

/// Exact statistics of a solved game. Counts are up to symmetry.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Analysis {
    /// The arguments of `solve` that give the game.
    pub game: String,
    /// The cells that can hold a tile.
    pub cells: u32,
    /// The board's width.
    pub columns: usize,
    #[serde(flatten)]
    pub solved: Solved,
    pub value_kind: ValueKind,
    #[serde(flatten)]
    pub survey: survey::Survey,
    #[serde(flatten)]
    pub perfect: perfect::PerfectPlay,
}

pub fn analyze(database: &Database, job: &Job) -> Result<Analysis> {
    let solution = database.finished_table()?;
    solution.require_whole("an analysis")?;
    let (survey, solved) = survey::survey(solution, job)?;
    Ok(Analysis {
        game: database.game_name().into(),
        cells: database.game().options().open_cells().count_ones(),
        columns: database.game().size().columns(),
        solved,
        value_kind: ValueKind::of(solution.scale()),
        perfect: perfect::perfect_play(solution, &survey.positions_by_layer, solved, job)?,
        survey,
    })
}
