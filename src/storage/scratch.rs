//! `solution/scratch/`, where an unfinished solve keeps its checkpoints.
//!
//! Scratch is not part of the format. A file that is damaged or was written another way only costs the work that it
//! held. A file that cannot be read just now is an error, since the work in it may be sound.

use super::method;
use crate::storage::container::{Block, Compression, Container, Writer, atomic};
use crate::storage::{FileKind, Folder};
use crate::sys::control::Job;
use crate::sys::error::{Error, ErrorKind, Result};
use bytemuck::Pod;
use rayon::prelude::*;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    path::{Path, PathBuf},
    time::Duration,
};

/// Raised whenever the meaning of a scratch file changes within a version of the package.
const REVISION: u32 = 5;

const BLOCK_BYTES: usize = 1 << 18;

/// After a request to stop, a checkpoint that is still being written by now is given up. Slurm kills at 30 s.
pub const SAVING_GRACE: Duration = Duration::from_secs(25);

/// A scratch file's description.
#[derive(Serialize, Deserialize)]
pub struct Stamped<T> {
    stamp: String,
    state: T,
}

impl<T> Stamped<T> {
    /// `context` is whatever else the file's meaning depends on, such as how boards are packed.
    pub fn new(context: &str, state: T) -> Self {
        Self { stamp: stamp(context), state }
    }
}

fn stamp(context: &str) -> String {
    format!("{} {REVISION} {} {context}", env!("CARGO_PKG_VERSION"), cfg!(target_endian = "little"))
}

/// A scratch file that can be taken up.
pub struct Saved<T> {
    pub state: T,
    pub file: Container,
}

pub struct Scratch {
    folder: Folder,
    path: PathBuf,
}

impl Scratch {
    pub fn of(folder: &Folder) -> Self {
        Self { folder: folder.clone(), path: folder.solution_path().join("scratch") }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    pub fn create(&self) -> Result<Writer> {
        FileKind::Scratch.create(&self.folder, &self.path)
    }

    pub fn open(&self, name: &str) -> Result<Container> {
        FileKind::Scratch.open(&self.folder, &self.path.join(name))
    }

    /// `None` if the file is missing, damaged, or was written in another context.
    pub fn find<T: DeserializeOwned>(&self, name: &str, context: &str) -> Result<Option<Saved<T>>> {
        let file = match self.open(name) {
            Err(error) if error.kind() == ErrorKind::Io => return Err(error),
            Err(_) => return Ok(None),
            Ok(file) => file,
        };
        Ok(match file.description::<Stamped<T>>() {
            Ok(found) if found.stamp == stamp(context) => Some(Saved { state: found.state, file }),
            _ => None,
        })
    }

    /// Removes the files that fail a checksum. If none does, the fault is in what they say, and they all go.
    pub fn remove_damaged(&self) -> Result<()> {
        let mut names = atomic::list(&self.path)?;
        names.retain(|name| name.ends_with(".tbl") && name != method::FILE_NAME);
        let mut damaged = Vec::new();
        for name in &names {
            match self.open(name).and_then(|file| file.check_blocks()) {
                Ok(()) => {}
                Err(error) if error.kind() == ErrorKind::Io => return Err(error),
                Err(_) => damaged.push(name.clone()),
            }
        }
        let doomed = if damaged.is_empty() { names } else { damaged };
        doomed.iter().try_for_each(|name| atomic::remove_if_there(&self.path.join(name)))
    }

    pub fn remove(&self) -> Result<()> {
        atomic::remove_folder(&self.path)
    }
}

/// Writes numbers just as they are in memory, as one group of blocks.
pub fn append_numbers<T: Pod>(writer: &mut Writer, group: u32, numbers: &[T], job: &Job) -> Result<()> {
    let bytes: &[u8] = bytemuck::cast_slice(numbers);
    let blocks: Vec<(u64, &[u8])> = (0..).zip(bytes.chunks(BLOCK_BYTES)).collect();
    for stretch in blocks.chunks(16 * job.threads) {
        job.check_stop_after(SAVING_GRACE)?;
        let compress = |&(number, raw): &(u64, &[u8])| Block::new(Compression::Fastest, group, number, raw);
        writer.append(&stretch.par_iter().map(compress).collect::<Vec<_>>())?;
    }
    Ok(())
}

/// The inverse of [`append_numbers`]. The group must fill `numbers` exactly.
pub fn read_numbers<T: Pod>(file: &Container, group: u32, numbers: &mut [T]) -> Result<()> {
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(numbers);
    let blocks = file.group(group);
    if blocks.len() != bytes.len().div_ceil(BLOCK_BYTES) {
        return Err(Error::damaged(file.path(), format_args!("group {group} is incomplete")));
    }
    for (destination, block) in bytes.chunks_mut(BLOCK_BYTES).zip(blocks) {
        let raw = file.read(block)?;
        if raw.len() != destination.len() {
            return Err(file.malformed(block));
        }
        destination.copy_from_slice(&raw);
    }
    Ok(())
}

/// The same for a short group of any length.
pub fn read_all_numbers<T: Pod>(file: &Container, group: u32) -> Result<Vec<T>> {
    let blocks: Vec<Vec<u8>> = file.group(group).map(|block| file.read(block)).collect::<Result<_>>()?;
    Ok(bytemuck::pod_collect_to_vec(&blocks.concat()))
}
