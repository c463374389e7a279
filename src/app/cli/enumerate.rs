//! `tb2048 enumerate`: builds a catalog, or one share of it. A share is always named, and never guessed from a job array
//! that does not show how many there are.

use super::{
    CommandResult,
    game::{Destination, GameArguments},
    info::counts_lines,
    job::{JobArguments, number_in_environment, parse_range},
    leaves::LeavesArguments,
    output::{Output, field, warn},
};
use crate::engine::catalog::builder;
use crate::storage::{Folder, Thinning};
use crate::sys::error::{Result, ensure, invalid};
use crate::sys::units;
use crate::{EnumerateOptions, Enumerated, Game, Selection};
use schemars::JsonSchema;
use serde::Serialize;
use std::{fmt, ops::RangeInclusive, path::Path};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    destination: Destination,
    /// Only the boards with these numbers of tiles
    #[arg(long, value_name = "A-B", value_parser = parse_range::<usize>, group = "selection")]
    tiles: Option<RangeInclusive<usize>>,
    /// Only the boards of these protoboards
    #[arg(long, value_name = "A-B", value_parser = parse_range::<u32>, group = "selection")]
    global_ids: Option<RangeInclusive<u32>>,
    /// Only the boards with these ranks
    #[arg(long, value_name = "A-B", value_parser = parse_range::<u128>, group = "selection")]
    ranks: Option<RangeInclusive<u128>>,
    /// The greatest tile [default: 2048 on 4x4, and elsewhere the greatest that fits]
    #[arg(long, value_name = "N")]
    max_tile: Option<u32>,
    /// Store values to this depth and prove reachability, in place of solving the game
    #[arg(long, value_name = "D")]
    depth: Option<u32>,
    #[command(flatten)]
    leaves: LeavesArguments,
    /// With --depth, the afterstates that each proof may expand [default: 5000]
    #[arg(long, value_name = "N")]
    effort: Option<u64>,
    /// Build the I-th of N shares, counting from 0 [default: this task's share of a Slurm job array]
    #[arg(long, value_name = "I/N", value_parser = parse_job)]
    job: Option<Share>,
    /// State the boards, shards, disk, time, memory and a good number of jobs, and stop there
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    game: GameArguments,
    #[command(flatten)]
    resources: JobArguments,
}

/// For a job array that does not show the number of shares.
const REMEDY: &str = "set TB2048_JOBS to that number, or pass --job $SLURM_ARRAY_TASK_ID/N";

/// One of the parts into which a catalog's shards are dealt.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Share {
    index: u64,
    count: u64,
    origin: ShareOrigin,
}

/// What gave the number of shares.
#[derive(Clone, Copy, Debug, PartialEq)]
enum ShareOrigin {
    Flag,
    Variable,
    ArraySize,
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = match self.origin {
            ShareOrigin::Flag => "--job",
            ShareOrigin::Variable => "TB2048_JOBS",
            ShareOrigin::ArraySize => "the size of the job array, as TB2048_JOBS is not set",
        };
        write!(f, "{} of {}, counting from 0 (by {origin})", self.index, self.count)
    }
}

fn parse_job(text: &str) -> Result<Share, String> {
    const EXPECTED: &str = "write I/N, such as 0/8 for the first of eight jobs";
    let (index, count) = text.split_once('/').ok_or(EXPECTED)?;
    let number = |text: &str| text.trim().parse().map_err(|_| EXPECTED);
    Ok(Share { index: number(index)?, count: number(count)?, origin: ShareOrigin::Flag })
}

/// This task's share of a Slurm job array, or `None` outside one. `number` reads the environment.
fn slurm_share(number: impl Fn(&str) -> Result<Option<u64>>) -> Result<Option<Share>> {
    let Some(task) = number("SLURM_ARRAY_TASK_ID")? else { return Ok(None) };
    if let Some(count) = number("TB2048_JOBS")? {
        ensure!(
            task < count,
            "task {task} has no share: with TB2048_JOBS={count}, the array's indices must count from 0 and stay below {count}"
        );
        return Ok(Some(Share { index: task, count, origin: ShareOrigin::Variable }));
    }

    // Slurm describes only this submission, so a retry of some tasks looks like a small array of its own.
    let count = number("SLURM_ARRAY_TASK_COUNT")?.unwrap_or(0);
    ensure!(count != 1, "this job array has only task {task}, so it does not show the number of shares; {REMEDY}");

    let first = number("SLURM_ARRAY_TASK_MIN")?.unwrap_or(0);
    let last = number("SLURM_ARRAY_TASK_MAX")?;
    let step = number("SLURM_ARRAY_TASK_STEP")?.unwrap_or(1);
    let indices = first..first.saturating_add(count);
    let is_whole = step == 1 && indices.contains(&task) && last.is_none_or(|last| last == indices.end - 1);
    ensure!(is_whole, "this job array has gaps, so it does not show the number of shares; {REMEDY}");
    ensure!(first <= 1, "this job array starts at {first}, so it does not show the number of shares; {REMEDY}");
    Ok(Some(Share { index: task - first, count, origin: ShareOrigin::ArraySize }))
}

#[derive(Serialize, JsonSchema)]
pub struct EnumerateReport {
    game: String,
    /// The database's folder.
    path: String,
    #[serde(flatten)]
    enumerated: Enumerated,
}

pub fn run(arguments: Arguments, out: &mut Output) -> CommandResult {
    let Arguments { max_tile, depth, effort, .. } = arguments;
    let game = arguments.game.game()?;
    let path = arguments.destination.path(&game, &arguments.game, Thinning::default());
    let selection = arguments
        .tiles
        .map(Selection::Tiles)
        .or(arguments.global_ids.map(Selection::GlobalIds))
        .or(arguments.ranks.map(Selection::Ranks));
    let names_a_catalog = selection.is_some() || depth.is_some();
    let share = match arguments.job {
        Some(share) => Some(share),
        None => slurm_share(number_in_environment)?,
    };
    let options = EnumerateOptions {
        selection: selection.unwrap_or_default(),
        max_tile,
        depth,
        leaves: arguments.leaves.open()?,
        effort,
        job: share.map(|share| (share.index, share.count)),
        precision: arguments.destination.precision,
        control: arguments.resources.stoppable_control(),
    };
    let goes_on = path == Path::new(&arguments.game.game) && Folder::is_database(&path) && !names_a_catalog;
    let enumerations = if goes_on { builder::continuations(&Folder::open(&path)?, options)? } else { vec![options] };
    enumerations.into_iter().try_for_each(|options| run_one(&game, &path, options, share, arguments.dry_run, out))
}

fn outlook_lines(outlook: &builder::CatalogOutlook, jobs: u64) -> [String; 5] {
    [
        outlook.share.to_string(),
        field("memory", units::bytes(outlook.memory_bytes)),
        field("in all", format_args!("{:.2} core-hours, as {}", outlook.core_hours, units::counted(jobs, "job"))),
        field("slowest share", units::duration(outlook.slowest_share_seconds)),
        field("good number", units::counted(outlook.good_jobs, "job")),
    ]
}

fn run_one(
    game: &Game,
    path: &Path,
    options: EnumerateOptions,
    share: Option<Share>,
    is_dry_run: bool,
    out: &mut Output,
) -> CommandResult {
    // A retry of the first few tasks looks like a whole array, and only the folder can tell.
    if let Some(Share { count, origin: ShareOrigin::ArraySize, .. }) = share
        && builder::was_dealt_otherwise(game, path, &options)?
    {
        let begun = format!("{} was not begun in {count} shares", path.display());
        return Err(invalid!("{begun}, so this job array does not show the number of shares; {REMEDY}").into());
    }
    let share_line = share.map(|share| field("share", share));
    if is_dry_run {
        let outlook = builder::outlook(game, path, &options)?;
        let jobs = share.map_or(1, |share| share.count);
        return out.result(&outlook, |outlook| share_line.into_iter().chain(outlook_lines(outlook, jobs)).collect());
    }

    // A task that is killed never gives its report, so its log names the share first.
    if let Some(share) = share {
        warn(format_args!("building share {share}"));
    }
    let enumerated = crate::enumerate(game, path, &options)?;
    // This clears the progress bar.
    drop(options);

    let report = EnumerateReport { game: game.to_string(), path: path.display().to_string(), enumerated };
    out.result(&report, |EnumerateReport { game, path, enumerated }| {
        let scope = if share.is_some() { " in this share" } else { "" };
        let shards = format!("{}{scope}, of which {} written now", enumerated.shards, enumerated.shards_written);
        let mut lines = vec![field("game", game), field("database", path)];
        lines.extend(share_line);
        lines.push(field("shards", shards));
        lines.push(String::new());
        if share.is_some() {
            lines.push("The boards of this share alone:".into());
        }
        lines.extend(counts_lines(&enumerated.tiles));
        lines
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The index and count that a task takes, in an array with these indices.
    fn share(task: u64, indices: &[u64], jobs: Option<u64>) -> Result<(u64, u64)> {
        let variable = |name: &str| match name {
            "TB2048_JOBS" => jobs,
            "SLURM_ARRAY_TASK_ID" => Some(task),
            "SLURM_ARRAY_TASK_COUNT" => Some(indices.len() as u64),
            "SLURM_ARRAY_TASK_MIN" => indices.first().copied(),
            "SLURM_ARRAY_TASK_MAX" => indices.last().copied(),
            _ => None,
        };
        let share = slurm_share(|name| Ok(variable(name)))?.unwrap();
        Ok((share.index, share.count))
    }

    #[test]
    fn a_known_share_is_taken() {
        assert_eq!(slurm_share(|_| Ok(None)).unwrap(), None);
        assert_eq!(share(2, &[0, 1, 2], None).unwrap(), (2, 3));
        assert_eq!(share(2, &[1, 2, 3], None).unwrap(), (1, 3));
        assert_eq!(share(7, &[7], Some(100)).unwrap(), (7, 100));
        assert_eq!(share(7, &[3, 7], Some(100)).unwrap(), (7, 100));
    }

    #[test]
    fn a_share_that_cannot_be_known_is_refused() {
        let refusals = [
            (share(7, &[7], None), "only task 7"),
            (share(0, &[0], None), "only task 0"),
            (share(7, &[3, 7], None), "has gaps"),
            (share(4, &[3, 4], None), "starts at 3"),
            (share(7, &[], None), "does not show the number"),
            (share(2, &[1, 2], Some(2)), "task 2 has no share"),
        ];
        for (refused, words) in refusals {
            assert!(refused.unwrap_err().to_string().contains(words), "{words}");
        }
    }
}
