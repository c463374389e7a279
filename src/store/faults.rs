//! Makes a chosen write, fsync or rename fail, for the tests.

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
