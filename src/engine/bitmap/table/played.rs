//! A played table: the afterstates of every move from the positions that good play meets, and no others.
//!
//! Its files are those of a bitmap table, whichever engine found its values. What it holds is reachable, and of a
//! board that it lacks it says nothing.

use super::{BitmapTable, LayerCounts, layout_hash};
use crate::rules::kernel::Layout;
use crate::storage::container::Container;
use crate::storage::{FileKind, Folder, Overview, Part, SUMMARY, Scale, Solved, Table, Thinning};
use crate::sys::error::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The description of a played table's `solution/summary.tbl`, which is written last.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PlayedSummary {
    /// The value of the start.
    value: f64,
    /// What the solve counted of the whole game. Null if it used lanes.
    solved: Option<Solved>,
    /// The threshold of the lane engine, if that found the values.
    threshold: Option<u8>,
    /// The most error that computing one layer in 32 bits adds to those above it.
    error_per_layer: f64,
    scale: Scale,
    thinning: Thinning,
    /// The share of best-play games whose every position has all its moves in the table.
    share_inside: f64,
    /// The cell in each nibble of a packed board, lowest first.
    cells: Vec<u8>,
    /// The nibbles that can occur, as a bit set.
    alphabet: u16,
    /// Every layer of the whole table, in ascending order, with what is kept of it.
    layers: Vec<LayerCounts>,
    /// The files of layers, in ascending order.
    parts: Vec<Part>,
}

/// What was kept of a whole table so far.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Kept {
    pub layers: Vec<LayerCounts>,
    pub parts: Vec<Part>,
    /// The share of best-play games that meet a position whose moves are not all kept.
    pub share_leaving: f64,
}

impl PlayedSummary {
    pub fn new(whole: &dyn Table, thinning: Thinning, layout: &Layout, kept: Kept) -> Self {
        Self {
            value: whole.start_value(),
            // A solve has no counts of a lane table at this point, and must write the same bytes.
            solved: whole.solved().filter(|_| whole.encoding().threshold.is_none()),
            threshold: whole.encoding().threshold,
            error_per_layer: whole.error_per_layer(),
            scale: whole.scale(),
            thinning,
            share_inside: (1.0 - kept.share_leaving).max(0.0),
            cells: layout.cells().to_vec(),
            alphabet: layout.alphabet(),
            layers: kept.layers,
            parts: kept.parts,
        }
    }

    /// Marks the table as finished. Every part must be durable first.
    pub fn write(&self, folder: &Folder) -> Result<()> {
        FileKind::PlayedSummary.create(folder, &folder.solution_path())?.commit(SUMMARY, self)
    }
}

impl BitmapTable {
    pub fn open_played(folder: &Folder, summary_file: &Container) -> Result<Self> {
        let summary: PlayedSummary = summary_file.description()?;
        let overview = Overview {
            folder: folder.clone(),
            scale: summary.scale,
            threshold: summary.threshold,
            layout: Some(layout_hash(&summary.cells, summary.alphabet)),
            thinning: summary.thinning,
            error_per_layer: summary.error_per_layer,
            start_value: summary.value,
            solved: summary.solved,
            share_inside: Some(summary.share_inside),
            layer_values: summary.layers.iter().map(|layer| layer.afterstates).collect(),
            sums: summary.layers.iter().map(|layer| layer.sum).collect(),
            parts: summary.parts,
        };
        Self::new(overview, summary.layers, &summary.cells, summary.alphabet, summary_file)
    }
}
