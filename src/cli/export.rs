use super::{
    Outcome,
    job::{JobArguments, parse_range},
    output::Output,
};
use crate::export::{Export, Format, Table, Weighting};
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

pub fn run(
    Arguments { folder, output, format, table, classes, layers, tiles, ranks, sample, weighting, seed, job }: Arguments,
    out: &mut Output,
) -> Outcome {
    if output.as_os_str() == "-" {
        return Err(
            crate::error::invalid!("an export goes to a file, and not to standard output; name one with -o").into()
        );
    }
    let (database, format) = (crate::Database::open(folder)?, format.map_or_else(|| Format::of_path(&output), Ok)?);
    let export = Export { table, classes, sums: layers, tiles, ranks, sample, weighting, seed };
    let rows = job.stoppable_control().run(|job| export.write(&database, &output, format, job))?;
    out.result(&Report { path: output.display().to_string(), rows }, |report| {
        vec![format!("{} rows written to {}", crate::units::grouped(rows), report.path)]
    })
}
