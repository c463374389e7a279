//! Writes the container.

use super::{
    FORMAT_VERSION, TableKind,
    atomic::AtomicFile,
    container::{DESCRIPTION_TAG, DIRECTORY_TAG, HEADER_BYTES, MAGIC, trailer_checksum},
};
use crate::error::{AtPath, Result};
use serde::Serialize;
use std::{cell::RefCell, io::Write, path::Path};
use xxhash_rust::xxh3::xxh3_64;
use zstd::{bulk::Compressor, zstd_safe::CParameter};

/// A compressed block, ready for its place in a file.
pub struct Block {
    group: u32,
    key: u64,
    raw_bytes: u32,
    checksum: u64,
    stored: Vec<u8>,
}

/// A zero leaves a parameter to the level.
fn effort(kind: TableKind) -> [CParameter; 4] {
    let (level, least_match, stride, hash_bits) = match kind {
        // Scratch is read once.
        TableKind::Scratch => (-50, 0, 0, 0),
        // Values repeat whole, so a match is not tried at every byte. That takes a third less time, for a little disk.
        TableKind::Layers => (1, 4, 3, 12),
        _ => (1, 0, 0, 0),
    };
    [
        CParameter::CompressionLevel(level),
        CParameter::MinMatch(least_match),
        CParameter::TargetLength(stride),
        CParameter::HashLog(hash_bits),
    ]
}

impl Block {
    pub fn new(kind: TableKind, group: u32, key: u64, raw: &[u8]) -> Self {
        thread_local!(static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default());
        let stored = COMPRESSOR.with_borrow_mut(|compressor| {
            effort(kind).into_iter().try_for_each(|parameter| compressor.set_parameter(parameter))?;
            compressor.compress(raw)
        });
        let mut stored = stored.expect("compressing from memory to memory cannot fail");
        stored.shrink_to_fit();
        Self { group, key, raw_bytes: raw.len() as u32, checksum: xxh3_64(&stored), stored }
    }

    pub fn stored_bytes(&self) -> u64 {
        self.stored.len() as u64
    }
}

pub struct TableWriter {
    file: AtomicFile,
    header: Vec<u8>,
    directory: Vec<u8>,
    written: u64,
}

impl TableWriter {
    pub fn create_in(folder: &Path, kind: TableKind, fingerprint: u64) -> Result<Self> {
        let header = [&MAGIC[..], &FORMAT_VERSION.to_le_bytes(), &kind.tag(), &fingerprint.to_le_bytes()].concat();
        let mut file = AtomicFile::create_in(folder)?;
        file.write_all(&header).at(folder)?;
        Ok(Self { file, header, directory: Vec::new(), written: HEADER_BYTES as u64 })
    }

    pub fn append(&mut self, blocks: &[Block]) -> Result<()> {
        for block in blocks {
            self.file.write_all(&block.stored).at(self.file.folder())?;
            self.written += block.stored_bytes();
            self.directory.extend(block.group.to_le_bytes());
            self.directory.extend(block.key.to_le_bytes());
            self.directory.extend((block.stored.len() as u32).to_le_bytes());
            self.directory.extend(block.raw_bytes.to_le_bytes());
            self.directory.extend(block.checksum.to_le_bytes());
        }
        Ok(())
    }

    pub fn commit(self, name: &str, description: &impl Serialize) -> Result<()> {
        self.finish(description)?.commit(name)
    }

    /// Ends the table, which is still under its temporary name.
    pub fn finish(mut self, description: &impl Serialize) -> Result<AtomicFile> {
        let description = serde_json::to_vec(description).expect("descriptions are plain data");
        let mut trailer = Vec::new();
        for (tag, body) in [(DIRECTORY_TAG, &self.directory), (DESCRIPTION_TAG, &description)] {
            trailer.extend([&tag[..], &(body.len() as u64).to_le_bytes(), body].concat());
        }
        trailer.extend(self.written.to_le_bytes());
        trailer.extend(trailer_checksum(&self.header, &trailer).to_le_bytes());
        self.file.write_all(&trailer).at(self.file.folder())?;
        Ok(self.file)
    }
}
