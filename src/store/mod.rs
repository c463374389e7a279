//! A database on disk: its folder, its manifest, and the tables of values in it.
//!
//! This is where containers get their meaning. The rest of the crate reads a solution only through [`Table`], so it
//! does not know how one is encoded, and `format.rs` alone knows which format versions there are.
//!
//! | Job | Files |
//! | --- | --- |
//! | The folder and its game | `folder`, `manifest`, `named_game` |
//! | Versions, and opening a file as the right kind | `format` |
//! | What every table has | `table` (the trait), `scale`, `encoding`, `part` (its files), `cache` |
//! | Each engine's own encoding | `bitmap/`, `lanes/` |

pub mod bitmap;
mod cache;
mod encoding;
mod folder;
mod format;
pub mod lanes;
mod manifest;
mod named_game;
mod part;
mod scale;
mod table;

pub use encoding::{Encoding, Engine};
pub use folder::Folder;
pub use format::{FileKind, encoding_of_any_part, foreign, open_table};
pub use manifest::Manifest;
pub use named_game::named_game;
pub use part::Part;
pub use scale::{Precision, Scale};
pub use table::{Listing, Lookup, MoveLookup, Side, Solved, Table};
