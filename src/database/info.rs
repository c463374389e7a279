use super::{Database, ValueKind};
use crate::catalog::{CatalogInfo, TileCounts};
use crate::error::Result;
use crate::store::{Precision, Solved};
use schemars::JsonSchema;
use serde::Serialize;

/// What a database holds.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Info {
    /// The arguments of `solve` that give the game.
    pub game: String,
    /// The game's fingerprint, in hex.
    pub fingerprint: String,
    /// Whether everything that was asked for is built.
    pub complete: bool,
    /// The solution, once it is finished.
    #[serde(flatten)]
    pub solution: Option<SolutionInfo>,
    /// The command that finishes a solve that was begun.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unfinished_solve: Option<String>,
    /// For each t, the counts of the catalog that settles the most boards.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tiles: Vec<TileCounts>,
    /// Each catalog.
    pub(crate) catalogs: Vec<CatalogInfo>,
}

/// A finished solution.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct SolutionInfo {
    /// What the solve found.
    #[serde(flatten)]
    pub solved: Solved,
    /// What the values measure.
    pub value_kind: ValueKind,
    /// The bits of a stored value.
    pub precision: Precision,
    /// The most that storing has changed a value.
    pub error_bound: f64,
    /// The number of tile sums that play reaches.
    pub layers: usize,
    /// The solution's size on disk.
    pub bytes: u64,
}

impl Database {
    /// The counts, the sizes, and whatever is missing. It opens every file, and reads no block.
    pub fn info(&self) -> Result<Info> {
        let solution = self.solution.as_ref().map(|solution| -> Result<SolutionInfo> {
            let (summary, scale) = (&solution.summary, solution.scale());
            Ok(SolutionInfo {
                solved: summary.solved,
                value_kind: ValueKind::of(scale, None),
                precision: scale.precision,
                error_bound: scale.error_bound(),
                layers: summary.layers.len(),
                bytes: summary
                    .parts
                    .iter()
                    .map(|part| Ok(solution.open_part(part)?.file_bytes()))
                    .sum::<Result<u64>>()?,
            })
        });
        let catalogs = self.catalogs.iter().map(|catalog| catalog.info()).collect::<Result<Vec<_>>>()?;
        let mut tiles: Vec<TileCounts> = catalogs.iter().flat_map(|catalog| catalog.tiles.clone()).collect();
        tiles.sort_by_key(|counts| (counts.t, std::cmp::Reverse(counts.boards - counts.open)));
        tiles.dedup_by_key(|counts| counts.t);
        let unfinished_solve = (self.solution.is_none() && self.folder.needs_solution(&self.catalogs))
            .then(|| self.folder.solve_command());
        Ok(Info {
            game: self.game_name.clone(),
            fingerprint: format!("{:016x}", self.folder.fingerprint),
            complete: unfinished_solve.is_none()
                && catalogs.iter().all(|catalog| catalog.missing.is_empty() && catalog.shards > 0),
            solution: solution.transpose()?,
            unfinished_solve,
            tiles,
            catalogs,
        })
    }
}

impl crate::store::Folder {
    /// Whether a solve was asked for here.
    pub fn needs_solution(&self, catalogs: &[crate::catalog::Catalog]) -> bool {
        self.solution_path().exists()
            || catalogs.is_empty()
            || catalogs.iter().any(|catalog| catalog.kind().depth.is_none())
    }
}
