//! Writes a damaged solution again, or some files of it, by the method that first made it.
//!
//! A repair saves checkpoints like any solve, and the same repair goes on from them.

use super::{Method, Purpose, SolveOptions, run_engine, session::Session, write_table};
use crate::container::{FolderLock, atomic};
use crate::control::Job;
use crate::error::{Result, Task};
use crate::store::{Encoding, Folder, Part, Precision, Table};

/// Some damaged files of a solution. Another release may have written it, so its own layout and cuts are kept.
#[derive(Clone, Copy)]
pub struct Repair<'a> {
    pub table: &'a dyn Table,
    pub parts: &'a [Part],
}

pub fn repair(repair: Repair, job: &Job) -> Result<()> {
    let encoding = repair.table.encoding();
    if encoding.thinning.played.is_some() {
        // What one file keeps depends on every layer, above it and below.
        return rebuild_as(repair.table.folder(), || Ok(Method { encoding, ..Method::default() }), job);
    }
    let options = SolveOptions::default();
    let session = Session::begin(repair.table.folder(), &options, None, job)?;
    run_engine(&session, encoding, Purpose::Repair(repair))?;
    session.end()
}

/// Writes a whole solution again. `fallback` is the precision for a folder in which nothing shows it any more.
pub fn rebuild(folder: &Folder, fallback: Option<Precision>, job: &Job) -> Result<()> {
    rebuild_as(folder, || former_method(folder, fallback), job)
}

/// The method is found once the lock is ours.
fn rebuild_as(folder: &Folder, method: impl FnOnce() -> Result<Method>, job: &Job) -> Result<()> {
    let options = SolveOptions::default();
    let session = Session::begin(folder, &options, None, job)?;
    let method = Method { is_rebuilding: true, ..method()? };
    if atomic::exists(&folder.summary_path())? {
        // A checkpoint beside a summary would vouch for the files that are now in doubt.
        session.scratch.remove()?;
    }
    method.record(&session)?;
    atomic::remove_if_there(&folder.summary_path())?;
    write_table(&session, method.encoding)?;
    session.end()
}

fn former_method(folder: &Folder, fallback: Option<Precision>) -> Result<Method> {
    let encoding = Encoding { precision: fallback.unwrap_or_default(), ..Encoding::default() };
    Ok(Method::surviving(folder)?.unwrap_or(Method { encoding, ..Method::default() }))
}

/// The solve that would give a folder its solution.
pub fn unfinished_task(folder: &Folder, fallback: Option<Precision>) -> Task {
    former_method(folder, fallback).unwrap_or_default().task(folder)
}

/// Removes the lock of a solve that is dead.
pub fn clear_stale_lock(folder: &Folder, job: &Job) -> Result<()> {
    if FolderLock::is_left_in(folder.path()) {
        FolderLock::acquire(folder.path(), || job.check_stop())?;
    }
    Ok(())
}
