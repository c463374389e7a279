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
mod walk;

pub use block::Entry;
pub use census::{CatalogInfo, Missing, TileCounts, merge_counts};
pub use cost::Forecast;
pub use deep::time_depth_values;
pub use enumerate::{EnumerateOptions, Enumerated, Selection, enumerate, forecast, rebuild};
pub use plan::{CatalogKind, Request, Run, Shard};
pub use reader::{Catalog, OpenShard, RequestDescription, ShardDescription};
