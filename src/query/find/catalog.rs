//! The matches in a catalog. A shard or a block is read only if its places and its counts leave room for one.

use super::{Consumer, Filter, Finder, Match, outline::Outline, sieve::Sieve};
use crate::engine::catalog::table::{Catalog, Entry, OpenShard, Shard};
use crate::play::ntuple::Network;
use crate::rules::game::{Board, Reachability};
use crate::rules::index::Ranking;
use crate::sys::control::Job;
use crate::sys::error::{Advice, Error, Result};

/// Up to this step, adding a merge score to a stored value needs no second rounding.
const FINEST_MERGE_SCORE: f64 = 4.0;

/// Whether a catalog has all that the solution would give for a filter.
pub fn stands_for_solution(catalog: &Catalog, filter: &Filter) -> Result<bool> {
    let plan = &catalog.plan;
    if plan.kind.depth.is_some() || plan.kind.max_tile < Ranking::default_max_tile(plan.game.size()) {
        return Ok(false);
    }
    let sieve = Sieve::new(filter, &plan.game, plan.ranking.clone(), plan.game.has_goal())?;
    Ok(catalog.holds(&sieve.wanted_ranks(), &catalog.built_shards()?))
}

/// A part of what was asked for must not pass for the whole, nor an estimate for a value.
pub fn warn_of_limits(catalog: &Catalog, leaves: Option<&Network>, sieve: &Sieve, job: &Job) -> Result<()> {
    let built = catalog.built_shards()?;
    let is_whole = if sieve.names_a_part() {
        catalog.holds(&sieve.wanted_ranks(), &built)
    } else {
        catalog.requests.iter().all(|request| catalog.missing(request, &built).0 == 0)
    };
    if !is_whole {
        let problem = Error::not_covered("the catalog lacks some of these boards, so they are left out");
        job.warn(&problem.advise(Advice::SeeInfo(catalog.folder.path().into())));
    }
    if let Some(network) = leaves {
        job.note(format!("these values are estimates. {}", network.caution()));
    }
    Ok(())
}

impl Finder<'_> {
    pub(super) fn feed_from_catalog<T: Send>(&self, catalog: &Catalog, consumer: &mut Consumer<T>) -> Result<()> {
        let built = catalog.built_shards()?;
        let wanted: Vec<usize> = (0..built.len()).filter(|&index| self.may_match(catalog, &built[index])).collect();
        let total = wanted.iter().map(|&index| built[index].len() as u64).sum();
        let mut done = 0;
        for index in wanted {
            let shard = &built[index];
            let earlier: Vec<&Shard> = built[..index].iter().filter(|other| may_repeat(shard, other)).collect();
            let open = catalog.open_built(shard)?;
            let blocks = self.blocks_to_read(&open);
            let of_block = |task: u64| self.matches_in_block(catalog, &open, blocks[task as usize], &earlier);
            self.run_tasks(blocks.len() as u64, &of_block, consumer)?;
            done += shard.len() as u64;
            self.job.progress("boards", done, total);
        }
        Ok(())
    }

    fn may_match(&self, catalog: &Catalog, places: &Shard) -> bool {
        let plan = &catalog.plan;
        let symmetries = plan.game.symmetries();
        let symmetries = if places.reduced && !self.by_classes { symmetries } else { &symmetries[..1] };
        let mut outlines = plan.segments(places).map(|run| Outline::of_run(&plan.ranking, run.mask, &run.locals));
        outlines.any(|outline| self.sieve.may_admit(&outline, symmetries))
    }

    /// A shard leaves out the blocks that have no value and nothing reachable.
    fn blocks_to_read(&self, open: &OpenShard) -> Vec<u64> {
        let counts = &open.description.counts;
        let admits = |verdict: Reachability, count: u64| count > 0 && self.sieve.admits_verdict(verdict);
        let admits_unreachable = admits(Reachability::Unreachable, counts.unreachable);
        if admits_unreachable && self.sieve.values.is_none() {
            (0..open.shard.block_count()).collect()
        } else if admits_unreachable
            || admits(Reachability::Reachable, counts.reachable)
            || admits(Reachability::Open, counts.open)
        {
            open.block_numbers()
        } else {
            Vec::new()
        }
    }

    /// Leaves out the boards that an `earlier` shard also holds, since they have been given.
    fn matches_in_block(
        &self,
        catalog: &Catalog,
        open: &OpenShard,
        number: u64,
        earlier: &[&Shard],
    ) -> Result<Vec<Match>> {
        let mut matches = Vec::new();
        if !self.may_match(catalog, &open.shard.block(number)) {
            return Ok(matches);
        }
        let plan = &catalog.plan;
        let holds = |shard: &Shard, board: &Board| {
            plan.place_of(board, shard.reduced).is_some_and(|place| shard.places.contains(&place))
        };
        let has_answers = self.holds_answers(catalog, open);
        catalog.visit_block(open, number, |stored, Entry { reachability, value }| {
            let board = stored.board;
            if !self.sieve.admits_verdict(reachability) || !self.sieve.admits_class(&board) {
                return;
            }
            let found = if !open.shard.reduced {
                let is_row = !self.by_classes || plan.leads_class(&board);
                self.match_alone(board).filter(|_| is_row && !earlier.iter().any(|shard| holds(shard, &board)))
            } else if self.by_classes {
                self.match_alone(board)
            } else {
                self.match_images(board, Some(stored.weight))
            };
            let value = value.filter(|_| has_answers);
            matches.extend(found.map(|found| found.knowing(reachability, value)));
        })?;
        Ok(matches)
    }

    /// Whether a shard's values are just those that a query gives. That asks the solution, if there is one.
    fn holds_answers(&self, catalog: &Catalog, open: &OpenShard) -> bool {
        let scale = open.description.scale;
        let is_exact = catalog.kind().depth.is_none();
        self.database
            .table()
            .is_none_or(|table| is_exact && table.scale() == scale && scale.step() <= FINEST_MERGE_SCORE)
    }
}

/// Whether a shard may hold boards of one that is sorted before it. Shards of classes come first, and never overlap.
fn may_repeat(shard: &Shard, earlier: &Shard) -> bool {
    !shard.reduced && earlier.tiles == shard.tiles && (earlier.reduced || earlier.places.end > shard.places.start)
}
