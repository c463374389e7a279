//! What an enumeration takes over all its jobs, and how many of those are worth having.
//!
//! Each share proves the afterstates that it meets by itself, so more jobs can mean much more work.

use super::{CatalogForecast, deep};
use crate::engine::catalog::table::{Catalog, CatalogRequest, DealtRun, deal};
use crate::sys::control::Job;
use schemars::JsonSchema;
use serde::Serialize;

const HOUR: f64 = 3600.0;

/// Slurm's arrays hold no more by default.
const JOB_COUNTS: [u64; 10] = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000];

/// A good number of jobs adds no more than half to the work, and gives each enough to be worth its start.
const MOST_WORK_FACTOR: f64 = 1.5;
const LEAST_SHARE_SECONDS: f64 = 60.0;

/// For each position of a solution, which an exact catalog unpacks.
const UNPACKED_BYTES_PER_POSITION: f64 = 5.4;
const LEAST_MEMORY_BYTES: f64 = 15e6;

/// What a dry run says.
#[derive(Serialize, JsonSchema)]
pub struct CatalogOutlook {
    #[serde(flatten)]
    pub share: CatalogForecast,
    /// For this share.
    pub memory_bytes: f64,
    /// For all shares together, from nothing, and without a solve.
    pub core_hours: f64,
    /// The time of the share that takes longest, on the threads given.
    pub slowest_share_seconds: f64,
    /// The most jobs that together do at most one and a half times the work of one.
    pub good_jobs: u64,
}

pub struct Dealing<'a> {
    pub catalog: &'a Catalog,
    pub requests: &'a [CatalogRequest],
    /// Those of the solution.
    pub positions: f64,
    pub effort: u64,
}

impl Dealing<'_> {
    /// The core-seconds of a share that has so many shards of a run.
    fn seconds_of(&self, dealt: &DealtRun, shards: u128) -> f64 {
        let share = shards as f64 / dealt.run.shard_count() as f64;
        self.catalog.plan.cost_of(&dealt.run, share, self.positions, self.effort).core_seconds
    }

    fn seconds_of_all(&self, jobs: u64) -> f64 {
        let of_run = |dealt: &DealtRun| {
            let each = dealt.run.shard_count() / u128::from(jobs);
            let with_one_more = (dealt.run.shard_count() % u128::from(jobs)) as f64;
            with_one_more * self.seconds_of(dealt, each + 1)
                + (jobs as f64 - with_one_more) * self.seconds_of(dealt, each)
        };
        deal(&self.catalog.plan, self.requests, jobs).iter().map(of_run).sum()
    }

    /// `share` is the forecast for share `index` of `jobs`.
    pub fn outlook(&self, share: CatalogForecast, (index, jobs): (u64, u64), job: &Job) -> CatalogOutlook {
        let runs = deal(&self.catalog.plan, self.requests, jobs);
        let of_share =
            |index: u64| runs.iter().map(|dealt| self.seconds_of(dealt, dealt.count_for(index))).sum::<f64>();
        // A share gains on the one before it only where a run begins.
        let slowest = runs.iter().map(|dealt| of_share(dealt.first_share())).fold(0.0, f64::max);

        let alone = self.seconds_of_all(1);
        let shards: u128 = runs.iter().map(|dealt| dealt.run.shard_count()).sum();
        let is_good = |&jobs: &u64| {
            let is_worth_starting = alone / jobs as f64 >= LEAST_SHARE_SECONDS && u128::from(jobs) <= shards;
            is_worth_starting && self.seconds_of_all(jobs) <= MOST_WORK_FACTOR * alone
        };

        let places_in = |dealt: &DealtRun| dealt.run.whole.len() * dealt.count_for(index) / dealt.run.shard_count();
        let memory_bytes = match self.catalog.kind().depth {
            Some(depth) => deep::likely_bytes(depth, self.effort, runs.iter().map(places_in).sum(), job) as f64,
            None => (self.positions * UNPACKED_BYTES_PER_POSITION)
                .clamp(LEAST_MEMORY_BYTES, LEAST_MEMORY_BYTES.max(job.memory as f64)),
        };
        CatalogOutlook {
            share,
            memory_bytes,
            core_hours: self.seconds_of_all(jobs) / HOUR,
            slowest_share_seconds: slowest / job.threads as f64,
            good_jobs: JOB_COUNTS.into_iter().take_while(is_good).last().unwrap_or(1),
        }
    }
}
