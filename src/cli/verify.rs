use super::{
    Failure, Outcome,
    job::JobArguments,
    output::{Output, field, warn},
};
use crate::error::ErrorKind;
use crate::units::grouped;
use crate::verify::{VerifyOptions, verify};
use std::{io::Write, path::PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// The database
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Also derive every value and verdict again, by code other than the solver's kernel
    #[arg(long)]
    deep: bool,
    /// Derive only about this many [default: 10000]
    #[arg(long, value_name = "N", requires = "deep", num_args = 0..=1, default_missing_value = "10000", value_parser = clap::value_parser!(u64).range(1..=100_000_000))]
    sample: Option<u64>,
    /// Chooses the sample
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Restore the original bytes of whatever is damaged, and clear stale temporary files
    #[arg(long)]
    repair: bool,
    #[command(flatten)]
    job: JobArguments,
}

pub fn run(Arguments { folder, deep, sample, seed, repair, job }: Arguments, out: &mut Output) -> Outcome {
    let report = verify(folder, &VerifyOptions { deep, sample, seed, repair, control: job.stoppable_control() })?;
    out.result(&report, |report| {
        let mut lines = vec![field("checksums", format_args!("{} files", grouped(report.files)))];
        lines.extend(deep.then(|| {
            field(
                "derived",
                format_args!("{} afterstates, {} boards", grouped(report.afterstates), grouped(report.boards)),
            )
        }));
        lines.extend(
            report.repaired.iter().map(|problem| field("repaired", problem.split("; ").next().unwrap_or(problem))),
        );
        lines
            .extend((report.cleared > 0).then(|| field("cleared", format_args!("{} temporary files", report.cleared))));
        lines.push(field("result", if report.problems.is_empty() { "sound" } else { "not sound" }));
        lines
    })?;
    out.flush()?;
    report.problems.iter().for_each(|problem| warn(format_args!("error: {problem}")));
    if report.problems.is_empty() { Ok(()) } else { Err(Failure::Reported(ErrorKind::Damaged)) }
}
