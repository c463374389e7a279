//! The one error type, and the kinds that a caller can act on.

use std::{fmt, io, path::Path};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, as far as a caller can act on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Reading or writing failed.
    Io,
    /// A database file is missing, cut short, altered or not the one that its name promises.
    Damaged,
    /// A file needs a later release.
    Unsupported,
    /// A board, a game or an option is not valid.
    Invalid,
    /// The work needs more memory or disk than there is.
    DoesNotFit,
    /// The database holds no answer for this board.
    NotCovered,
    /// The work was stopped on request, and running it again continues it.
    Stopped,
}

/// An error, with a message that names the input, what was expected and what to do.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// What kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// An error of your own, such as a [`Player`](crate::Player) may return.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn damaged(path: &Path, reason: impl fmt::Display) -> Self {
        let message = format!("{} is damaged: {reason}; `tb2048 verify DIR --repair` rebuilds it", path.display());
        Self::new(ErrorKind::Damaged, message)
    }

    pub(crate) fn unsupported(path: &Path, what: impl fmt::Display) -> Self {
        let message = format!("{} has {what}, which this release does not know; upgrade tb2048", path.display());
        Self::new(ErrorKind::Unsupported, message)
    }

    /// Says where the error arose, such as a file and a line.
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        Self::new(self.kind, format!("{place}: {}", self.message))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Names the file in an I/O failure.
pub(crate) trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> AtPath<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| {
            let full = matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded);
            let advice = if full { "; free some space and run the same command again" } else { "" };
            Error::new(ErrorKind::Io, format!("{}: {error}{advice}", path.display()))
        })
    }
}

/// Returns an `Invalid` error with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error::invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;

/// An `Invalid` error with a formatted message.
macro_rules! invalid {
    ($($message:tt)+) => {
        $crate::error::Error::invalid(format!($($message)+))
    };
}
pub(crate) use invalid;
