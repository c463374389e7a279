use super::{
    Outcome,
    job::JobArguments,
    output::{Output, field, table, value_text},
};
use crate::analysis::Tally;
use crate::error::Result;
use crate::notation::replay;
use crate::players::{Ending, named::named};
use crate::{Board, Database, Grade, GradeOptions, Move, ValueKind};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// A solved database
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// random, snake, survival, weights, genetic, optimal, or a file from `train`
    #[arg(long, value_name = "NAME", required_unless_present = "replays")]
    player: Option<String>,
    /// Grade an outside agent from a replay, or a folder of them
    #[arg(long, value_name = "PATH", conflicts_with_all = ["player", "games"])]
    replays: Option<PathBuf>,
    /// How many moves `weights` looks at
    #[arg(long, value_name = "D", default_value_t = 2)]
    depth: u32,
    /// Sample this many games [default: grade exactly, or sample 1000 if the player is too slow]
    #[arg(long, value_name = "N")]
    games: Option<u64>,
    /// Seeds the sampled games
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    job: JobArguments,
}

fn grade_replays(database: &Database, path: &Path) -> Result<Grade> {
    let mut tally = Tally::new(database.finished_table()?);
    replay::for_each_in(path, database.game(), |replay| {
        let values = database.move_values(&replay.turns.iter().map(|turn| turn.position).collect::<Vec<_>>())?;
        let turns: Vec<(Board, Move)> =
            replay.turns.iter().zip(&values).map(|(turn, &moves)| (turn.position, turn.played(moves))).collect();
        tally.add_game(
            &turns,
            &values,
            &Ending { position: replay.last, score: replay.score, moves: turns.len() as u64 },
        );
        Ok(())
    })?;
    Ok(tally.finish(None))
}

fn lines(grade: &Grade, kind: ValueKind) -> Vec<String> {
    let (text, percent) = (|value| value_text(value, kind), |share: f64| format!("{:.1}%", 100.0 * share));
    let how = grade.games.zip(grade.interval).map_or("exact".into(), |(games, [low, high])| {
        if games == 1 {
            "one game".into()
        } else {
            format!("sampled from {games} games; 95% interval {low:.4} to {high:.4}")
        }
    });
    let summary = vec![
        field("value", format_args!("{}  {how}", text(grade.value))),
        field("optimal", text(grade.optimal)),
        field("loss", text(grade.loss)),
        field("best moves", percent(grade.accuracy)),
    ];
    let shown: Vec<_> = grade.by_progress.iter().filter(|stage| stage.alive >= 5e-4).collect();
    let stages = shown.iter().step_by(shown.len().div_ceil(12).max(1));
    let stages = stages.map(|stage| {
        vec![
            stage.progress.to_string(),
            percent(stage.accuracy),
            text(stage.loss),
            percent(stage.relative_loss),
            percent(stage.alive),
        ]
    });
    let costliest = grade.costliest.iter().map(|costly| {
        vec![
            costly.board.to_string(),
            costly.played.to_string(),
            costly.best.to_string(),
            format!("{:.2e}", costly.chance),
            text(costly.cost),
        ]
    });
    let mut parts = vec![summary, table(&["progress", "best moves", "loss", "of best - worst", "alive"], stages)];
    parts.extend(
        (!grade.costliest.is_empty()).then(|| table(&["costliest", "played", "best", "chance", "cost"], costliest)),
    );
    parts.join(&String::new())
}

pub fn run(Arguments { folder, player, replays, depth, games, seed, job }: Arguments, out: &mut Output) -> Outcome {
    let database = Database::open(folder)?;
    let kind = ValueKind::of(database.finished_table()?.scale(), None);
    let grade = match replays {
        Some(path) => grade_replays(&database, &path)?,
        None => {
            let player = named(&player.unwrap_or_default(), database.game(), depth, Some(&database))?;
            crate::grade(&database, &*player, &GradeOptions { games, seed, control: job.control() })?
        }
    };
    out.result(&grade, |grade| lines(grade, kind))
}
