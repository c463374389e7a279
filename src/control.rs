//! What every long job shares: threads, a memory bound, a way to stop, and progress.

use crate::error::{Advice, Adviser, Error, ErrorKind, Result, ensure, invalid};
use crate::units;
use std::{
    fmt,
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

const MAX_THREADS: usize = 4096;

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
        /// The boards in all. In a solve's forward pass this is an estimate.
        total: u64,
    },
    /// Something that the user should know, such as that a game is hopeless.
    Note(String),
}

type Observer = dyn Fn(Event) + Send + Sync;

/// The resources that a long job may use, and the means to watch and stop it.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Control {
    /// By default, every core that this process may use.
    pub threads: Option<usize>,
    /// A bound on the heap, in bytes. By default, four fifths of what the machine or its cgroup allows.
    pub memory: Option<u64>,
    /// Once this is set, the job saves its work and fails with [`ErrorKind::Stopped`] within seconds.
    pub stop: Arc<AtomicBool>,
    /// Called from any thread.
    pub observer: Option<Arc<Observer>>,
    /// Words the advice in notes. By default it names no flag.
    pub(crate) adviser: Option<Adviser>,
}

impl fmt::Debug for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control").field("threads", &self.threads).field("memory", &self.memory).finish_non_exhaustive()
    }
}

impl Control {
    /// Runs `work` on a pool of the chosen number of threads.
    pub(crate) fn run<T: Send>(&self, work: impl FnOnce(&Job) -> Result<T> + Send) -> Result<T> {
        let threads = self.threads.unwrap_or_else(allotted_threads);
        ensure!((1..=MAX_THREADS).contains(&threads), "threads is {threads}; it must be 1 to {MAX_THREADS}");
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| invalid!("cannot start {threads} threads: {error}"))?;
        let memory = self.memory.unwrap_or_else(|| allotted_memory() / 5 * 4);
        pool.install(|| work(&Job { control: self.clone(), threads, memory, stop_seen: OnceLock::new() }))
    }
}

fn slurm_number(name: &str) -> Option<u64> {
    std::env::var(name).ok()?.parse().ok().filter(|&number| number > 0)
}

fn allotted_threads() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let allotted = slurm_number("SLURM_CPUS_PER_TASK").or_else(|| slurm_number("SLURM_CPUS_ON_NODE"));
    allotted.map_or(cores, |allotted| cores.min(allotted as usize))
}

fn allotted_memory() -> u64 {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate};
    let Ok(mut system) = sysinfo::System::new() else { return u64::MAX };
    system.refresh_memory();
    let own_cgroup = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
        system.process(pid)?.cgroup_limits()
    });
    let cgroups = [own_cgroup, system.cgroup_limits()].map(|limits| limits.map(|limits| limits.total_memory));
    let per_cpu =
        slurm_number("SLURM_MEM_PER_CPU").map(|megabytes| megabytes.saturating_mul(allotted_threads() as u64));
    let slurm = slurm_number("SLURM_MEM_PER_NODE").or(per_cpu).map(|megabytes| megabytes.saturating_mul(1 << 20));
    let limits = cgroups.into_iter().chain([slurm, Some(system.total_memory())]);
    limits.flatten().filter(|&bytes| bytes > 0).min().unwrap_or(u64::MAX)
}

/// A running job's view of its [`Control`].
pub struct Job {
    control: Control,
    pub threads: usize,
    pub memory: u64,
    stop_seen: OnceLock<Instant>,
}

impl Job {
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
        let (needed, allowed) = ((bytes + self.base_memory()).div_ceil(1 << 20), self.memory >> 20);
        let problem = format!("{what} needs {needed} MiB of memory, but {allowed} MiB is allowed");
        Err(Error::new(ErrorKind::DoesNotFit, problem).advise(Advice::MoreMemory { mebibytes: needed }))
    }

    pub fn spare_memory(&self) -> u64 {
        self.memory.saturating_sub(self.base_memory())
    }

    fn base_memory(&self) -> u64 {
        (16 + 2 * self.threads as u64) << 20
    }

    pub fn progress(&self, stage: &'static str, done: u64, total: u64) {
        self.tell(Event::Progress { stage, done, total });
    }

    pub fn note(&self, text: String) {
        self.tell(Event::Note(text));
    }

    /// Tells of a problem that does not end the job.
    pub fn warn(&self, problem: &Error) {
        let adviser = self.control.adviser.unwrap_or(Advice::to_string);
        self.note(format!("warning: {}", problem.explain(adviser)));
    }

    fn tell(&self, event: Event) {
        if let Some(observer) = &self.control.observer {
            observer(event);
        }
    }
}

pub fn not_enough_disk(what: impl fmt::Display, needed: f64, free: u64) -> Error {
    let needed = units::bytes(needed);
    let free = units::bytes(free as f64);
    Error::new(ErrorKind::DoesNotFit, format!("{what} needs about {needed} of disk, but {free}  is free"))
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
