//! Files that can be trusted: checked blocks, atomic writes and locks. Nothing here knows of 2048.
//!
//! A container is a header, independent compressed blocks, a directory of them and a description in JSON.
//! schema/format.md gives it to the byte. Two things hold for every one:
//!
//! - A checksum covers each byte, and is checked before the byte is used. Damage is an error, never wrong data.
//! - It is written under a temporary name and then renamed, so it is there whole or not at all.

pub mod atomic;
pub mod bytes;
#[cfg(test)]
pub mod faults;
mod framing;
mod lock;
pub mod mapping;
pub mod output;
mod owner;
mod reader;
mod source;
mod writer;

pub use framing::{Header, MAX_BLOCK_BYTES, starts_like_one};
pub use lock::FolderLock;
pub use reader::{Container, InPlace};
pub use source::{Access, ByteSource, InMemory, Window};
pub use writer::{Block, Compression, Writer, in_memory};

/// Outside the tests, no step of a write is made to fail.
#[cfg(not(test))]
pub mod faults {
    use std::{io, path::Path};

    pub fn step(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn optional_call(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn free_disk(_: &Path) -> Option<u64> {
        None
    }
}
