//! A tablebase for the game 2048: board IDs, reachability and exact expectimax values.
//!
//! | To | Use |
//! | --- | --- |
//! | describe a game | [`Game`], [`GameOptions`], [`Board`], [`BoardReader`] |
//! | build a database | [`solve`], [`solve_with`], [`solve_focused`], [`enumerate`], under a [`Control`] |
//! | ask it | [`Database`] |
//! | name and number boards | [`BoardId`], [`Ranking`] |
//! | do without a database | [`evaluate`], [`estimate`] with a [`Network`], [`Prover`] |
//! | write and measure a player | [`Player`], [`play`], [`grade`] |
//!
//! ```
//! use tb2048::{Database, Game, GameOptions, Move, SolveOptions};
//!
//! let mut options = GameOptions::new("2x3".parse()?);
//! options.goal = Some(64);
//! let folder = tempfile::tempdir()?;
//! let solved = tb2048::solve(&Game::new(options)?, folder.path(), &SolveOptions::default())?;
//! assert!((solved.value - 0.939264).abs() < 1e-6);
//!
//! let answer = Database::open(folder.path())?.query(&"4 8 8 / 2 8 16".parse()?)?;
//! assert_eq!(answer.valuation.best, Some(Move::Right));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Results serialize with the command line's JSON fields. Their `JsonSchema` implementations only generate the schemas,
//! and are not part of the API.
//!
//! The default feature `cli` builds the `tb2048` binary, with its server, exports and training. A program that uses
//! the library needs none of that, and can set `default-features = false`.

#[cfg(any(feature = "cli", all(feature = "api", target_family = "wasm")))]
mod app;
mod engine;
mod play;
mod query;
mod rules;
mod storage;
mod sys;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use app::cli;
pub use engine::catalog::builder::{EnumerateOptions, Enumerated, enumerate};
pub use engine::catalog::table::{Selection, TileCounts};
pub use engine::solve::{FocusOptions, SolveOptions, solve, solve_focused, solve_with};
pub use play::depth::{estimate, evaluate};
pub use play::ntuple::Network;
pub use play::players::{PlayOptions, Played, Player, Reached, ScoreBin, play};
pub use query::analysis::{Costly, Grade, GradeOptions, Stage, grade};
pub use query::database::{
    Answer, BoundedAnswer, BoundedValuation, Database, Info, SolutionInfo, Source, Valuation, ValueKind,
};
pub use rules::game::{Board, Game, GameOptions, Move, Moves, Reachability, RuleSet, Size, Slide};
pub use rules::index::{BoardId, Ranking};
pub use rules::notation::{BoardReader, Notation};
pub use rules::reach::{Proof, Prover};
pub use storage::{Engine, Interval, Outcome, Precision, Proven, Solved};
pub use sys::control::{Control, Event};
pub use sys::error::{Error, ErrorKind, Result};
