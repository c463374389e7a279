//! The bitmap engine's tables: the value of every afterstate that some game reaches, and of no other.
//!
//! A layer is stored as the solver holds it, a sparse bitmap of packed boards (see `layer/`), with a value for each
//! set bit. So the table also decides reachability, and has exact counts. A played table has the same files,
//! with fewer boards.

#[cfg(feature = "api")]
mod listing;
mod numbers;
mod played;
mod reader;
mod summary;
mod unpacked;
#[cfg(feature = "cli")]
mod upkeep;
pub mod word_block;

pub use played::{Kept, PlayedSummary};
pub use reader::{BitmapTable, layout_hash};
pub use summary::{LayerCounts, PartDescription, Summary};
pub use unpacked::Unpacked;
