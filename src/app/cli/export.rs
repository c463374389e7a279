//! `tb2048 export`: writes a solution or a catalog to a file, a pipe or standard output.

use super::{CommandResult, job::JobArguments, output::Output, search::SearchArguments};
use crate::Database;
use crate::query::export::{Export, ExportFormat, ExportTarget};
use crate::query::find::Preference;
use crate::storage::container::output::is_stream;
use crate::sys::error::invalid;
use crate::sys::units::counted;
use schemars::JsonSchema;
use serde::Serialize;
use std::{
    io::{IsTerminal, stdout},
    path::PathBuf,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// The database
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The format [default: from the file's name; for standard output CSV, or with --json JSON Lines]
    #[arg(long, value_enum)]
    format: Option<ExportFormat>,
    #[command(flatten)]
    export: Export,
    #[command(flatten)]
    search: SearchArguments,
    #[command(flatten)]
    job: JobArguments,
}

#[derive(Serialize, JsonSchema)]
pub struct Exported {
    path: String,
    rows: u64,
}

pub fn run(arguments: Arguments, out: &mut Output) -> CommandResult {
    let Arguments { folder, output, format, export, search, job } = arguments;
    let database = Database::open(folder)?;
    let write = |target: ExportTarget, format, control| {
        search.run(&database, Preference::Solution, control, |finder, job| export.write(finder, target, format, job))
    };
    if output.as_os_str() == "-" {
        let format = format.unwrap_or(if out.json { ExportFormat::Jsonl } else { ExportFormat::Csv });
        if !format.is_text() && stdout().is_terminal() {
            return Err(invalid!("this format is not text; send it to a file or a pipe").into());
        }
        write(ExportTarget::StandardOutput(out), format, job.control())?;
        return Ok(());
    }

    let path = output.display().to_string();
    let format = format.or_else(|| ExportFormat::of_path(&output)).ok_or_else(|| {
        invalid!("the name {path} does not show a format; end it in .csv, .jsonl, .parquet or .npy, or give --format")
    })?;
    // A pipe can block for ever and leaves nothing to clear away, so a signal ends that export at once.
    let control = if is_stream(&output) { job.control() } else { job.stoppable_control() };
    let rows = write(ExportTarget::Path(&output), format, control)?;
    out.result(&Exported { path, rows }, |report| vec![format!("{} written to {}", counted(rows, "row"), report.path)])
}
