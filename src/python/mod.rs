//! The extension module behind the Python package. python/tb2048 checks the arguments and documents them.

mod arrays;
mod database;
mod jobs;

use crate::error::{Error, ErrorKind};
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
        let message = error.to_string();
        match error.kind() {
            ErrorKind::Io => exceptions::PyOSError::new_err(message),
            ErrorKind::Damaged | ErrorKind::Unsupported => DamagedError::new_err(message),
            ErrorKind::Invalid => exceptions::PyValueError::new_err(message),
            ErrorKind::DoesNotFit => exceptions::PyMemoryError::new_err(message),
            ErrorKind::NotCovered => NotCoveredError::new_err(message),
            ErrorKind::Stopped => exceptions::PyKeyboardInterrupt::new_err(message),
        }
    }
}

/// Results cross as the command line's JSON, so both have the same fields.
fn json(result: &impl serde::Serialize) -> String {
    serde_json::to_string(result).expect("results are plain data")
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("DamagedError", module.py().get_type::<DamagedError>())?;
    module.add("NotCoveredError", module.py().get_type::<NotCoveredError>())?;
    module.add_class::<arrays::Game>()?;
    module.add_class::<arrays::Ranking>()?;
    module.add_class::<database::Database>()?;
    module.add_function(wrap_pyfunction!(arrays::read_board, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::solve, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::enumerate, module)?)
}
