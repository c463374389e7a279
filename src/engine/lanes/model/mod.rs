//! The lane engine's model of a game: every order of the big tiles at once.
//!
//! A board is split at a threshold. Its **skeleton** is its small tiles, with a *slot* for each big one. Its **lane**
//! is the order of the big tiles in those slots. The afterstates with one tile sum and one multiset of big tiles are a
//! **group**: a dense matrix, with a **row** for each skeleton and a column for each lane. Boards in one row slide and
//! spawn alike, so the rules are worked out once a row, and the values are moved as vectors.
//!
//! Nothing is ever left out on a guess. A board is missing only if no game can give its skeleton (`census.rs`,
//! `closure.rs`), or no sequence of merges its tiles (`plan.rs`). So every value is exact, but a stored board may be
//! unreachable.
//!
//! | Job | Files |
//! | --- | --- |
//! | Split a board, and slide its skeleton | `geometry`, `skeleton` |
//! | Number the lanes, and map them to each other | `multiset`, `bundling`, `orders`, `merges`, `passage` |
//! | Say which groups and rows there are | `plan`, `census`, `closure`, `rows`, `group` |
//! | Say who works them, when, and where they lie | `owners`, `schedule`, `store` |
//! | Work out the rules once a row, and keep all of that | `edges`, `atlas` |
//! | Compute the values | `sweep`, `work`, `task`, `offers`, `views`, `arithmetic` |
//! | Find the boards that games reach | `reach/` |
//! | Choose the threshold | `cost` |

mod arithmetic;
mod atlas;
mod bundling;
mod census;
mod closure;
mod cost;
mod edges;
mod geometry;
mod group;
mod merges;
mod multiset;
mod offers;
mod orders;
mod owners;
mod passage;
mod plan;
pub mod reach;
mod rows;
mod schedule;
mod skeleton;
mod store;
mod sweep;
mod task;
mod views;
mod work;

pub use crate::rules::kernel::bundles::PADDING;
pub use arithmetic::Averaging;
pub use atlas::Atlas;
pub use bundling::Bundling;
pub use cost::{Design, DesignSize};
pub use geometry::Geometry;
#[cfg(feature = "cli")]
pub use geometry::THRESHOLDS;
pub use group::{Arrays, Group, LayerMap, LayerMaps, RowCounts};
pub use multiset::Multiset;
pub use owners::Owners;
pub use plan::Plan;
pub use rows::Family;
#[cfg(feature = "cli")]
pub use schedule::Overhead;
pub use schedule::{Schedule, Shift};
pub use skeleton::Skeleton;
pub use store::GroupStore;
pub use sweep::{Blank, LaneSweeper, Left};
