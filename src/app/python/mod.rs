//! The extension module behind the Python package. python/tb2048 checks the arguments and documents them.
//!
//! Each kind of error becomes one exception, with its advice in Python's terms.

mod advice;
mod agent;
mod arrays;
mod database;
mod environment;
mod find;
mod game;
mod jobs;
mod network;

use crate::sys::error::{Error, ErrorKind};
use pyo3::{exceptions, prelude::*};

pyo3::create_exception!(
    tb2048,
    DamagedError,
    exceptions::PyOSError,
    "A database file is damaged, or needs a later release."
);
pyo3::create_exception!(
    tb2048,
    NotCoveredError,
    exceptions::PyLookupError,
    "The database holds no answer for a board."
);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let message = error.explain(advice::advise);
        match error.kind() {
            ErrorKind::Io => match errno(&error) {
                // Given a number, Python picks the subclass, such as FileNotFoundError.
                Some(errno) => exceptions::PyOSError::new_err((errno, message)),
                None => exceptions::PyOSError::new_err(message),
            },
            ErrorKind::Damaged | ErrorKind::Unsupported => DamagedError::new_err(message),
            ErrorKind::Invalid => exceptions::PyValueError::new_err(message),
            ErrorKind::DoesNotFit => exceptions::PyMemoryError::new_err(message),
            ErrorKind::NotCovered => NotCoveredError::new_err(message),
            ErrorKind::Stopped => exceptions::PyKeyboardInterrupt::new_err(message),
        }
    }
}

/// The system's number for the failure behind an error. Windows has other numbers than `errno`'s.
fn errno(error: &(dyn std::error::Error + 'static)) -> Option<i32> {
    let mut causes = std::iter::successors(Some(error), |cause| cause.source());
    let number = causes.find_map(|cause| cause.downcast_ref::<std::io::Error>()?.raw_os_error());
    number.filter(|_| cfg!(unix))
}

/// Results cross as the command line's JSON, so both have the same fields.
fn json(result: &impl serde::Serialize) -> String {
    serde_json::to_string(result).expect("results are plain data")
}

/// The `tb2048` command. It may end the process.
#[pyfunction]
fn command(py: Python, words: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| crate::app::cli::run_command(words.into_iter()))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        DamagedError, NotCoveredError,
        agent::{follow, grade, grade_table},
        arrays::{PyRanking, read_board, read_boards, read_file},
        command,
        database::{PyDatabase, PyShelf},
        environment::Environment,
        find::{count_by, find},
        game::PyGame,
        jobs::{enumerate, solve, solve_focused},
        network::PyNetwork,
    };

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
