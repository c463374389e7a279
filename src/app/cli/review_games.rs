//! `review` of a folder: the mistakes that recur, and a line for each game. A file that fails keeps its place.

use super::{
    CommandResult, Failure, advice,
    output::{Output, paragraphs, percent, table, value_text, warn},
    review_text::{estimated_percent, measure_words},
};
use crate::query::analysis::review::{Lapse, Recurrence, Recurring, Review, Reviewed};
use crate::rules::game::Board;
use crate::rules::notation::{drawing, replay::visible_files};
use crate::sys::control::Control;
use crate::sys::error::{Error, Result, invalid};
use crate::sys::units::{counted, grouped};
use schemars::JsonSchema;
use serde::Serialize;
use std::path::Path;

#[derive(Serialize, JsonSchema)]
pub struct GamesReport {
    games: Vec<GameSummary>,
    #[serde(flatten)]
    recurring: Recurring,
}

/// The fields are those of a review.
#[derive(Default, Serialize, JsonSchema)]
struct GameSummary {
    /// The file's name.
    game: String,
    length: usize,
    accuracy: Option<f64>,
    estimated_accuracy: Option<f64>,
    moments: Vec<Reviewed>,
    /// Why the game is not reviewed to its end, if it is not.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// `review` gives a file's review, and the step against the rules that ended it.
pub fn run(
    folder: &Path,
    control: Control,
    review: impl Fn(&Path) -> Result<(Review, Option<Error>)> + Sync,
    out: &mut Output,
) -> CommandResult {
    let paths = visible_files(folder)?;
    if paths.is_empty() {
        return Err(invalid!("{} holds no replay", folder.display()).into());
    }
    let mut games = Vec::new();
    let mut lapses = Vec::new();
    let mut first_failure = None;
    control.run(|job| {
        for path in &paths {
            job.progress("games", games.len() as u64, paths.len() as u64);
            let game = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let (summary, fault) = match review(path) {
                Ok((review, fault)) => {
                    lapses.extend(Lapse::all_of(&game, &review));
                    let Review { length, accuracy, estimated_accuracy, moments, .. } = review;
                    (GameSummary { game, length, accuracy, estimated_accuracy, moments, error: None }, fault)
                }
                Err(error) => (GameSummary { game, ..GameSummary::default() }, Some(error)),
            };
            first_failure = first_failure.or(fault.as_ref().map(Error::kind));
            let error = fault.as_ref().map(advice::message).inspect(|message| warn(format_args!("error: {message}")));
            games.push(GameSummary { error, ..summary });
        }
        Ok(())
    })?;
    out.result(&GamesReport { games, recurring: Recurring::among(&lapses) }, lines)?;
    first_failure.map_or(Ok(()), |kind| Err(Failure::Reported(kind)))
}

fn lines(GamesReport { games, recurring }: &GamesReport) -> Vec<String> {
    let mut parts = Vec::new();
    for (title, list) in [("recurring mistakes", &recurring.habits), ("recurring positions", &recurring.positions)] {
        for alike in list.chunk_by(|one, other| one.worst.value_kind == other.worst.value_kind) {
            parts.push(vec![format!("{title}, {}", measure_words(alike[0].worst.value_kind))]);
            parts.extend(alike.iter().map(recurrence_lines));
        }
    }
    if parts.is_empty() {
        parts.push(vec!["no mistake recurs".into()]);
    }
    parts.push(table(&["game", "moves", "best moves", "estimated", "decided at"], games.iter().map(game_row)));
    paragraphs(&parts)
}

fn recurrence_lines(Recurrence { words, count, games, loss, worst }: &Recurrence) -> Vec<String> {
    let Lapse { game, number, played, database, value_kind, .. } = worst;
    let mean = value_text(loss / *count as f64, *value_kind);
    let mut lines = vec![
        format!("{} in {}: {words}", counted(*count, "time"), counted(*games, "game")),
        format!("  they lost {mean} on average, by {database}; the worst is {played} at move {number} of {game}"),
    ];
    let board = worst.size.parse().and_then(|size| Board::from_digits(size, &worst.board));
    lines.extend(drawing(&board.expect("a board wrote these digits"), 0).into_iter().map(|row| format!("  {row}")));
    lines
}

fn game_row(summary: &GameSummary) -> Vec<String> {
    let decided = summary.moments.first().map(|moment| format!("move {}", moment.number));
    vec![
        summary.game.clone(),
        grouped(summary.length as u64),
        summary.accuracy.map_or("-".into(), percent),
        summary.estimated_accuracy.map_or("-".into(), estimated_percent),
        if summary.error.is_some() { "error".into() } else { decided.unwrap_or_default() },
    ]
}
