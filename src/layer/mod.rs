//! A layer in memory: a sparse bitmap of packed boards, how one is collected, and how values are found in it.

mod collector;
mod numbering;
mod sweep;
mod table;
mod words;

pub use collector::{Collector, Staging};
pub use numbering::Numbering;
pub use sweep::{Sweeper, Worker};
pub use table::{Finder, IndexedLayer, MISSING, Slot, WordTable};
pub use words::{Layer, Piece, Word, cut};
