//! What a solution's files say of themselves.

use super::{Folder, Scale, TableKind, TableWriter, atomic};
use crate::error::Result;
use crate::kernel::Layout;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

pub const SUMMARY: &str = "summary.tbl";

/// What a solve found. Counts are up to the game's symmetries.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Solved {
    /// The value of the start, before any rounding.
    pub value: f64,
    /// The reachable positions that are not won, lost ones included.
    pub positions: u64,
    /// The reachable positions that are not won and have no legal move.
    pub lost: u64,
    /// The afterstates stored.
    pub afterstates: u64,
    /// The greatest tile that play reaches, large tiles aside.
    pub top_tile: u32,
}

/// The description of `solution/summary.tbl`, which is written last.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    #[serde(flatten)]
    pub solved: Solved,
    pub scale: Scale,
    /// The cell in each nibble of a packed board, lowest first.
    pub cells: Vec<u8>,
    /// The nibbles that can occur, as a bit set.
    pub alphabet: u16,
    /// Every layer that play reaches, in ascending order.
    pub layers: Vec<LayerCounts>,
    /// The files of layers, in ascending order.
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LayerCounts {
    pub sum: u32,
    pub positions: u64,
    pub afterstates: u64,
    /// The words that hold the afterstates.
    pub words: u64,
}

/// The layers of one file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Part {
    pub first_sum: u32,
    pub last_sum: u32,
    pub scale: Scale,
}

/// The description of a file of layers. It repeats the summary's packing, so that two solves are never mixed.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PartDescription {
    #[serde(flatten)]
    pub part: Part,
    pub cells: Vec<u8>,
    pub alphabet: u16,
}

impl PartDescription {
    pub fn new(part: &Part, layout: &Layout) -> Self {
        Self { part: *part, cells: layout.cells().to_vec(), alphabet: layout.alphabet() }
    }
}

impl Summary {
    pub fn layers_of(&self, part: &Part) -> impl Iterator<Item = &LayerCounts> {
        self.layers.iter().filter(|layer| (part.first_sum..=part.last_sum).contains(&layer.sum))
    }
}

impl Part {
    pub fn file_name(&self) -> String {
        format!("layers-{:06}-{:06}.tbl", self.first_sum, self.last_sum)
    }
}

impl Folder {
    pub fn solution_path(&self) -> PathBuf {
        self.path.join("solution")
    }

    /// Makes the solution an unfinished one.
    pub fn remove_summary(&self) -> Result<()> {
        atomic::remove_if_there(&self.solution_path().join(SUMMARY))
    }

    pub fn write_summary(&self, summary: &Summary) -> Result<()> {
        TableWriter::create_in(&self.solution_path(), TableKind::Summary, self.fingerprint)?.commit(SUMMARY, summary)
    }
}
