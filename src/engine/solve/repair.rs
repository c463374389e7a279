//! Writes a damaged solution again, or some files of it, by the method that first made it.
//!
//! Nothing sound is removed before its replacement is in place, so a table answers all that it still can while it is
//! repaired. A repair saves checkpoints like any solve, and the same repair goes on from them.

use super::{finish, write_table};
use crate::engine::bitmap::table::layout_hash;
use crate::engine::focus::{self, table::rounds_of_any_part};
use crate::engine::lanes::{self, solve::todays_layout, table::ReachTable};
use crate::engine::open::open_table;
use crate::engine::run::{
    purpose::{DamagedFiles, Purpose},
    session::{CHECKPOINT_INTERVAL, Session},
};
use crate::play::ntuple::Network;
use crate::rules::kernel::Layout;
use crate::storage::container::{FolderLock, atomic};
use crate::storage::{Allowance, Encoding, Focus, Folder, Method, Part, Precision, Scope, Scratch, Table};
use crate::sys::control::Job;
use crate::sys::error::{ErrorKind, Result};

/// The database in the scratch folder where a table is made in today's format.
const REPLACEMENT: &str = "replacement";

/// What a repair is asked to do.
#[derive(Clone, Copy, Default)]
pub struct Repair<'a> {
    /// The damaged files. `None` if any may be wrong.
    pub parts: Option<&'a [Part]>,
    /// For a folder in which nothing shows the precision any more.
    pub fallback: Option<Precision>,
    /// The most bytes that the folder may hold at any time.
    pub disk: Option<u64>,
}

impl Repair<'_> {
    pub fn run(self, folder: &Folder, job: &Job) -> Result<()> {
        let session = Session::begin(folder, CHECKPOINT_INTERVAL, self.disk, job)?;
        let table = match open_table(folder) {
            Err(error) if error.kind() == ErrorKind::Damaged => None,
            opened => opened?,
        };
        let table = table.as_deref();
        let encoding = match table {
            Some(table) => table.encoding(),
            None => Method::former(folder, self.fallback)?.encoding,
        };
        if let Some(Focus { leaves, .. }) = encoding.thinning.focus {
            let leaves = leaves.map(|wanted| Network::read_copy(folder, wanted)).transpose()?;
            let of_summary = table.and_then(Table::proven).map(|proven| proven.rounds);
            let rounds = of_summary.or_else(|| rounds_of_any_part(folder));
            let allowance = match Method::recorded(folder)? {
                // The solve never ended, so it goes on as it was asked for.
                Some(begun) if rounds.is_none() => begun.allowance,
                _ => Allowance { minutes: None, rounds },
            };
            record_with(
                &session,
                Method { encoding, allowance, is_value_only: false, repair: Some(Scope::Everything) },
            )?;
            session.run(|| focus::solve::solve(&session, encoding, allowance, leaves.as_ref()))?;
        } else if table.map_or(Ok(false), |table| is_outdated(table, job))? {
            record(&session, encoding, Scope::Everything)?;
            replace_whole(&session, encoding)?;
        } else if let Some((table, parts)) = table.zip(self.parts) {
            record(&session, encoding, Scope::DamagedFiles)?;
            write_table(&session, encoding, Purpose::Repair(DamagedFiles { table, parts }))?;
        } else {
            record(&session, encoding, Scope::Everything)?;
            write_table(&session, encoding, Purpose::Table)?;
        }
        finish(session)
    }
}

/// A lane table's reachability needs no value, so it is put right by itself. Says whether it was.
pub fn count_again_if_damaged(folder: &Folder, disk: Option<u64>, job: &Job) -> Result<bool> {
    match ReachTable::open(folder).and_then(|reach| reach.map_or(Ok(()), |reach| reach.check())) {
        Err(error) if error.kind() == ErrorKind::Damaged => {}
        checked => return checked.map(|()| false),
    }
    let session = Session::begin(folder, CHECKPOINT_INTERVAL, disk, job)?;
    let Some(threshold) = Method::former(folder, None)?.encoding.threshold else {
        return atomic::remove_if_there(&ReachTable::summary_path(folder)).map(|()| false);
    };
    lanes::solve::count(&session, threshold, true).map(|_| true)
}

/// Marks the folder as being repaired.
fn record(session: &Session, encoding: Encoding, scope: Scope) -> Result<()> {
    record_with(session, Method { encoding, repair: Some(scope), ..Method::default() })
}

fn record_with(session: &Session, method: Method) -> Result<()> {
    if Method::recorded(&session.folder)? != Some(method) {
        // Another run's checkpoint would vouch for the files that are now in doubt.
        session.scratch.remove()?;
    }
    session.record(method)
}

/// Whether a file that one rank writes today would not fit in among the table's own.
fn is_outdated(table: &dyn Table, job: &Job) -> Result<bool> {
    let today = match table.encoding().threshold.filter(|_| table.thinning().played.is_none()) {
        Some(threshold) => todays_layout(table.game(), threshold, job)?,
        None => {
            let layout = Layout::for_game(table.game());
            layout_hash(layout.cells(), layout.alphabet())
        }
    };
    Ok(table.overview().layout != Some(today) || table.parts().iter().any(|part| part.share.is_some()))
}

/// Makes the table beside the old one, and only then moves its files in, with the summary last.
fn replace_whole(session: &Session, encoding: Encoding) -> Result<()> {
    let replacement = Folder::new(&session.scratch.path().join(REPLACEMENT), session.folder.game().clone());
    if !atomic::exists(&replacement.summary_path())? {
        replacement.create()?;
        let inner = session.within(&replacement)?;
        write_table(&inner, encoding, Purpose::Table)?;
    }
    let from = replacement.solution_path();
    let to = session.folder.solution_path();
    session.check_lock()?;
    for name in atomic::list(&from)?.iter().filter(|name| Part::is_file_name(name)) {
        atomic::rename(&from.join(name), &to.join(name))?;
    }
    atomic::sync_folder(&to)?;
    atomic::rename(&replacement.summary_path(), &session.folder.summary_path())?;
    atomic::sync_folder(&to)
}

/// Removes the lock of a solve that is dead.
pub fn clear_stale_lock(folder: &Folder, job: &Job) -> Result<()> {
    if FolderLock::is_left_in(folder.path()) {
        FolderLock::acquire(folder.path(), || job.check_stop())?;
    }
    Ok(())
}

/// Removes the checkpoints of a run that died with its work done. The solution must be known to be sound.
pub fn clear_finished_work(folder: &Folder, job: &Job) -> Result<()> {
    if Scratch::of(folder).exists() && atomic::exists(&folder.summary_path())? {
        finish(Session::begin(folder, CHECKPOINT_INTERVAL, None, job)?)?;
    }
    Ok(())
}
