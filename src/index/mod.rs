//! Protoboards, board IDs, rank and unrank.

mod id;
pub mod protoboard;
mod ranking;

pub use id::BoardId;
pub use ranking::Ranking;
