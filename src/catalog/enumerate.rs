//! The enumerator: from the options to a share of shards, and then through them in order.

use super::{
    Catalog, CatalogKind, Forecast, Request, Run, Selection, Shard, TileCounts, merge_counts, rebuild,
    selection::requests,
};
use crate::container::atomic;
use crate::control::{Control, Job, not_enough_disk};
use crate::error::{Advice, ErrorKind, Result, ensure, invalid};
use crate::game::Game;
use crate::index::Ranking;
use crate::reach::DEFAULT_EFFORT;
use crate::solve::{self, SolveOptions};
use crate::store::{Folder, Precision, Table, open_table};
use schemars::JsonSchema;
use serde::Serialize;
use std::path::Path;

/// How to run [`enumerate`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EnumerateOptions {
    /// Which boards to catalog.
    pub selection: Selection,
    /// The greatest tile. By default that of [`Ranking::new`].
    pub max_tile: Option<u32>,
    /// Store values to this depth, and prove reachability, in place of solving the game.
    pub depth: Option<u32>,
    /// With a depth, the afterstates that each proof may expand.
    pub effort: Option<u64>,
    /// `(i, n)` builds the i-th of n shares of the shards, counting from 0.
    pub job: Option<(u64, u64)>,
    /// By default that of the folder's solution, or else 32 bits.
    pub precision: Option<Precision>,
    /// Threads, memory, stopping and progress.
    pub control: Control,
}

/// What an enumeration's share holds.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Enumerated {
    /// The counts for each number of tiles.
    pub tiles: Vec<TileCounts>,
    /// The shards of the share.
    pub shards: u64,
    /// Those that this run wrote.
    pub shards_written: u64,
}

/// Streams boards, in ID order, into a catalog in a database folder. Shards that are already there are kept.
///
/// Without a depth, it first solves the game if the folder has no solution.
///
/// ```
/// use tb2048::{EnumerateOptions, Game, Selection};
///
/// let folder = tempfile::tempdir()?;
/// let mut options = EnumerateOptions::default();
/// (options.selection, options.depth) = (Selection::Tiles(2..=2), Some(1));
/// let catalog = tb2048::enumerate(&Game::plain("4x4".parse()?), folder.path(), &options)?;
/// assert_eq!((catalog.tiles[0].boards, catalog.tiles[0].reachable), (14_520, 840));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn enumerate(game: &Game, folder: impl AsRef<Path>, options: &EnumerateOptions) -> Result<Enumerated> {
    let share = Share::new(game, folder.as_ref(), options)?;
    options.control.run(|job| share.build(job))
}

/// What [`enumerate`] would take. It writes nothing.
pub fn forecast(game: &Game, folder: impl AsRef<Path>, options: &EnumerateOptions) -> Result<Forecast> {
    let share = Share::new(game, folder.as_ref(), options)?;
    options.control.run(|job| share.forecast(job))
}

struct Share<'a> {
    options: &'a EnumerateOptions,
    catalog: Catalog,
    solution: Option<Box<dyn Table>>,
    requests: Vec<Request>,
    /// Each run, with the number of its first shard in this share.
    runs: Vec<(Run, u128)>,
    jobs: u128,
    effort: u64,
}

impl<'a> Share<'a> {
    fn new(game: &Game, path: &Path, options: &'a EnumerateOptions) -> Result<Self> {
        ensure!(
            game.options().large_count() == 0,
            "a game with large tiles has no catalog; `tb2048 solve` and `tb2048 query` are all that it needs"
        );
        ensure!(
            options.effort.is_none() || options.depth.is_some(),
            "--effort is for proofs, which only --depth needs"
        );
        options.depth.map(crate::depth::check_depth).transpose()?;
        let (index, jobs) = options.job.unwrap_or((0, 1));
        ensure!(
            index < jobs,
            "job {index}/{jobs} is out of range: jobs count from 0, so the last of {jobs} is {}",
            i128::from(jobs) - 1
        );

        let folder = Folder::for_build(path, game)?;
        let solution = if options.depth.is_none() { open_table(&folder)? } else { None };
        let solved_at = solution.as_ref().map(|solution| solution.scale().precision).or(if options.depth.is_none() {
            solve::begun_precision(&folder)?
        } else {
            None
        });
        solved_at.map(|found| solve::check_precision(&folder, found, options.precision)).transpose()?;
        let precision = options.precision.or(solved_at).unwrap_or_default();
        let max_tile = options.max_tile.unwrap_or(Ranking::default_max_tile(game.size()));
        let catalog = Catalog::new(&folder, CatalogKind { depth: options.depth, precision, max_tile })?;
        let requests = requests(&options.selection, game, &catalog.plan.ranking)?;

        // Shards are dealt round, so that every share gets some of each t and of each kind of protoboard.
        let (jobs, mut dealt) = (u128::from(jobs), 0);
        let deal = |run: Run| {
            let first = (u128::from(index) + jobs - dealt % jobs) % jobs;
            dealt += run.shard_count();
            (run, first)
        };
        let runs = requests.iter().flat_map(|request| catalog.plan.runs(request)).map(deal).collect();
        Ok(Self { options, catalog, solution, requests, runs, jobs, effort: options.effort.unwrap_or(DEFAULT_EFFORT) })
    }

    fn shards(&self) -> impl Iterator<Item = Shard> {
        self.runs.iter().flat_map(|(run, first)| {
            (*first..run.shard_count()).step_by(self.jobs as usize).map(|number| run.shard(number))
        })
    }

    /// The counts of a shard that needs no more work.
    fn finished(&self, shard: &Shard) -> Result<Option<TileCounts>> {
        let description = self.catalog.open_shard(shard)?.map(|open| open.description);
        Ok(description
            .filter(|found| found.effort.is_none_or(|effort| effort >= self.effort))
            .map(|found| found.counts))
    }

    fn forecast(&self, job: &Job) -> Result<Forecast> {
        let (plan, built) = (&self.catalog.plan, self.catalog.built_shards()?);
        let positions = self
            .solution
            .as_ref()
            .and_then(|table| table.reached())
            .map_or(plan.game.estimated_positions(), |table| table.solved().positions as f64);
        let mut forecast =
            Forecast { needs_solve: self.options.depth.is_none() && self.solution.is_none(), ..Default::default() };
        if forecast.needs_solve {
            (forecast.seconds, forecast.disk_bytes) = solve::estimated_cost(&plan.game);
        }
        for (run, first) in &self.runs {
            let (all, mine) = (run.shard_count(), run.shard_count().saturating_sub(*first).div_ceil(self.jobs));
            let mut done = 0;
            for shard in built
                .iter()
                .filter(|shard| run.number_of_shard(shard).is_some_and(|number| number % self.jobs == *first))
            {
                done += u64::from(self.finished(shard)?.is_some());
            }
            let (seconds, bytes) =
                plan.cost_of(run, (mine - u128::from(done)) as f64 / all as f64, positions, self.effort);
            forecast.boards += plan.boards_of(run) * mine / all;
            (forecast.shards, forecast.shards_built) = (forecast.shards + mine as u64, forecast.shards_built + done);
            (forecast.seconds, forecast.disk_bytes) = (forecast.seconds + seconds, forecast.disk_bytes + bytes);
        }
        forecast.seconds /= job.threads as f64;
        Ok(forecast)
    }

    fn check_fits(&self, forecast: &Forecast) -> Result<()> {
        let (folder, free) = (&self.catalog.folder, self.catalog.folder.free_disk());
        if forecast.disk_bytes <= free as f64 {
            return Ok(());
        }
        let game = folder.game().arguments().unwrap_or_else(|| crate::error::Task::shell_word(folder.path()));
        let advice = if forecast.needs_solve && solve::estimated_cost(folder.game()).1 > free as f64 {
            Advice::DepthCatalog(game)
        } else {
            let plan = &self.catalog.plan;
            let bytes = |tiles| {
                plan.runs(&Request::Tiles(tiles))
                    .iter()
                    .map(|run| plan.cost_of(run, 1.0, plan.game.estimated_positions(), 0).1)
                    .sum::<f64>()
            };
            let most = (2..=plan.game.size().cells())
                .take_while(|&tiles| bytes(tiles) < free as f64 / 2.0)
                .last()
                .unwrap_or(2);
            let jobs = (forecast.disk_bytes / free as f64 * 2.0).ceil() * self.jobs as f64;
            Advice::SmallerShare { most_tiles: most, jobs }
        };
        Err(not_enough_disk("this enumeration", forecast.disk_bytes, free).advise(advice))
    }

    fn build(&self, job: &Job) -> Result<Enumerated> {
        let (catalog, folder, forecast) = (&self.catalog, &self.catalog.folder, self.forecast(job)?);
        if forecast.needs_solve && self.options.job.is_some() {
            let task = solve::unfinished_task(folder, self.options.precision);
            let error = invalid!("exact values need a solution, which one job of many does not make");
            return Err(error.advise(Advice::Run("first run".into(), task)));
        }
        self.check_fits(&forecast)?;
        job.note(forecast.to_string());
        let solved_now = forecast.needs_solve.then(|| {
            solve::solve_in(
                folder,
                &SolveOptions { precision: Some(catalog.kind().precision), ..Default::default() },
                job,
            )
        });
        let solved_now = solved_now.transpose()?;
        folder.create()?;
        for stale_in in [folder.path().into(), catalog.path(), catalog.requests_path()] {
            atomic::clear_stale(&stale_in)?;
        }
        let effort = self.options.depth.map(|_| self.effort);
        for request in &self.requests {
            match catalog.read_request(request) {
                Ok(found) if found.effort >= effort => {}
                Err(error) if error.kind() != ErrorKind::Damaged => return Err(error),
                _ => catalog.write_request(request, effort)?,
            }
        }

        let mut result = Enumerated { tiles: Vec::new(), shards: forecast.shards, shards_written: 0 };
        let mut unfinished = Vec::new();
        for shard in self.shards() {
            match self.finished(&shard)? {
                Some(counts) => merge_counts(&mut result.tiles, &counts),
                None => unfinished.push(shard),
            }
        }
        result.shards_written = unfinished.len() as u64;
        for counts in
            rebuild(catalog, solved_now.as_deref().or(self.solution.as_deref()), &unfinished, self.effort, job)?
        {
            merge_counts(&mut result.tiles, &counts);
        }
        Ok(result)
    }
}
