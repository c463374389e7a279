//! Reads a container. Opening one checks its header and directory, and every read of a block checks that block.

use super::{
    bytes::Cursor,
    framing::{DESCRIPTION_TAG, DIRECTORY_TAG, DirectoryEntry, FOOTER_BYTES, HEADER_BYTES, Header, MAX_BLOCK_BYTES},
    source::ByteSource,
};
use crate::sys::error::{AtPath, Error, Result};
use serde::de::DeserializeOwned;
use std::{
    borrow::Cow,
    cell::RefCell,
    fmt, io,
    ops::Range,
    path::{Path, PathBuf},
};
use xxhash_rust::xxh3::xxh3_64;

/// What a pass over a file reads at once.
const STRETCH_BYTES: u64 = 1 << 20;

/// A longer trailer is checked before it is held, since a damaged offset must not draw a whole file into memory.
const TRUSTED_TRAILER_BYTES: u64 = 16 << 20;

/// A directory entry, and where its block starts.
struct PlacedEntry {
    entry: DirectoryEntry,
    offset: u64,
}

/// An open container. Its blocks are numbered from 0, in ascending order of group and then key.
pub struct Container {
    /// Names the source in messages.
    path: PathBuf,
    source: Box<dyn ByteSource>,
    description: Vec<u8>,
    blocks: Vec<PlacedEntry>,
    checksum: u64,
}

impl Container {
    /// Takes what came of opening `path`. `accept` sees the header once it is known to be sound, before any section is
    /// parsed.
    pub fn open(
        source: io::Result<Box<dyn ByteSource>>,
        path: &Path,
        accept: impl FnOnce(Header) -> Result<()>,
    ) -> Result<Self> {
        let source = or_damaged(source, path)?;
        let (header, sections, checksum) = read_frame(&*source, path)?;
        accept(header)?;
        let blocks_end = source.length() - FOOTER_BYTES - sections.len() as u64;
        let mut container = Self { path: path.into(), source, description: Vec::new(), blocks: Vec::new(), checksum };
        container.parse_sections(Cursor(&sections), blocks_end)?;
        Ok(container)
    }

    fn parse_sections(&mut self, mut sections: Cursor, blocks_end: u64) -> Result<()> {
        let malformed = || Error::damaged(&self.path, "its directory is malformed");
        while let Some(tag) = sections.array::<4>() {
            let length = sections.u64().and_then(|length| usize::try_from(length).ok());
            let body = length.and_then(|length| sections.take(length)).ok_or_else(malformed)?;
            let is_optional = tag[0].is_ascii_lowercase();
            match tag {
                DESCRIPTION_TAG => self.description = body.to_vec(),
                DIRECTORY_TAG => self.blocks = parse_directory(Cursor(body), blocks_end).ok_or_else(malformed)?,
                _ if is_optional => {}
                _ => return Err(Error::unsupported(&self.path, format_args!("the section `{}`", tag.escape_ascii()))),
            }
        }
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn file_bytes(&self) -> u64 {
        self.source.length()
    }

    pub fn description<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.description)
            .map_err(|error| self.damaged(format_args!("its description is wrong ({error})")).caused_by(error))
    }

    /// The numbers of the blocks of one group.
    pub fn group(&self, group: u32) -> Range<usize> {
        let first = self.blocks.partition_point(|block| block.entry.group < group);
        let end = self.blocks.partition_point(|block| block.entry.group <= group);
        first..end
    }

    pub fn key(&self, block: usize) -> u64 {
        self.blocks[block].entry.key
    }

    /// The last block of a group whose key is at most this one.
    pub fn find_at_most(&self, group: u32, key: u64) -> Option<usize> {
        let after = self.blocks.partition_point(|block| (block.entry.group, block.entry.key) <= (group, key));
        after.checked_sub(1).filter(|&block| self.blocks[block].entry.group == group)
    }

    /// The block of a group that has just this key.
    pub fn find(&self, group: u32, key: u64) -> Option<usize> {
        self.find_at_most(group, key).filter(|&block| self.key(block) == key)
    }

    /// Checks a block, and leaves it as it is stored.
    pub fn read_stored(&self, block: usize) -> Result<Cow<'_, [u8]>> {
        let PlacedEntry { entry, offset } = self.blocks[block];
        let stored = or_damaged(self.source.read(offset..offset + u64::from(entry.stored_bytes)), &self.path)?;
        if xxh3_64(&stored) != entry.checksum {
            self.source.doubt();
            return Err(self.damaged(format_args!("block {block} fails its checksum")));
        }
        Ok(stored)
    }

    /// Checks and decompresses a block.
    pub fn read(&self, block: usize) -> Result<Vec<u8>> {
        thread_local!(static DECOMPRESSOR: RefCell<zstd::bulk::Decompressor<'static>> = RefCell::default());
        let stored = self.read_stored(block)?;
        let raw_bytes = self.blocks[block].entry.raw_bytes as usize;
        match DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(&stored, raw_bytes)) {
            Ok(raw) if raw.len() == raw_bytes => Ok(raw),
            _ => Err(self.malformed(block)),
        }
    }

    /// Checks and decompresses every block.
    pub fn check_blocks(&self) -> Result<()> {
        (0..self.len()).try_for_each(|block| self.read(block).map(drop))
    }

    /// Checks every block as it is stored.
    #[cfg(feature = "api")]
    pub fn check_sums(&self) -> Result<()> {
        (0..self.len()).try_for_each(|block| self.read_stored(block).map(drop))
    }

    /// Hands `write` every byte of the file, a stretch at a time.
    pub fn copy(&self, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        stretches(0..self.file_bytes()).try_for_each(|range| write(&or_damaged(self.source.read(range), &self.path)?))
    }

    /// The checksum that ends the file. It covers the others.
    pub fn checksum(&self) -> u64 {
        self.checksum
    }

    /// The number of blocks.
    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    /// A block just as it is stored, checked, for another file.
    #[cfg(feature = "cli")]
    pub fn copy_of(&self, block: usize) -> Result<super::Block> {
        Ok(super::Block { entry: self.blocks[block].entry, stored: self.read_stored(block)?.into_owned() })
    }

    pub fn damaged(&self, reason: impl fmt::Display) -> Error {
        Error::damaged(&self.path, reason)
    }

    /// For a block that passes its checksum and still makes no sense.
    pub fn malformed(&self, block: usize) -> Error {
        self.damaged(format_args!("block {block} is malformed"))
    }
}

/// A file that is missing or too short is damaged. Any other failure says nothing of the file, and stays an I/O error.
fn or_damaged<T>(result: io::Result<T>, path: &Path) -> Result<T> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(Error::damaged(path, "the file is missing").caused_by(error))
        }
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            Err(Error::damaged(path, "it is cut short").caused_by(error))
        }
        other => other.at(path),
    }
}

fn stretches(Range { start, end }: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    (start..end).step_by(STRETCH_BYTES as usize).map(move |first| first..end.min(first + STRETCH_BYTES))
}

/// The header, the bytes of the sections, and the checksum that both have passed.
fn read_frame(source: &dyn ByteSource, path: &Path) -> Result<(Header, Vec<u8>, u64)> {
    let read = |range: Range<u64>| or_damaged(source.read(range), path);
    let length = source.length();
    if length < HEADER_BYTES + FOOTER_BYTES {
        return Err(Error::damaged(path, "it is cut short"));
    }
    let Some(header) = Header::parse(&read(0..HEADER_BYTES)?) else {
        return Err(Error::damaged(path, "it does not start like a tb2048 table"));
    };

    let unsound = || Error::damaged(path, "it is cut short, or its directory fails its checksum");
    let sections_end = length - FOOTER_BYTES;
    let footer = read(sections_end..length)?;
    let mut footer = Cursor(&footer);
    let (sections_start, checksum) = footer.u64().zip(footer.u64()).ok_or_else(unsound)?;
    if !(HEADER_BYTES..=sections_end).contains(&sections_start) {
        return Err(unsound());
    }
    let covered = sections_start..length - size_of_val(&checksum) as u64;
    if covered.end - covered.start > TRUSTED_TRAILER_BYTES {
        let mut hasher = header.hasher();
        for range in stretches(covered.clone()) {
            hasher.update(&read(range)?);
        }
        if hasher.digest() != checksum {
            return Err(unsound());
        }
    }
    let mut trailer = read(covered)?.into_owned();
    if header.checksum_with(&trailer) != checksum {
        return Err(unsound());
    }
    trailer.truncate((sections_end - sections_start) as usize);
    Ok((header, trailer, checksum))
}

/// Blocks must fill the file from the header to the sections, so that a checksum covers every byte.
fn parse_directory(mut directory: Cursor, blocks_end: u64) -> Option<Vec<PlacedEntry>> {
    let mut blocks = Vec::new();
    let mut offset = HEADER_BYTES;
    while !directory.0.is_empty() {
        let entry = DirectoryEntry::parse(&mut directory).filter(|entry| entry.raw_bytes <= MAX_BLOCK_BYTES)?;
        blocks.push(PlacedEntry { entry, offset });
        offset += u64::from(entry.stored_bytes);
    }
    blocks.sort_by_key(|block| (block.entry.group, block.entry.key));
    (offset == blocks_end).then_some(blocks)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;
    use crate::storage::container::{Block, Compression, InMemory, Writer, open};

    const HEADER: Header = Header { version: 7, kind: *b"TEST", fingerprint: 9 };

    fn written_in(folder: &Path) -> PathBuf {
        let mut writer = Writer::create_in(folder, HEADER).unwrap();
        let block = |(group, key, text): (u32, u64, &str)| Block::new(Compression::Plain, group, key, text.as_bytes());
        writer.append(&[(4, 20, "third"), (2, 5, "first"), (4, 10, "second")].map(block)).unwrap();
        writer.commit("file", &"described").unwrap();
        folder.join("file")
    }

    fn read_all(bytes: Vec<u8>) -> Result<Vec<Vec<u8>>> {
        let container = Container::open(Ok(Box::new(InMemory(bytes))), Path::new("memory"), |_| Ok(()))?;
        (0..container.blocks.len()).map(|block| container.read(block)).collect()
    }

    #[test]
    fn blocks_are_found_by_group_and_key() {
        let folder = tempfile::tempdir().unwrap();
        let path = written_in(folder.path());
        let container = Container::open(open(&path), &path, |_| Ok(())).unwrap();
        assert_eq!(container.description::<String>().unwrap(), "described");
        assert_eq!([2, 3, 4].map(|group| container.group(group)), [0..1, 1..1, 1..3]);
        assert_eq!([9, 10, 19, 99].map(|key| container.find_at_most(4, key)), [None, Some(1), Some(1), Some(2)]);
        assert_eq!(container.read(container.find(4, 20).unwrap()).unwrap(), b"third");
    }

    #[test]
    fn a_change_to_any_byte_is_damage() {
        let folder = tempfile::tempdir().unwrap();
        let sound = std::fs::read(written_in(folder.path())).unwrap();
        assert_eq!(read_all(sound.clone()).unwrap().concat(), b"firstsecondthird");
        for place in 0..sound.len() {
            let mut changed = sound.clone();
            changed[place] ^= 1;
            assert_eq!(read_all(changed).unwrap_err().kind(), ErrorKind::Damaged);
            assert_eq!(read_all(sound[..place].to_vec()).unwrap_err().kind(), ErrorKind::Damaged);
        }
    }

    #[test]
    fn a_block_that_no_reader_would_take_is_not_written() {
        let folder = tempfile::tempdir().unwrap();
        let mut writer = Writer::create_in(folder.path(), HEADER).unwrap();
        let zeros = |bytes: u32| [Block::new(Compression::Fastest, 0, 0, &vec![0; bytes as usize])];
        assert!(writer.append(&zeros(MAX_BLOCK_BYTES + 1)).is_err());
        writer.append(&zeros(MAX_BLOCK_BYTES)).unwrap();
        writer.commit("file", &()).unwrap();
        let read = read_all(std::fs::read(folder.path().join("file")).unwrap()).unwrap();
        assert_eq!(read.concat().len(), MAX_BLOCK_BYTES as usize);
    }

    #[test]
    fn a_reader_that_has_met_damage_sees_the_file_that_replaces_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = written_in(folder.path());
        let mut damaged = std::fs::read(&path).unwrap();
        damaged[HEADER_BYTES as usize] ^= 1;
        std::fs::write(&path, damaged).unwrap();
        let container = Container::open(open(&path), &path, |_| Ok(())).unwrap();
        assert!(container.check_sums().is_err());
        written_in(folder.path());
        container.check_sums().unwrap();
    }

    #[test]
    fn a_file_that_shrinks_under_its_reader_is_an_error() {
        let folder = tempfile::tempdir().unwrap();
        let path = written_in(folder.path());
        let container = Container::open(open(&path), &path, |_| Ok(())).unwrap();
        std::fs::write(&path, "").unwrap();
        assert_eq!(container.read(0).unwrap_err().kind(), ErrorKind::Damaged);
    }
}
