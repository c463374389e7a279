//! Files that can be trusted: checked blocks, atomic writes and locks. Nothing here knows of 2048.
//!
//! A container is a header, independent compressed blocks, a directory of them and a description in JSON.
//! schema/format.md gives it to the byte. Two things hold for every one:
//!
//! - A checksum covers each byte, and is checked before the byte is used. Damage is an error, never wrong data.
//! - It is written under a temporary name and then renamed, so it is there whole or not at all.

#[cfg_attr(target_family = "wasm", path = "in_tab.rs")]
pub mod atomic;
pub mod bytes;
mod fingerprint;
mod framing;
#[cfg(not(target_family = "wasm"))]
mod lock;
#[cfg(not(target_family = "wasm"))]
mod on_disk;
pub mod output;
#[cfg(not(target_family = "wasm"))]
mod owner;
mod reader;
mod source;
mod writer;

#[cfg(target_family = "wasm")]
pub use atomic::{FolderLock, open};
pub use fingerprint::Fingerprint;
pub use framing::Header;
#[cfg(feature = "cli")]
pub use framing::{MAX_BLOCK_BYTES, starts_like_one};
#[cfg(not(target_family = "wasm"))]
pub use lock::FolderLock;
#[cfg(not(target_family = "wasm"))]
pub use on_disk::open;
pub use reader::Container;
pub use source::{ByteSource, InMemory, Window};
#[cfg(feature = "api")]
pub use writer::in_memory;
pub use writer::{Block, Compression, Quota, Writer};
