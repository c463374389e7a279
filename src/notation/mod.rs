//! Boards, games and replays, to and from text.

mod board;
mod choice;
mod game_file;
mod grid;
#[cfg(feature = "cli")]
mod lines;
#[cfg(feature = "cli")]
mod list;
#[cfg(feature = "cli")]
pub mod replay;
#[cfg(feature = "cli")]
pub mod screenshot;

pub use board::{BoardReader, Notation, csv_form, drawing};
pub use choice::GameChoice;
pub use game_file::GameFile;
#[cfg(feature = "cli")]
pub use list::{BoardList, Item};

use crate::error::{AtPath, Result, ensure};
use std::{io::Read, path::Path};

pub const MAX_FILE_BYTES: u64 = 64 << 20;

pub fn check_file_size(path: &Path, bytes: u64) -> Result<()> {
    ensure!(bytes <= MAX_FILE_BYTES, "{} is over the limit of 64 MiB", path.display());
    Ok(())
}

/// Reads a game file, a manifest, a replay or the like.
pub fn read_small_file(path: &Path) -> Result<Vec<u8>> {
    let file = std::fs::File::open(path).at(path)?;
    check_file_size(path, file.metadata().at(path)?.len())?;
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).at(path)?;
    check_file_size(path, bytes.len() as u64).map(|()| bytes)
}

/// Reads a number whose digits may be grouped in threes by commas, or anyhow by underscores.
pub fn whole_number<T: std::str::FromStr>(text: &str) -> Option<T> {
    let text = text.trim();
    text.split(',').skip(1).all(|group| group.len() == 3).then(|| text.replace([',', '_'], "").parse().ok())?
}

/// A user's text as a CSV cell that no spreadsheet runs as a formula.
pub fn spreadsheet_text(text: &str) -> String {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number;
    if is_formula { format!("'{text}") } else { text.into() }
}

/// UTF-8 or UTF-16 by the byte-order mark, else UTF-8 if it is that, else Windows-1252, which takes in Latin-1.
pub fn decode(bytes: &[u8]) -> String {
    let encoding = if std::str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    encoding.decode(bytes).0.into()
}

/// The start of a user's text, on one line, for a message.
fn excerpt(text: &str) -> String {
    let shown: String = text.chars().take(60).map(|mark| if mark.is_control() { ' ' } else { mark }).collect();
    if text.chars().nth(60).is_some() { shown + "…" } else { shown }
}
