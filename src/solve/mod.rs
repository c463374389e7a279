//! Exact solves: claiming the folder, running an engine, and taking up work that was stopped.
//!
//! Whatever happens on the way, a finished solution has the bytes of an undisturbed run. Only the holder of the
//! folder's lock writes in `solution/`, and what a stop or a crash leaves in `solution/scratch/` is checked before use.

mod bitmap;
mod committer;
mod method;
mod scratch;
mod session;
mod start_value;
#[cfg(test)]
mod tests;

pub(crate) use bitmap::{check_solvable, estimated_cost};
pub(crate) use method::{Method, check_precision};
pub(crate) use scratch::Scratch;

use crate::container::{FolderLock, atomic};
use crate::control::{Control, Job};
use crate::error::{Advice, Error, ErrorKind, Result, Task};
use crate::game::Game;
use crate::store::{Folder, Part, Precision, Solved, Table, open_table, scale_of_any_part};
use crate::units;
use session::Session;
use std::{path::Path, time::Duration};

/// Estimates are rough, so only a solve that looks this many times too large for the disk gets a warning.
const HOPELESS_FACTOR: f64 = 4.0;

/// How to run [`solve`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SolveOptions {
    /// By default that of the work already in the folder, or else 32 bits.
    pub precision: Option<Precision>,
    /// How often work is saved. The default is 30 seconds.
    pub checkpoint_interval: Duration,
    /// Threads, memory, stopping and progress.
    pub control: Control,
}

impl Default for SolveOptions {
    fn default() -> Self {
        Self { precision: None, checkpoint_interval: Duration::from_secs(30), control: Control::default() }
    }
}

/// Solves a game into a database folder, or continues the solve that was begun there.
///
/// ```
/// use tb2048::{Game, SolveOptions};
///
/// let folder = tempfile::tempdir()?;
/// let solved = tb2048::solve(&Game::plain("2x2".parse()?), folder.path(), &SolveOptions::default())?;
/// assert_eq!((solved.positions, solved.top_tile), (110, 32));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn solve(game: &Game, folder: impl AsRef<Path>, options: &SolveOptions) -> Result<Solved> {
    let folder = Folder::for_build(folder.as_ref(), game)?;
    options.control.run(|job| {
        let table = solve_in(&folder, options, job)?;
        Ok(table.require_reached("a count of the positions")?.solved())
    })
}

/// As [`solve`], within a job that is already running.
pub(crate) fn solve_in(folder: &Folder, options: &SolveOptions, job: &Job) -> Result<Box<dyn Table>> {
    check_solvable(folder.game())?;
    folder.create()?;
    atomic::clear_stale(folder.path())?;
    // A finished solve may have been killed before it tidied up. One that was not needs no lock, so it may be read-only.
    let is_untidy = Scratch::of(folder).exists() || FolderLock::is_left_in(folder.path());
    if is_untidy || !atomic::exists(&folder.summary_path())? {
        let session = Session::begin(folder, options, job)?;
        // Another solve may have finished before we had the lock.
        if open_table(folder)?.is_none() {
            let method = choose_method(folder, options)?;
            warn_if_hopeless(folder, job);
            method.record(&session)?;
            session.run(|| bitmap::solve(&session, method.precision, None))?;
        }
        session.end()?;
    }
    let table =
        open_table(folder)?.ok_or_else(|| Error::damaged(&folder.solution_path(), "its summary has vanished"))?;
    check_precision(folder, table.scale().precision, options.precision)?;
    for part in table.parts() {
        table.file_bytes(part)?;
    }
    Ok(table)
}

/// Some damaged files of a solution. Another release may have written it, so its own layout and cuts are kept.
#[derive(Clone, Copy)]
pub(crate) struct Repair<'a> {
    pub table: &'a dyn Table,
    pub parts: &'a [Part],
}

/// Writes some files of a solution again. If it is stopped, the same repair goes on from its last checkpoint.
pub(crate) fn repair(repair: Repair, job: &Job) -> Result<()> {
    let options = SolveOptions::default();
    let session = Session::begin(repair.table.folder(), &options, job)?;
    session.run(|| bitmap::solve(&session, repair.table.scale().precision, Some(repair)))?;
    session.end()
}

/// Writes a whole solution again, as it was made. If it is stopped, the same call goes on. `fallback` is the precision
/// for a folder in which nothing shows it any more.
pub(crate) fn rebuild(folder: &Folder, fallback: Option<Precision>, job: &Job) -> Result<()> {
    let options = SolveOptions::default();
    let session = Session::begin(folder, &options, job)?;
    let method = Method { is_rebuilding: true, ..former_method(folder, fallback)? };
    if atomic::exists(&folder.summary_path())? {
        // A checkpoint beside a summary would vouch for the files that are now in doubt.
        session.scratch.remove()?;
    }
    method.record(&session)?;
    atomic::remove_if_there(&folder.summary_path())?;
    session.run(|| bitmap::solve(&session, method.precision, None))?;
    session.end()
}

fn former_method(folder: &Folder, fallback: Option<Precision>) -> Result<Method> {
    let assumed = Method { precision: fallback.unwrap_or_default(), ..Method::default() };
    Ok(Method::surviving(folder)?.unwrap_or(assumed))
}

/// The solve that would give a folder its solution.
pub(crate) fn unfinished_task(folder: &Folder, fallback: Option<Precision>) -> Task {
    former_method(folder, fallback).unwrap_or_default().task(folder)
}

/// The precision that an unfinished solve is bound to, because it has written a file with it.
pub(crate) fn begun_precision(folder: &Folder) -> Result<Option<Precision>> {
    Ok(scale_of_any_part(folder)?.map(|scale| scale.precision))
}

/// Removes the lock of a solve that is dead.
pub(crate) fn clear_stale_lock(folder: &Folder, job: &Job) -> Result<()> {
    if FolderLock::is_left_in(folder.path()) {
        FolderLock::acquire(folder.path(), || job.check_stop())?;
    }
    Ok(())
}

/// Until a file is written, the options may still choose another precision than the solve was begun with.
fn choose_method(folder: &Folder, options: &SolveOptions) -> Result<Method> {
    if let Some(begun) = begun_precision(folder)? {
        check_precision(folder, begun, options.precision)?;
    }
    let former = former_method(folder, None)?;
    Ok(Method { precision: options.precision.unwrap_or(former.precision), ..former })
}

fn warn_if_hopeless(folder: &Folder, job: &Job) {
    let (seconds, bytes) = estimated_cost(folder.game());
    let free = folder.free_disk() as f64;
    if bytes > HOPELESS_FACTOR * free {
        let problem = format!(
            "this game looks hopeless here: it may have {} positions and take {} and {} of disk, of which {} is free",
            units::roughly(folder.game().estimated_positions()),
            units::duration(seconds / job.threads as f64),
            units::bytes(bytes),
            units::bytes(free),
        );
        job.warn(&Error::new(ErrorKind::DoesNotFit, problem).advise(Advice::SmallerGame));
    }
}
