//! Exact statistics of solved games, and players and replays measured against perfect play.
//!
//! Every sum of chances has a fixed order, so no figure depends on the threads.

#[cfg(feature = "cli")]
pub mod bounds;
#[cfg(feature = "cli")]
pub mod charts;
#[cfg(feature = "cli")]
pub mod errors;
mod follow;
#[cfg(feature = "cli")]
mod fours;
mod grade;
#[cfg(feature = "cli")]
mod perfect;
#[cfg(feature = "cli")]
pub mod report;
#[cfg(feature = "api")]
pub mod review;
#[cfg(feature = "cli")]
mod statistics;
#[cfg(feature = "cli")]
mod survey;
mod tally;

#[cfg(feature = "api")]
pub use follow::Pursuit;
#[cfg(feature = "python")]
pub use follow::{check_policy, follow};
pub use grade::{Costly, Grade, GradeOptions, Stage, grade};
#[cfg(feature = "cli")]
pub use statistics::{Analysis, analyze};
#[cfg(feature = "cli")]
pub use tally::GradeTally;
