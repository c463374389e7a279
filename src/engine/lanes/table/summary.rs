//! What a lane table's files say of themselves, in JSON. schema/ describes the same types.

use super::pairs;
use crate::engine::lanes::model::{Atlas, Family};
use crate::rules::kernel::bundles::MOST_BUNDLE_LANES;
use crate::storage::{FileKind, Folder, Part, SUMMARY, Scale, Thinning};
use crate::sys::error::Result;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// What differs between the kinds of lane table.
#[derive(Clone, Copy)]
pub struct LaneForm {
    pub summary: FileKind,
    pub layers: FileKind,
    pub most_bundle_lanes: u64,
    /// Whether it says what games reach, and has no values.
    pub is_reach: bool,
}

impl LaneForm {
    /// Version 2.
    pub const PLAIN: Self =
        Self { summary: FileKind::LaneSummary, layers: FileKind::Lanes, most_bundle_lanes: 1, is_reach: false };
    pub const BUNDLED: Self = Self {
        summary: FileKind::BundledSummary,
        layers: FileKind::BundledLanes,
        most_bundle_lanes: MOST_BUNDLE_LANES as u64,
        is_reach: false,
    };
    pub const REACH: Self =
        Self { summary: FileKind::ReachSummary, layers: FileKind::ReachLayers, is_reach: true, ..Self::BUNDLED };

    pub fn directory(self, folder: &Folder) -> PathBuf {
        if self.is_reach { folder.solution_path().join("reach") } else { folder.solution_path() }
    }

    /// Marks a table as finished, and writes the index of these families' rows with its summary.
    pub fn write_summary(
        self,
        summary: &impl Serialize,
        folder: &Folder,
        atlas: &Atlas,
        families: &[Family],
    ) -> Result<()> {
        let mut writer = self.summary.create(folder, &self.directory(folder))?;
        for side_by_side in families.chunks(4 * rayon::current_num_threads()) {
            let indexes: Vec<_> = side_by_side.par_iter().map(|&family| pairs::encode_index(atlas, family)).collect();
            indexes.iter().try_for_each(|blocks| writer.append(blocks))?;
        }
        writer.commit(SUMMARY, summary)
    }
}

/// The description of a lane table's `solution/summary.tbl`, which is written last.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LaneSummary {
    /// The value of the start.
    pub value: f64,
    pub scale: Scale,
    /// The least exponent of a big tile.
    pub threshold: u8,
    /// For each course, its cells in the order that a skeleton lists them.
    pub courses: Vec<Vec<u8>>,
    /// A hash of where each value lies. The summary and its files must agree on it. Early tables have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layout: Option<u64>,
    /// The most error that computing one layer in 32 bits adds to those above it.
    pub error_per_layer: f64,
    /// Every tile sum that a position or an afterstate can have, in ascending order.
    pub layers: Vec<LaneLayer>,
    /// The files of layers, in ascending order.
    pub parts: Vec<Part>,
    #[serde(default, skip_serializing_if = "Thinning::is_whole")]
    pub thinning: Thinning,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct LaneLayer {
    pub sum: u32,
    /// The values stored.
    pub values: u64,
}

/// The description of a file of lanes. It repeats the summary's threshold and layout, so that two solves are never mixed.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LanePartDescription {
    #[serde(flatten)]
    pub part: Part,
    pub threshold: u8,
    /// A hash of where each value lies. The summary and its files must agree on it. Early tables have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layout: Option<u64>,
    #[serde(default, skip_serializing_if = "Thinning::is_whole")]
    pub thinning: Thinning,
}
