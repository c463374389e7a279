//! A layer in memory: a sparse bitmap of packed boards, how one is collected, and how values are found in it.

mod collector;
mod hashed_set;
mod indexed;
mod numbering;
mod space;
mod sweep;
mod table;
mod trie;
mod values;
mod words;

pub use collector::Collector;
pub use indexed::IndexedLayer;
pub use numbering::Numbering;
use space::{Prefixes, Space};
pub use sweep::Sweeper;
pub use table::{Finder, MISSING, Slot, WordTable, home, next};
pub use words::{Layer, Piece, Word, cut, share};

fn check_layer_memory(job: &crate::control::Job, sum: u32, bytes: u64) -> crate::error::Result<()> {
    job.check_memory(bytes, format_args!("layer {sum}, which may not be the widest,"))
}
