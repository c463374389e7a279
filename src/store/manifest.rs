//! A database's folder, and the manifest that names its game.

use super::{FORMAT_VERSION, atomic};
use crate::error::{AtPath, Error, ErrorKind, Result, ensure, invalid};
use crate::game::Game;
use crate::notation::{GameFile, read_small_file};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{
    fs,
    path::{Path, PathBuf},
};

const MANIFEST: &str = "manifest.json";
const RESTORE: &str = "restore it, or copy it from any database of the same game";

/// The file that makes a folder a database. It is written once.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Manifest {
    format_version: u32,
    /// The hash of the game's canonical text, in 16 hex digits.
    fingerprint: String,
    game: GameFile,
}

/// A folder whose manifest has been read.
#[derive(Clone, Debug)]
pub struct Folder {
    pub path: PathBuf,
    pub game: Game,
    pub fingerprint: u64,
}

impl Folder {
    pub fn is_database(path: &Path) -> bool {
        path.join(MANIFEST).exists()
    }

    pub fn open(path: &Path) -> Result<Self> {
        if !Self::is_database(path) {
            return Err(no_database(path));
        }
        let file = path.join(MANIFEST);
        let damaged = |reason: &dyn std::fmt::Display| {
            Error::new(ErrorKind::Damaged, format!("{} is damaged: {reason}; {RESTORE}", file.display()))
        };
        let json: serde_json::Value =
            serde_json::from_slice(&read_small_file(&file)?).map_err(|error| damaged(&error))?;
        if let Some(version) = json["format_version"].as_u64().filter(|&version| version != u64::from(FORMAT_VERSION)) {
            return Err(Error::unsupported(&file, format_args!("format version {version}")));
        }
        if let Some(option) =
            json["game"].as_object().and_then(|game| game.keys().find(|key| !GameFile::KEYS.contains(&key.as_str())))
        {
            return Err(Error::unsupported(&file, format_args!("the game option `{option}`")));
        }
        let manifest: Manifest = serde_json::from_value(json).map_err(|error| damaged(&error))?;
        let game = manifest.game.options().and_then(Game::new).map_err(|error| damaged(&error))?;
        if manifest.fingerprint != format!("{:016x}", game.fingerprint()) {
            return Err(damaged(&"its fingerprint is not that of its game"));
        }
        Ok(Self { path: path.into(), fingerprint: game.fingerprint(), game })
    }

    /// The folder that a build of `game` would use, if nothing there is in the way. Writes nothing.
    pub fn for_build(path: &Path, game: &Game) -> Result<Self> {
        ensure!(!path.is_file(), "{} is a file; choose a folder with -o", path.display());
        // Listed first: a task that starts beside us writes its manifest before anything else.
        let stranger = atomic::list(path)?.into_iter().find(|name| !atomic::is_temporary(name));
        if Self::is_database(path) {
            let found = Self::open(path)?;
            let (path, difference) = (path.display(), found.game.difference(game));
            ensure!(
                found.game == *game,
                "{path} holds another game, {}: {difference}; choose another folder with -o",
                found.game
            );
        } else if let Some(name) = stranger {
            return Err(invalid!(
                "{} holds files, such as {name}, but no {MANIFEST}; choose a new or empty folder with -o",
                path.display()
            ));
        }
        Ok(Self { path: path.into(), game: game.clone(), fingerprint: game.fingerprint() })
    }

    /// Writes the manifest unless it is there.
    pub fn create(&self) -> Result<()> {
        if !Self::is_database(&self.path) {
            let manifest = Manifest {
                format_version: FORMAT_VERSION,
                fingerprint: format!("{:016x}", self.fingerprint),
                game: GameFile::from(&self.game),
            };
            let text = serde_json::to_string_pretty(&manifest).expect("a manifest is plain data") + "\n";
            atomic::write(&self.path.join(MANIFEST), text.as_bytes())?;
        }
        Self::for_build(&self.path, &self.game).map(drop)
    }

    /// Turns a second solve away until the returned file is dropped. Where locks do not work, two solves write the
    /// same bytes under the same names.
    pub fn lock_for_solving(&self) -> Result<fs::File> {
        let path = self.path.join(MANIFEST);
        let file = fs::File::open(&path).at(&path)?;
        let busy = matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
        ensure!(!busy, "another solve is running in {}; wait for it to end", self.path.display());
        Ok(file)
    }

    /// The bytes that can still be written here.
    pub fn free_disk(&self) -> u64 {
        #[cfg(test)]
        if let Some(free) = super::faults::free_disk(&self.path) {
            return free;
        }
        let mut places = self.path.ancestors().chain([Path::new(".")]);
        places.find_map(|place| fs4::available_space(place).ok()).unwrap_or(u64::MAX)
    }

    /// The folder as one word of a shell command.
    pub fn quoted(&self) -> String {
        let path = self.path.to_string_lossy();
        shlex::try_quote(&path).map_or_else(|_| path.to_string(), Into::into)
    }

    /// The GAME argument and flags of a command that builds this game. A database stands for its own game.
    pub fn game_arguments(&self) -> String {
        self.game.arguments().unwrap_or_else(|| self.quoted())
    }

    pub fn solve_command(&self) -> String {
        format!("tb2048 solve {} -o {}", self.game_arguments(), self.quoted())
    }
}

fn no_database(path: &Path) -> Error {
    let (names, with_extension) = (atomic::list(path).unwrap_or_default(), path.with_added_extension("tb"));
    let inner: Vec<&str> =
        names.iter().filter(|name| Folder::is_database(&path.join(name))).map(String::as_str).collect();
    let advice = if Folder::is_database(&with_extension) {
        format!("did you mean {}?", with_extension.display())
    } else if let Err(error) = fs::metadata(path).at(path) {
        return error;
    } else if !inner.is_empty() {
        format!("name one of those inside it: {}", inner.join(", "))
    } else if names.iter().any(|name| name == "solution" || name.starts_with("catalog-")) {
        RESTORE.into()
    } else {
        "`tb2048 solve` or `tb2048 enumerate` makes one".into()
    };
    invalid!("{} is no database: it has no {MANIFEST}; {advice}", path.display())
}
