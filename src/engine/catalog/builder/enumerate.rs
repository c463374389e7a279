//! The enumerator: from the options to a share of shards, and then through them in order.
//!
//! Whatever can be refused is refused before anything is written. The requests are written before any shard, so a
//! folder always shows what it lacks.

use super::{CatalogForecast, exact, rebuild};
use crate::engine::catalog::table::{
    Catalog, CatalogKind, CatalogRequest, DealtRun, Selection, Shard, TileCounts, USUAL_EFFORT, deal, requests,
};
use crate::engine::open::open_table;
use crate::engine::solve::{self, SolveOptions};
use crate::play::ntuple::Network;
use crate::rules::game::Game;
use crate::rules::index::Ranking;
use crate::storage::container::{FolderLock, atomic};
use crate::storage::{Folder, Precision, Table};
use crate::sys::control::{Control, Job, not_enough_disk};
use crate::sys::error::{Advice, ErrorKind, Result, Task, ensure, invalid};
use schemars::JsonSchema;
use serde::Serialize;
use std::{collections::BTreeMap, path::Path};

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
    /// With a depth, store this network's estimates. The database keeps a copy of it.
    pub leaves: Option<Network>,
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
/// options.selection = Selection::Tiles(2..=2);
/// options.depth = Some(1);
/// let catalog = tb2048::enumerate(&Game::plain("4x4".parse()?), folder.path(), &options)?;
/// assert_eq!((catalog.tiles[0].boards, catalog.tiles[0].reachable), (14_520, 840));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn enumerate(game: &Game, folder: impl AsRef<Path>, options: &EnumerateOptions) -> Result<Enumerated> {
    let share = Enumeration::new(game, folder.as_ref(), options)?;
    options.control.run(|job| share.build(job))
}

/// What [`enumerate`] would take. It writes nothing.
#[cfg(feature = "cli")]
pub fn forecast(game: &Game, folder: impl AsRef<Path>, options: &EnumerateOptions) -> Result<CatalogForecast> {
    let share = Enumeration::new(game, folder.as_ref(), options)?;
    options.control.run(|job| share.forecast(job))
}

/// The same, with what all shares would take.
#[cfg(feature = "cli")]
pub fn outlook(game: &Game, folder: impl AsRef<Path>, options: &EnumerateOptions) -> Result<super::CatalogOutlook> {
    let share = Enumeration::new(game, folder.as_ref(), options)?;
    let Enumeration { catalog, requests, effort, index, jobs, .. } = &share;
    let dealing = super::outlook::Dealing { catalog, requests, positions: share.positions()?, effort: *effort };
    options.control.run(|job| Ok(dealing.outlook(share.forecast(job)?, (*index, *jobs), job)))
}

/// Whether the folder shows that this share's shards were built under another number of shares. A share builds its
/// shards in order, so what it leaves has no gaps.
#[cfg(feature = "cli")]
pub fn was_dealt_otherwise(game: &Game, folder: &Path, options: &EnumerateOptions) -> Result<bool> {
    let share = Enumeration::new(game, folder, options)?;
    let built = share.catalog.built_shards()?;
    Ok(share.runs.iter().any(|dealt| {
        let count = built.iter().filter(|shard| dealt.share_of(shard) == Some(share.index)).count();
        dealt.shards_for(share.index).take(count).any(|shard| !shard.is_among(&built))
    }))
}

/// One job's part of an enumeration.
struct Enumeration<'a> {
    options: &'a EnumerateOptions,
    catalog: Catalog,
    /// `None` for a depth catalog, and until the game is solved.
    solution: Option<Box<dyn Table>>,
    requests: Vec<CatalogRequest>,
    runs: Vec<DealtRun>,
    index: u64,
    jobs: u64,
    effort: u64,
}

impl<'a> Enumeration<'a> {
    fn new(game: &Game, path: &Path, options: &'a EnumerateOptions) -> Result<Self> {
        ensure!(
            game.options().large_count() == 0,
            "a game with large tiles has no catalog; its solution answers every query"
        );
        match options.depth {
            Some(depth) => crate::play::depth::check_depth(depth)?,
            None => {
                ensure!(options.effort.is_none(), "an effort is for proofs, which only a catalog with a depth needs");
                ensure!(options.leaves.is_none(), "a catalog of estimates needs a depth; 1 is no search");
            }
        }
        options.leaves.as_ref().map_or(Ok(()), |network| network.check_fits(game))?;
        let (index, jobs) = options.job.unwrap_or((0, 1));
        ensure!(
            index < jobs,
            "job {index}/{jobs} is out of range: jobs count from 0, so the last of {jobs} is {}",
            i128::from(jobs) - 1
        );

        let folder = Folder::for_build(path, game)?;
        let mut solution = None;
        let mut precision = options.precision.unwrap_or_default();
        if options.depth.is_none() {
            solution = open_table(&folder)?;
            precision = exact_precision(&folder, solution.as_deref(), options.precision)?;
        }
        let max_tile = options.max_tile.unwrap_or(Ranking::default_max_tile(game.size()));
        let leaves = options.leaves.as_ref().map(Network::fingerprint);
        let catalog = Catalog::new(&folder, CatalogKind { depth: options.depth, precision, max_tile, leaves })?;
        let requests = requests(&options.selection, game, &catalog.plan.ranking)?;
        let runs = deal(&catalog.plan, &requests, jobs);
        let effort = options.effort.unwrap_or(USUAL_EFFORT);
        Ok(Self { options, catalog, solution, requests, runs, index, jobs, effort })
    }

    /// The counts of a shard that needs no more work.
    fn finished(&self, shard: &Shard) -> Result<Option<TileCounts>> {
        let Some(open) = self.catalog.open_shard(shard)? else { return Ok(None) };
        let had_enough_effort = open.description.effort.is_none_or(|effort| effort >= self.effort);
        Ok(had_enough_effort.then_some(open.description.counts))
    }

    /// How many of this share's shards in a run need no more work.
    fn count_finished(&self, dealt: &DealtRun, built: &[Shard]) -> Result<u64> {
        let mut count = 0;
        for shard in built.iter().filter(|shard| dealt.share_of(shard) == Some(self.index)) {
            count += u64::from(self.finished(shard)?.is_some());
        }
        Ok(count)
    }

    /// Those of the solution, or a guess at them.
    fn positions(&self) -> Result<f64> {
        let Some(table) = &self.solution else { return Ok(self.catalog.plan.game.estimated_positions()) };
        Ok(table.require_counts(exact::WORK)?.positions as f64)
    }

    fn forecast(&self, job: &Job) -> Result<CatalogForecast> {
        let plan = &self.catalog.plan;
        let built = self.catalog.built_shards()?;
        let positions = self.positions()?;
        let needs_solve = self.options.depth.is_none() && self.solution.is_none();
        let mut forecast = CatalogForecast { needs_solve, ..Default::default() };
        if needs_solve {
            (forecast.seconds, forecast.disk_bytes) = crate::engine::bitmap::model::cost::estimated_cost(&plan.game);
        }
        for dealt in &self.runs {
            let all = dealt.run.shard_count();
            let mine = dealt.count_for(self.index);
            let done = self.count_finished(dealt, &built)?;
            let share_left = (mine - u128::from(done)) as f64 / all as f64;
            let cost = plan.cost_of(&dealt.run, share_left, positions, self.effort);
            forecast.boards += plan.boards_of(&dealt.run) * mine / all;
            forecast.shards += mine as u64;
            forecast.shards_built += done;
            forecast.seconds += cost.core_seconds;
            forecast.disk_bytes += cost.bytes;
        }
        forecast.seconds /= job.threads as f64;
        Ok(forecast)
    }

    fn check_fits(&self, forecast: &CatalogForecast) -> Result<()> {
        let folder = &self.catalog.folder;
        let free = folder.free_disk();
        if forecast.disk_bytes <= free as f64 {
            return Ok(());
        }
        let (_, solution_bytes) = crate::engine::bitmap::model::cost::estimated_cost(folder.game());
        let advice = if forecast.needs_solve && solution_bytes > free as f64 {
            Advice::DepthCatalog(folder.game().arguments().unwrap_or_else(|| Task::shell_word(folder.path())))
        } else {
            // The forecast is rough, so the advice aims at half of what is free.
            let room = free as f64 / 2.0;
            let jobs = (forecast.disk_bytes / room).ceil() * self.jobs as f64;
            Advice::SmallerShare { most_tiles: self.most_tiles_within(room), jobs }
        };
        Err(not_enough_disk("this enumeration", forecast.disk_bytes, free).advise(advice))
    }

    /// The greatest t up to which each t takes fewer bytes than these, and at least 2.
    fn most_tiles_within(&self, room: f64) -> usize {
        let plan = &self.catalog.plan;
        let positions = plan.game.estimated_positions();
        let fits = |&tiles: &usize| {
            let run = plan.run(&CatalogRequest::Tiles(tiles), tiles);
            run.map_or(0.0, |run| plan.cost_of(&run, 1.0, positions, 0).bytes) < room
        };
        (2..=plan.game.size().cells()).take_while(fits).last().unwrap_or(2)
    }

    fn build(&self, job: &Job) -> Result<Enumerated> {
        let catalog = &self.catalog;
        let folder = &catalog.folder;
        let forecast = self.forecast(job)?;
        if forecast.needs_solve && self.options.job.is_some() {
            let task = crate::storage::unfinished_task(folder, self.options.precision);
            let error = invalid!("exact values need a solution, which one job of many does not make");
            return Err(error.advise(Advice::Run("first run".into(), task)));
        }
        self.check_fits(&forecast)?;
        job.note(forecast.to_string());

        let mut solved_now = None;
        // A run that was killed just as its solve ended has left the tidying to do.
        let has_solved_alone = self.solution.is_some() && self.options.job.is_none();
        if forecast.needs_solve || has_solved_alone && FolderLock::is_left_in(folder.path()) {
            let options = SolveOptions { precision: Some(catalog.kind().precision), ..Default::default() };
            solved_now = Some(solve::solve_in(folder, &options, job)?);
        }
        folder.create()?;
        for directory in [folder.path().into(), catalog.path(), catalog.requests_path()] {
            atomic::clear_stale(&directory)?;
        }
        if let Some(network) = &self.options.leaves {
            network.keep_copy(&catalog.folder)?;
        }
        self.record_requests()?;

        let mut tiles = BTreeMap::new();
        let mut add = |counts: TileCounts| tiles.entry(counts.t).or_insert(TileCounts::of_tiles(counts.t)).add(&counts);
        let mut unfinished = Vec::new();
        for shard in self.runs.iter().flat_map(|dealt| dealt.shards_for(self.index)) {
            match self.finished(&shard)? {
                Some(counts) => add(counts),
                None => unfinished.push(shard),
            }
        }
        let solution = solved_now.as_deref().or(self.solution.as_deref());
        rebuild(catalog, solution, &unfinished, self.effort, job)?.into_iter().for_each(add);
        let tiles = tiles.into_values().collect();
        Ok(Enumerated { tiles, shards: forecast.shards, shards_written: unfinished.len() as u64 })
    }

    /// Writes each request, unless it is there with at least this effort.
    fn record_requests(&self) -> Result<()> {
        let effort = self.options.depth.map(|_| self.effort);
        for request in &self.requests {
            let is_recorded = match self.catalog.read_request(request) {
                Ok(found) => found.effort >= effort,
                // A file that is missing counts as damaged.
                Err(error) if error.kind() == ErrorKind::Damaged => false,
                Err(error) => return Err(error),
            };
            if !is_recorded {
                self.catalog.write_request(request, effort)?;
            }
        }
        Ok(())
    }
}

/// An exact catalog has the precision of its solution, finished or begun.
fn exact_precision(folder: &Folder, solution: Option<&dyn Table>, wanted: Option<Precision>) -> Result<Precision> {
    let found = match solution {
        Some(solution) => Some(solution.scale().precision),
        None => solve::begun_precision(folder)?,
    };
    let Some(found) = found else { return Ok(wanted.unwrap_or_default()) };
    crate::storage::method::check_precision(folder, found, wanted)?;
    Ok(found)
}
