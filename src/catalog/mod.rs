//! Catalogs: boards in ID order, in shards that are planned by arithmetic and built independently.

mod block;
mod build;
mod census;
mod cost;
mod deep;
mod enumerate;
mod exact;
mod memo;
mod plan;
mod reader;
mod rebuild;
mod selection;
mod walk;

pub use block::Entry;
pub use census::{CatalogInfo, TileCounts, merge_counts};
pub use cost::Forecast;
pub use enumerate::{EnumerateOptions, Enumerated, enumerate, forecast};
pub use plan::{CatalogKind, Request, Run, Shard};
pub use reader::{Catalog, OpenShard, RequestDescription, ShardDescription};
pub use rebuild::rebuild;
pub use selection::Selection;
