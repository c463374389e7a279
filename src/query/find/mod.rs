//! Streams the boards of a solution or a catalog that pass a filter. `find`, `export`, the page and Python share it.
//!
//! Boards are found a symmetry class at a time, side by side, and handed on in a fixed order. A class is valued once,
//! and only if it passes the rest of the filter.
//!
//! | Step | Files |
//! | --- | --- |
//! | what is asked for | `filter.rs` |
//! | what can be skipped, and what passes | `outline.rs`, `sieve.rs`, `measures.rs` |
//! | going through the boards | `catalog.rs`, `solution.rs`, `visits.rs` |
//! | what comes out | `rows.rs`, `select.rs`, `columns.rs` |

mod catalog;
#[cfg(feature = "cli")]
pub mod columns;
mod filter;
mod measures;
mod outline;
mod rows;
mod select;
mod sieve;
mod solution;
mod visits;

pub use filter::{Filter, TableName};
pub use rows::{FoundRow, ListedBoard, Match};
#[cfg(feature = "cli")]
pub use select::VisitRows;
pub use select::{Count, CountKey, Measure, Pick};

use crate::engine::catalog::table::Catalog;
use crate::query::database::{BorrowedPolicy, Database};
use crate::rules::game::Reachability;
use crate::rules::index::Ranking;
use crate::storage::{Side, Table};
use crate::sys::control::Job;
use crate::sys::error::{Advice, Error, ErrorKind, Result, ensure};
use crate::sys::units::counted;
use rayon::prelude::*;
use sieve::Sieve;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The tasks that each thread does between two looks for a stop.
const TASKS_PER_THREAD: usize = 16;

#[derive(Clone, Copy)]
pub enum Searched<'a> {
    Solution(&'a dyn Table, Side),
    Catalog(&'a Catalog),
}

/// Where to look if the filter names no table, and the database has both.
#[derive(Clone, Copy, PartialEq)]
pub enum Preference {
    #[cfg(feature = "cli")]
    Solution,
    /// An exact catalog, if it holds every board that is asked for.
    Catalog,
}

/// What a search is asked for, beside its filter.
#[derive(Clone, Copy)]
pub struct FindOptions<'a> {
    pub preference: Preference,
    pub pick: Pick,
    /// Whether a symmetry class gives only its least-ranked board.
    pub by_classes: bool,
    /// Whether rows have the chance of a visit, even if they are neither sifted nor sorted by it.
    pub with_visits: bool,
    /// Only the boards where this table plays another move.
    pub differs_from: Option<&'a Database>,
}

pub struct Finder<'a> {
    database: &'a Database,
    pub origin: Searched<'a>,
    sieve: Sieve<'a>,
    pick: Pick,
    by_classes: bool,
    /// Whether rows have the chance of a visit.
    pub follows_play: bool,
    rival: Option<BorrowedPolicy<&'a Database>>,
    /// Once this is true, the search fails.
    pub is_over: &'a (dyn Fn() -> bool + Sync),
    job: &'a Job,
    /// The boards that were passed over because their bounds leave open whether they are wanted.
    unsettled: AtomicU64,
}

/// What is done with the matches: `digest` on any thread, and then `visit` in order.
struct Consumer<'a, T> {
    order: Option<Measure>,
    digest: &'a (dyn Fn(Vec<Match>) -> T + Sync),
    visit: &'a mut dyn FnMut(T) -> Result<()>,
}

impl<'a> Finder<'a> {
    pub fn new(database: &'a Database, filter: &Filter, options: FindOptions<'a>, job: &'a Job) -> Result<Self> {
        let FindOptions { preference, pick, by_classes, with_visits, differs_from } = options;
        let game = database.game();
        let follows_play = with_visits || pick.order() == Some(Measure::Visits) || filter.visits()?.is_some();
        let name = match filter.table {
            Some(name) => name,
            None if follows_play => TableName::Positions,
            None => default_table(database, filter, preference)?,
        };
        if follows_play {
            ensure!(name != TableName::Catalog, "best play visits a solution's boards, and not a catalog's");
            database.finished_table()?.require_whole("the chance of a visit")?;
        }
        let origin = match name {
            TableName::Positions => Searched::Solution(database.finished_table()?, Side::Positions),
            TableName::Afterstates => Searched::Solution(database.finished_table()?, Side::Afterstates),
            TableName::Catalog => Searched::Catalog(best_catalog(database)?),
        };
        let sieve = match origin {
            Searched::Solution(..) => Sieve::new(filter, game, Ranking::new(game.size()), game.has_goal())?,
            Searched::Catalog(catalog) => {
                let has_chances = game.has_goal() && catalog.kind().depth.is_none();
                let sieve = Sieve::new(filter, game, catalog.plan.ranking.clone(), has_chances)?;
                catalog::warn_of_limits(catalog, database.leaves(catalog)?, &sieve, job)?;
                sieve
            }
        };
        let rival = differs_from.map(|other| BorrowedPolicy::new(other, game)).transpose()?;
        let unsettled = AtomicU64::new(0);
        Ok(Self { database, origin, sieve, pick, by_classes, follows_play, rival, is_over: &|| false, job, unsettled })
    }

    /// The one that gives the rows their ranks.
    pub fn ranking(&self) -> &Ranking {
        &self.sieve.ranking
    }

    /// Hands `visit` every match, some at a time.
    pub fn stream(&self, visit: &mut dyn FnMut(Vec<Match>) -> Result<()>) -> Result<()> {
        self.feed(Consumer { order: None, digest: &|matches| matches, visit })
    }

    fn feed<T: Send>(&self, mut consumer: Consumer<T>) -> Result<()> {
        match self.origin {
            Searched::Solution(table, side) => self.feed_from_solution(table, side, &mut consumer)?,
            Searched::Catalog(catalog) => self.feed_from_catalog(catalog, &mut consumer)?,
        }
        let unsettled = self.unsettled.swap(0, Relaxed);
        if unsettled > 0 {
            let boards = counted(unsettled, "board");
            let problem = format!("passed over {boards}, for which this thin table has only bounds");
            self.job.warn(&Error::not_covered(problem).advise(Advice::UseWholeTable));
        }
        Ok(())
    }

    fn check_time(&self) -> Result<()> {
        if (self.is_over)() {
            return Err(Error::new(ErrorKind::DoesNotFit, "the search passed the time limit; narrow its filters"));
        }
        Ok(())
    }

    /// Runs numbered tasks, some at once, and consumes their matches in order.
    fn run_tasks<T: Send>(
        &self,
        count: u64,
        task: &(dyn Fn(u64) -> Result<Vec<Match>> + Sync),
        consumer: &mut Consumer<T>,
    ) -> Result<()> {
        let at_once = TASKS_PER_THREAD * self.job.threads;
        let Consumer { order, digest, .. } = *consumer;
        let digested = |number: u64| Ok(digest(self.sift_by_values(task(number)?, order)?));
        for first in (0..count).step_by(at_once) {
            self.job.check_stop()?;
            self.check_time()?;
            let numbers = first..count.min(first + at_once as u64);
            let digests: Vec<T> = numbers.into_par_iter().map(digested).collect::<Result<_>>()?;
            digests.into_iter().try_for_each(&mut *consumer.visit)?;
        }
        Ok(())
    }
}

fn best_catalog(database: &Database) -> Result<&Catalog> {
    database.catalogs().first().ok_or_else(|| {
        let problem = format!("{} has no catalog", database.path().display());
        Error::not_covered(problem).advise(Advice::MakeCatalog)
    })
}

fn default_table(database: &Database, filter: &Filter, preference: Preference) -> Result<TableName> {
    // A solution lists no board that it knows to be unreachable.
    let needs_catalog = filter.verdicts()?.is_some_and(|verdicts| verdicts.contains(&Reachability::Unreachable));
    let uses_catalog = match database.catalogs().first() {
        _ if needs_catalog => true,
        None => false,
        Some(_) if database.table().is_none() => true,
        Some(best) => preference == Preference::Catalog && catalog::stands_for_solution(best, filter)?,
    };
    Ok(if uses_catalog { TableName::Catalog } else { TableName::Positions })
}
