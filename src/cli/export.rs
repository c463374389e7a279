//! `tb2048 export`: writes a solution or a catalog to a file, a pipe or a device.

use super::{
    Outcome,
    job::{JobArguments, parse_range},
    output::Output,
};
use crate::Database;
use crate::container::output::is_stream;
use crate::error::invalid;
use crate::export::{Export, Format, Table, Weighting};
use crate::units::grouped;
use schemars::JsonSchema;
use serde::Serialize;
use std::{ops::RangeInclusive, path::PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// The database
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The format [default: from the file's name]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// What to write [default: positions, or the catalog if there is no solution]
    #[arg(long, value_enum)]
    table: Option<Table>,
    /// Write one board of each symmetry class, the least-ranked, and not every board
    #[arg(long)]
    classes: bool,
    /// Only the boards with these tile sums
    #[arg(long, value_name = "A-B", value_parser = parse_range::<u32>, alias = "layer")]
    layers: Option<RangeInclusive<u32>>,
    /// Only the boards with these numbers of tiles
    #[arg(long, value_name = "A-B", value_parser = parse_range::<usize>)]
    tiles: Option<RangeInclusive<usize>>,
    /// Only the boards with these ranks
    #[arg(long, value_name = "A-B", value_parser = parse_range::<u128>)]
    ranks: Option<RangeInclusive<u128>>,
    /// Only a sample of this many rows
    #[arg(long, value_name = "N")]
    sample: Option<u64>,
    /// How the sample is drawn
    #[arg(long, value_enum, default_value = "uniform", requires = "sample")]
    weighting: Weighting,
    /// Chooses the sample
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    job: JobArguments,
}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    path: String,
    rows: u64,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Outcome {
    let Arguments { folder, output, format, table, classes, layers, tiles, ranks, sample, weighting, seed, job } =
        arguments;
    if output.as_os_str() == "-" {
        return Err(invalid!("an export goes to a file, and not to standard output; name one with -o").into());
    }
    let database = Database::open(folder)?;
    let path = output.display().to_string();
    let format = format.or_else(|| Format::of_path(&output)).ok_or_else(|| {
        invalid!("the name {path} does not show a format; end it in .csv, .jsonl, .parquet or .npy, or give --format")
    })?;
    let export = Export { table, classes, sums: layers, tiles, ranks, sample, weighting, seed };
    // A pipe can block for ever and leaves nothing to clear away, so a signal ends that export at once.
    let control = if is_stream(&output) { job.control() } else { job.stoppable_control() };
    let rows = control.run(|job| export.write(&database, &output, format, job))?;
    out.result(&Report { path, rows }, |report| vec![format!("{} rows written to {}", grouped(rows), report.path)])
}
