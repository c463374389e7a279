//! A database on disk: its folder, its manifest, and the tables of values in it.
//!
//! This is where containers get their meaning. The rest of the crate reads a solution through [`Table`], which each
//! engine implements. `format.rs` alone knows which format versions there are.
//!
//! | Job | Files |
//! | --- | --- |
//! | Checked blocks, atomic writes and the lock | `container/` |
//! | The folder and its game, or one file in its place | `folder`, `manifest`, `pack`, `packing` |
//! | Versions, and opening a file as the right kind | `format` |
//! | What every table has | `table` (the trait), `derived` (positions and moves), `scale`, `encoding` (engine and precision), `part` (its files), `cache` |
//! | Going through a whole table | `listing` (its boards), `upkeep` (checks and copies) |
//! | What a table leaves out, and the bounds that stand in for it | `thinning`, `interval` |
//! | What a solve leaves | `method` and `scratch` while it is unfinished, and then `outcome` |

mod cache;
pub mod container;
mod derived;
mod encoding;
mod folder;
mod format;
mod interval;
#[cfg(feature = "api")]
mod listing;
mod manifest;
pub mod method;
mod outcome;
mod pack;
#[cfg(feature = "api")]
mod packing;
mod part;
mod scale;
pub mod scratch;
mod table;
mod thinning;
#[cfg(feature = "cli")]
mod upkeep;

pub use cache::{BlockCache, Decoded};
pub use encoding::{Encoding, Engine};
pub use folder::{Folder, SUMMARY};
pub use format::{FileKind, encoding_of_any_part, foreign, remove_replaced_parts};
pub use interval::{Interval, MoveIntervals};
#[cfg(feature = "api")]
pub use listing::{Listing, Scan, scan_by_afterstates};
pub use method::{Allowance, Method, unfinished_task};
pub use outcome::{Finding, Outcome, Proven};
pub use pack::Pack;
pub use part::{OpenParts, Part};
pub use scale::{FLOAT_NOISE, Precision, Scale};
pub use scratch::Scratch;
pub use table::{Lookup, MoveLookup, Overview, Side, Solved, Table};
pub use thinning::{Focus, Play, Thinning};
#[cfg(feature = "cli")]
pub use {manifest::Manifest, method::Scope, pack::PackList, upkeep::Upkeep};
