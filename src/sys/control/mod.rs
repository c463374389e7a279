//! What every long job shares: threads, a memory bound, a way to stop, and progress.
//!
//! A caller says what it wants in a [`Control`], and the work sees what it was granted in a [`Job`]. Neither the
//! threads nor the memory that it gets may change a result.

use crate::sys::error::{Advice, Adviser, Error, ErrorKind, Result, ensure, invalid};
use crate::sys::platform::{HAS_THREADS, Instant, MEBIBYTE, allotment};
use crate::sys::{team::Team, units};
use std::{
    fmt,
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

const MAX_THREADS: usize = 4096;

/// More threads than this only get in each other's way, so a request for more is cut down.
const MOST_THREADS_PER_CORE: usize = 4;

/// The heap that a job needs whatever its work, and that each thread needs for its buffers.
const JOB_BYTES: u64 = 16 * MEBIBYTE;
const THREAD_BYTES: u64 = 2 * MEBIBYTE;

/// One part in this many of a bound is headroom.
const HEADROOM_PARTS: u64 = 8;

/// After a request to stop, a layer that is being valued gets this long to be finished.
pub(crate) const FINISHING_GRACE: Duration = Duration::from_secs(3);

/// How many times each thread should come back for more tasks.
const TURNS_PER_THREAD: usize = 32;
const MAX_TASKS_PER_TURN: usize = 64;

/// How many of this many tasks a thread takes at once: few enough that no thread is left working alone.
pub(crate) fn tasks_per_turn(tasks: usize) -> usize {
    let turns = TURNS_PER_THREAD * rayon::current_num_threads();
    (tasks / turns).clamp(1, MAX_TASKS_PER_TURN)
}

/// What a long job tells its caller as it goes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// How far a stage has come.
    #[non_exhaustive]
    Progress {
        /// Such as `forward`.
        stage: &'static str,
        /// The boards done.
        done: u64,
        /// The boards in all. A stage may come again, as in each round of a job, and `done` then falls.
        total: u64,
        /// Whether `total` is only an estimate, as in a solve's forward pass.
        is_estimate: bool,
        /// What is left of a budget of time, which ends the work whatever its rate.
        time_left: Option<Duration>,
    },
    /// Something that the user should know, such as that a game is hopeless.
    Note(String),
}

#[cfg(feature = "api")]
impl Event {
    /// How far a job has come. Each of two `halves` counts for half of it, and any other stage for all.
    pub(crate) fn share_of_job(&self, halves: [&str; 2]) -> Option<f64> {
        let Self::Progress { stage, done, total, .. } = *self else { return None };
        let share = (done as f64 / total.max(1) as f64).min(1.0);
        Some(halves.iter().position(|&half| half == stage).map_or(share, |before| (before as f64 + share) / 2.0))
    }
}

type Observer = dyn Fn(Event) + Send + Sync;

/// The resources that a long job may use, and the means to watch and stop it.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Control {
    /// By default, every core that this process may use. No more than four threads a core are started.
    pub threads: Option<usize>,
    /// A bound on the heap, in bytes. By default, four fifths of what the machine or its cgroup allows.
    /// A limit on address space lowers it in either case.
    pub memory: Option<u64>,
    /// Once this is set, the job saves its work and fails with [`ErrorKind::Stopped`] within seconds.
    pub stop: Arc<AtomicBool>,
    /// Called from any thread.
    pub observer: Option<Arc<Observer>>,
    /// Words the advice in notes. By default it names no flag.
    pub(crate) adviser: Option<Adviser>,
    pub(crate) team: Team,
}

impl fmt::Debug for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control").field("threads", &self.threads).field("memory", &self.memory).finish_non_exhaustive()
    }
}

impl Control {
    /// Runs `work` on a pool of the chosen number of threads.
    pub(crate) fn run<T: Send>(&self, work: impl FnOnce(&Job) -> Result<T> + Send) -> Result<T> {
        let job = self.grant()?;
        if !HAS_THREADS {
            return work(&job);
        }
        let threads = job.threads;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| invalid!("cannot start {threads} threads: {error}").caused_by(error))?;
        pool.install(|| work(&job))
    }

    /// Fits the wishes to the machine.
    fn grant(&self) -> Result<Job> {
        let cores = allotment::cores();
        let threads = self.threads.unwrap_or(cores);
        ensure!((1..=MAX_THREADS).contains(&threads), "threads is {threads}; it must be 1 to {MAX_THREADS}");
        let job = Job {
            control: self.clone(),
            threads: threads.min(MOST_THREADS_PER_CORE * cores),
            memory: self.memory.unwrap_or_else(|| heap_share(allotment::memory(self.team.on_machine as u64))),
            team: self.team,
            is_short_of_address_space: false,
            stop_seen: OnceLock::new(),
        };
        #[cfg(not(target_family = "wasm"))]
        if let Some(space) = crate::sys::platform::AddressSpace::left() {
            return job.fitted_into(space);
        }
        Ok(job)
    }
}

/// The rest of a limit is left for the file cache and for what the allocator wastes.
fn heap_share(limit: u64) -> u64 {
    limit / 5 * 4
}

/// A running job's view of its [`Control`].
pub struct Job {
    control: Control,
    pub threads: usize,
    pub memory: u64,
    pub team: Team,
    /// Whether `memory` comes from a limit on address space, which no greater bound can lift.
    is_short_of_address_space: bool,
    stop_seen: OnceLock<Instant>,
}

impl Job {
    #[cfg(not(target_family = "wasm"))]
    fn fitted_into(mut self, space: crate::sys::platform::AddressSpace) -> Result<Self> {
        self.threads = self.threads.min(space.most_threads());
        let room = heap_share(space.beside_threads(self.threads));
        if room < self.memory {
            self.memory = room;
            self.is_short_of_address_space = true;
        }
        // Even starting the threads could abort.
        if room < self.base_memory() {
            return Err(self.not_enough_memory(0, "this job"));
        }
        Ok(self)
    }

    pub fn is_stopping(&self) -> bool {
        self.control.stop.load(Ordering::Relaxed)
    }

    pub fn check_stop(&self) -> Result<()> {
        self.check_stop_after(Duration::ZERO)
    }

    /// Fails once a request to stop is older than `grace`.
    pub fn check_stop_after(&self, grace: Duration) -> Result<()> {
        if self.is_stopping() && self.stop_seen.get_or_init(Instant::now).elapsed() >= grace {
            return Err(Error::new(ErrorKind::Stopped, "stopped on request").advise(Advice::Continue));
        }
        Ok(())
    }

    /// Fails unless `bytes`, on top of what the threads need for themselves, is inside the bound.
    pub fn check_memory(&self, bytes: u64, what: impl fmt::Display) -> Result<()> {
        if bytes <= self.spare_memory() {
            return Ok(());
        }
        Err(self.not_enough_memory(bytes, what))
    }

    fn not_enough_memory(&self, bytes: u64, what: impl fmt::Display) -> Error {
        let needed = (bytes + bytes.div_ceil(HEADROOM_PARTS - 1) + self.base_memory()).div_ceil(MEBIBYTE);
        let allowed = self.memory / MEBIBYTE;
        let problem = format!("{what} needs {needed} MiB of memory, but {allowed} MiB is allowed");
        if self.is_short_of_address_space {
            let problem = format!("{problem} under the limit on address space; raise `ulimit -v`");
            return Error::new(ErrorKind::DoesNotFit, problem);
        }
        Error::new(ErrorKind::DoesNotFit, problem).advise(Advice::MoreMemory { mebibytes: needed })
    }

    /// The bytes of the bound that the work itself may take.
    pub fn spare_memory(&self) -> u64 {
        self.memory.saturating_sub(self.base_memory()) - self.headroom()
    }

    /// The bytes of the bound that no plan counts on. They are for what the allocator wastes, and for small caches.
    pub fn headroom(&self) -> u64 {
        self.memory.saturating_sub(self.base_memory()) / HEADROOM_PARTS
    }

    fn base_memory(&self) -> u64 {
        JOB_BYTES + self.threads as u64 * THREAD_BYTES
    }

    pub fn progress(&self, stage: &'static str, done: u64, total: u64) {
        self.tell(Event::Progress { stage, done, total, is_estimate: false, time_left: None });
    }

    /// For a stage whose size is not known, or that goes on until a budget of time is spent.
    pub fn progress_toward(&self, stage: &'static str, done: u64, estimate: u64, time_left: Option<Duration>) {
        self.tell(Event::Progress { stage, done, total: estimate, is_estimate: true, time_left });
    }

    pub fn note(&self, text: String) {
        self.tell(Event::Note(text));
    }

    /// Tells of a better way.
    pub fn hint(&self, words: &str, advice: &Advice) {
        let adviser = self.control.adviser.unwrap_or(Advice::to_string);
        self.note(format!("hint: {words}; {}", adviser(advice)));
    }

    /// Tells of a problem that does not end the job.
    pub fn warn(&self, problem: &Error) {
        let adviser = self.control.adviser.unwrap_or(Advice::to_string);
        self.note(format!("warning: {}", problem.explain(adviser)));
    }

    /// The leader speaks for a team.
    fn tell(&self, event: Event) {
        if let Some(observer) = self.control.observer.as_ref().filter(|_| self.team.leads()) {
            observer(event);
        }
    }
}

pub fn not_enough_disk(what: impl fmt::Display, needed: f64, free: u64) -> Error {
    let needed = units::bytes(needed);
    let free = units::bytes(free as f64);
    Error::new(ErrorKind::DoesNotFit, format!("{what} needs about {needed} of disk, but {free} is free"))
}

/// No lock of ours guards anything that a panic could leave half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One set of buffers for each thread of the current pool. Whoever holds one must not start parallel work.
pub struct PerThread<T>(Vec<Mutex<T>>);

impl<T> PerThread<T> {
    pub fn new(make: impl Fn() -> T) -> Self {
        Self((0..rayon::current_num_threads()).map(|_| Mutex::new(make())).collect())
    }

    pub fn mine(&self) -> MutexGuard<'_, T> {
        lock(&self.0[rayon::current_thread_index().unwrap_or(0) % self.0.len()])
    }

    pub fn all(&self) -> impl Iterator<Item = MutexGuard<'_, T>> {
        self.0.iter().map(lock)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thousand_threads_become_a_few_for_each_core() {
        let started = |threads| {
            let control = Control { threads: Some(threads), ..Control::default() };
            control.run(|job| Ok([job.threads, rayon::current_num_threads()])).unwrap()
        };
        assert_eq!(started(3), [3, 3]);
        assert_eq!(started(MAX_THREADS), [4 * allotment::cores(); 2]);
    }
}
