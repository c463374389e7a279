//! Checks shards: their checksums, and then their boards one by one against the solution or a fresh search.

use super::{VerifyOptions, random};
use crate::catalog::{Catalog, Entry, OpenShard, Shard, TileCounts};
use crate::control::Job;
use crate::depth::Expectimax;
use crate::error::{Error, Result};
use crate::game::{Board, Reachability};
use crate::reach::{DEFAULT_EFFORT, Prover};
use crate::store::Table;
use quick_cache::sync::Cache;
use rayon::prelude::*;
use std::sync::OnceLock;

/// A sample takes about this many places from each block that it opens.
const PLACES_PER_BLOCK: f64 = 64.0;

pub struct Checker<'a> {
    catalog: &'a Catalog,
    solution: Option<&'a dyn Table>,
    options: &'a VerifyOptions,
    job: &'a Job,
    /// The chances that a block is sampled, and that a place in it is.
    shares: (f64, f64),
    prover: OnceLock<Prover>,
    verdicts: Cache<Board, Reachability>,
}

impl<'a> Checker<'a> {
    pub fn new(
        catalog: &'a Catalog,
        solution: Option<&'a dyn Table>,
        built: &[Shard],
        options: &'a VerifyOptions,
        job: &'a Job,
    ) -> Self {
        let places: f64 = built.iter().map(|shard| shard.len() as f64).sum();
        let blocks: f64 = built.iter().map(|shard| shard.block_count() as f64).sum();
        let wanted = options.sample.map_or(f64::INFINITY, |size| size as f64);
        let of_blocks = (wanted / PLACES_PER_BLOCK / blocks).min(1.0);
        Self {
            catalog,
            solution,
            options,
            job,
            shares: (of_blocks, wanted / places / of_blocks),
            prover: OnceLock::new(),
            verdicts: Cache::new(1 << 20),
        }
    }

    fn is_sampled(&self, draw: u128, share: f64) -> bool {
        share >= 1.0 || (random(self.options.seed, draw as u64) as f64) < share * u64::MAX as f64
    }

    /// Returns the number of boards derived.
    pub fn check(&self, shard: &Shard) -> Result<u64> {
        let open = self
            .catalog
            .open_shard(shard)?
            .ok_or_else(|| Error::damaged(&self.catalog.path().join(shard.file_name()), "the file is missing"))?;
        open.table
            .group(0)
            .into_par_iter()
            .try_for_each(|block| self.job.check_stop().and_then(|()| open.block(open.table.key(block)).map(drop)))?;
        if !self.options.deep || self.catalog.kind().depth.is_none() && self.solution.is_none() {
            return Ok(0);
        }
        let sampled = (0..shard.block_count())
            .into_par_iter()
            .filter(|&number| self.is_sampled(!shard.block(number).places.start, self.shares.0));
        let (mut counts, mut derived) = (TileCounts { t: shard.tiles, ..Default::default() }, 0);
        for (of_block, boards) in sampled.map(|number| self.check_block(&open, number)).collect::<Result<Vec<_>>>()? {
            counts.add(&of_block);
            derived += boards;
        }
        if self.shares.0 >= 1.0 && counts != open.description.counts {
            return Err(open.table.damaged("its counts are not those of its boards"));
        }
        Ok(derived)
    }

    fn check_block(&self, shard: &OpenShard, number: u64) -> Result<(TileCounts, u64)> {
        let (plan, first) = (&self.catalog.plan, shard.shard.block(number).places.start);
        let (mut counts, mut chosen) = (TileCounts::default(), Vec::new());
        self.catalog.visit_block(shard, number, |stored, entry| {
            counts.count(entry.reachability, stored.weight, shard.shard.reduced || plan.leads_class(&stored.board));
            chosen.extend(
                self.is_sampled(first + u128::from(stored.offset), self.shares.1).then_some((stored.board, entry)),
            );
        })?;
        let is_stopping = || self.job.is_stopping();
        let mut search = Expectimax::new(&plan.game, &is_stopping);
        for (board, stored) in &chosen {
            let mut expected = self.derive(board, stored.reachability, &mut search)?;
            expected.value = expected.value.map(|value| shard.description.scale.round(value));
            self.job.check_stop()?;
            if *stored != expected {
                let describe = |entry: &Entry| {
                    format!(
                        "{} with {}",
                        entry.reachability,
                        entry.value.map_or("no value".into(), |value| format!("the value {value}"))
                    )
                };
                return Err(shard.table.damaged(format_args!(
                    "it has {board} as {}, but the board is {}",
                    describe(stored),
                    describe(&expected)
                )));
            }
        }
        Ok((counts, chosen.len() as u64))
    }

    fn derive(&self, board: &Board, claimed: Reachability, search: &mut Expectimax) -> Result<Entry> {
        let game = &self.catalog.plan.game;
        let (depth, solution) = match (self.catalog.kind().depth, self.solution) {
            (None, Some(solution)) => return Entry::from_solution(solution, board),
            (depth, solution) => (depth.unwrap_or(1), solution),
        };
        let found = match solution {
            _ if claimed == Reachability::Open => claimed,
            Some(solution) => solution.reaches(board)?,
            None => game
                .before_spawn(board)
                .map(|afterstate| self.settle(&afterstate))
                .fold(game.is_start(board).into(), Ord::max),
        };
        // A shard built with more effort than ours may know more.
        let reachability = if found == Reachability::Open { claimed } else { found };
        Ok(Entry { reachability, value: Some(search.moves(board, depth).greatest().unwrap_or(0.0)) })
    }

    fn settle(&self, afterstate: &Board) -> Reachability {
        let game = &self.catalog.plan.game;
        if !game.fits_afterstate(afterstate.occupied()) {
            return Reachability::Unreachable;
        }
        let settle = || {
            Ok::<_, ()>(
                self.prover
                    .get_or_init(|| Prover::new(game))
                    .settle(afterstate, DEFAULT_EFFORT, &|| self.job.is_stopping()),
            )
        };
        self.verdicts.get_or_insert_with(&game.canonical(afterstate), settle).unwrap_or(Reachability::Open)
    }
}
