//! Streams a solution or a catalog out to other tools, a chunk of rows at a time.
//!
//! `find/` gives the rows, `samples.rs` draws some of them, and `formats.rs` writes them. An export keeps no
//! checkpoint: a file appears whole or not at all.

mod formats;
mod numpy;
mod parquet;
mod samples;

pub use formats::{ExportFormat, ExportTarget};

use crate::query::find::{Finder, VisitRows, columns::ColumnSet};
use crate::storage::container::output;
use crate::sys::control::Job;
use crate::sys::error::{Error, ErrorKind, Result};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Weighting {
    /// Every row alike, and none twice
    Uniform,
    /// As often as optimal play visits them
    Optimal,
}

// Which rows to write. A doc comment here would become the command's help.
#[derive(clap::Args)]
pub struct Export {
    /// Only a sample of this many rows
    #[arg(long, value_name = "N", group = "outcome")]
    sample: Option<u64>,
    /// How the sample is drawn
    #[arg(long, value_enum, default_value = "uniform", requires = "sample")]
    weighting: Weighting,
    /// Chooses the sample
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

impl Export {
    /// Returns the number of rows.
    pub fn write(&self, finder: &Finder, destination: ExportTarget, format: ExportFormat, job: &Job) -> Result<u64> {
        let path = destination.path();
        match self.write_rows(finder, destination, format, job) {
            // The usual error for a stop says that the work can be continued.
            Err(error) if error.kind() == ErrorKind::Stopped => {
                let outcome = if output::is_stream(path) { "not everything" } else { "nothing" };
                let problem = format!("stopped on request; {outcome} was written to {}", path.display());
                Err(Error::new(ErrorKind::Stopped, problem))
            }
            written => written,
        }
    }

    fn write_rows(&self, finder: &Finder, destination: ExportTarget, format: ExportFormat, job: &Job) -> Result<u64> {
        let shape = ColumnSet::new(finder);
        formats::write(destination, format, &shape, |append: VisitRows| match (self.sample, self.weighting) {
            (None, _) => finder.list(append),
            (Some(wanted), Weighting::Uniform) => samples::uniform(finder, wanted, self.seed, job, append),
            (Some(wanted), Weighting::Optimal) => samples::of_optimal_play(finder, wanted, self.seed, job, append),
        })
    }
}
