//! Reads the one container that every table uses. schema/format.md gives it to the byte.

use super::{FORMAT_VERSION, bytes::Cursor, mapping};
use crate::error::{AtPath, Error, Result};
use serde::de::DeserializeOwned;
use std::{
    cell::RefCell,
    fs::File,
    io,
    ops::Range,
    path::{Path, PathBuf},
};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

pub(super) const MAGIC: [u8; 8] = *b"tb2048\r\n";
pub(super) const HEADER_BYTES: usize = 24;
pub(super) const DIRECTORY_TAG: [u8; 4] = *b"DIRE";
pub(super) const DESCRIPTION_TAG: [u8; 4] = *b"DESC";
const MAX_BLOCK_BYTES: u32 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableKind {
    Summary,
    Layers,
    Shard,
    Request,
    Scratch,
}

impl TableKind {
    const ALL: [Self; 5] = [Self::Summary, Self::Layers, Self::Shard, Self::Request, Self::Scratch];

    pub(super) fn tag(self) -> [u8; 4] {
        *[b"SUMM", b"LAYR", b"SHRD", b"REQU", b"SCRA"][self as usize]
    }
}

/// Where a block is. An open table has its entries in ascending order of group and key.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub group: u32,
    pub key: u64,
    offset: u64,
    stored_bytes: u32,
    pub raw_bytes: u32,
    checksum: u64,
}

pub(super) fn trailer_checksum(header: &[u8], trailer: &[u8]) -> u64 {
    let mut hasher = Xxh3::new();
    hasher.update(header);
    hasher.update(trailer);
    hasher.digest()
}

/// A mapped file whose header and directory have been checked.
pub struct Table {
    path: PathBuf,
    map: memmap2::Mmap,
    description: Vec<u8>,
    pub entries: Vec<Entry>,
}

impl Table {
    pub fn open(path: &Path, kind: TableKind, fingerprint: u64) -> Result<Self> {
        let damaged = |reason: &str| Error::damaged(path, reason);
        let map = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(damaged("the file is missing")),
            file => file.and_then(|file| mapping::map(&file)).at(path)?,
        };
        let (checked, checksum) = map
            .split_last_chunk()
            .filter(|(rest, _)| rest.len() >= HEADER_BYTES + 8)
            .ok_or_else(|| damaged("it is cut short"))?;
        let (header, fields) = (&map[..HEADER_BYTES], |at: usize| Cursor(&map[at..]));
        if header[..8] != MAGIC {
            return Err(damaged("it does not start like a tb2048 table"));
        }
        let version = fields(8).u32().unwrap_or(0);
        let start = usize::try_from(fields(checked.len() - 8).u64().unwrap_or(0)).unwrap_or(0);
        let trailer = checked.get(start..).filter(|trailer| start >= HEADER_BYTES && trailer.len() >= 8);
        let Some(trailer) =
            trailer.filter(|trailer| trailer_checksum(header, trailer) == u64::from_le_bytes(*checksum))
        else {
            // Every version keeps this checksum, so here the version itself may be what was altered.
            return Err(match version {
                FORMAT_VERSION => damaged("it is cut short, or its directory fails its checksum"),
                _ => damaged(&format!(
                    "it fails its checksum and claims format version {version}, where this release reads {FORMAT_VERSION}"
                )),
            });
        };
        if version != FORMAT_VERSION {
            return Err(Error::unsupported(path, format_args!("format version {version}")));
        }
        match TableKind::ALL.into_iter().find(|known| known.tag() == header[12..16]) {
            None => {
                return Err(Error::unsupported(
                    path,
                    format_args!("the table kind `{}`", header[12..16].escape_ascii()),
                ));
            }
            Some(found) if found != kind => {
                return Err(damaged(&format!("it is a {found:?} table where a {kind:?} table belongs")));
            }
            Some(_) => {}
        }
        if let Some(found) = fields(16).u64().filter(|&found| found != fingerprint) {
            return Err(foreign(path, format_args!("another game (fingerprint {found:016x}, not {fingerprint:016x})")));
        }
        let (description, entries) = read_sections(path, &trailer[..trailer.len() - 8], start as u64)?;
        Ok(Self { path: path.into(), description, entries, map })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn file_bytes(&self) -> u64 {
        self.map.len() as u64
    }

    pub fn description<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.description)
            .map_err(|error| self.damaged(format_args!("its description is wrong ({error})")))
    }

    pub fn damaged(&self, reason: impl std::fmt::Display) -> Error {
        Error::damaged(&self.path, reason)
    }

    /// The blocks of one group.
    pub fn group(&self, group: u32) -> Range<usize> {
        self.entries.partition_point(|entry| entry.group < group)
            ..self.entries.partition_point(|entry| entry.group <= group)
    }

    /// Checks and decompresses a block.
    pub fn read(&self, block: usize) -> Result<Vec<u8>> {
        thread_local!(static DECOMPRESSOR: RefCell<zstd::bulk::Decompressor<'static>> = RefCell::default());
        let entry = &self.entries[block];
        let stored = &self.map[entry.offset as usize..][..entry.stored_bytes as usize];
        if xxh3_64(stored) != entry.checksum {
            return Err(self.damaged(format_args!("block {block} fails its checksum")));
        }
        let raw =
            DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(stored, entry.raw_bytes as usize));
        raw.ok().filter(|raw| raw.len() == entry.raw_bytes as usize).ok_or_else(|| self.malformed(block))
    }

    pub fn malformed(&self, block: usize) -> Error {
        self.damaged(format_args!("block {block} is malformed"))
    }

    /// Keeps a long pass over the file from swelling the resident memory.
    pub fn release(&self) {
        mapping::release(&self.map);
    }
}

/// A sound file in the wrong place. It is somebody's work, so a repair leaves it alone.
pub fn foreign(path: &Path, owner: impl std::fmt::Display) -> Error {
    Error::invalid(format!("{} belongs to {owner}; move it out of this database", path.display()))
}

fn read_sections(path: &Path, sections: &[u8], blocks_end: u64) -> Result<(Vec<u8>, Vec<Entry>)> {
    let malformed = || Error::damaged(path, "its directory is malformed");
    let (mut sections, mut description, mut entries) = (Cursor(sections), Vec::new(), Vec::<Entry>::new());
    while let Some(tag) = sections.array::<4>() {
        let body = sections.u64().and_then(|length| sections.take(length.try_into().ok()?)).ok_or_else(malformed)?;
        match tag {
            DESCRIPTION_TAG => description = body.to_vec(),
            DIRECTORY_TAG => entries = read_directory(Cursor(body), blocks_end).ok_or_else(malformed)?,
            _ if tag[0].is_ascii_lowercase() => {}
            _ => return Err(Error::unsupported(path, format_args!("the section `{}`", tag.escape_ascii()))),
        }
    }
    Ok((description, entries))
}

/// Blocks lie end to end from the header to the trailer, so that a checksum covers every byte of the file.
fn read_directory(mut directory: Cursor, blocks_end: u64) -> Option<Vec<Entry>> {
    let mut entries = Vec::new();
    let mut offset = HEADER_BYTES as u64;
    while !directory.0.is_empty() {
        let (group, key) = (directory.u32()?, directory.u64()?);
        let (stored_bytes, raw_bytes, checksum) = (directory.u32()?, directory.u32()?, directory.u64()?);
        entries.push(Entry { group, key, offset, stored_bytes, raw_bytes, checksum });
        offset += u64::from(stored_bytes);
    }
    entries.sort_by_key(|entry| (entry.group, entry.key));
    (offset == blocks_end && entries.iter().all(|entry| entry.raw_bytes <= MAX_BLOCK_BYTES)).then_some(entries)
}
