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

/// An array of 32-bit numbers, zero at first, that is either on the heap or in a nameless file.
pub struct Arena {
    map: MmapMut,
    is_spilled: bool,
}

impl Arena {
    pub fn new(numbers: usize, folder: &Path, is_spilled: bool) -> Result<Self> {
        let bytes = numbers * size_of::<u32>();
        let map = if is_spilled { spilled(folder, bytes)? } else { anonymous(bytes).at(folder)? };
        Ok(Self { map, is_spilled })
    }

    pub fn numbers(&self) -> &[u32] {
        bytemuck::cast_slice(&self.map)
    }

    pub fn numbers_mut(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.map)
    }

    /// Takes a file's pages out of this process's resident memory. They come back when used.
    #[allow(unsafe_code)]
    pub fn release(&self) {
        #[cfg(unix)]
        if self.is_spilled {
            // SAFETY: the map is shared with its file, so what was written is kept there and comes back the same.
            let _ = unsafe { self.map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
        }
    }
}
