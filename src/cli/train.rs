use super::{
    Outcome,
    job::JobArguments,
    output::{Output, field},
    play::PlayerArguments,
};
use crate::control::Job;
use crate::error::{Result, ensure};
use crate::notation::replay;
use crate::players::{
    self, PlayOptions,
    model::{self, Trainable},
    named::named,
    network::Network,
    weights,
};
use crate::{Board, Database, Game, Move};
use schemars::JsonSchema;
use serde::Serialize;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// The player to train
    #[arg(long, value_name = "NAME", value_enum)]
    player: Trainable,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Whom a network imitates: a player, a trained player's file, or a folder of replays
    #[arg(long, value_name = "NAME", default_value = "weights")]
    teacher: String,
    /// The games that the teacher plays
    #[arg(long, value_name = "N", default_value_t = 200)]
    games: u64,
    /// A network's passes over the teacher's moves
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u64).range(1..=10_000))]
    epochs: u64,
    /// The rounds of Q-learning for `weights`
    #[arg(long, value_name = "N", default_value_t = 100)]
    rounds: u64,
    /// Equal seeds give equal players
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    setting: PlayerArguments,
    #[command(flatten)]
    job: JobArguments,
}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    player: Trainable,
    path: String,
    /// The teacher's moves that a network learnt from.
    examples: Option<usize>,
}

fn examples(arguments: &Arguments, game: &Game, database: Option<&Database>, job: &Job) -> Result<Vec<(Board, Move)>> {
    let mut examples = Vec::new();
    if Path::new(&arguments.teacher).is_dir() {
        replay::for_each_in(Path::new(&arguments.teacher), game, |replay| {
            examples.extend(replay.turns.iter().map(|turn| (turn.position, turn.moves[0])));
            Ok(())
        })?;
    } else {
        let teacher = named(&arguments.teacher, game, arguments.setting.depth, database)?;
        players::play_all(
            game,
            &*teacher,
            &PlayOptions { games: arguments.games, seed: arguments.seed, ..Default::default() },
            job,
            |turns, _| {
                examples.extend(turns);
                Ok(())
            },
        )?;
    }
    ensure!(!examples.is_empty(), "the teacher {} made no move to learn from", arguments.teacher);
    Ok(examples)
}

pub fn run(arguments: Arguments, out: &mut Output) -> Outcome {
    let (game, database) = arguments.setting.open(&arguments.teacher)?;
    let (parameters, examples) = arguments.job.control().run(|job| match arguments.player.inputs() {
        None => Ok((weights::learn(&game, arguments.rounds, arguments.seed), None)),
        Some(inputs) => {
            let examples = examples(&arguments, &game, database.as_ref(), job)?;
            let count = examples.len();
            Ok((
                Network::train(inputs, &game, examples, arguments.epochs, arguments.seed, job).parameters(),
                Some(count),
            ))
        }
    })?;
    model::save(&arguments.output, arguments.player, &game, parameters.clone())?;
    out.result(&Report { player: arguments.player, path: arguments.output.display().to_string(), examples }, |report| {
        let row = |weights: &[f64]| {
            field("", weights.iter().map(|weight| format!("{weight:.6}")).collect::<Vec<_>>().join(" "))
        };
        let learnt = examples.map_or_else(
            || parameters.chunks(game.size().columns()).map(row).collect(),
            |count| vec![field("examples", count)],
        );
        [vec![field("player", &report.path)], learnt].concat()
    })
}
