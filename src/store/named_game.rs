//! What the name of a game stands for. It is here, above the notations, because a database's folder can be one.

use super::{Folder, Pack};
use crate::error::{Result, invalid};
use crate::game::{GameOptions, formation};
use crate::notation::{decode, read_small_file};
use std::path::Path;

/// The options of a size, a formation, a game file, or the game of a database.
pub fn named_game(name: &str) -> Result<GameOptions> {
    let path = Path::new(name);
    let is_size = name.chars().all(|mark| mark.is_ascii_digit() || "xX×".contains(mark));
    match GameOptions::formation(name) {
        Some(formation) => Ok(formation),
        None if Pack::is_at(path) => Ok(Folder::open(path)?.game().options().clone()),
        None if path.is_file() => {
            GameOptions::from_toml(&decode(&read_small_file(path)?)).map_err(|error| error.within(name))
        }
        None if is_size && name.contains(['x', 'X', '×']) => name.parse().map(GameOptions::new),
        None if path.is_dir() => Ok(Folder::open(path)?.game().options().clone()),
        None => Err(invalid!(
            "`{name}` is no game: give a size such as 3x3, a formation ({}), or a TOML file that exists",
            formation::NAMES.join(", ")
        )),
    }
}
