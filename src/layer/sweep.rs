//! Passes over a whole layer on every thread: the two steps forward, and a visit to every edge.

use super::{
    Collector, Finder, IndexedLayer, Layer, Numbering, Piece, Prefixes, Space, Word, check_layer_memory,
    hashed_set::{HashedSet, WordCache},
};
use crate::control::{Job, PerThread, lock};
use crate::error::Result;
use crate::game::Game;
use crate::kernel::{BATCH, Batch, Kernel, Layout, MAX_EDGES};
use rayon::prelude::*;
use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

/// One thread's buffers.
pub struct Worker {
    pub batch: Box<Batch>,
    cache: WordCache,
    pub(super) boards: Vec<u64>,
    pub(super) finders: Vec<Finder>,
    pub(super) indices: Vec<usize>,
}

pub struct Sweeper<'a> {
    pub kernel: Kernel,
    pub numbering: Numbering,
    pub workers: PerThread<Worker>,
    pub job: &'a Job,
    prefixes: Option<Prefixes>,
    /// A layer's positions and afterstates share one.
    last_space: Mutex<Option<Arc<Space>>>,
}

impl<'a> Sweeper<'a> {
    pub fn new(game: &Game, layout: Layout, job: &'a Job) -> Self {
        let worker = || Worker {
            batch: Batch::new(),
            cache: WordCache::new(),
            boards: Vec::new(),
            finders: vec![Finder::default(); MAX_EDGES],
            indices: vec![0; MAX_EDGES],
        };
        Self {
            numbering: Numbering::new(&layout),
            prefixes: Prefixes::new(&layout),
            last_space: Mutex::default(),
            kernel: Kernel::new(game, layout),
            workers: PerThread::new(worker),
            job,
        }
    }

    fn space(&self, sum: u32) -> Option<Arc<Space>> {
        let (prefixes, last) = (self.prefixes.as_ref()?, &mut *lock(&self.last_space));
        last.take_if(|space| space.sum != sum);
        Some(last.get_or_insert_with(|| Arc::new(Space::new(prefixes, &self.numbering, sum))).clone())
    }

    /// Fails if the layer does not fit beside the `held` bytes.
    pub fn collector(&self, sum: u32, expected_words: u64, held: u64) -> Result<Collector<'a>> {
        let Some(space) = self.space(sum) else {
            return HashedSet::new(self.job, sum, expected_words as usize, held).map(Collector::Hashed);
        };
        let bytes = space.words * (8 * self.job.threads + 2 * size_of::<Word>());
        check_layer_memory(self.job, sum, held + space.bytes() + bytes as u64)?;
        Ok(Collector::Direct(space, Mutex::default()))
    }

    pub fn index(&self, layer: &Layer) -> IndexedLayer {
        IndexedLayer::new(layer, &self.kernel.layout)
    }

    /// Adds boards that are already canonical.
    pub fn collect_boards(&self, boards: &[u64], collector: &Collector) -> Result<()> {
        let cache = &mut self.workers.mine().cache;
        let mut inlet = collector.inlet(cache);
        boards.chunks(MAX_EDGES).try_for_each(|boards| inlet.insert(&self.numbering, boards)).and(inlet.close())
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
            let Worker { batch, cache, boards, .. } = &mut *self.workers.mine();
            let mut inlet = collector.inlet(cache);
            let collected = self.kernel.isa.run(
                #[inline(always)]
                || {
                    for &(layer, piece, exponent) in std::iter::from_fn(take).flatten() {
                        self.job.check_stop()?;
                        for boards in self.numbering.decode(layer, piece, boards).chunks(BATCH) {
                            expand(boards, exponent, batch);
                            inlet.insert(&self.numbering, batch.targets())?;
                        }
                    }
                    Ok(())
                },
            );
            collected.and(inlet.close())
        })
    }

    /// Hands `visit` the indices of both ends of every edge out of a layer, and its merge score, in no fixed order.
    /// The edges are those of a new tile with this exponent, or else the slides.
    pub fn for_each_edge(
        &self,
        sources: &Layer,
        new_exponent: Option<u8>,
        targets: &IndexedLayer,
        visit: impl Fn(usize, usize, u32) + Sync,
    ) {
        sources.pieces.par_iter().for_each(|piece| {
            let Worker { batch, boards, finders, indices, .. } = &mut *self.workers.mine();
            self.kernel.isa.run(
                #[inline(always)]
                || {
                    let boards = self.numbering.decode(sources, piece, boards);
                    for (first, boards) in piece.boards.clone().step_by(BATCH).zip(boards.chunks(BATCH)) {
                        if let Some(exponent) = new_exponent {
                            self.kernel.find_empty_cells(boards, batch);
                            self.kernel.toggle_tile(boards, exponent, batch);
                        } else {
                            self.kernel.slides(
                                boards,
                                sources.sum <= self.kernel.game.last_playable_sum(),
                                true,
                                batch,
                            );
                        }
                        targets.find::<()>(&self.numbering, batch.targets(), finders, indices, &[]);
                        for (&tag, &target) in batch.tags().iter().zip(indices.iter()) {
                            visit(
                                first + Batch::lane(tag),
                                target,
                                if new_exponent.is_none() { batch.score(tag) } else { 0 },
                            );
                        }
                    }
                },
            );
        });
    }
}
