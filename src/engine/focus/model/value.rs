//! The step back: a layer's bounds and estimates from those of the two layers above.
//!
//! Bounds are whole numbers of steps, added exactly and rounded down once. So none is above the true mean.

use super::{
    Appraiser, Entries, Guesser, LayerIndex, RoundPlan,
    appraise::{Knowledge, good_enough},
};
use crate::rules::game::{Board, tile_of};
use crate::rules::kernel::{BATCH, Batch};
use rayon::prelude::*;

/// A narrow layer is cut finer, so that every thread gets some.
const LEAST_AFTERSTATES_PER_TASK: usize = 32;
const TASKS_PER_THREAD: usize = 4;

/// The bits of a gap that are kept. More would only take room.
const GAP_BITS: u32 = 8;

/// The sums over an afterstate's positions, after a new 2 and after a new 4.
#[derive(Clone, Copy, Default)]
struct SpawnTotals {
    lower: [u64; 2],
    worth: [f32; 2],
}

impl Appraiser {
    /// Replaces the numbers of a layer whose estimates are those that it was chosen by. `above` is by new tile.
    pub fn value(&self, layer: &mut Entries, sum: u32, above: [&LayerIndex; 2], guide: &dyn Guesser, plan: &RoundPlan) {
        let tasks = TASKS_PER_THREAD * rayon::current_num_threads();
        let length = (layer.boards.len() / tasks).clamp(LEAST_AFTERSTATES_PER_TASK, BATCH);
        let numbers = layer.lower.par_chunks_mut(length).zip(layer.gaps.par_chunks_mut(length));
        layer.boards.par_chunks(length).zip(numbers).for_each(|(boards, (lower, gaps))| {
            let spawns = &mut *self.spawns.mine();
            let appraisal = &mut *self.appraisals.mine();
            let mut totals = [SpawnTotals::default(); BATCH];
            let mut enough = [f32::INFINITY; BATCH];
            self.kernel.find_empty_cells(boards, spawns);
            for exponent in self.kernel.game.new_exponents() {
                let tile = usize::from(exponent - 1);
                let knowledge = Knowledge { kept: above[tile], guide };
                self.kernel.toggle_tile(boards, exponent, spawns);
                for (positions, tags) in spawns.targets().chunks(BATCH).zip(spawns.tags().chunks(BATCH)) {
                    for (enough, &tag) in enough.iter_mut().zip(tags).filter(|_| !plan.is_sampled) {
                        *enough = good_enough(gaps[Batch::lane(tag)] * self.step_worth);
                    }
                    self.appraise(positions, &enough, sum + tile_of(exponent), knowledge, appraisal);
                    for (position, &tag) in tags.iter().enumerate() {
                        let totals = &mut totals[Batch::lane(tag)];
                        totals.lower[tile] += u64::from(appraisal.lower[position]);
                        totals.worth[tile] += appraisal.worth[position];
                    }
                }
            }
            let four = self.kernel.game.options().four_chance;
            for (lane, totals) in totals[..boards.len()].iter().enumerate() {
                let cells = spawns.empty_cells()[lane];
                let worth = ((1.0 - four) as f32 * totals.worth[0] + four as f32 * totals.worth[1]) / f32::from(cells);
                lower[lane] = mean_rounded_down(totals.lower, four, cells);
                gaps[lane] = self.gap(lower[lane], guide.one_move_earlier(worth));
            }
        });
    }

    /// From a bound to an estimate, in steps. Near a certain win it gets more bits, so that the odds stay right.
    #[inline(always)]
    pub(super) fn gap(&self, lower: u32, worth: f32) -> f32 {
        let gap = (worth.min(1.0) / self.step_worth - lower as f32).max(0.0);
        let gap_per_risk = gap * self.step_worth / (1.0 - worth).max(f32::EPSILON);
        let extra_bits = (gap_per_risk as u32).checked_ilog2().map_or(0, |bits| bits + 1);
        let unit: u32 = 1 << (f32::MANTISSA_DIGITS - 1).saturating_sub(GAP_BITS + extra_bits);
        f32::from_bits((gap.to_bits() + unit / 2) & !(unit - 1))
    }

    /// The bound, in steps, and the worth of each start of one layer. They are afterstates, or else positions.
    pub fn value_starts(
        &self,
        starts: &[Board],
        are_afterstates: bool,
        kept: &LayerIndex,
        guide: &dyn Guesser,
    ) -> Vec<(u32, f32)> {
        let value_batch = |starts: &[Board]| {
            let pack = |start: &Board| self.kernel.layout.pack_canonical(start).expect("the starts were checked");
            let boards: Vec<u64> = starts.iter().map(pack).collect();
            let appraisal = &mut *self.appraisals.mine();
            if are_afterstates {
                kept.look_up(&boards, &mut appraisal.moves);
                return appraisal.moves[..boards.len()].iter().map(|known| (known.lower, known.worth)).collect();
            }
            self.appraise(&boards, &[f32::INFINITY; BATCH], starts[0].tile_sum(), Knowledge { kept, guide }, appraisal);
            appraisal.lower.into_iter().zip(appraisal.worth).take(boards.len()).collect::<Vec<_>>()
        };
        starts.par_chunks(BATCH).flat_map_iter(value_batch).collect()
    }
}

/// Never above the exact mean, and equal to it wherever both totals give the same whole number.
#[inline(always)]
fn mean_rounded_down([twos, fours]: [u64; 2], four_chance: f64, cells: u8) -> u32 {
    let twos = if four_chance == 1.0 { fours } else { twos };
    // Only this product is rounded, and the margin covers that, and the rounding of the chance itself.
    let shift = four_chance * (fours as f64 - twos as f64);
    let least_shift = (shift - shift.abs() * 4.0 * f64::EPSILON).floor() as i64;
    (twos.saturating_add_signed(least_shift) / u64::from(cells)) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_is_never_above_the_exact_one_and_less_than_two_steps_below() {
        for seed in 0..100_000 {
            let total = |tile: u64| u64::from(crate::sys::math::scramble(2 * seed + tile)) >> (seed % 32);
            let totals = [total(0), total(1)];
            let cells = seed % 15 + 1;
            let exact = (9 * totals[0] + totals[1]) / (10 * cells);
            assert!((exact.saturating_sub(1)..=exact).contains(&mean_rounded_down(totals, 0.1, cells as u8).into()));
        }
        assert_eq!([0.0, 0.1, 1.0].map(|four_chance| mean_rounded_down([21, 21], four_chance, 3)), [7; 3]);
    }
}
