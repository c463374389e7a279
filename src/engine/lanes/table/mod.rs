//! The lane engine's tables: a value for every afterstate that is not proved unreachable.
//!
//! A file has one run of values for each layer: the first rows of its groups, cut into blocks of equal length. No board
//! is stored. A list of the layer's groups and an index of each family's rows turn a board into its place.

mod groups;
mod layout;
#[cfg(feature = "api")]
mod listing;
mod pairs;
mod reach;
mod reader;
mod summary;
#[cfg(feature = "cli")]
mod upkeep;
mod values;

pub use layout::layout_hash;
pub use pairs::encode_groups;
pub use reach::{ReachPartDescription, ReachSummary, ReachTable, append_marks, read_marks};
pub use reader::LaneTable;
pub use summary::{LaneForm, LaneLayer, LanePartDescription, LaneSummary};
pub use values::{Joined, Narrowing, append_values, read_values};
