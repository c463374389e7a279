//! Writes a container. Blocks are compressed apart, on any thread, and the bytes depend only on their order.

use super::{
    atomic::AtomicFile,
    framing::{DESCRIPTION_TAG, DIRECTORY_TAG, DirectoryEntry, HEADER_BYTES, Header, MAX_BLOCK_BYTES},
};
use crate::sys::error::{AtPath, Result, ensure};
use serde::Serialize;
use std::{cell::RefCell, fmt::Debug, io::Write, panic::RefUnwindSafe, path::Path, sync::Arc};
use xxhash_rust::xxh3::xxh3_64;
use zstd::{Encoder, bulk::Compressor, zstd_safe::CParameter};

/// A file may be as large as the memory, so it is sent on to the disk in stretches of this size.
const MOST_CACHED_BYTES: u64 = 256 << 20;

/// How hard zstd tries. A reader need not know which was used.
#[derive(Clone, Copy)]
pub enum Compression {
    /// For what is read once.
    Fastest,
    Plain,
}

impl Compression {
    fn level(self) -> i32 {
        match self {
            Self::Fastest => -50,
            Self::Plain => 1,
        }
    }

    /// One frame. zstd starts a new block, and so a new code for its bytes, with each section.
    fn apply(self, sections: &[&[u8]], length: usize) -> std::io::Result<Vec<u8>> {
        thread_local!(static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default());
        COMPRESSOR.with_borrow_mut(|compressor| {
            compressor.set_parameter(CParameter::CompressionLevel(self.level()))?;
            let [first, others @ ..] = sections else { return compressor.compress(&[]) };
            if others.is_empty() {
                return compressor.compress(first);
            }
            let mut stream = Encoder::with_context(Vec::with_capacity(length), compressor.context_mut());
            stream.set_pledged_src_size(Some(length as u64))?;
            stream.write_all(first)?;
            for section in others {
                stream.flush()?;
                stream.write_all(section)?;
            }
            stream.finish()
        })
    }
}

/// A compressed block, ready for its place in a file.
pub struct Block {
    pub(super) entry: DirectoryEntry,
    pub(super) stored: Vec<u8>,
}

impl Block {
    pub fn new(compression: Compression, group: u32, key: u64, raw: &[u8]) -> Self {
        Self::compressed(compression, group, key, &[raw])
    }

    /// A block of these sections end to end, each of bytes that are unlike the others'.
    pub fn in_sections(group: u32, key: u64, sections: &[&[u8]]) -> Self {
        Self::compressed(Compression::Plain, group, key, sections)
    }

    /// For what is read too often to decompress.
    #[cfg(feature = "cli")]
    pub fn uncompressed(group: u32, key: u64, stored: Vec<u8>) -> Self {
        assert!(stored.len() <= MAX_BLOCK_BYTES as usize, "no reader would take this block");
        let length = stored.len() as u32;
        let entry = DirectoryEntry { group, key, stored_bytes: length, raw_bytes: length, checksum: xxh3_64(&stored) };
        Self { entry, stored }
    }

    fn compressed(compression: Compression, group: u32, key: u64, sections: &[&[u8]]) -> Self {
        let length: usize = sections.iter().map(|section| section.len()).sum();
        let mut stored = compression.apply(sections, length).expect("compressing from memory to memory cannot fail");
        stored.shrink_to_fit();
        let stored_bytes = stored.len() as u32;
        let entry = DirectoryEntry { group, key, stored_bytes, raw_bytes: length as u32, checksum: xxh3_64(&stored) };
        Self { entry, stored }
    }
}

/// A bound on what is written in a folder.
pub trait Quota: Debug + Send + Sync + RefUnwindSafe {
    /// Calls `write` if its bytes fit, and fails if they do not.
    fn spend(&self, bytes: u64, write: &mut dyn FnMut() -> Result<()>) -> Result<()>;
}

/// A container that is being written. Dropping it leaves nothing behind.
pub struct Writer {
    file: AtomicFile,
    header: Header,
    directory: Vec<u8>,
    written_bytes: u64,
    quota: Option<Arc<dyn Quota>>,
}

impl Writer {
    pub fn create_in(folder: &Path, header: Header) -> Result<Self> {
        let mut file = AtomicFile::create_in(folder)?;
        file.write_all(&header.to_bytes()).at(folder)?;
        Ok(Self { file, header, directory: Vec::new(), written_bytes: HEADER_BYTES, quota: None })
    }

    pub fn under(self, quota: Option<Arc<dyn Quota>>) -> Self {
        Self { quota, ..self }
    }

    pub fn append(&mut self, blocks: &[Block]) -> Result<()> {
        for block in blocks {
            let bytes = block.entry.raw_bytes;
            ensure!(bytes <= MAX_BLOCK_BYTES, "a block of {bytes} bytes is more than the format allows");
            block.entry.append_to(&mut self.directory);
        }
        self.write(&blocks.iter().map(|block| &block.stored[..]).collect::<Vec<_>>())
    }

    /// The bytes reach the file system at once, so that the size of the folder shows them.
    fn write(&mut self, pieces: &[&[u8]]) -> Result<()> {
        let bytes = pieces.iter().map(|piece| piece.len() as u64).sum();
        let file = &mut self.file;
        let mut write = || {
            let written = pieces.iter().try_for_each(|piece| file.write_all(piece));
            written.and_then(|()| file.flush()).at(file.folder())
        };
        match &self.quota {
            Some(quota) => quota.spend(bytes, &mut write)?,
            None => write()?,
        }
        let stretches_before = self.written_bytes / MOST_CACHED_BYTES;
        self.written_bytes += bytes;
        if self.written_bytes / MOST_CACHED_BYTES > stretches_before {
            self.file.uncache();
        }
        Ok(())
    }

    /// Ends the container, and makes it durable under `name`.
    pub fn commit(self, name: &str, description: &impl Serialize) -> Result<()> {
        self.finish(description)?.commit(name)
    }

    /// Ends the container, which is still under its temporary name.
    pub fn finish(mut self, description: &impl Serialize) -> Result<AtomicFile> {
        let trailer = trailer(self.header, &self.directory, description, self.written_bytes);
        self.write(&[&trailer])?;
        Ok(self.file)
    }
}

/// The bytes of a whole container.
#[cfg(feature = "api")]
pub fn in_memory(header: Header, blocks: impl IntoIterator<Item = Block>, description: &impl Serialize) -> Vec<u8> {
    let mut bytes = header.to_bytes();
    let mut directory = Vec::new();
    for block in blocks {
        bytes.extend(block.stored);
        block.entry.append_to(&mut directory);
    }
    bytes.extend(trailer(header, &directory, description, bytes.len() as u64));
    bytes
}

/// The sections and the footer, which start at `offset`.
fn trailer(header: Header, directory: &[u8], description: &impl Serialize, offset: u64) -> Vec<u8> {
    let description = serde_json::to_vec(description).expect("descriptions are plain data");
    let mut trailer = Vec::new();
    for (tag, body) in [(DIRECTORY_TAG, directory), (DESCRIPTION_TAG, &description)] {
        trailer.extend(tag);
        trailer.extend((body.len() as u64).to_le_bytes());
        trailer.extend(body);
    }
    trailer.extend(offset.to_le_bytes());
    trailer.extend(header.checksum_with(&trailer).to_le_bytes());
    trailer
}
