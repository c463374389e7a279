//! Boards, games and replays, to and from text.

mod board;
mod game_file;
mod grid;

pub use board::{BoardReader, Notation, csv_form, drawing};
pub use game_file::GameFile;

use crate::error::{AtPath, Result, ensure};
use std::{io::Read, path::Path};

pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// Reads a game file, a manifest, a replay or the like.
pub fn read_small_file(path: &Path) -> Result<Vec<u8>> {
    let file = std::fs::File::open(path).at(path)?;
    let check = |bytes: u64| {
        ensure!(bytes <= MAX_FILE_BYTES, "{} is over the limit of 64 MiB", path.display());
        Ok(())
    };
    check(file.metadata().at(path)?.len())?;
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).at(path)?;
    check(bytes.len() as u64).map(|()| bytes)
}
