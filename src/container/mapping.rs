//! The only memory maps, each with the contract that makes it sound.

use super::faults;
use crate::error::{AtPath, Result};
use memmap2::{Mmap, MmapMut};
use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

/// Maps a database file. The map holds no file descriptor.
#[allow(unsafe_code)]
pub fn map(file: &File) -> io::Result<Mmap> {
    // SAFETY: a map is sound while nobody changes the file in place. We only ever replace a file by a rename, which
    // leaves mapped pages as they are. The docs ask the same of other programs, and a long-lived reader maps nothing.
    unsafe { Mmap::map(file) }
}

/// Takes a map's pages out of this process's resident memory. They come back when read.
#[allow(unsafe_code, unused_variables)]
pub fn release(map: &Mmap) {
    // SAFETY: the map is read-only and shared with a file that does not change, so its pages come back the same.
    #[cfg(unix)]
    let _ = unsafe { map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
}

/// Zeroed memory that counts against the heap bound.
pub fn anonymous(bytes: usize) -> io::Result<MmapMut> {
    let map = MmapMut::map_anon(bytes)?;
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    Ok(map)
}

/// Zeroed memory that the system can page out to a nameless file in `folder`.
#[allow(unsafe_code)]
pub fn spilled(folder: &Path, bytes: usize) -> Result<MmapMut> {
    let mut file = tempfile::tempfile_in(folder).at(folder)?;
    // With the space reserved, a full disk is an error here and not a signal later.
    let reserved = faults::optional_call(folder).and_then(|()| fs4::FileExt::allocate(&file, bytes as u64));
    if reserved.is_err() {
        // Lustre and NFS before 4.2 reserve space only by writing it. A disk that is really full fails again here.
        io::copy(&mut io::repeat(0).take(bytes as u64), &mut file).at(folder)?;
        file.sync_data().at(folder)?;
    }
    // SAFETY: the file has no name, so nobody else can change it.
    unsafe { MmapMut::map_mut(&file) }.at(folder)
}
