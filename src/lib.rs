//! x
#![allow(dead_code, unused_imports)]
mod control;
mod error;
mod game;
mod index;
mod kernel;
mod layer;
mod notation;
mod solve;
mod store;
mod units;

pub use control::{Control, Event};
pub use error::{Error, ErrorKind, Result};
pub use game::{Board, Game, GameOptions, Move, Moves, Reachability, Size, Slide};
pub use index::{BoardId, Ranking};
pub use notation::{BoardReader, Notation};
pub use solve::{SolveOptions, solve};
pub use store::{Precision, solution::Solved};
