//! Makes a chosen write, fsync or rename fail, or a disk look small, for the tests.

use crate::control::lock;
use std::{
    io,
    path::{Path, PathBuf},
    sync::Mutex,
};

/// For each folder under test, the steps that still succeed. After them every step fails, as on a full disk.
static PLANS: Mutex<Vec<(PathBuf, usize)>> = Mutex::new(Vec::new());

pub fn step(path: &Path) -> io::Result<()> {
    match lock(&PLANS).iter_mut().find(|(folder, _)| path.starts_with(folder)) {
        Some((_, 0)) => return Err(io::ErrorKind::StorageFull.into()),
        Some((_, left)) => *left -= 1,
        None => {}
    }
    Ok(())
}

pub fn failing_after<T>(folder: &Path, steps: usize, work: impl FnOnce() -> T) -> T {
    lock(&PLANS).push((folder.into(), steps));
    let result = work();
    lock(&PLANS).retain(|(planned, _)| planned != folder);
    result
}

/// For each folder under test, the size of its pretended disk.
static DISKS: Mutex<Vec<(PathBuf, u64)>> = Mutex::new(Vec::new());

fn bytes_in(path: &Path) -> u64 {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|entry| bytes_in(&entry.path())).sum(),
        Err(_) => path.metadata().map_or(0, |file| file.len()),
    }
}

pub fn free_disk(folder: &Path) -> Option<u64> {
    lock(&DISKS).iter().rfind(|(known, _)| known == folder).map(|(_, size)| size.saturating_sub(bytes_in(folder)))
}

pub fn set_disk_size(folder: &Path, bytes: u64) {
    lock(&DISKS).push((folder.into(), bytes));
}
