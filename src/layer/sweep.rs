//! Passes over a whole layer on every thread: the two steps forward, and the two steps back.

use super::{Collector, Finder, IndexedLayer, Layer, Numbering, Piece, Staging};
use crate::control::{Job, PerThread};
use crate::error::Result;
use crate::game::Game;
use crate::kernel::{
    BATCH, Batch, Kernel, Layout,
    machine::{prefetch, zeroed},
};
use rayon::prelude::*;
use std::{
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::Duration,
};

/// Values up to this many stay in the caches, where prefetching only costs time.
const CACHED_VALUES: usize = 1 << 18;

/// One thread's buffers.
pub struct Worker {
    pub batch: Box<Batch>,
    staging: Staging,
    boards: Vec<u64>,
    finders: Vec<Finder>,
    indices: Vec<usize>,
}

pub struct Sweeper<'a> {
    pub kernel: Kernel,
    pub numbering: Numbering,
    pub workers: PerThread<Worker>,
    pub job: &'a Job,
}

impl<'a> Sweeper<'a> {
    pub fn new(game: &Game, layout: Layout, job: &'a Job) -> Self {
        let worker = || Worker {
            batch: Batch::new(),
            staging: Staging::new(),
            boards: Vec::new(),
            finders: Vec::new(),
            indices: Vec::new(),
        };
        Self {
            numbering: Numbering::new(&layout),
            kernel: Kernel::new(game, layout),
            workers: PerThread::new(worker),
            job,
        }
    }

    /// Adds boards that are already canonical.
    pub fn collect_boards(&self, boards: &[u64], collector: &Collector) -> Result<()> {
        let staging = &mut self.workers.mine().staging;
        staging.insert(&self.numbering, boards, collector).and(staging.flush(collector))
    }

    /// Adds the positions that follow each layer of afterstates by a new tile with its exponent.
    pub fn collect_positions(&self, sources: &[(&Layer, u8)], collector: &Collector) -> Result<()> {
        self.collect(sources, collector, |afterstates, exponent, batch| {
            self.kernel.find_empty_cells(afterstates, batch);
            self.kernel.toggle_tile(afterstates, exponent, batch);
        })
    }

    /// Adds the afterstates of a layer's positions. Returns how many of the positions are won, and how many lost.
    pub fn collect_afterstates(&self, positions: &Layer, collector: &Collector) -> Result<(u64, u64)> {
        let playable = positions.sum <= self.kernel.game.last_playable_sum();
        let (won, movable) =
            (AtomicUsize::new(0), || self.workers.all().map(|worker| worker.batch.movable).sum::<u64>());
        let movable_before = movable();
        self.collect(&[(positions, 0)], collector, |positions, _, batch| {
            self.kernel.slides(positions, playable, false, batch);
            if batch.won_count() > 0 {
                won.fetch_add(batch.won_count() as usize, Relaxed);
            }
        })?;
        let won = won.into_inner() as u64;
        Ok((won, positions.len() as u64 - won - (movable() - movable_before)))
    }

    fn collect(
        &self,
        sources: &[(&Layer, u8)],
        collector: &Collector,
        expand: impl Fn(&[u64], u8, &mut Batch) + Sync,
    ) -> Result<()> {
        // Neighbouring boards have neighbouring successors, so the sources advance side by side, in long runs.
        let mut tasks: Vec<(&Layer, &Piece, u8)> = sources
            .iter()
            .flat_map(|&(layer, exponent)| layer.pieces.iter().map(move |piece| (layer, piece, exponent)))
            .collect();
        tasks.sort_by_key(|(layer, piece, _)| layer.words[piece.words.start].key);
        let threads = self.job.threads.min(tasks.len().div_ceil(2));
        let taken = AtomicUsize::new(0);
        let take = || {
            let run = |first: usize| (tasks.len() - first).div_ceil(2 * threads);
            let first =
                taken.fetch_update(Relaxed, Relaxed, |first| (first < tasks.len()).then(|| first + run(first))).ok()?;
            Some(&tasks[first..first + run(first)])
        };
        (0..threads).into_par_iter().with_max_len(1).try_for_each(|_| {
            let Worker { batch, staging, boards, .. } = &mut *self.workers.mine();
            let collected = self.kernel.isa.run(
                #[inline(always)]
                || {
                    for &(layer, piece, exponent) in std::iter::from_fn(take).flatten() {
                        self.job.check_stop()?;
                        self.numbering.decode(&layer.words[piece.words.clone()], layer.sum, boards);
                        for boards in boards.chunks(BATCH) {
                            expand(boards, exponent, batch);
                            staging.insert(&self.numbering, batch.targets(), collector)?;
                        }
                    }
                    Ok(())
                },
            );
            collected.and(staging.flush(collector))
        })
    }

    /// Each afterstate's value, from the positions two and four above it. A stop is obeyed after `grace`.
    pub fn afterstate_values(
        &self,
        afterstates: &Layer,
        above: [Option<(&IndexedLayer, &[f64])>; 2],
        grace: Duration,
    ) -> Result<Vec<f64>> {
        let game = &self.kernel.game;
        self.fill(
            afterstates,
            grace,
            #[inline(always)]
            |boards, values, worker| {
                let mut totals = [[0.0; BATCH]; 2];
                self.kernel.find_empty_cells(boards, &mut worker.batch);
                for exponent in game.new_exponents() {
                    let Some(positions) = above[usize::from(exponent - 1)] else { continue };
                    let totals = &mut totals[usize::from(exponent - 1)];
                    self.kernel.toggle_tile(boards, exponent, &mut worker.batch);
                    self.gather(worker, positions, |_, tag, value| totals[Batch::lane(tag)] += value);
                }
                for (lane, (value, &empty)) in values.iter_mut().zip(worker.batch.empty_cells()).enumerate() {
                    *value = game.expectation([totals[0][lane], totals[1][lane]], empty.into());
                }
            },
        )
    }

    /// Each position's value, from the afterstates of its own layer.
    pub fn position_values(
        &self,
        positions: &Layer,
        afterstates: (&IndexedLayer, &[f64]),
        grace: Duration,
    ) -> Result<Vec<f64>> {
        let game = &self.kernel.game;
        let playable = positions.sum <= game.last_playable_sum();
        self.fill(
            positions,
            grace,
            #[inline(always)]
            |boards, values, worker| {
                let mut best = [0.0; BATCH];
                let mut consider = |tag: u16, value: f64| {
                    let best = &mut best[Batch::lane(tag)];
                    *best = if *best > value { *best } else { value };
                };
                self.kernel.slides(boards, playable, !game.has_goal(), &mut worker.batch);
                if game.has_goal() {
                    self.gather(worker, afterstates, |_, tag, value| consider(tag, value));
                } else {
                    self.gather(worker, afterstates, |batch, tag, value| {
                        consider(tag, value + f64::from(batch.score(tag)))
                    });
                }
                values.copy_from_slice(&best[..values.len()]);
            },
        )
    }

    /// One value a board, computed a batch at a time. The boards that the kernel finds won get 1.
    #[inline(always)]
    fn fill(
        &self,
        layer: &Layer,
        grace: Duration,
        compute: impl Fn(&[u64], &mut [f64], &mut Worker) + Sync,
    ) -> Result<Vec<f64>> {
        let mut values = zeroed(layer.len());
        layer.split(&mut values).into_par_iter().with_max_len(64).try_for_each(|(piece, values)| {
            self.job.check_stop_after(grace)?;
            let worker = &mut *self.workers.mine();
            let mut boards = std::mem::take(&mut worker.boards);
            self.kernel.isa.run(
                #[inline(always)]
                || {
                    self.numbering.decode(&layer.words[piece.words.clone()], layer.sum, &mut boards);
                    for (boards, values) in boards.chunks(BATCH).zip(values.chunks_mut(BATCH)) {
                        compute(boards, values, worker);
                        worker.batch.won_lanes().for_each(|lane| values[lane] = 1.0);
                    }
                },
            );
            worker.boards = boards;
            Ok(())
        })?;
        Ok(values)
    }

    /// Hands `visit` each edge's tag, and the value of its target.
    #[inline(always)]
    fn gather(
        &self,
        worker: &mut Worker,
        (layer, values): (&IndexedLayer, &[f64]),
        mut visit: impl FnMut(&Batch, u16, f64),
    ) {
        let Worker { batch, finders, indices, .. } = worker;
        let (table, numbering) = (layer.table(), &self.numbering);
        if values.len() <= CACHED_VALUES {
            for (&tag, &target) in batch.tags().iter().zip(batch.targets()) {
                visit(batch, tag, values[table.finish(table.start(numbering, target))]);
            }
            return;
        }
        finders.resize(batch.targets().len(), Finder::default());
        indices.resize(batch.targets().len(), 0);
        for (finder, &target) in finders.iter_mut().zip(batch.targets()) {
            *finder = table.start(numbering, target);
            table.prefetch(*finder);
        }
        for (index, &finder) in indices.iter_mut().zip(finders.iter()) {
            *index = table.finish(finder);
            prefetch(values, *index);
        }
        for (&tag, &index) in batch.tags().iter().zip(indices.iter()) {
            visit(batch, tag, values[index]);
        }
    }
}
