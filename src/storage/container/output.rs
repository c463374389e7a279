//! Files that a user names, such as an export or a report.
//!
//! A plain file is replaced atomically. A link is followed, and a pipe or a device is written as it is: neither is
//! ever replaced by a plain file.

use super::atomic::AtomicFile;
use crate::sys::error::{AtPath, Result};
use std::{
    fs::{self, File},
    io::{self, BufWriter, Seek, Write},
    path::{Path, PathBuf},
};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// What an output is written through. Seeking fails on a pipe.
pub trait Sink: Write + Seek + Send {}

impl<T: Write + Seek + Send> Sink for T {}

/// Whether the path names a pipe or a device, which cannot be replaced, nor be relied on to seek.
pub fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// Writes a whole output through `fill`.
pub fn write_with<T>(path: &Path, fill: impl FnOnce(&mut dyn Sink) -> Result<T>) -> Result<T> {
    if is_stream(path) {
        let mut stream = BufWriter::new(File::options().write(true).open(path).at(path)?);
        let filled = fill(&mut stream)?;
        stream.flush().at(path)?;
        return Ok(filled);
    }
    let target = follow_links(path).at(path)?;
    let name = target.file_name().filter(|_| !target.is_dir());
    let name = name.ok_or(io::Error::from(io::ErrorKind::IsADirectory)).at(path)?;
    let folder = target.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    let mut file = AtomicFile::create_in(folder)?;
    let filled = fill(&mut file)?;
    file.commit(name)?;
    Ok(filled)
}

#[cfg(feature = "cli")]
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |sink| sink.write_all(bytes).at(path))
}

/// Where a path leads. Unlike [`fs::canonicalize`], this does not need the file to exist.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut target = path.to_path_buf();
    for _ in 0..MAX_LINKS {
        if !target.is_symlink() {
            return Ok(target);
        }
        target = target.with_file_name(fs::read_link(&target)?);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
