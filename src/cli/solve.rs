use super::{
    Outcome,
    game::{Destination, GameArguments},
    info::solved_lines,
    job::JobArguments,
    output::{Output, field},
};
use crate::{SolveOptions, Solved};
use schemars::JsonSchema;
use serde::Serialize;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    destination: Destination,
    /// How often the work is saved
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = parse_seconds)]
    checkpoint_every: Duration,
    #[command(flatten)]
    game: GameArguments,
    #[command(flatten)]
    job: JobArguments,
}

pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or_else(|| "write a number of seconds".into())
}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    game: String,
    /// The database's folder.
    path: String,
    #[serde(flatten)]
    solved: Solved,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Outcome {
    let game = arguments.game.game()?;
    let path = arguments.destination.path(&game, &arguments.game);
    let options = SolveOptions {
        precision: arguments.destination.precision,
        checkpoint_interval: arguments.checkpoint_every,
        control: arguments.job.stoppable_control(),
    };
    let solved = crate::solve(&game, &path, &options)?;
    drop(options);
    out.result(&Report { game: game.to_string(), path: path.display().to_string(), solved }, |report| {
        [vec![field("game", &game), field("database", &report.path)], solved_lines(&solved, game.has_goal())].concat()
    })
}
