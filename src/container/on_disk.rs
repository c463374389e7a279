//! The two ways to read a local file.

use super::source::{Access, ByteSource, borrow};
use crate::platform::mapping;
use std::{
    borrow::Cow,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    path::{Path, PathBuf},
};

impl Access {
    pub fn open(self, path: &Path) -> io::Result<Box<dyn ByteSource>> {
        let file = File::open(path)?;
        Ok(match self {
            Self::Map if mapping::MAPS_FILES => Box::new(mapping::map(&file)?),
            Self::Map | Self::Read => Box::new(Reopened { path: path.into(), length: file.metadata()?.len() }),
        })
    }
}

impl ByteSource for memmap2::Mmap {
    fn length(&self) -> u64 {
        self.len() as u64
    }

    fn read(&self, range: Range<u64>) -> io::Result<Cow<'_, [u8]>> {
        borrow(self, range)
    }

    fn release(&self) {
        mapping::release(self);
    }

    fn in_place(&self) -> Option<&[u8]> {
        Some(self)
    }
}

/// A file that is opened again for every read, so that a handle gone stale on NFS is never used.
/// If another file has taken its place, the reader's checksums tell.
struct Reopened {
    path: PathBuf,
    length: u64,
}

impl ByteSource for Reopened {
    fn length(&self) -> u64 {
        self.length
    }

    fn read(&self, range: Range<u64>) -> io::Result<Cow<'_, [u8]>> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(range.start))?;
        let mut bytes = vec![0; (range.end - range.start) as usize];
        file.read_exact(&mut bytes)?;
        Ok(Cow::Owned(bytes))
    }
}
