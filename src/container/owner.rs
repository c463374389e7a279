//! Who made a temporary file or a lock, and whether they still live.
//!
//! `flock` answers best, since the system drops it when its holder dies. But NFS may refuse it, and Lustre may lack
//! it or keep it to one node. So the maker's machine and process are recorded too, and a refusal never means "free".

use super::faults;
use std::{
    fmt,
    fs::{File, TryLockError},
    path::Path,
    sync::LazyLock,
};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};
use xxhash_rust::xxh3::xxh3_64;

/// A process on some machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner {
    /// A hash of the host's name.
    machine: u32,
    process: u32,
}

impl Owner {
    pub fn this_process() -> Self {
        static MACHINE: LazyLock<u32> =
            LazyLock::new(|| xxh3_64(System::host_name().unwrap_or_default().as_bytes()) as u32);
        Self { machine: *MACHINE, process: std::process::id() }
    }

    /// Reads the start of a text, as `Display` writes it.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.split('-');
        let machine = u32::from_str_radix(parts.next()?, 16).ok()?;
        let process = parts.next()?.parse().ok()?;
        Some(Self { machine, process })
    }

    pub fn is_local(self) -> bool {
        self.machine == Self::this_process().machine
    }

    /// False for a process on another machine, of which nothing is known.
    pub fn is_known_dead(self) -> bool {
        if !self.is_local() {
            return false;
        }
        let Ok(mut system) = System::new() else { return false };
        let pid = Pid::from_u32(self.process);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
        system.process(pid).is_none_or(|process| process.status() == ProcessStatus::Zombie)
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}-{}", self.machine, self.process)
    }
}

/// What came of asking for a file's `flock`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flock {
    /// It is ours until the file is closed.
    Taken,
    HeldElsewhere,
    /// The file system has no such locks.
    Unavailable,
}

/// On NFS the file must be open for writing.
pub fn try_flock(file: &File, path: &Path) -> Flock {
    if faults::optional_call(path).is_err() {
        return Flock::Unavailable;
    }
    match file.try_lock() {
        Ok(()) => Flock::Taken,
        Err(TryLockError::WouldBlock) => Flock::HeldElsewhere,
        Err(TryLockError::Error(_)) => Flock::Unavailable,
    }
}
