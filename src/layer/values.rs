//! The two steps back: a layer's values from those of its successors.

use super::{IndexedLayer, Layer, Sweeper, share, sweep::Worker};
use crate::error::Result;
use crate::kernel::{BATCH, Batch, machine::zeroed};
use rayon::prelude::*;
use std::time::Duration;

impl Sweeper<'_> {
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
        layer.split(&mut values).into_par_iter().with_max_len(share(layer.pieces.len())).try_for_each(
            |(piece, values)| {
                self.job.check_stop_after(grace)?;
                let worker = &mut *self.workers.mine();
                let mut boards = std::mem::take(&mut worker.boards);
                self.kernel.isa.run(
                    #[inline(always)]
                    || {
                        let boards = self.numbering.decode(layer, piece, &mut boards);
                        for (boards, values) in boards.chunks(BATCH).zip(values.chunks_mut(BATCH)) {
                            compute(boards, values, worker);
                            worker.batch.won_lanes().for_each(|lane| values[lane] = 1.0);
                        }
                    },
                );
                worker.boards = boards;
                Ok(())
            },
        )?;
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
        layer.find(&self.numbering, batch.targets(), finders, indices, values);
        for (&tag, &index) in batch.tags().iter().zip(indices.iter()) {
            visit(batch, tag, values[index]);
        }
    }
}
