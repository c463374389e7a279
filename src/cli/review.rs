use super::{
    Outcome,
    boards::NotationArguments,
    output::{Output, field, table, value_text},
};
use crate::analysis::review::{Review, Reviewed};
use crate::database::{Question, Shelf};
use crate::error::{AtPath, Error, ErrorKind};
use crate::notation::{MAX_FILE_BYTES, read_small_file};
use std::{io::Read, path::PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// A database, or a folder of them
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A list of boards, a 2048verse replay or a .vrs file; - for standard input
    replay: PathBuf,
    #[command(flatten)]
    notation: NotationArguments,
}

fn moves_table(moves: &[Reviewed]) -> Vec<String> {
    let row = |reviewed: &Reviewed| {
        let [value, loss] = [reviewed.value, reviewed.loss].map(|value| value_text(value, reviewed.value_kind));
        let loss = if reviewed.played == reviewed.best { String::new() } else { loss };
        vec![
            reviewed.number.to_string(),
            reviewed.board.to_string(),
            reviewed.played.to_string(),
            reviewed.best.to_string(),
            value,
            loss,
            reviewed.database.clone(),
        ]
    };
    table(&["move", "board", "played", "best", "value", "loss", "database"], moves.iter().map(row))
}

fn lines(review: &Review) -> Vec<String> {
    let mut summary = vec![field("covered", format_args!("{} of {} moves", review.moves.len(), review.length))];
    summary.extend(review.accuracy.map(|accuracy| {
        field("accuracy", format_args!("{:.1}%, with {} mistakes", 100.0 * accuracy, review.mistakes))
    }));
    summary.extend(review.cut_short.iter().map(|note| field("note", note)));
    let worst =
        (!review.worst.is_empty()).then(|| [vec!["worst mistakes".into()], moves_table(&review.worst)].concat());
    (!review.moves.is_empty())
        .then(|| moves_table(&review.moves))
        .into_iter()
        .chain([summary])
        .chain(worst)
        .collect::<Vec<_>>()
        .join(&String::new())
}

pub fn run(Arguments { folder, replay: path, notation }: Arguments, out: &mut Output) -> Outcome {
    let (shelf, mut bytes) = (Shelf::open(&folder)?, Vec::new());
    if path.as_os_str() == "-" {
        std::io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).at(&path)?;
        crate::notation::check_file_size(&path, bytes.len() as u64)?;
    } else {
        bytes = read_small_file(&path)?;
    }
    let replay = shelf.all().read_replay(&bytes, &path.to_string_lossy(), notation.reader(None))?;
    let review = shelf.all().review(&replay, Question::POSITION)?;
    out.result(&review, lines)?;
    let is_uncovered = review.moves.is_empty() && review.length > 0;
    let uncovered = || {
        Error::new(
            ErrorKind::NotCovered,
            format!(
                "{} covers no move of {}; `tb2048 query` says why for any of its boards",
                folder.display(),
                path.display()
            ),
        )
    };
    replay.fault.or_else(|| is_uncovered.then(uncovered)).map_or(Ok(()), |error| Err(error.into()))
}
