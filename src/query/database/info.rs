//! What a database holds and what it lacks, found from its files' descriptions alone.

use super::{Database, ValueKind};
use crate::engine::catalog::table::{Catalog, CatalogInfo, TileCounts, needs_solution, solve_task};
use crate::storage::{Finding, Precision, Solved, Table, Thinning};
use crate::sys::error::Result;
use schemars::JsonSchema;
use serde::Serialize;
use std::cmp::Reverse;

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
    /// The solution, once it is finished. It is `None` for a table that has no counts.
    #[serde(skip)]
    pub solution: Option<SolutionInfo>,
    /// The finished solution of any engine.
    #[serde(flatten)]
    pub(crate) table: Option<TableInfo>,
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

/// A finished solution of any engine.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TableInfo {
    #[serde(flatten)]
    pub finding: Finding,
    /// What the values measure.
    pub value_kind: ValueKind,
    /// The bits of a stored value.
    pub precision: Precision,
    /// The most that storing, and computing in 32 bits, have changed a value. A focused table's bounds include it.
    pub error_bound: f64,
    /// The number of tile sums that have a layer.
    pub layers: usize,
    /// The values stored. A lane table has more than play reaches.
    pub stored_values: u64,
    /// The solution's size on disk.
    pub bytes: u64,
    /// What a thin or focused table leaves out.
    #[serde(default, skip_serializing_if = "Thinning::is_whole")]
    pub thinning: Thinning,
    /// For a played table, the share of best-play games that stay inside it to the end. Ties are broken at random.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub share_inside: Option<f64>,
}

impl TableInfo {
    pub(crate) fn of(table: &dyn Table) -> Result<Self> {
        let scale = table.scale();
        let part_bytes: u64 = table.parts().iter().map(|part| table.file_bytes(part)).sum::<Result<_>>()?;
        Ok(Self {
            finding: Finding::of(table),
            value_kind: ValueKind::of(scale),
            precision: scale.precision,
            error_bound: table.error_bound(),
            layers: table.sums().len(),
            stored_values: table.stored_values(),
            bytes: part_bytes + table.index_bytes() + table.other_files()?.iter().map(|(_, bytes)| bytes).sum::<u64>(),
            thinning: table.thinning(),
            share_inside: table.share_inside(),
        })
    }

    fn with_counts(&self, solved: Solved) -> SolutionInfo {
        let Self { value_kind, precision, error_bound, layers, bytes, .. } = *self;
        SolutionInfo { solved, value_kind, precision, error_bound, layers, bytes }
    }
}

impl Database {
    /// The counts, the sizes, and whatever is missing. It opens every file, and reads no block.
    pub fn info(&self) -> Result<Info> {
        let table = self.table().map(TableInfo::of).transpose()?;
        let solved = self.table().and_then(|table| table.solved());
        let catalogs: Vec<CatalogInfo> = self.catalogs().iter().map(Catalog::info).collect::<Result<_>>()?;
        let lacks_solution = self.table().is_none() && needs_solution(&self.folder, self.catalogs());
        let is_whole = |catalog: &CatalogInfo| catalog.missing.is_empty() && catalog.shards > 0;
        Ok(Info {
            game: self.game_name().into(),
            fingerprint: format!("{:016x}", self.folder.fingerprint()),
            complete: !lacks_solution && catalogs.iter().all(is_whole),
            solution: table.as_ref().zip(solved).map(|(table, solved)| table.with_counts(solved)),
            table,
            unfinished_solve: lacks_solution.then(|| solve_task(&self.folder, self.catalogs()).command_line()),
            tiles: most_settled_counts(&catalogs),
            catalogs,
        })
    }
}

/// For each t, the counts of the catalog that settles the most boards.
fn most_settled_counts(catalogs: &[CatalogInfo]) -> Vec<TileCounts> {
    let mut tiles: Vec<TileCounts> = catalogs.iter().flat_map(|catalog| catalog.tiles.clone()).collect();
    tiles.sort_by_key(|counts| (counts.t, Reverse(counts.boards - counts.open)));
    tiles.dedup_by_key(|counts| counts.t);
    tiles
}
