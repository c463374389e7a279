//! Who made a temporary file or a lock, and whether they still live.
//!
//! `flock` answers best, since the system drops it when its holder dies. But NFS may refuse it, and Lustre may lack
//! it or keep it to one node. So the maker's machine and process are recorded too, and a refusal never means "free".

use crate::platform::processes;
use std::{fmt, sync::LazyLock};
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
        static MACHINE: LazyLock<u32> = LazyLock::new(|| xxh3_64(processes::host_name().as_bytes()) as u32);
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
        self.is_local() && processes::has_ended(self.process)
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}-{}", self.machine, self.process)
    }
}
