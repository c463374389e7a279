//! The exact solver: forward by layer to find the boards, then back to value them.

mod backward;
mod checkpoint;
mod forward;
mod plan;
mod starts;
#[cfg(test)]
mod tests;
mod trail;

use crate::control::{Control, Job};
use crate::error::{AtPath, ErrorKind, Result, ensure};
use crate::game::Game;
use crate::kernel::Layout;
use crate::layer::Sweeper;
use crate::store::{Folder, Part, Precision, Solution, Solved, atomic};
use crate::units;
use starts::Starts;
use std::{
    path::{Path, PathBuf},
    time::Duration,
};

/// What a position costs on large games, for estimates.
const CORE_SECONDS_PER_POSITION: f64 = 140e-9;
const BYTES_PER_POSITION: f64 = 2.0;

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
    options.control.run(|job| Ok(solve_in(&folder, options, job)?.summary.solved))
}

/// A guess at the core-seconds and the bytes of disk that a solve takes.
pub(crate) fn estimated_cost(game: &Game) -> (f64, f64) {
    let positions = game.estimated_positions();
    (positions * CORE_SECONDS_PER_POSITION, positions * BYTES_PER_POSITION)
}

pub(crate) fn check_solvable(game: &Game) -> Result<()> {
    let layout = Layout::for_game(game);
    for start in game.options().given_starts() {
        ensure!(
            layout.pack_canonical(start).is_some(),
            "from: the {} in {start} is too large for the solver; read the top tiles as large with --large",
            start.top_tile()
        );
        layout.check_sum(game, start.tile_sum())?;
    }
    Ok(())
}

/// The precision of a backward pass that has saved some work.
pub(crate) fn begun_precision(folder: &Folder) -> Option<Precision> {
    checkpoint::find(folder, &Layout::for_game(&folder.game)).map(|(checkpoint, _)| checkpoint.precision)
}

pub(crate) fn check_precision(folder: &Folder, found: Precision, wanted: Option<Precision>) -> Result<()> {
    let (wanted, path) = (wanted.unwrap_or(found), folder.path.display());
    ensure!(
        found == wanted,
        "{path} holds a solution with other options: precision is {found} there and {wanted} here; choose another folder with -o"
    );
    Ok(())
}

pub(crate) fn solve_in(folder: &Folder, options: &SolveOptions, job: &Job) -> Result<Solution> {
    check_solvable(&folder.game)?;
    folder.create()?;
    let _lock = folder.lock_for_solving()?;
    if Solution::open(folder)?.is_none() {
        warn_if_hopeless(folder, job);
        run_passes(folder, options, None, job)?;
    }
    let solution = Solution::open(folder)?
        .ok_or_else(|| crate::error::Error::damaged(&folder.solution_path(), "its summary has vanished"))?;
    check_precision(folder, solution.scale().precision, options.precision)?;
    // A finished solve can still have been killed before it tidied up.
    remove_scratch(folder)?;
    solution.summary.parts.iter().try_for_each(|part| solution.open_part(part).map(drop))?;
    Ok(solution)
}

/// Some files of a solution. Another release may have written it, so its own layout and cuts are kept.
#[derive(Clone, Copy)]
pub(crate) struct Repair<'a> {
    pub solution: &'a Solution,
    pub parts: &'a [Part],
}

/// Writes some files of a solution again, or all of them. The backward pass stops after the lowest.
pub(crate) fn rebuild(folder: &Folder, precision: Precision, only: Option<Repair>, job: &Job) -> Result<()> {
    let _lock = folder.lock_for_solving()?;
    checkpoint::remove(folder)?;
    if only.is_none() {
        folder.remove_summary()?;
    }
    run_passes(folder, &SolveOptions { precision: Some(precision), ..Default::default() }, only, job)?;
    remove_scratch(folder)
}

fn run_passes(folder: &Folder, options: &SolveOptions, only: Option<Repair>, job: &Job) -> Result<()> {
    atomic::clear_stale(&scratch_path(folder))?;
    atomic::clear_stale(&folder.solution_path())?;
    let layout = only.map_or_else(|| Layout::for_game(&folder.game), |repair| repair.solution.layout.clone());
    let sweeper = Sweeper::new(&folder.game, layout, job);
    let solver = Solver { folder, options, job, starts: Starts::new(&sweeper.kernel), sweeper };
    let run = || solver.backward(&solver.forward()?, only);
    match run() {
        Err(error) if error.kind() == ErrorKind::Damaged => {
            job.note("the saved work is damaged, so the solve starts again".into());
            remove_scratch(folder).and_then(|()| run())
        }
        result => result,
    }
}

struct Solver<'a> {
    folder: &'a Folder,
    options: &'a SolveOptions,
    job: &'a Job,
    sweeper: Sweeper<'a>,
    starts: Starts,
}

pub(crate) fn scratch_path(folder: &Folder) -> PathBuf {
    folder.solution_path().join("scratch")
}

/// Scratch is not part of the format, so work with another stamp is done again.
fn scratch_stamp(layout: &Layout) -> String {
    format!("{} {:?} {}", env!("CARGO_PKG_VERSION"), layout.cells(), layout.alphabet())
}

fn remove_scratch(folder: &Folder) -> Result<()> {
    let scratch = scratch_path(folder);
    if scratch.exists() { std::fs::remove_dir_all(&scratch).at(&scratch) } else { Ok(()) }
}

fn warn_if_hopeless(folder: &Folder, job: &Job) {
    let ((seconds, bytes), free) = (estimated_cost(&folder.game), folder.free_disk() as f64);
    if bytes > 4.0 * free {
        job.note(format!(
            "warning: this game looks hopeless here: it may have {} positions and take {} and {} of disk, of which {} is free; --goal, --budget or --from makes it smaller",
            units::roughly(folder.game.estimated_positions()),
            units::duration(seconds / job.threads as f64),
            units::bytes(bytes),
            units::bytes(free),
        ));
    }
}
