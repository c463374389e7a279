//! Each kind of table: making it, reading it and checking it.
//!
//! `bitmap/`, `lanes/`, `focus/` and `catalog/` each keep a table with what makes it. `run/` is what their drivers
//! stand on, and `solve/`, `verify/` and `whole_game/` are the jobs that users ask for.

pub mod bitmap;
pub mod catalog;
pub mod flow;
pub mod focus;
pub mod lanes;
pub mod open;
mod run;
pub mod solve;
#[cfg(feature = "cli")]
pub mod verify;
#[cfg(feature = "cli")]
pub mod whole_game;
