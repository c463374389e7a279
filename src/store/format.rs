//! The format versions and the kinds of file. Every file is opened and created through here.
//!
//! A kind of file is written with the version that brought it in, so a database that uses nothing new stays readable
//! by earlier releases. To add a kind of table, give it a [`FileKind`] and a line in [`open_table`].

use super::{Folder, Part, Scale, Table, bitmap::BitmapTable};
use crate::container::{Container, Header, Writer, atomic};
use crate::error::{Error, ErrorKind, Result};
use std::{fmt, path::Path};

/// A version of the layout in schema/format.md.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    One = 1,
}

impl Version {
    /// Fails for a version from a later release.
    pub fn of(number: u64, path: &Path) -> Result<Self> {
        match number {
            1 => Ok(Self::One),
            _ => Err(Error::unsupported(path, format_args!("format version {number}"))),
        }
    }
}

/// What a container holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Summary,
    Layers,
    Shard,
    Request,
    Scratch,
}

impl FileKind {
    const ALL: [Self; 5] = [Self::Summary, Self::Layers, Self::Shard, Self::Request, Self::Scratch];

    fn tag(self) -> [u8; 4] {
        match self {
            Self::Summary => *b"SUMM",
            Self::Layers => *b"LAYR",
            Self::Shard => *b"SHRD",
            Self::Request => *b"REQU",
            Self::Scratch => *b"SCRA",
        }
    }

    fn version(self) -> Version {
        Version::One
    }

    /// Fails for a version or a kind from a later release.
    fn of(header: Header, path: &Path) -> Result<Self> {
        Version::of(header.version.into(), path)?;
        let known = Self::ALL.into_iter().find(|kind| kind.tag() == header.kind);
        known.ok_or_else(|| Error::unsupported(path, format_args!("the table kind `{}`", header.kind.escape_ascii())))
    }

    /// Starts a file of this kind in `directory`, which is somewhere inside the database.
    pub fn create(self, folder: &Folder, directory: &Path) -> Result<Writer> {
        let header = Header { version: self.version() as u32, kind: self.tag(), fingerprint: folder.fingerprint() };
        Writer::create_in(directory, header)
    }

    /// Opens a file that must be of this kind, and of the database's game.
    pub fn open(self, folder: &Folder, path: &Path) -> Result<Container> {
        Container::open(path, folder.access(), |header| {
            let found = Self::of(header, path)?;
            if found != self {
                return Err(Error::damaged(
                    path,
                    format_args!("it is a {found:?} table where a {self:?} table belongs"),
                ));
            }
            check_game(header, folder, path)
        })
    }
}

fn check_game(header: Header, folder: &Folder, path: &Path) -> Result<()> {
    let found = header.fingerprint;
    let wanted = folder.fingerprint();
    if found == wanted {
        return Ok(());
    }
    Err(foreign(path, format_args!("another game (fingerprint {found:016x}, not {wanted:016x})")))
}

/// The error for a sound file in the wrong place. It is somebody's work, so a repair leaves it alone.
pub fn foreign(path: &Path, owner: impl fmt::Display) -> Error {
    Error::invalid(format!("{} belongs to {owner}; move it out of this database", path.display()))
}

/// A database's solution, or `None` if it has no finished one.
pub fn open_table(folder: &Folder) -> Result<Option<Box<dyn Table>>> {
    let path = folder.summary_path();
    if !atomic::exists(&path)? {
        return Ok(None);
    }
    let summary = FileKind::Summary.open(folder, &path)?;
    Ok(Some(Box::new(BitmapTable::open(folder, &summary)?)))
}

/// The scale of the first file of layers that can be read. It outlasts the summary, and is there before it.
pub fn scale_of_any_part(folder: &Folder) -> Result<Option<Scale>> {
    let directory = folder.solution_path();
    for name in atomic::list(&directory)?.iter().filter(|name| Part::is_file_name(name)) {
        match FileKind::Layers.open(folder, &directory.join(name)).and_then(|file| file.description::<Part>()) {
            Ok(part) => return Ok(Some(part.scale)),
            Err(error) if error.kind() == ErrorKind::Io => return Err(error),
            Err(_) => {}
        }
    }
    Ok(None)
}
