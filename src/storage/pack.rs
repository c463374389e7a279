//! A whole database as one file, which is read in place.
//!
//! It is a list of the database's files, and then those files end to end, just as they were. Each keeps its own
//! checksums, and the list is a container too, so every byte is still covered.

use super::{FileKind, manifest};
use crate::rules::game::Game;
use crate::storage::container::{ByteSource, Window, bytes::Cursor};
use crate::sys::error::{AtPath, Error, Result, invalid};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    fmt,
    fs::File,
    io::{self, Read},
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

pub const MAGIC: [u8; 8] = *b"tb2048pk";

/// The magic number, and the length of the list.
const PREAMBLE_BYTES: u64 = 16;

/// The description of a pack's list.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PackList {
    /// What `manifest.json` holds.
    pub manifest: serde_json::Value,
    /// In the order that they follow the list.
    pub files: Vec<Member>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Member {
    /// Its path in the database, with `/` between folders.
    pub name: String,
    pub bytes: u64,
}

/// An open pack. Its files have the paths that they would have if it were their folder.
pub struct Pack {
    source: Arc<dyn ByteSource>,
    members: BTreeMap<PathBuf, Range<u64>>,
}

impl fmt::Debug for Pack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pack").finish_non_exhaustive()
    }
}

impl Pack {
    pub fn is_at(path: &Path) -> bool {
        let mut start = [0; MAGIC.len()];
        // Opening a pipe would wait for its writer.
        path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == MAGIC
    }

    pub fn open(source: Arc<dyn ByteSource>, path: &Path) -> Result<(Self, Game)> {
        let preamble = source.read(0..PREAMBLE_BYTES.min(source.length())).at(path)?;
        let Some(after_magic) = preamble.strip_prefix(&MAGIC) else {
            return Err(invalid!("{} does not start like a packed table", path.display()));
        };
        let wrong_length = || Error::damaged(path, "it is cut short, or has bytes added");
        let list_end = Cursor(after_magic).u64().and_then(|length| length.checked_add(PREAMBLE_BYTES));
        let list_end = list_end.filter(|&end| end <= source.length()).ok_or_else(wrong_length)?;
        let list = FileKind::open_alone(
            &[FileKind::Pack],
            Box::new(Window::new(source.clone(), PREAMBLE_BYTES..list_end)),
            path,
        )?;
        let PackList { manifest, files } = list.description()?;
        let game = manifest::game_of(manifest, path)?;

        let mut members = BTreeMap::new();
        let mut end = list_end;
        for Member { name, bytes } in files {
            let start = end;
            end = end.checked_add(bytes).ok_or_else(wrong_length)?;
            members.insert(path.join(name), start..end);
        }
        if end != source.length() {
            return Err(wrong_length());
        }
        Ok((Self { source: source.clone(), members }, game))
    }

    pub fn member(&self, path: &Path) -> io::Result<Box<dyn ByteSource>> {
        let range = self.members.get(path).ok_or(io::ErrorKind::NotFound)?;
        Ok(Box::new(Window::new(self.source.clone(), range.clone())))
    }

    /// Whether a file, or a folder of some, is there.
    pub fn has(&self, path: &Path) -> bool {
        self.under(path).next().is_some()
    }

    /// The names in a folder, in order.
    pub fn list(&self, folder: &Path) -> Vec<String> {
        let first_name = |rest: &Path| Some(rest.iter().next()?.to_string_lossy().into_owned());
        let mut names: Vec<String> = self.under(folder).filter_map(first_name).collect();
        names.dedup();
        names
    }

    /// The rest of each path that starts with this one.
    fn under<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.members.range(path.to_path_buf()..).map_while(move |(member, _)| member.strip_prefix(path).ok())
    }
}
