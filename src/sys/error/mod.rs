//! The one error type.
//!
//! An error is data: a kind that a caller can act on, the problem in words, its source, and perhaps some [`Advice`].
//! The words never name a flag or a parameter. Each front end puts the advice in its own terms, through
//! [`Error::explain`], and nothing reads a message to learn what happened.

mod advice;
mod task;

pub use advice::{Advice, Adviser};
pub use task::Task;

use serde::{Deserialize, Serialize};
use std::{fmt, io, panic::AssertUnwindSafe, path::Path, sync::Arc};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, as far as a caller can act on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
///
/// Where the system or another library failed first, [`source`](std::error::Error::source) gives that failure.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    problem: String,
    advice: Option<Arc<Advice>>,
    /// The errors that together make this one, such as each database's refusal of a board.
    reasons: Vec<Error>,
    source: Option<Arc<Cause>>,
    hearing: Hearing,
}

/// Which of a job's ranks know of an error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hearing {
    HereOnly,
    /// It arose here, and all ranks have failed with it.
    ByAll,
    /// It arose on another rank, which has its words.
    FromAnother,
}

/// A source is only ever read, so a panic cannot leave it half changed.
type Cause = AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>;

impl Error {
    /// What kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// An error of your own, such as a [`Player`](crate::Player) may return.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            problem: message.into(),
            advice: None,
            reasons: Vec::new(),
            source: None,
            hearing: Hearing::HereOnly,
        }
    }

    pub(crate) fn invalid(problem: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, problem)
    }

    pub(crate) fn not_covered(problem: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotCovered, problem)
    }

    pub(crate) fn damaged(path: &Path, reason: impl fmt::Display) -> Self {
        let problem = format!("{} is damaged: {reason}", path.display());
        Self::new(ErrorKind::Damaged, problem).advise(Advice::Repair)
    }

    pub(crate) fn unsupported(path: &Path, what: impl fmt::Display) -> Self {
        let problem = format!("{} has {what}, which this release does not know", path.display());
        Self::new(ErrorKind::Unsupported, problem).advise(Advice::Upgrade)
    }

    /// Says what would help, in place of any earlier advice.
    pub(crate) fn advise(self, advice: Advice) -> Self {
        Self { advice: Some(Arc::new(advice)), ..self }
    }

    pub(crate) fn caused_by(self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { source: Some(Arc::new(AssertUnwindSafe(Box::new(source)))), ..self }
    }

    pub(crate) fn with_reasons(self, reasons: Vec<Error>) -> Self {
        Self { reasons, ..self }
    }

    pub(crate) fn heard(self, hearing: Hearing) -> Self {
        Self { hearing, ..self }
    }

    pub(crate) fn hearing(&self) -> Hearing {
        self.hearing
    }

    /// Says where the error arose, such as a file and a line.
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        Self { problem: format!("{place}: {}", self.problem), ..self }
    }

    /// Whether only one board is wrong or not covered, so that others can still be answered.
    #[cfg(feature = "api")]
    pub(crate) fn is_about_the_board(&self) -> bool {
        matches!(self.kind, ErrorKind::Invalid | ErrorKind::NotCovered)
    }

    pub(crate) fn advice(&self) -> Option<&Advice> {
        self.advice.as_deref()
    }

    /// What is wrong, without the advice.
    pub(crate) fn problem(&self) -> &str {
        &self.problem
    }

    /// The whole message, with the advice in a front end's own terms.
    pub(crate) fn explain(&self, adviser: Adviser) -> String {
        let mut message = self.problem.clone();
        if let Some(advice) = &self.advice
            && let words = adviser(advice)
            && !words.is_empty()
        {
            message += advice.separator();
            message += &words;
        }
        for reason in &self.reasons {
            message += "\n  ";
            message += &reason.explain(adviser);
        }
        message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.explain(Advice::to_string))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        let AssertUnwindSafe(source) = &**self.source.as_ref()?;
        Some(source.as_ref())
    }
}

/// Names the file in an I/O failure.
pub(crate) trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> AtPath<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|source| {
            let is_full = matches!(source.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded);
            let error = Error::new(ErrorKind::Io, format!("{}: {source}", path.display())).caused_by(source);
            if is_full { error.advise(Advice::FreeDisk) } else { error }
        })
    }
}

/// Returns an `Invalid` error with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, advice = $advice:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::sys::error::Error::invalid(format!($($message)+)).advise($advice));
        }
    };
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::sys::error::Error::invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;

/// An `Invalid` error with a formatted message.
macro_rules! invalid {
    ($($message:tt)+) => {
        $crate::sys::error::Error::invalid(format!($($message)+))
    };
}
pub(crate) use invalid;
