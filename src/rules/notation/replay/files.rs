//! Replays on disk: one file, or a folder of them.

use super::{Replay, read};
use crate::rules::game::Game;
use crate::rules::notation::{BoardReader, read_small_file};
use crate::sys::error::{AtPath, Result, ensure};
use std::path::{Path, PathBuf};

/// Reads a replay of this game, or each one in a folder. A step against the rules is an error.
pub fn for_each_in(path: &Path, game: &Game, mut visit: impl FnMut(Replay) -> Result<()>) -> Result<()> {
    let paths = if path.is_dir() { visible_files(path)? } else { vec![path.into()] };
    ensure!(!paths.is_empty(), "{} holds no replay", path.display());
    let reader = BoardReader::of_size(game.size());
    let walls = |size| (size == game.size()).then_some(game.options().walls);
    for path in paths {
        let name = path.to_string_lossy();
        let replay = read(&read_small_file(&path)?, &name, &reader, &walls)?;
        game.check_board(&replay.last).map_err(|error| error.within(&name))?;
        ensure!(replay.suits(game), "{name} is of {}, which {game} is not", replay.game_text());
        if let Some(fault) = replay.fault {
            return Err(fault);
        }
        visit(replay)?;
    }
    Ok(())
}

/// In order, and without those that a file manager leaves.
pub fn visible_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder).at(folder)? {
        let entry = entry.at(folder)?;
        let name = entry.file_name();
        let is_hidden = name.to_string_lossy().starts_with('.') || name == "Thumbs.db" || name == "desktop.ini";
        if !is_hidden && entry.path().is_file() {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}
