//! `tb2048 solve`.

use super::{
    CommandResult, advice,
    game::{Destination, GameArguments},
    info::{finding_lines, thinning_lines},
    job::{JobArguments, parse_bytes},
    output::{Output, field, warn},
    progress, ranks,
    thin::ThinningArguments,
};
use crate::engine::solve::{Choice, Forecast, Outlook, Request};
use crate::storage::{Finding, Thinning};
use crate::sys::units::{bytes, duration};
use crate::sys::{control::Control, error::invalid, team::Team};
use crate::{Engine, FocusOptions, Network, SolveOptions};
use schemars::JsonSchema;
use serde::Serialize;
use std::{io::Write, path::PathBuf, time::Duration};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    destination: Destination,
    /// auto, bitmap or lanes [default: lanes where it is much the faster, and on several ranks]
    #[arg(long, value_name = "ENGINE")]
    engine: Option<Choice>,
    /// Solve with lanes for the tiles from this one up: 8, 16, 32 or 64 [default: the fastest]
    #[arg(long, value_name = "TILE", value_parser = parse_threshold, conflicts_with = "engine")]
    lanes_from: Option<u8>,
    /// Give a lane table its counts and its reachability, by one more pass. A bitmap table always has them
    #[arg(long)]
    reachability: bool,
    /// The processes that share the solve. 1 solves alone, and --dry-run takes any [default: those of mpirun or srun]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    ranks: Option<u16>,
    /// Print the value of the start, and keep no table
    #[arg(long)]
    value_only: bool,
    /// State the engine, time, memory and disk ahead, and stop there
    #[arg(long)]
    dry_run: bool,
    /// The most that the folder may hold at any time, such as 60G. A played table is computed in stretches that fit
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    disk: Option<u64>,
    /// How often the work is saved
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = parse_seconds)]
    checkpoint_every: Duration,
    #[command(flatten)]
    game: GameArguments,
    #[command(flatten)]
    thinning: ThinningArguments,
    #[command(flatten)]
    focus: FocusArguments,
    #[command(flatten)]
    job: JobArguments,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Focus")]
struct FocusArguments {
    /// Value only what good play meets, in a table of at most this size, such as 2G. Its values are proven lower bounds
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    #[arg(conflicts_with_all = ["engine", "lanes_from", "reachability", "value_only", "dry_run", "floor", "played"])]
    focus: Option<u64>,
    /// End within this time, with the best table so far
    #[arg(long, value_name = "M", requires = "focus", allow_negative_numbers = true)]
    minutes: Option<f64>,
    /// End after this many rounds. Equal rounds give equal bytes
    #[arg(long, value_name = "N", requires = "focus")]
    rounds: Option<u32>,
    /// Also steer by a network's estimates of the score: builtin, or a file from `train --player ntuple`
    #[arg(long, value_name = "NETWORK", requires = "focus")]
    leaves: Option<PathBuf>,
}

pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or_else(|| "write a number of seconds".into())
}

/// Gives the tile's exponent.
fn parse_threshold(text: &str) -> Result<u8, String> {
    let mut thresholds = crate::engine::lanes::model::THRESHOLDS;
    thresholds
        .find(|&exponent| text == crate::rules::game::tile_of(exponent).to_string())
        .ok_or_else(|| "write 8, 16, 32 or 64".into())
}

#[derive(Serialize, JsonSchema)]
pub struct SolveReport {
    game: String,
    /// The database's folder. After a solve for the value only, nothing is left there.
    path: String,
    #[serde(flatten)]
    finding: Finding,
}

fn forecast_lines(forecast: &Forecast) -> Vec<String> {
    vec![
        field("engine", forecast.engine),
        field("time", duration(forecast.seconds)),
        field("memory", bytes(forecast.memory_bytes)),
        field(
            "disk",
            format_args!("{}, and {} at the peak", bytes(forecast.disk_bytes), bytes(forecast.peak_disk_bytes)),
        ),
    ]
}

/// A machine that is too small gets only a warning, since a solve is often planned on another than it runs on.
fn dry_run(outlook: Outlook, out: &mut Output) -> CommandResult {
    out.result(&outlook, |outlook| {
        let mut lines = forecast_lines(&outlook.forecast);
        if let Some(overhead) = &outlook.overhead {
            lines.push(field(
                "imbalance",
                format_args!("{:.2}: the busiest rank's work over an even share", overhead.imbalance),
            ));
            lines.push(field("exchanged", format_args!("{:.1} bytes for each value", overhead.bytes_per_value)));
        }
        lines
    })?;
    out.flush()?;
    match outlook.shortfall {
        Some(shortfall) if outlook.breaks_bound => return Err(shortfall.into()),
        Some(shortfall) => warn(format_args!("warning: {}", advice::message(&shortfall))),
        None => {}
    }
    Ok(())
}

pub fn run(arguments: Arguments, out: &mut Output) -> CommandResult {
    let wanted = arguments.ranks.map(usize::from);
    let ranks = if arguments.dry_run { 1 } else { ranks::count(wanted)? };
    ranks::run(ranks, |team| run_rank(&arguments, team, out))
}

fn run_rank(arguments: &Arguments, team: Team, out: &mut Output) -> CommandResult {
    if !team.leads() {
        progress::stop_watching();
    }
    let game = team.agree(arguments.game.game())?;
    if team.ranks > 1 && arguments.focus.focus.is_some() {
        return Ok(team.agree(Err(invalid!("a focused solve runs as one process")))?);
    }
    let options = SolveOptions {
        precision: arguments.destination.precision,
        reachability: arguments.reachability,
        checkpoint_interval: arguments.checkpoint_every,
        control: Control { team, ..arguments.job.stoppable_control() },
    };
    let path_for = |thinning: Thinning| arguments.destination.path(&game, &arguments.game, thinning);
    let FocusArguments { focus, minutes, rounds, .. } = arguments.focus;
    let (path, finding) = if let Some(bytes) = focus {
        let leaves = arguments.focus.leaves.as_deref().map(Network::named).transpose()?;
        let options = FocusOptions { bytes, minutes, rounds, leaves, disk: arguments.disk, solve: options };
        let path = path_for(options.thinning());
        let proven = crate::solve_focused(&game, &path, &options)?;
        (path, Finding::Bounded(proven))
    } else {
        let implied = arguments.lanes_from.map(|_| Choice::Only(Engine::Lanes));
        let request = Request {
            options: &options,
            choice: arguments.engine.or(implied).unwrap_or_default(),
            threshold: arguments.lanes_from,
            is_value_only: arguments.value_only,
            thinning: arguments.thinning.thinning(),
            disk: arguments.disk,
        };
        let path = path_for(request.thinning);
        if arguments.dry_run {
            return dry_run(request.forecast(&game, &path, arguments.ranks.map_or(1, usize::from))?, out);
        }
        let Some(outcome) = request.solve_in_team(&game, &path)? else { return Ok(()) };
        // This takes the progress bar off the terminal.
        drop(options);
        (path, Finding::Exact(outcome))
    };
    let is_whole = focus.is_none() && arguments.thinning.thinning().is_whole();
    let thin = if is_whole { None } else { crate::Database::open(&path)?.info()?.table };
    out.result(&SolveReport { game: game.to_string(), path: path.display().to_string(), finding }, |report| {
        let mut lines = vec![field("game", &game)];
        lines.extend((!arguments.value_only).then(|| field("database", &report.path)));
        lines.extend(finding_lines(&finding, game.has_goal()));
        lines.extend(thin.iter().flat_map(thinning_lines));
        lines
    })
}
