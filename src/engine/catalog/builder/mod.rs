//! Builds catalogs.
//!
//! | Step | Files |
//! | --- | --- |
//! | from the options to a share of shards, and its cost | `begun.rs`, `enumerate.rs`, `cost.rs` |
//! | writing those shards | `shards.rs`, `blocks.rs` |
//! | where entries come from | `exact.rs`, `deep.rs`, `memo.rs` |

#[cfg(feature = "cli")]
mod begun;
mod blocks;
mod cost;
mod deep;
mod enumerate;
mod exact;
mod memo;
#[cfg(feature = "cli")]
mod outlook;
mod shards;

#[cfg(feature = "cli")]
pub use begun::continuations;
pub use cost::CatalogForecast;
pub use enumerate::{EnumerateOptions, Enumerated, enumerate};
#[cfg(feature = "cli")]
pub use enumerate::{forecast, outlook, was_dealt_otherwise};
#[cfg(feature = "cli")]
pub use outlook::CatalogOutlook;
pub use shards::rebuild;
