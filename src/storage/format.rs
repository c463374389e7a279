//! The format versions and the kinds of file. Every file is opened and created through here.
//!
//! A kind of file is written with the version that brought it in, so a database that uses nothing new stays readable
//! by earlier releases. To add a kind of table, give it a [`FileKind`] and a line in `open_table`.

use super::{Encoding, Folder, Part, Scale, Table, Thinning};
use crate::storage::container::{ByteSource, Container, Header, Writer, atomic};
use crate::sys::error::{Error, ErrorKind, Result};
use serde::Deserialize;
use std::{collections::HashSet, fmt, path::Path};

/// A version of the layout in schema/format.md.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    One = 1,
    /// Adds compact bitmap tables, lane tables, thin tables, packs and networks.
    Two = 2,
    /// Adds focused tables, whole-game players, and lane tables with bundles, shares and reachability.
    Three = 3,
}

impl Version {
    /// Fails for a version from a later release.
    pub fn of(number: u64, path: &Path) -> Result<Self> {
        match number {
            1 => Ok(Self::One),
            2 => Ok(Self::Two),
            3 => Ok(Self::Three),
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
    CompactSummary,
    CompactLayers,
    PlayedSummary,
    Pack,
    Network,
    Training,
    FocusSummary,
    FocusLayers,
    BundledSummary,
    BundledLanes,
    ReachSummary,
    ReachLayers,
    WholeGame,
}

impl FileKind {
    pub(super) const ALL: [Self; 20] = [
        Self::Summary,
        Self::Layers,
        Self::Shard,
        Self::Request,
        Self::Scratch,
        Self::LaneSummary,
        Self::Lanes,
        Self::CompactSummary,
        Self::CompactLayers,
        Self::PlayedSummary,
        Self::Pack,
        Self::Network,
        Self::Training,
        Self::FocusSummary,
        Self::FocusLayers,
        Self::BundledSummary,
        Self::BundledLanes,
        Self::ReachSummary,
        Self::ReachLayers,
        Self::WholeGame,
    ];

    fn tag(self) -> [u8; 4] {
        match self {
            Self::Summary => *b"SUMM",
            Self::Layers => *b"LAYR",
            Self::Shard => *b"SHRD",
            Self::Request => *b"REQU",
            Self::Scratch => *b"SCRA",
            Self::LaneSummary => *b"LSUM",
            Self::Lanes => *b"LANE",
            Self::CompactSummary => *b"CSUM",
            Self::CompactLayers => *b"CLAY",
            Self::PlayedSummary => *b"PSUM",
            Self::Pack => *b"PACK",
            Self::Network => *b"NTUP",
            Self::Training => *b"NTRN",
            Self::FocusSummary => *b"FSUM",
            Self::FocusLayers => *b"FLAY",
            Self::BundledSummary => *b"BSUM",
            Self::BundledLanes => *b"BLAN",
            Self::ReachSummary => *b"RSUM",
            Self::ReachLayers => *b"RLAY",
            Self::WholeGame => *b"GAME",
        }
    }

    fn version(self) -> Version {
        match self {
            Self::Summary | Self::Layers | Self::Shard | Self::Request | Self::Scratch => Version::One,
            Self::FocusSummary | Self::FocusLayers | Self::WholeGame => Version::Three,
            Self::BundledSummary | Self::BundledLanes | Self::ReachSummary | Self::ReachLayers => Version::Three,
            _ => Version::Two,
        }
    }

    /// Fails for a version or a kind from a later release.
    fn of(header: Header, path: &Path) -> Result<Self> {
        Version::of(header.version.into(), path)?;
        let known = Self::ALL.into_iter().find(|kind| kind.tag() == header.kind);
        known.ok_or_else(|| Error::unsupported(path, format_args!("the table kind `{}`", header.kind.escape_ascii())))
    }

    /// `fingerprint` is that of the file's game.
    pub(super) fn header(self, fingerprint: u64) -> Header {
        Header { version: self.version() as u32, kind: self.tag(), fingerprint }
    }

    /// Starts a file of this kind in `directory`, which is somewhere inside the database.
    pub fn create(self, folder: &Folder, directory: &Path) -> Result<Writer> {
        Ok(self.create_alone(folder.fingerprint(), directory)?.under(folder.quota()))
    }

    /// Starts a file that is in no database.
    pub fn create_alone(self, fingerprint: u64, directory: &Path) -> Result<Writer> {
        Writer::create_in(directory, self.header(fingerprint))
    }

    /// Opens a file that must be of this kind, and of the database's game.
    pub fn open(self, folder: &Folder, path: &Path) -> Result<Container> {
        Ok(Self::open_one_of(&[self], folder, path)?.1)
    }

    /// Opens a file that names its own game, and is of one of these kinds.
    pub fn open_alone(kinds: &[Self], source: Box<dyn ByteSource>, path: &Path) -> Result<Container> {
        Container::open(Ok(source), path, |header| Self::one_of(kinds, header, path).map(drop))
    }

    pub fn open_one_of(kinds: &[Self], folder: &Folder, path: &Path) -> Result<(Self, Container)> {
        let mut found = kinds[0];
        let file = Container::open(folder.source(path), path, |header| {
            found = Self::one_of(kinds, header, path)?;
            // A network serves its game from any start.
            if matches!(found, Self::Network | Self::WholeGame) { Ok(()) } else { check_game(header, folder, path) }
        })?;
        Ok((found, file))
    }

    fn one_of(kinds: &[Self], header: Header, path: &Path) -> Result<Self> {
        let found = Self::of(header, path)?;
        if kinds.contains(&found) {
            return Ok(found);
        }
        Err(Error::damaged(path, format_args!("it is a {found:?} table where a {:?} table belongs", kinds[0])))
    }
}

fn check_game(header: Header, folder: &Folder, path: &Path) -> Result<()> {
    let found = header.fingerprint;
    let wanted = folder.fingerprint();
    if found == wanted {
        return Ok(());
    }
    if !folder.is_packed() {
        // The folder may have gone to a rival build since it was looked at, and the file then belongs where it is.
        Folder::for_build(folder.path(), folder.game())?;
    }
    Err(foreign(path, format_args!("another game (fingerprint {found:016x}, not {wanted:016x})")))
}

/// The error for a sound file in the wrong place. It is somebody's work, so a repair leaves it alone.
pub fn foreign(path: &Path, owner: impl fmt::Display) -> Error {
    Error::invalid(format!("{} belongs to {owner}; move it out of this database", path.display()))
}

/// The encoding of the first file of layers that can be read, for a folder whose summary is unwritten or lost.
pub fn encoding_of_any_part(folder: &Folder) -> Result<Option<Encoding>> {
    let directory = folder.solution_path();
    for name in folder.list(&directory)?.iter().filter(|name| Part::is_file_name(name)) {
        match encoding_of_part(folder, &directory.join(name)) {
            Ok(encoding) => return Ok(Some(encoding)),
            Err(error) if error.kind() == ErrorKind::Io => return Err(error),
            Err(_) => {}
        }
    }
    Ok(None)
}

/// Removes the files of layers that a finished solution does not list, since others have taken their place.
pub fn remove_replaced_parts(table: &dyn Table) -> Result<()> {
    let folder = table.folder();
    let listed: HashSet<String> = table.parts().iter().map(Part::file_name).collect();
    let directory = folder.solution_path();
    for name in folder.list(&directory)?.iter().filter(|&name| Part::is_file_name(name) && !listed.contains(name)) {
        let path = directory.join(name);
        // A sound file of another game, other options or a later release is somebody's work.
        let is_ours = match encoding_of_part(folder, &path) {
            Ok(found) => (found.precision, found.thinning) == (table.scale().precision, table.thinning()),
            Err(error) => error.kind() == ErrorKind::Damaged,
        };
        if is_ours {
            atomic::remove_if_there(&path)?;
        }
    }
    Ok(())
}

/// What the description of every kind of file of layers has.
#[derive(Deserialize)]
struct AnyPart {
    scale: Scale,
    threshold: Option<u8>,
    #[serde(default)]
    thinning: Thinning,
}

fn encoding_of_part(folder: &Folder, path: &Path) -> Result<Encoding> {
    let kinds =
        [FileKind::Layers, FileKind::CompactLayers, FileKind::Lanes, FileKind::BundledLanes, FileKind::FocusLayers];
    let (_, file) = FileKind::open_one_of(&kinds, folder, path)?;
    let AnyPart { scale, threshold, thinning } = file.description()?;
    Ok(Encoding { precision: scale.precision, threshold, thinning })
}
