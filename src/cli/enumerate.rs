use super::{
    Outcome,
    game::{Destination, GameArguments},
    info::counts_lines,
    job::{JobArguments, parse_range},
    output::{Output, field},
};
use crate::error::{Result, ensure};
use crate::{EnumerateOptions, Enumerated, Selection};
use schemars::JsonSchema;
use serde::Serialize;
use std::ops::RangeInclusive;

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
    /// With --depth, the afterstates that each proof may expand [default: 5000]
    #[arg(long, value_name = "N")]
    effort: Option<u64>,
    /// Build the I-th of N shares, counting from 0 [default: this task's share of a Slurm job array]
    #[arg(long, value_name = "I/N", value_parser = parse_job)]
    job: Option<(u64, u64)>,
    /// State the boards, shards, disk and time ahead, and stop there
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    game: GameArguments,
    #[command(flatten)]
    resources: JobArguments,
}

fn parse_job(text: &str) -> Result<(u64, u64), String> {
    let numbers =
        text.split_once('/').and_then(|(index, count)| Some((index.trim().parse().ok()?, count.trim().parse().ok()?)));
    numbers.ok_or_else(|| "write I/N, such as 0/8 for the first of eight jobs".into())
}

/// A task's share of an evenly spaced job array. `TB2048_JOBS` gives the number of shares when only some are run again.
fn slurm_share() -> Result<Option<(u64, u64)>> {
    let number = |name: &str| std::env::var(name).ok()?.parse::<u64>().ok();
    let Some(task) = number("SLURM_ARRAY_TASK_ID") else { return Ok(None) };
    if let Some(jobs) = number("TB2048_JOBS") {
        return Ok(Some((task, jobs)));
    }
    let [first, last, step, count] =
        ["MIN", "MAX", "STEP", "COUNT"].map(|name| number(&format!("SLURM_ARRAY_TASK_{name}")));
    let (first, count) = (first.unwrap_or(0), count.unwrap_or(0));
    // Slurm reports a retry of tasks 3 and 7 as a step of 4, so only an array without gaps shows its own size.
    let is_whole = count > 0
        && step.is_none_or(|step| step == 1)
        && last.is_none_or(|last| last + 1 == first + count)
        && task >= first;
    ensure!(
        is_whole,
        "this job array has gaps, so it does not show the number of shares; set TB2048_JOBS to that number, or pass --job $SLURM_ARRAY_TASK_ID/N"
    );
    Ok(Some((task - first, count)))
}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    game: String,
    /// The database's folder.
    path: String,
    #[serde(flatten)]
    enumerated: Enumerated,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Outcome {
    let Arguments { max_tile, depth, effort, .. } = arguments;
    let game = arguments.game.game()?;
    let path = arguments.destination.path(&game, &arguments.game);
    let selection = arguments
        .tiles
        .map(Selection::Tiles)
        .or(arguments.global_ids.map(Selection::GlobalIds))
        .or(arguments.ranks.map(Selection::Ranks));
    let job = if arguments.job.is_some() { arguments.job } else { slurm_share()? };
    let options = EnumerateOptions {
        selection: selection.unwrap_or_default(),
        max_tile,
        depth,
        effort,
        job,
        precision: arguments.destination.precision,
        control: arguments.resources.stoppable_control(),
    };
    if arguments.dry_run {
        return out.result(&crate::catalog::forecast(&game, &path, &options)?, |forecast| vec![forecast.to_string()]);
    }
    let enumerated = crate::enumerate(&game, &path, &options)?;
    drop(options);
    out.result(
        &Report { game: game.to_string(), path: path.display().to_string(), enumerated },
        |Report { path, enumerated, .. }| {
            let shards = format!("{}, of which {} written now", enumerated.shards, enumerated.shards_written);
            [
                vec![field("game", &game), field("database", path), field("shards", shards), String::new()],
                counts_lines(&enumerated.tiles),
            ]
            .concat()
        },
    )
}
