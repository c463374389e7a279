//! x
#![allow(dead_code, unused_imports)]
mod catalog;
#[doc(hidden)]
pub mod cli;
mod control;
mod database;
mod depth;
mod error;
mod game;
mod index;
mod kernel;
mod layer;
mod notation;
mod reach;
mod solve;
mod store;
mod units;
mod verify;

pub use catalog::{CatalogInfo, EnumerateOptions, Enumerated, Forecast, Selection, TileCounts, enumerate, forecast};
pub use control::{Control, Event};
pub use database::{Answer, Database, Info, SolutionInfo, Source, Valuation, ValueKind};
pub use depth::evaluate;
pub use error::{Error, ErrorKind, Result};
pub use game::{Board, Game, GameOptions, Move, Moves, Reachability, Size, Slide};
pub use index::{BoardId, Ranking};
pub use notation::{BoardReader, Notation};
pub use reach::{Proof, Prover};
pub use solve::{SolveOptions, solve};
pub use store::{Precision, solution::Solved};
pub use verify::{Verified, VerifyOptions, verify};
