//! `grade`: measures a player, or an agent's replays, against perfect play. A sampled value is marked as one.

use super::{
    CommandResult,
    job::JobArguments,
    leaves::LeavesArguments,
    output::{Output, field, paragraphs, percent, table, value_text},
};
use crate::play::players::{Ending, PlayOptions};
use crate::query::analysis::{
    GradeTally,
    errors::{EstimateError, estimate_errors},
};
use crate::query::casting::Casting;
use crate::rules::notation::replay;
use crate::sys::error::Result;
use crate::sys::units::counted;
use crate::{Board, Database, Grade, GradeOptions, Move, ValueKind};
use schemars::JsonSchema;
use serde::Serialize;
use std::path::{Path, PathBuf};

/// A stage that fewer games reach would print as 0.0%.
const LEAST_ALIVE_SHOWN: f64 = 5e-4;
const MOST_STAGES_SHOWN: usize = 12;
const ERROR_GAMES: u64 = 200;

#[derive(clap::Args)]
pub struct Arguments {
    /// A solved database
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// random, snake, survival, weights, genetic, optimal, ntuple, a file from `train`, or the solution of another game
    #[arg(long, value_name = "NAME", required_unless_present = "replays")]
    player: Option<String>,
    /// Grade an outside agent from a replay, or a folder of them
    #[arg(long, value_name = "PATH", conflicts_with_all = ["player", "games", "leaves"])]
    replays: Option<PathBuf>,
    /// How many moves a player looks at [default: 2 for `weights`, and 1 for a network]
    #[arg(long, value_name = "D")]
    depth: Option<u32>,
    #[command(flatten)]
    leaves: LeavesArguments,
    /// Sample this many games [default: grade exactly, or sample 1000 if the player is too slow]
    #[arg(long, value_name = "N")]
    games: Option<u64>,
    /// Seeds the sampled games
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    job: JobArguments,
}

#[derive(Serialize, JsonSchema)]
pub struct GradeReport {
    #[serde(flatten)]
    grade: Grade,
    /// For a network, how far its estimates are from the exact values, on the positions of 200 of its games.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    estimate_errors: Vec<EstimateError>,
}

fn grade_replays(database: &Database, path: &Path) -> Result<Grade> {
    let mut tally = GradeTally::new(database.finished_table()?);
    replay::for_each_in(path, database.game(), |replay| {
        let positions: Vec<Board> = replay.turns.iter().map(|turn| turn.position).collect();
        let values = database.move_values(&positions)?;
        let turns: Vec<(Board, Move)> =
            replay.turns.iter().zip(&values).map(|(turn, &moves)| (turn.position, turn.played(moves))).collect();
        let ending = Ending { position: replay.last, score: replay.score, moves: turns.len() as u64 };
        tally.add_game(&turns, &values, &ending);
        Ok(())
    })?;
    Ok(tally.finish(None))
}

fn summary(grade: &Grade, kind: ValueKind) -> Vec<String> {
    let method = match (grade.games, grade.interval) {
        (Some(1), Some(_)) => "one game".into(),
        (Some(games), Some([low, high])) => {
            format!("sampled from {}; 95% interval {low:.4} to {high:.4}", counted(games, "game"))
        }
        _ => "exact".into(),
    };
    vec![
        field("value", format_args!("{}  {method}", value_text(grade.value, kind))),
        field("optimal", value_text(grade.optimal, kind)),
        field("loss", value_text(grade.loss, kind)),
        field("best moves", percent(grade.accuracy)),
    ]
}

fn stages_table(grade: &Grade, kind: ValueKind) -> Vec<String> {
    let reached: Vec<_> = grade.by_progress.iter().filter(|stage| stage.alive >= LEAST_ALIVE_SHOWN).collect();
    let step = reached.len().div_ceil(MOST_STAGES_SHOWN).max(1);
    let rows = reached.iter().step_by(step).map(|stage| {
        vec![
            stage.progress.to_string(),
            percent(stage.accuracy),
            value_text(stage.loss, kind),
            percent(stage.relative_loss),
            percent(stage.alive),
        ]
    });
    table(&["progress", "best moves", "loss", "of best - worst", "alive"], rows)
}

fn costliest_table(grade: &Grade, kind: ValueKind) -> Vec<String> {
    let rows = grade.costliest.iter().map(|costly| {
        vec![
            costly.board.to_string(),
            costly.played.to_string(),
            costly.best.to_string(),
            format!("{:.2e}", costly.chance),
            value_text(costly.cost, kind),
        ]
    });
    table(&["costliest", "played", "best", "chance", "cost"], rows)
}

fn errors_table(errors: &[EstimateError]) -> Vec<String> {
    let rows = errors.iter().map(|&EstimateError { depth, sums: [first, last], exact, bias, mean_error, .. }| {
        let figures = [exact, bias, mean_error].map(|figure| format!("{figure:.1}"));
        [&[format!("{first}-{last}"), depth.to_string()], &figures[..]].concat()
    });
    table(&["tile sum", "depth", "exact value", "estimate - exact", "mean error"], rows)
}

fn lines(GradeReport { grade, estimate_errors }: &GradeReport, kind: ValueKind) -> Vec<String> {
    let mut parts = vec![summary(grade, kind), stages_table(grade, kind)];
    if !grade.costliest.is_empty() {
        parts.push(costliest_table(grade, kind));
    }
    if !estimate_errors.is_empty() {
        parts.push(errors_table(estimate_errors));
    }
    paragraphs(&parts)
}

pub fn run(arguments: Arguments, out: &mut Output) -> CommandResult {
    let Arguments { folder, player, replays, depth, leaves, games, seed, job } = arguments;
    let database = Database::open(folder)?;
    let kind = ValueKind::of(database.finished_table()?.scale());
    if let Some(path) = replays {
        let report = GradeReport { grade: grade_replays(&database, &path)?, estimate_errors: Vec::new() };
        return out.result(&report, |report| lines(report, kind));
    }
    let name = &player.unwrap_or_default();
    let leaves = leaves.leaves.as_deref();
    let cast =
        Casting { name, game: database.game(), depth, leaves, solution: Some(&database), tables: None }.cast()?;
    let grade = crate::grade(&database, cast.player(), &GradeOptions { games, seed, control: job.control() })?;
    let mut report = GradeReport { grade, estimate_errors: Vec::new() };
    if let Some(learned) = cast.learned() {
        let solution = database.finished_table()?;
        let sample = PlayOptions { games: ERROR_GAMES, seed, ..Default::default() };
        report.estimate_errors = job.control().run(|job| estimate_errors(solution, learned, &sample, job))?;
    }
    out.result(&report, |report| lines(report, kind))
}
