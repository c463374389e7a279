//! Files that appear whole or not at all.

use crate::error::{AtPath, Result};
use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    time::Duration,
};
use tempfile::TempPath;

const TEMPORARY_PREFIX: &str = ".tb2048-tmp-";

/// A writer on another machine may hold no lock that we can see, but it writes more often than this.
const FOREIGN_WRITER_SILENCE: Duration = Duration::from_secs(3600);

#[cfg(test)]
use super::faults::step;

#[cfg(not(test))]
fn step(_: &Path) -> io::Result<()> {
    Ok(())
}

/// A file under a unique temporary name, which is removed unless the file is committed.
pub struct AtomicFile {
    file: BufWriter<File>,
    temporary: TempPath,
    folder: PathBuf,
}

fn own_prefix() -> String {
    format!(
        "{TEMPORARY_PREFIX}{:08x}-",
        xxhash_rust::xxh3::xxh3_64(sysinfo::System::host_name().unwrap_or_default().as_bytes()) as u32
    )
}

impl AtomicFile {
    pub fn create_in(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder).at(folder)?;
        let create = |path: &Path| step(path).and_then(|()| File::create_new(path));
        let (file, temporary) = tempfile::Builder::new()
            .prefix(&own_prefix())
            .rand_bytes(12)
            .make_in(folder, create)
            .at(folder)?
            .into_parts();
        // The lock tells `clear_stale` that the writer lives.
        let _ = file.try_lock();
        Ok(Self { file: BufWriter::with_capacity(1 << 17, file), temporary, folder: folder.into() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Makes the file durable under `name`, in place of any file there.
    pub fn commit(mut self, name: impl AsRef<Path>) -> Result<()> {
        let (path, folder) = (self.folder.join(&name), self.folder.clone());
        self.flush().at(&path)?;
        step(&path).and_then(|()| self.file.get_ref().sync_all()).at(&path)?;
        self.commit_without_sync(name)?;
        step(&path).and_then(|()| sync_folder(&folder)).at(&folder)
    }

    /// Names the file without waiting for the disk. A power cut may damage it until it is given to [`sync`].
    pub fn commit_without_sync(mut self, name: impl AsRef<Path>) -> Result<()> {
        let path = self.folder.join(name);
        self.flush().at(&path)?;
        if let Err(error) = step(&path).and_then(|()| fs::rename(&self.temporary, &path)) {
            // On NFS a rename can report failure after it has succeeded.
            if self.temporary.exists() || !path.exists() {
                return Err(error).at(&path);
            }
        }
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        step(&self.temporary).and_then(|()| self.file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        step(&self.temporary).and_then(|()| self.file.flush())
    }
}

impl io::Seek for AtomicFile {
    fn seek(&mut self, position: io::SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}

/// Makes a file's contents durable. Its name is made so by the next commit in its folder.
pub fn sync(path: &Path) -> Result<()> {
    step(path).and_then(|()| File::options().write(true).open(path)?.sync_all()).at(path)
}

fn sync_folder(folder: &Path) -> io::Result<()> {
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        // Not every system can sync a folder.
        Err(error)
            if matches!(
                error.kind(),
                io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported | io::ErrorKind::PermissionDenied
            ) =>
        {
            Ok(())
        }
        synced => synced,
    }
}

/// Writes a whole file through `fill`.
pub fn write_with<T>(path: &Path, fill: impl FnOnce(&mut AtomicFile) -> Result<T>) -> Result<T> {
    let name = path.file_name().ok_or(io::Error::from(io::ErrorKind::IsADirectory)).at(path)?;
    let mut file =
        AtomicFile::create_in(path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new(".")))?;
    let filled = fill(&mut file)?;
    file.commit(name).map(|()| filled)
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes).at(path))
}

pub fn remove_if_there(path: &Path) -> Result<()> {
    if path.exists() { fs::remove_file(path).at(path) } else { Ok(()) }
}

pub fn is_temporary(name: &str) -> bool {
    name.starts_with(TEMPORARY_PREFIX)
}

/// The names in a folder, in order. A folder that does not exist has none.
pub fn list(folder: &Path) -> Result<Vec<String>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.at(folder)?,
    };
    let names = entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<io::Result<Vec<String>>>().at(folder)?;
    names.sort();
    Ok(names)
}

/// Removes the temporary files of dead writers from one folder, and counts them.
pub fn clear_stale(folder: &Path) -> Result<usize> {
    let own = own_prefix();
    let is_stale = |name: &&String| {
        let Ok(file) = File::open(folder.join(name)) else { return false };
        let silence =
            file.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|time| time.elapsed().ok());
        // A new file is empty for a moment before its writer locks it.
        let settled =
            file.metadata().is_ok_and(|metadata| metadata.len() > 0) || silence > Some(Duration::from_secs(1));
        file.try_lock_shared().is_ok() && (name.starts_with(&own) && settled || silence > Some(FOREIGN_WRITER_SILENCE))
    };
    let names = list(folder)?;
    let stale = names.iter().filter(|name| is_temporary(name)).filter(is_stale);
    Ok(stale.filter(|name| fs::remove_file(folder.join(name)).is_ok()).count())
}
