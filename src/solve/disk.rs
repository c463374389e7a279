//! The room that a solve has on disk: what the file system has free, and what a bound on its folder leaves.

use crate::control::not_enough_disk;
use crate::error::{Advice, AtPath, Error, ErrorKind, Result};
use crate::store::Folder;
use crate::units;
use std::{
    fmt, fs, io,
    path::Path,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

/// Disk left untouched, so that the work can always be saved.
pub const DISK_RESERVE: u64 = 4 << 20;

pub struct Disk<'a> {
    folder: &'a Folder,
    bound: Option<u64>,
    /// The bytes of files that have no name, and so are in no listing of the folder.
    nameless: AtomicU64,
}

impl<'a> Disk<'a> {
    pub fn new(folder: &'a Folder, bound: Option<u64>) -> Self {
        Self { folder, bound, nameless: AtomicU64::new(0) }
    }

    /// The same folder and bound, for another run of an engine.
    pub fn again(&self) -> Self {
        Self::new(self.folder, self.bound)
    }

    pub fn count_nameless(&self, bytes: u64) {
        self.nameless.fetch_add(bytes, Relaxed);
    }

    /// The bytes that may still be written.
    pub fn room(&self) -> Result<u64> {
        Ok(self.folder.free_disk().saturating_sub(DISK_RESERVE).min(self.left_of_bound()?))
    }

    fn left_of_bound(&self) -> Result<u64> {
        let Some(bound) = self.bound else { return Ok(u64::MAX) };
        Ok(bound.saturating_sub(bytes_in(self.folder.path())? + self.nameless.load(Relaxed)))
    }

    /// Fails unless there is room for the `next` bytes. The message speaks of `what`, which needs `in_all`.
    /// It says that the work is saved, so the caller must save it before passing the error on.
    pub fn check(&self, next: u64, what: impl fmt::Display, in_all: u64) -> Result<()> {
        let free = self.folder.free_disk();
        if free < next + DISK_RESERVE {
            return Err(
                not_enough_disk(what, (in_all + DISK_RESERVE) as f64, free).advise(Advice::FreeDiskForSavedWork)
            );
        }
        self.check_bound(next)
    }

    /// As `check`, for a checkpoint, which may use the reserve.
    pub fn check_for_checkpoint(&self, bytes: u64) -> Result<()> {
        let free = self.folder.free_disk();
        if free <= bytes {
            return Err(not_enough_disk("a checkpoint", bytes as f64, free).advise(Advice::FreeDiskForLostWork));
        }
        self.check_bound(bytes)
    }

    pub fn check_bound(&self, next: u64) -> Result<()> {
        let left = self.left_of_bound()?;
        let Some(bound) = self.bound.filter(|_| left < next) else { return Ok(()) };
        let [next, left, bound] = [next, left, bound].map(|bytes| units::bytes(bytes as f64));
        let problem = format!("the next step may need {next} of disk, but the bound of {bound} leaves {left}");
        Err(Error::new(ErrorKind::DoesNotFit, problem).advise(Advice::MoreDisk))
    }
}

/// The size of a file, or of all that is in a folder. What is gone has none.
pub fn bytes_in(path: &Path) -> Result<u64> {
    let metadata = match fs::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(0),
        metadata => metadata.at(path)?,
    };
    if !metadata.is_dir() {
        return Ok(metadata.len());
    }
    crate::container::atomic::list(path)?.iter().map(|name| bytes_in(&path.join(name))).sum()
}
