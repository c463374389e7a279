//! Solves: claiming the folder, running an engine, and taking up work that was stopped.
//!
//! Whatever happens on the way, a finished solution has the bytes of an undisturbed run.
//!
//! | Job | Files |
//! | --- | --- |
//! | Decide how to solve | `forecast`, `choice`, and `outlook` for a dry run |
//! | Keep less than the whole table | `thin`, `played/` |
//! | Prove bounds on what good play meets | `focus` |
//! | Share a solve among ranks | `ranks` |
//! | Write damaged files again | `repair` |

mod choice;
mod focus;
mod forecast;
#[cfg(feature = "cli")]
mod outlook;
mod played;
#[cfg(feature = "cli")]
mod ranks;
#[cfg(feature = "cli")]
mod repair;
#[cfg(test)]
mod tests;
#[cfg(feature = "cli")]
mod thin;

pub(crate) use choice::Choice;
pub use focus::{FocusOptions, solve_focused};
#[cfg(feature = "cli")]
pub(crate) use {
    focus::focused_task,
    forecast::{Forecast, Prospects},
    outlook::Outlook,
    repair::{Repair, clear_finished_work, clear_stale_lock, count_again_if_damaged},
    thin::thin,
};

use crate::engine::open::open_table;
use crate::engine::run::{
    purpose::Purpose,
    session::{CHECKPOINT_INTERVAL, Session},
};
use crate::engine::{bitmap, lanes};
use crate::rules::game::Game;
use crate::storage::container::{FolderLock, atomic};
use crate::storage::{
    Encoding, Engine, Folder, Method, Outcome, Precision, Scratch, Solved, Table, Thinning, encoding_of_any_part,
    method, remove_replaced_parts,
};
use crate::sys::control::{Control, Job};
use crate::sys::error::{Error, Result, ensure};
use std::{path::Path, time::Duration};

/// How to run [`solve`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SolveOptions {
    /// By default that of the work already in the folder, or else 32 bits.
    pub precision: Option<Precision>,
    /// Gives a lane table its counts and its reachability, by one more pass. A bitmap table always has them.
    pub reachability: bool,
    /// How often work is saved. The default is 30 seconds.
    pub checkpoint_interval: Duration,
    /// Threads, memory, stopping and progress.
    pub control: Control,
}

impl Default for SolveOptions {
    fn default() -> Self {
        Self {
            precision: None,
            reachability: false,
            checkpoint_interval: CHECKPOINT_INTERVAL,
            control: Control::default(),
        }
    }
}

/// Solves a game into a database folder with the bitmap engine, or continues the solve that was begun there.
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
        table.require_counts("a count of the positions")
    })
}

/// As [`solve`], with either engine.
///
/// ```
/// use tb2048::{Engine, Game, SolveOptions};
///
/// let folder = tempfile::tempdir()?;
/// let game = Game::plain("2x3".parse()?);
/// let outcome = tb2048::solve_with(Engine::Lanes, &game, folder.path(), &SolveOptions::default())?;
/// assert_eq!(outcome.positions, None);
/// assert!(outcome.computing_error < 1e-3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn solve_with(engine: Engine, game: &Game, folder: impl AsRef<Path>, options: &SolveOptions) -> Result<Outcome> {
    Request { choice: Choice::Only(engine), ..Request::new(options) }.solve(game, folder.as_ref())
}

/// As [`solve`], within a job that is already running. A finished lane table will do if it has its counts.
pub(crate) fn solve_in(folder: &Folder, options: &SolveOptions, job: &Job) -> Result<Box<dyn Table>> {
    let is_counted = open_table(folder)?.is_some_and(|table| table.solved().is_some());
    let choice = if is_counted { Choice::Usual } else { Choice::Only(Engine::Bitmap) };
    Request { choice, ..Request::new(options) }.solve_in(folder, job)?;
    finished_table(folder)
}

/// The precision that an unfinished solve is bound to, because it has written a file with it.
pub(crate) fn begun_precision(folder: &Folder) -> Result<Option<Precision>> {
    Ok(encoding_of_any_part(folder)?.map(|encoding| encoding.precision))
}

/// Everything that a front end can ask of a solve.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub options: &'a SolveOptions,
    pub choice: Choice,
    /// For the lane engine, the least exponent of a big tile. By default it is chosen by cost.
    pub threshold: Option<u8>,
    /// Keep nothing but checkpoints, and at the end not those.
    pub is_value_only: bool,
    pub thinning: Thinning,
    /// The most bytes that the folder may hold at any time.
    pub disk: Option<u64>,
}

impl<'a> Request<'a> {
    pub fn new(options: &'a SolveOptions) -> Self {
        Self {
            options,
            choice: Choice::Usual,
            threshold: None,
            is_value_only: false,
            thinning: Thinning::default(),
            disk: None,
        }
    }

    pub fn solve(&self, game: &Game, path: &Path) -> Result<Outcome> {
        self.check(game)?;
        let folder = Folder::for_build(path, game)?;
        self.options.control.run(|job| self.solve_in(&folder, job)).map_err(|error| focus::advise_focus(error, &folder))
    }

    fn check(&self, game: &Game) -> Result<()> {
        ensure!(!self.is_value_only || self.thinning.is_whole(), "a solve for the value only keeps no table to thin");
        ensure!(
            !self.options.reachability || self.thinning.played.is_none(),
            "a played table keeps no reachability; count a whole one"
        );
        self.thinning.check(game)
    }

    /// Fails if the folder's work was not asked for in this way. A thin table never passes for a whole one.
    fn check_begun(&self, folder: &Folder, found: Encoding) -> Result<()> {
        method::check_option(folder, "thinning", found.thinning, Some(self.thinning))?;
        method::check_engine(folder, found, self.choice.engine(), self.threshold)
    }

    /// `None` if no table is written.
    fn table_precision(&self) -> Option<Precision> {
        (!self.is_value_only).then(|| self.options.precision.unwrap_or_default())
    }

    fn solve_in(&self, folder: &Folder, job: &Job) -> Result<Outcome> {
        self.carry_out(self.begin(folder, job)?, folder, job)
    }

    /// Claims the folder. `None` if its solve is finished.
    fn begin<'j>(&self, folder: &Folder, job: &'j Job) -> Result<Option<(Session<'j>, Method)>> {
        // A finished solve that tidied up after itself needs no lock, so its folder may be read-only.
        let is_untidy = Scratch::of(folder).exists() || FolderLock::is_left_in(folder.path());
        if !is_untidy && atomic::exists(&folder.summary_path())? {
            atomic::clear_stale(folder.path())?;
            return Ok(None);
        }
        // Chosen before anything is written, so that a game which is refused leaves no folder.
        let method = choice::method(folder, self, job)?;
        folder.create()?;
        atomic::clear_stale(folder.path())?;
        let session = self.session(folder, job)?;
        // Another solve may have begun or finished before we had the lock.
        if open_table(folder)?.is_some() {
            check_no_repair_is_begun(folder)?;
            finish(session)?;
            return Ok(None);
        }
        let method = if Method::surviving(folder)?.is_some() { choice::method(folder, self, job)? } else { method };
        session.record(method)?;
        Ok(Some((session, method)))
    }

    fn session<'j>(&self, folder: &Folder, job: &'j Job) -> Result<Session<'j>> {
        Session::begin(folder, self.options.checkpoint_interval, self.disk, job)
    }

    fn carry_out(&self, begun: Option<(Session, Method)>, folder: &Folder, job: &Job) -> Result<Outcome> {
        if let Some((session, method)) = begun {
            if self.is_value_only {
                return self.find_value(session, method.encoding);
            }
            write_table(&session, method.encoding, Purpose::Table)?;
            finish(session)?;
        }
        let table = self.check_finished(folder)?;
        let lacks_counts = self.options.reachability && table.solved().is_none() && table.thinning().played.is_none();
        let Some(threshold) = table.encoding().threshold.filter(|_| lacks_counts) else {
            return Ok(Outcome::of(&*table));
        };
        let counts = lanes::solve::count(&self.session(folder, job)?, threshold, !self.is_value_only)?;
        Ok(Outcome::of(&*table).with_counts(Some(counts.with_value(table.start_value()))))
    }

    fn find_value(&self, session: Session, encoding: Encoding) -> Result<Outcome> {
        let mut outcome = run_engine(&session, encoding, Purpose::Value)?;
        if let Some(threshold) = encoding.threshold.filter(|_| self.options.reachability) {
            let counts = lanes::solve::count(&session, threshold, false)?;
            outcome = outcome.with_counts(Some(counts.with_value(outcome.value)));
        }
        let folder = session.folder.clone();
        session.end()?;
        folder.remove_if_unused()?;
        Ok(outcome)
    }

    /// Fails unless the folder's solution is the one asked for, and all its files are there.
    fn check_finished(&self, folder: &Folder) -> Result<Box<dyn Table>> {
        let table = finished_table(folder)?;
        method::check_precision(folder, table.scale().precision, self.options.precision)?;
        // Any table but a focused one knows the value of the start.
        let thinning = if self.is_value_only && !table.is_focused() { self.thinning } else { table.thinning() };
        self.check_begun(folder, Encoding { thinning, ..table.encoding() })?;
        for part in table.parts() {
            table.file_bytes(part)?;
        }
        Ok(table)
    }
}

/// A repair's checkpoints are its own, and its table is not sound until it ends.
fn check_no_repair_is_begun(folder: &Folder) -> Result<()> {
    match Method::recorded(folder)? {
        Some(Method { repair: Some(_), .. }) => Err(unfinished_repair(folder)),
        _ => Ok(()),
    }
}

pub(crate) fn unfinished_repair(folder: &Folder) -> Error {
    Error::damaged(&folder.solution_path(), "its repair is unfinished")
}

/// Tidies up once a table is whole.
fn finish(session: Session) -> Result<()> {
    session.check_lock()?;
    remove_replaced_parts(&*finished_table(&session.folder)?)?;
    session.end()
}

fn finished_table(folder: &Folder) -> Result<Box<dyn Table>> {
    open_table(folder)?.ok_or_else(|| Error::damaged(&folder.solution_path(), "its summary has vanished"))
}

fn write_table(session: &Session, encoding: Encoding, purpose: Purpose) -> Result<()> {
    if encoding.thinning.played.is_some() {
        return played::solve(session, encoding, purpose);
    }
    run_engine(session, encoding, purpose).map(drop)
}

fn run_engine(session: &Session, encoding: Encoding, purpose: Purpose) -> Result<Outcome> {
    session.run(|| match encoding.threshold {
        Some(threshold) => lanes::solve::solve(session, threshold, encoding, purpose),
        None => bitmap::solve::solve(session, encoding, purpose).map(Outcome::counted),
    })
}
