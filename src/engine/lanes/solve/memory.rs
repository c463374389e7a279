//! How the lane engine shares out its memory. Nothing here changes a value.
//!
//! The rows and the threads' buffers must fit. The frontier is on the heap if it fits too, and else in a nameless file,
//! of which only one slice of a layer is in memory at a time. What is left goes to the atlas's caches.

use crate::engine::lanes::model::DesignSize;
use crate::sys::control::Job;
use crate::sys::error::Result;

const VALUE_BYTES: f64 = size_of::<u32>() as f64;

/// A thread holds the positions of a block, and a row for each move, at the width of the widest row.
const ROWS_PER_THREAD: f64 = 24.0;

/// A slice reads about three times its own values, and reads and writes as many means.
const LAYERS_TOUCHED_BY_SLICE: f64 = 6.0;

/// More than this hardly saves time, since the largest tables are used least.
const MOST_CACHE_BYTES: f64 = 5e9;
const LEAST_CACHE_BYTES: f64 = (1 << 20) as f64;

pub struct MemoryPlan {
    /// What cannot be spilled.
    fixed: f64,
    /// The rest of the job's memory. It is more than that if even `fixed` does not fit.
    spare: f64,
    pub is_spilled: bool,
    pub cache_bytes: u64,
    /// About the most heap that the solve will hold.
    pub heap_bytes: f64,
}

impl MemoryPlan {
    pub fn new(size: &DesignSize, frontier_bytes: f64, job: &Job) -> Self {
        let of_thread = ROWS_PER_THREAD * size.widest_row * VALUE_BYTES;
        let fixed =
            size.rows_bytes() + size.groups_bytes() + size.edges_in_use_bytes() + job.threads as f64 * of_thread;
        let spare = (job.spare_memory() as f64 - fixed).max(2.0 * LEAST_CACHE_BYTES);
        let is_spilled = frontier_bytes + LEAST_CACHE_BYTES.max(frontier_bytes / 16.0) > spare;
        let for_values = if is_spilled { spare / 2.0 } else { frontier_bytes };
        let cache_bytes = (spare - for_values).min(MOST_CACHE_BYTES);
        let heap_bytes = fixed + for_values.min(frontier_bytes) + size.cached_bytes(cache_bytes);
        Self { fixed, spare, is_spilled, cache_bytes: cache_bytes as u64, heap_bytes }
    }

    /// The most values that a rank can work at once, should its frontier be spilled.
    pub fn slice_values(&self) -> u64 {
        (self.spare / 2.0 / VALUE_BYTES / LAYERS_TOUCHED_BY_SLICE) as u64
    }

    pub fn check(&self, job: &Job) -> Result<()> {
        job.check_memory(
            (self.fixed + 2.0 * LEAST_CACHE_BYTES) as u64,
            "the lane engine, even with its layers on disk,",
        )
    }
}
