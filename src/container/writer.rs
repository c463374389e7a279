//! Writes a container. Blocks are compressed apart, on any thread, and the bytes depend only on their order.

use super::{
    atomic::AtomicFile,
    framing::{DESCRIPTION_TAG, DIRECTORY_TAG, Entry, HEADER_BYTES, Header, MAX_BLOCK_BYTES},
};
use crate::error::{AtPath, Result};
use serde::Serialize;
use std::{cell::RefCell, io::Write, path::Path};
use xxhash_rust::xxh3::xxh3_64;
use zstd::{bulk::Compressor, zstd_safe::CParameter};

/// How hard zstd tries. A reader need not know which was used.
#[derive(Clone, Copy)]
pub enum Compression {
    /// For what is read once.
    Fastest,
    /// For numbers that repeat whole, so a match is not tried at every byte. That saves a third of the time.
    Numbers,
    Plain,
}

impl Compression {
    /// A zero leaves a parameter to the level.
    fn parameters(self) -> [CParameter; 4] {
        use CParameter::{CompressionLevel, HashLog, MinMatch, TargetLength};
        match self {
            Self::Fastest => [CompressionLevel(-50), MinMatch(0), TargetLength(0), HashLog(0)],
            Self::Numbers => [CompressionLevel(1), MinMatch(4), TargetLength(3), HashLog(12)],
            Self::Plain => [CompressionLevel(1), MinMatch(0), TargetLength(0), HashLog(0)],
        }
    }

    fn apply(self, raw: &[u8]) -> std::io::Result<Vec<u8>> {
        thread_local!(static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default());
        COMPRESSOR.with_borrow_mut(|compressor| {
            for parameter in self.parameters() {
                compressor.set_parameter(parameter)?;
            }
            compressor.compress(raw)
        })
    }
}

/// A compressed block, ready for its place in a file.
pub struct Block {
    entry: Entry,
    stored: Vec<u8>,
}

impl Block {
    pub fn new(compression: Compression, group: u32, key: u64, raw: &[u8]) -> Self {
        debug_assert!(raw.len() <= MAX_BLOCK_BYTES as usize, "no reader would take this block");
        let mut stored = compression.apply(raw).expect("compressing from memory to memory cannot fail");
        stored.shrink_to_fit();
        let stored_bytes = stored.len() as u32;
        let entry = Entry { group, key, stored_bytes, raw_bytes: raw.len() as u32, checksum: xxh3_64(&stored) };
        Self { entry, stored }
    }
}

/// A container that is being written. Dropping it leaves nothing behind.
pub struct Writer {
    file: AtomicFile,
    header: Header,
    directory: Vec<u8>,
    written_bytes: u64,
}

impl Writer {
    pub fn create_in(folder: &Path, header: Header) -> Result<Self> {
        let mut file = AtomicFile::create_in(folder)?;
        file.write_all(&header.to_bytes()).at(folder)?;
        Ok(Self { file, header, directory: Vec::new(), written_bytes: HEADER_BYTES })
    }

    pub fn append(&mut self, blocks: &[Block]) -> Result<()> {
        for block in blocks {
            self.file.write_all(&block.stored).at(self.file.folder())?;
            self.written_bytes += block.stored.len() as u64;
            block.entry.append_to(&mut self.directory);
        }
        Ok(())
    }

    /// Ends the container, and makes it durable under `name`.
    pub fn commit(self, name: &str, description: &impl Serialize) -> Result<()> {
        self.finish(description)?.commit(name)
    }

    /// Ends the container, which is still under its temporary name.
    pub fn finish(mut self, description: &impl Serialize) -> Result<AtomicFile> {
        let description = serde_json::to_vec(description).expect("descriptions are plain data");
        let mut trailer = Vec::new();
        for (tag, body) in [(DIRECTORY_TAG, &self.directory), (DESCRIPTION_TAG, &description)] {
            trailer.extend(tag);
            trailer.extend((body.len() as u64).to_le_bytes());
            trailer.extend(body);
        }
        trailer.extend(self.written_bytes.to_le_bytes());
        trailer.extend(self.header.checksum_with(&trailer).to_le_bytes());
        self.file.write_all(&trailer).at(self.file.folder())?;
        Ok(self.file)
    }
}
