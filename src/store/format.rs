//! The format versions and the kinds of file. Every file is opened and created through here.
//!
//! A kind of file is written with the version that brought it in, so a database that uses nothing new stays readable
//! by earlier releases. To add a kind of table, give it a [`FileKind`] and a line in [`open_table`].

use super::{
    Encoding, Folder, Packing, Part, Table,
    bitmap::BitmapTable,
    lanes::{LanePartDescription, LaneTable},
};
use crate::container::{Container, Header, Writer, atomic};
use crate::error::{Error, ErrorKind, Result};
use std::{fmt, path::Path};

/// A version of the layout in schema/format.md.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    One = 1,
    /// Adds the lane engine's tables.
    Two = 2,
}

impl Version {
    /// Fails for a version from a later release.
    pub fn of(number: u64, path: &Path) -> Result<Self> {
        match number {
            1 => Ok(Self::One),
            2 => Ok(Self::Two),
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
    LaneSummary,
    Lanes,
}

impl FileKind {
    const ALL: [Self; 7] =
        [Self::Summary, Self::Layers, Self::Shard, Self::Request, Self::Scratch, Self::LaneSummary, Self::Lanes];

    fn tag(self) -> [u8; 4] {
        match self {
            Self::Summary => *b"SUMM",
            Self::Layers => *b"LAYR",
            Self::Shard => *b"SHRD",
            Self::Request => *b"REQU",
            Self::Scratch => *b"SCRA",
            Self::LaneSummary => *b"LSUM",
            Self::Lanes => *b"LANE",
        }
    }

    fn version(self) -> Version {
        match self {
            Self::Summary | Self::Layers | Self::Shard | Self::Request | Self::Scratch => Version::One,
            Self::LaneSummary | Self::Lanes => Version::Two,
        }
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
        Ok(Self::open_one_of(&[self], folder, path)?.1)
    }

    fn open_one_of(kinds: &[Self], folder: &Folder, path: &Path) -> Result<(Self, Container)> {
        let mut found = kinds[0];
        let file = Container::open(path, folder.access(), |header| {
            found = Self::of(header, path)?;
            if !kinds.contains(&found) {
                return Err(Error::damaged(
                    path,
                    format_args!("it is a {found:?} table where a {:?} table belongs", kinds[0]),
                ));
            }
            check_game(header, folder, path)
        })?;
        Ok((found, file))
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
    Ok(Some(match FileKind::open_one_of(&[FileKind::Summary, FileKind::LaneSummary], folder, &path)? {
        (FileKind::LaneSummary, summary) => Box::new(LaneTable::open(folder, summary)?),
        (_, summary) => Box::new(BitmapTable::open(folder, &summary)?),
    }))
}

/// The encoding of the first file of layers that can be read, for a folder whose summary is unwritten or lost.
pub fn encoding_of_any_part(folder: &Folder) -> Result<Option<Encoding>> {
    let directory = folder.solution_path();
    for name in atomic::list(&directory)?.iter().filter(|name| Part::is_file_name(name)) {
        match encoding_of_part(folder, &directory.join(name)) {
            Ok(encoding) => return Ok(Some(encoding)),
            Err(error) if error.kind() == ErrorKind::Io => return Err(error),
            Err(_) => {}
        }
    }
    Ok(None)
}

fn encoding_of_part(folder: &Folder, path: &Path) -> Result<Encoding> {
    let (kind, file) = FileKind::open_one_of(&[FileKind::Layers, FileKind::Lanes], folder, path)?;
    let packing = match kind {
        FileKind::Lanes => Packing::Lanes { threshold: file.description::<LanePartDescription>()?.threshold },
        _ => Packing::Bitmap,
    };
    Ok(Encoding { precision: file.description::<Part>()?.scale.precision, packing })
}
