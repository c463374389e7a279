//! Files: the container, its blocks and checksums, the manifest, and atomic writes.

pub mod atomic;
mod bytes;
mod container;
#[cfg(test)]
pub mod faults;
mod manifest;
pub mod mapping;
mod named_game;
mod scale;
mod solution;
mod summary;
mod unpacked;
pub mod word_block;
mod writer;

pub use container::{Table, TableKind, foreign};
pub use manifest::{Folder, Manifest};
pub use named_game::named_game;
pub use scale::{Precision, Scale};
pub use solution::Solution;
pub use summary::{LayerCounts, Part, PartDescription, Solved, Summary};
pub use unpacked::Unpacked;
pub use writer::{Block, TableWriter};

/// The version of the byte layout in schema/format.md.
pub const FORMAT_VERSION: u32 = 1;
