//! WebAssembly in a browser's worker, which has one thread, no files and no memory maps.

pub mod host;
pub mod mapping;

use std::time::Duration;

pub const HAS_THREADS: bool = false;

/// A number that differs from call to call.
pub fn random_seed() -> u64 {
    host::random().to_bits()
}

/// As `std::time::Instant`, which has no clock here.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Instant(Duration);

impl Instant {
    pub fn now() -> Self {
        Self(Duration::from_secs_f64(host::seconds()))
    }

    pub fn elapsed(self) -> Duration {
        Self::now().0.saturating_sub(self.0)
    }

    pub fn checked_add(self, duration: Duration) -> Option<Self> {
        self.0.checked_add(duration).map(Self)
    }
}

pub mod allotment {
    pub fn cores() -> usize {
        1
    }

    /// In bytes. A phone's browser may end a tab that takes more.
    pub fn memory(_: u64) -> u64 {
        1 << 30
    }
}

pub mod files {
    pub fn uncache(_: &std::path::Path) {}

    pub fn free_disk(_: &std::path::Path) -> Option<u64> {
        None
    }
}
