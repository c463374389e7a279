//! One run of an engine in a folder: it holds the lock, says when a checkpoint is due, and watches the disk.

use super::disk::Disk;
use crate::storage::container::{FolderLock, Writer, atomic};
use crate::storage::{Folder, Method, Scratch, method, scratch::Stamped};
use crate::sys::control::{Job, lock};
use crate::sys::error::{Advice, Error, ErrorKind, Hearing, Result, invalid};
use crate::sys::platform::{Instant, files};
use serde::Serialize;
use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

pub const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(30);

/// A large checkpoint takes a while, so the work between two lasts at least this many times as long.
const WORK_PER_SAVING: u32 = 20;

pub struct Session<'a> {
    /// Whatever is written in it is charged to `disk`.
    pub folder: Folder,
    checkpoint_interval: Duration,
    pub job: &'a Job,
    pub scratch: Scratch,
    pub disk: Arc<Disk>,
    /// In a team, the leader holds it for all.
    lock: Option<FolderLock>,
    /// When the next checkpoint is due. `None` is never.
    due_at: Mutex<Option<Instant>>,
}

impl<'a> Session<'a> {
    /// Fails if another solve is running in the folder.
    pub fn begin(folder: &Folder, checkpoint_interval: Duration, most_disk: Option<u64>, job: &'a Job) -> Result<Self> {
        Self::begin_on(Arc::new(Disk::new(folder.path(), most_disk)), folder, checkpoint_interval, job)
    }

    /// A run in a database that lies inside this one, under the same bound on the disk.
    pub fn within(&self, inner: &Folder) -> Result<Self> {
        Self::begin_on(self.disk.clone(), inner, self.checkpoint_interval, self.job)
    }

    fn begin_on(disk: Arc<Disk>, folder: &Folder, checkpoint_interval: Duration, job: &'a Job) -> Result<Self> {
        let Some(lock) = FolderLock::acquire(folder.path(), || job.check_stop())? else {
            return Err(invalid!("another solve is running in {}; wait for it to end", folder.path().display()));
        };
        let session = Self::new(disk, folder, checkpoint_interval, job, Some(lock));
        // With the lock ours, their writers are dead, on whichever machine they ran.
        atomic::clear_all(&folder.solution_path())?;
        atomic::clear_all(session.scratch.path())?;
        Ok(session)
    }

    /// For the other ranks, once their leader has begun.
    #[cfg(feature = "cli")]
    pub fn follow(folder: &Folder, checkpoint_interval: Duration, job: &'a Job) -> Self {
        Self::new(Arc::new(Disk::new(folder.path(), None)), folder, checkpoint_interval, job, None)
    }

    fn new(
        disk: Arc<Disk>,
        folder: &Folder,
        checkpoint_interval: Duration,
        job: &'a Job,
        lock: Option<FolderLock>,
    ) -> Self {
        let folder = folder.with_quota(disk.clone());
        let scratch = Scratch::of(&folder);
        let due_at = Mutex::new(Instant::now().checked_add(checkpoint_interval));
        Self { folder, checkpoint_interval, job, scratch, disk, lock, due_at }
    }

    /// Runs an engine. If that finds saved work damaged, it runs again with only the sound part.
    pub fn run<T>(&self, engine: impl Fn() -> Result<T>) -> Result<T> {
        let team = self.job.team;
        let is_known_to_all = |error: &Error| team.ranks == 1 || error.hearing() != Hearing::HereOnly;
        match engine() {
            Err(error) if error.kind() == ErrorKind::Damaged && is_known_to_all(&error) => {
                self.job.note(format!("{}; that work is done again", error.problem()));
                team.by_leader(|| self.scratch.remove_damaged())?;
                engine()
            }
            result => result,
        }
    }

    /// Tidies up after a solution is whole.
    pub fn end(self) -> Result<()> {
        self.check_lock()?;
        self.scratch.remove()
    }

    /// Must come before any file is named, so that a run which has lost the folder changes nothing in it.
    pub fn check_lock(&self) -> Result<()> {
        self.lock.as_ref().map_or(Ok(()), FolderLock::check)
    }

    pub fn commit(&self, writer: Writer, name: &str, description: &impl Serialize) -> Result<()> {
        self.check_lock()?;
        writer.commit(name, description)
    }

    /// Remembers how the solve was asked for.
    pub fn record(&self, method: Method) -> Result<()> {
        match Method::recorded(&self.folder)? {
            Some(recorded) if recorded == method => return Ok(()),
            // A sound record that means nothing to us is another release's, and so is all the work beside it.
            None if self.scratch.open(method::FILE_NAME).is_ok() => self.scratch.remove()?,
            _ => {}
        }
        self.commit(self.scratch.create()?, method::FILE_NAME, &Stamped::new("", method))
    }

    /// A checkpoint is seldom read, and can be as large as the memory, so it leaves the system's cache.
    pub fn commit_checkpoint(&self, writer: Writer, name: &str, description: &impl Serialize) -> Result<()> {
        self.commit(writer, name, description)?;
        files::uncache(&self.scratch.path().join(name));
        Ok(())
    }

    pub fn is_checkpoint_due(&self) -> bool {
        lock(&self.due_at).is_some_and(|due_at| Instant::now() >= due_at)
    }

    /// Saves a checkpoint, and sets the time of the next. An interval of zero always means at once.
    pub fn save(&self, save: impl FnOnce() -> Result<()>) -> Result<()> {
        let began = Instant::now();
        save()?;
        let interval = self.checkpoint_interval;
        let least = if interval.is_zero() { interval } else { began.elapsed() * WORK_PER_SAVING };
        *lock(&self.due_at) = Instant::now().checked_add(interval.max(least));
        Ok(())
    }

    /// Stands between two steps of an engine. Saves a checkpoint of `bytes` if one is due or `go_on` has failed, and
    /// then passes that failure on, saying truly whether the work is saved.
    pub fn checkpoint(&self, go_on: Result<()>, bytes: u64, save: impl FnOnce() -> Result<()>) -> Result<()> {
        let team = self.job.team;
        let go_on = team.agree(go_on);
        if go_on.is_ok() && !team.gather(self.is_checkpoint_due()).contains(&true) {
            return Ok(());
        }
        let has_room = team.agree(self.disk.check_free_for_lost_work("a checkpoint", bytes));
        let saved = has_room.and_then(|()| self.if_bound_allows(bytes, || self.save(save)));
        after_saving(go_on, saved)
    }

    /// For a file of about `bytes` that only saves work. The bound on the disk never fails a solve for its sake.
    pub fn if_bound_allows(&self, bytes: u64, write: impl FnOnce() -> Result<()>) -> Result<()> {
        match self.disk.check_bound(bytes).and_then(|()| write()) {
            Err(error) if error.advice() == Some(&Advice::MoreDisk) => Ok(()),
            written => written,
        }
    }
}

/// What ends a step, given what came of saving its work. A stop without room to save is still a stop, since the next
/// run goes on from an earlier checkpoint.
pub fn after_saving(go_on: Result<()>, saved: Result<()>) -> Result<()> {
    match (go_on, saved) {
        (Err(stop), Err(error)) if (stop.kind(), error.kind()) == (ErrorKind::Stopped, ErrorKind::DoesNotFit) => {
            Err(stop)
        }
        (go_on, saved) => saved.and(go_on),
    }
}
