//! Where a container's bytes come from. The reader asks only for ranges, so a source need not be a local file.

use std::{
    borrow::Cow,
    io,
    ops::Range,
    panic::{RefUnwindSafe, UnwindSafe},
    sync::Arc,
};

/// Bytes that can be read at any offset, from any thread.
pub trait ByteSource: Send + Sync + UnwindSafe + RefUnwindSafe {
    fn length(&self) -> u64;

    /// Exactly these bytes, or an error. A range past the end is [`io::ErrorKind::UnexpectedEof`].
    fn read(&self, range: Range<u64>) -> io::Result<Cow<'_, [u8]>>;

    /// Says that some bytes were wrong. From now on a file is read by its name, so that its repair is seen.
    fn doubt(&self) {}
}

/// Bytes that no file stands behind.
pub struct InMemory<T>(pub T);

impl<T: AsRef<[u8]> + Send + Sync + UnwindSafe + RefUnwindSafe> ByteSource for InMemory<T> {
    fn length(&self) -> u64 {
        self.0.as_ref().len() as u64
    }

    fn read(&self, range: Range<u64>) -> io::Result<Cow<'_, [u8]>> {
        let wanted = self.0.as_ref().get(range.start as usize..range.end as usize);
        wanted.map(Cow::Borrowed).ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
    }
}

/// A stretch of another source.
pub struct Window {
    whole: Arc<dyn ByteSource>,
    range: Range<u64>,
}

impl Window {
    pub fn new(whole: Arc<dyn ByteSource>, range: Range<u64>) -> Self {
        Self { whole, range }
    }
}

impl ByteSource for Window {
    fn length(&self) -> u64 {
        self.range.end - self.range.start
    }

    fn read(&self, range: Range<u64>) -> io::Result<Cow<'_, [u8]>> {
        if range.end > self.length() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        self.whole.read(self.range.start + range.start..self.range.start + range.end)
    }

    fn doubt(&self) {
        self.whole.doubt();
    }
}
