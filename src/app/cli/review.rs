//! `review`: compares each move of a replay with the best. The moves before a fault are shown before its error.

use super::{
    CommandResult, boards::NotationArguments, job::JobArguments, leaves::LeavesArguments, output::Output, review_games,
    review_text::lines,
};
use crate::query::analysis::review::{Reviewer, Tolerance};
use crate::query::database::{Question, Shelf};
use crate::rules::notation::{MAX_FILE_BYTES, read_small_file};
use crate::storage::Folder;
use crate::sys::error::{AtPath, Error, Result, invalid};
use std::{
    io::Read,
    path::{Path, PathBuf},
};

#[derive(clap::Args)]
// The two paths are told apart by their number, since clap's own way with a missing one allows no option between them.
#[command(
    override_usage = "tb2048 review [OPTIONS] <DIR> <REPLAY>\n       tb2048 review [OPTIONS] --leaves <NETWORK> <REPLAY>"
)]
pub struct Arguments {
    /// A database, or a folder of them. With --leaves it may be left out
    #[arg(value_name = "DIR")]
    first: PathBuf,
    /// A list of boards, a replay of 2048verse or 2048next, a .vrs or .rpl file, or a folder of them; - for standard input
    #[arg(value_name = "REPLAY")]
    second: Option<PathBuf>,
    #[command(flatten)]
    leaves: LeavesArguments,
    /// With --leaves, how many moves an estimate looks at [default: 3, and a whole-game player chooses]
    #[arg(long, value_name = "D", requires = "leaves")]
    depth: Option<u32>,
    /// The text passes over a loss under this share of the best move's value [default: 0.01%]
    #[arg(long, value_name = "X")]
    tolerance: Option<Tolerance>,
    /// The text also lists every move
    #[arg(long)]
    moves: bool,
    #[command(flatten)]
    notation: NotationArguments,
    #[command(flatten)]
    job: JobArguments,
}

fn read_file_or_input(path: &Path) -> Result<Vec<u8>> {
    if path.as_os_str() != "-" {
        return read_small_file(path);
    }
    let mut bytes = Vec::new();
    // One byte more tells input that is too long from input that just fits.
    std::io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).at(path)?;
    crate::rules::notation::check_file_size(path, bytes.len() as u64)?;
    Ok(bytes)
}

pub fn run(
    Arguments { first, second, leaves, depth, tolerance, moves, notation, job }: Arguments,
    out: &mut Output,
) -> CommandResult {
    let (folder, path) = match second {
        Some(replay) => (Some(first), replay),
        None => (None, first),
    };
    let estimator = leaves.reviewer(depth)?;
    let (shelf, source) = match (&folder, &estimator) {
        (Some(folder), _) => (Shelf::open(folder)?, folder.display().to_string()),
        (None, Some(estimator)) => (Shelf::default(), estimator.network.name().into()),
        (None, None) => return Err(invalid!("name a database and then the replay, or give --leaves").into()),
    };
    let review = |path: &Path, progress: &(dyn Fn(u64, u64) + Sync)| {
        let bytes = read_file_or_input(path)?;
        let estimator = estimator.as_ref();
        let replay = shelf.all().read_replay(&bytes, &path.to_string_lossy(), notation.reader(None), estimator)?;
        let tolerance = tolerance.unwrap_or_default();
        let adviser = super::advice::advise;
        let reviewer = Reviewer { question: Question::POSITION, estimator, tolerance, adviser, progress };
        Ok((shelf.all().review(&replay, &reviewer)?, replay.fault))
    };
    if path.is_dir() && !Folder::is_database(&path) {
        return review_games::run(&path, job.control(), |path| review(path, &|_, _| {}), out);
    }
    let (review, fault) = job.control().run(|job| review(&path, &|done, total| job.progress("moves", done, total)))?;
    out.result(&review, |review| lines(review, moves))?;
    if let Some(fault) = fault {
        return Err(fault.into());
    }
    if review.moves.is_empty() && review.length > 0 {
        let problem = format!("{source} covers no move of {}", path.display());
        return Err(Error::not_covered(format!("{problem}; `tb2048 query` says more of any of its boards")).into());
    }
    Ok(())
}
