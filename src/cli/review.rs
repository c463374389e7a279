//! `review`: compares each move of a replay with the best. The moves before a fault are shown before its error.

use super::{
    Outcome,
    boards::NotationArguments,
    leaves::LeavesArguments,
    output::{Output, field, interval_text, paragraphs, percent, table},
};
use crate::analysis::review::{Review, Reviewed};
use crate::database::{Question, Shelf};
use crate::error::{AtPath, Error, Result, invalid};
use crate::notation::{MAX_FILE_BYTES, read_small_file};
use crate::store::Interval;
use crate::units::counted;
use std::{
    io::Read,
    path::{Path, PathBuf},
};

#[derive(clap::Args)]
#[command(allow_missing_positional = true)]
pub struct Arguments {
    /// A database, or a folder of them. With --leaves it may be left out
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// A list of boards, a replay of 2048verse or 2048next, or a .vrs or .rpl file; - for standard input
    replay: PathBuf,
    #[command(flatten)]
    leaves: LeavesArguments,
    /// With --leaves, how many moves an estimate looks at [default: 3]
    #[arg(long, value_name = "D", requires = "leaves")]
    depth: Option<u32>,
    #[command(flatten)]
    notation: NotationArguments,
}

fn moves_table(moves: &[Reviewed]) -> Vec<String> {
    let row = |reviewed: &Reviewed| {
        let text = |value: Option<f64>, bounds: Option<Interval>| {
            bounds.or(value.map(Interval::at)).map_or(String::new(), |known| interval_text(known, reviewed.value_kind))
        };
        let value = text(reviewed.value, reviewed.bounds);
        let loss = if reviewed.is_best() { String::new() } else { text(reviewed.loss, reviewed.loss_bounds) };
        vec![
            reviewed.number.to_string(),
            reviewed.board.to_string(),
            reviewed.played.to_string(),
            reviewed.best.map_or("?".into(), |best| best.to_string()),
            value,
            loss,
            reviewed.database.clone(),
        ]
    };
    table(&["move", "board", "played", "best", "value", "loss", "database"], moves.iter().map(row))
}

fn summary(review: &Review) -> Vec<String> {
    let mut lines =
        vec![field("covered", format_args!("{} of {}", review.moves.len(), counted(review.length, "move")))];
    if review.estimated > 0 {
        lines.push(field(
            "estimated",
            format_args!("{} of them, marked ~, by a network that can be wrong", review.estimated),
        ));
    }
    if let Some(accuracy) = review.accuracy {
        lines.push(field(
            "accuracy",
            format_args!("{}, with {}", percent(accuracy), counted(review.mistakes, "mistake")),
        ));
    }
    if review.unsettled > 0 {
        lines.push(field(
            "unsettled",
            format_args!("{}, for which a thin table has only bounds", counted(review.unsettled, "move")),
        ));
    }
    for note in review.cut_short.iter().chain(&review.note) {
        lines.push(field("note", note));
    }
    lines
}

fn lines(review: &Review) -> Vec<String> {
    let mut parts = Vec::new();
    if !review.moves.is_empty() {
        parts.push(moves_table(&review.moves));
    }
    parts.push(summary(review));
    if !review.worst.is_empty() {
        parts.push([vec!["worst mistakes".into()], moves_table(&review.worst)].concat());
    }
    paragraphs(&parts)
}

fn read_file_or_input(path: &Path) -> Result<Vec<u8>> {
    if path.as_os_str() != "-" {
        return read_small_file(path);
    }
    let mut bytes = Vec::new();
    // One byte more tells input that is too long from input that just fits.
    std::io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).at(path)?;
    crate::notation::check_file_size(path, bytes.len() as u64)?;
    Ok(bytes)
}

pub fn run(Arguments { folder, replay: path, leaves, depth, notation }: Arguments, out: &mut Output) -> Outcome {
    let estimator = leaves.reviewer(depth)?;
    let (shelf, source) = match (&folder, &estimator) {
        (Some(folder), _) => (Shelf::open(folder)?, folder.display().to_string()),
        (None, Some(estimator)) => (Shelf::default(), estimator.network.name().into()),
        (None, None) => return Err(invalid!("name a database and then the replay, or give --leaves").into()),
    };
    let bytes = read_file_or_input(&path)?;
    let replay = shelf.all().read_replay(&bytes, &path.to_string_lossy(), notation.reader(None), estimator.as_ref())?;
    let review = shelf.all().review(&replay, Question::POSITION, estimator.as_ref(), super::advice::advise)?;
    out.result(&review, lines)?;
    if let Some(fault) = replay.fault {
        return Err(fault.into());
    }
    if review.moves.is_empty() && review.length > 0 {
        let problem = format!("{source} covers no move of {}", path.display());
        return Err(Error::not_covered(format!("{problem}; `tb2048 query` says why for any of its boards")).into());
    }
    Ok(())
}
