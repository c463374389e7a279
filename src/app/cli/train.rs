//! `train`: trains a player and saves it. Equal seeds give equal files, and a file appears whole or not at all.

use super::{
    CommandResult,
    job::JobArguments,
    output::{Output, field},
    play::PlayerArguments,
    train_network::{NetworkArguments, NetworkReport},
    train_whole_game::WholeGameReport,
};
use crate::engine::whole_game;
use crate::play::players::{
    self, PlayOptions,
    imitator::Imitator,
    model::{self, Trainable},
    weights,
};
use crate::rules::notation::replay;
use crate::sys::control::Job;
use crate::sys::error::{Result, ensure};
use crate::{Board, Database, Game, Move};
use schemars::JsonSchema;
use serde::Serialize;
use std::path::{Path, PathBuf};

const TEACHER_GAMES: u64 = 200;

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
    /// The games that the teacher plays [default: 200], or that `ntuple` learns from [default: 100000]
    #[arg(long, value_name = "N")]
    games: Option<u64>,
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
    network: NetworkArguments,
    #[command(flatten)]
    job: JobArguments,
}

#[derive(Serialize, JsonSchema)]
pub struct TrainReport {
    player: Trainable,
    path: String,
    /// The teacher's moves that a network learnt from.
    examples: Option<usize>,
    #[serde(flatten)]
    network: Option<NetworkReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    whole_game: Option<WholeGameReport>,
}

fn examples(arguments: &Arguments, game: &Game, database: Option<&Database>, job: &Job) -> Result<Vec<(Board, Move)>> {
    let mut examples = Vec::new();
    if Path::new(&arguments.teacher).is_dir() {
        replay::for_each_in(Path::new(&arguments.teacher), game, |replay| {
            examples.extend(replay.turns.iter().map(|turn| (turn.position, turn.moves[0])));
            Ok(())
        })?;
    } else {
        let teacher = arguments.setting.cast(&arguments.teacher, game, database)?;
        let games = arguments.games.unwrap_or(TEACHER_GAMES);
        let options = PlayOptions { games, seed: arguments.seed, ..Default::default() };
        players::play_all(game, teacher.player(), &options, job, |turns, _| {
            examples.extend(turns);
            Ok(())
        })?;
    }
    ensure!(!examples.is_empty(), "the teacher {} made no move to learn from", arguments.teacher);
    Ok(examples)
}

struct Trained {
    parameters: Vec<f64>,
    /// `None` for a player that learns without a teacher.
    examples: Option<usize>,
}

fn train(arguments: &Arguments, game: &Game, database: Option<&Database>, job: &Job) -> Result<Trained> {
    let Some(inputs) = arguments.player.inputs() else {
        let parameters = weights::learn(game, arguments.rounds, arguments.seed, job);
        return Ok(Trained { parameters, examples: None });
    };
    let examples = examples(arguments, game, database, job)?;
    let count = examples.len();
    let network = Imitator::train(inputs, game, examples, arguments.epochs, arguments.seed, job);
    Ok(Trained { parameters: network.parameters(), examples: Some(count) })
}

/// A network is too large to show, but weights are one for each cell.
fn lines(report: &TrainReport, parameters: &[f64], game: &Game) -> Vec<String> {
    let mut lines = vec![field("player", &report.path)];
    if let Some(count) = report.examples {
        lines.push(field("examples", count));
        return lines;
    }
    for row in parameters.chunks(game.size().columns()) {
        let weights: Vec<String> = row.iter().map(|weight| format!("{weight:.6}")).collect();
        lines.push(field("", weights.join(" ")));
    }
    lines
}

pub fn run(arguments: Arguments, out: &mut Output) -> CommandResult {
    let (game, database) = arguments.setting.open(&arguments.teacher)?;
    let path = arguments.output.display().to_string();
    let bare =
        TrainReport { player: arguments.player, path: path.clone(), examples: None, network: None, whole_game: None };
    if arguments.player == Trainable::Tables {
        let plan = arguments.network.whole_game_plan(&game, arguments.games, arguments.seed)?;
        let period = arguments.network.saving_period();
        let build = |job: &Job| whole_game::build(&game, &plan, &arguments.output, period, job);
        let (player, played) = arguments.job.stoppable_control().run(build)?;
        let built = WholeGameReport::new(&player, played);
        let lines = [vec![field("player", &path)], built.lines()].concat();
        return out.result(&TrainReport { whole_game: Some(built), ..bare }, |_| lines);
    }
    if arguments.player == Trainable::Ntuple {
        let plan = arguments.network.plan(&game, arguments.games, arguments.seed)?;
        let control = arguments.job.stoppable_control();
        let trained = control.run(|job| arguments.network.train(&game, &plan, &arguments.output, job))?;
        // This takes the progress bar off the terminal.
        drop(control);
        let lines = [vec![field("player", &path)], trained.lines()].concat();
        return out.result(&TrainReport { network: Some(trained), ..bare }, |_| lines);
    }
    arguments.network.check_unused()?;
    let Trained { parameters, examples } =
        arguments.job.control().run(|job| train(&arguments, &game, database.as_ref(), job))?;
    model::save(&arguments.output, arguments.player, &game, parameters.clone())?;
    out.result(&TrainReport { examples, ..bare }, |report| lines(report, &parameters, &game))
}
