//! A database on disk: its folder, its manifest, and the tables of values in it.
//!
//! This is where containers get their meaning. The rest of the crate reads a solution only through [`Table`], so it
//! does not know how one is encoded, and `format.rs` alone knows which format versions there are.

pub mod bitmap;
mod folder;
mod format;
mod manifest;
mod named_game;
mod part;
mod scale;
mod table;

pub use folder::Folder;
pub use format::{FileKind, foreign, open_table, scale_of_any_part};
pub use manifest::Manifest;
pub use named_game::named_game;
pub use part::Part;
pub use scale::{Precision, Scale};
pub use table::{Listing, Lookup, MoveLookup, Side, Solved, Table};
