//! Temporal-difference learning on afterstates.
//!
//! An afterstate's entries are moved toward its λ-return, with λ = 1/2, cut off after a few moves. Threads share the
//! weights without locks: two that change one entry at once lose one of the changes, which learning shrugs off.

use super::lockstep::{Estimator, LANES, MoveMade};
use crate::play::ntuple::{Features, NetworkShape, total};
use crate::rules::kernel::machine::{Isa, prefetch, zeroed};
use fearless_simd::{dispatch, f32x8, i32x8, prelude::*};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

/// The moves that an afterstate waits for. The next would add a sixteenth to its return.
const HORIZON: usize = 4;
/// The share of an error that plain learning corrects. Coherence starts at all of it.
const PLAIN_RATE: f32 = 0.1;
/// The entries that are worked on at once.
const WIDTH: usize = 8;
/// An entry is asked for this many boards before it is used.
const BOARDS_AHEAD: usize = 2;

/// What is being learnt, in units. Untouched entries take no memory.
pub struct LearntEntries {
    /// Added to every estimate. A high one makes the network try what it has not seen.
    pub base: i32,
    pub weights: Vec<AtomicI32>,
    /// For each weight, the bits of two floats: the sum of its errors, and the sum of their sizes.
    pub errors: Vec<[AtomicI32; 2]>,
}

impl LearntEntries {
    pub const BYTES_PER_ENTRY: usize = 3 * size_of::<AtomicI32>();

    pub fn new(shape: &NetworkShape, base: i32) -> Self {
        Self { base, weights: zeroed(shape.entries()), errors: zeroed(shape.entries()) }
    }

    /// Starts every later stage from what the first has learnt. At fresh rates, it would lose a third of its score.
    pub fn copy_first_stage(&self, shape: &NetworkShape) {
        let stages = shape.stages.len() + 1;
        for numbers in [&self.weights, self.errors.as_flattened()] {
            let (first, later) = numbers.split_at(numbers.len() / stages);
            for (number, learnt) in later.iter().zip(first.iter().cycle()) {
                number.store(learnt.load(Relaxed), Relaxed);
            }
        }
    }
}

/// A game's latest moves, the oldest first. They have not been learnt from yet.
#[derive(Clone, Copy, Default)]
struct RecentMoves {
    steps: [MoveMade; HORIZON],
    count: usize,
}

impl RecentMoves {
    /// Adds a move, and gives up the oldest afterstate with its return once that has waited long enough.
    #[inline(always)]
    fn push(&mut self, newest: MoveMade) -> Option<(u64, i32)> {
        let oldest = self.steps[0];
        self.steps = std::array::from_fn(|place| self.steps.get(place + 1).copied().unwrap_or(newest));
        self.count += 1;
        let blend = |later: i32, step: &MoveMade| step.reward.wrapping_add(step.estimate.wrapping_add(later) >> 1);
        let target = self.steps.iter().rfold(newest.estimate, blend);
        (self.count > HORIZON).then_some((oldest.afterstate, target))
    }
}

/// One thread's part of the learning.
pub struct Learner<'a> {
    isa: Isa,
    tables: &'a LearntEntries,
    features: &'a Features,
    /// Whether each entry has its own rate, the share of its errors that have not cancelled out.
    uses_coherence: bool,
    recent: [RecentMoves; LANES],
    /// The afterstates to learn from at the end of this turn, and their returns.
    due: Vec<u64>,
    targets: Vec<i32>,
    indices: Vec<u32>,
}

impl<'a> Learner<'a> {
    pub fn new(tables: &'a LearntEntries, features: &'a Features, uses_coherence: bool) -> Self {
        let recent = [RecentMoves::default(); LANES];
        Self {
            isa: Isa::detect(),
            tables,
            features,
            uses_coherence,
            recent,
            due: Vec::new(),
            targets: Vec::new(),
            indices: Vec::new(),
        }
    }

    #[inline(always)]
    fn remember(&mut self, lane: usize, step: MoveMade) {
        if let Some((afterstate, target)) = self.recent[lane].push(step) {
            self.due.push(afterstate);
            self.targets.push(target);
        }
    }

    /// Moves each due afterstate's entries toward its return.
    #[inline(always)]
    fn learn<S: Simd>(&mut self, simd: S) {
        let (base, weights, errors) = (self.tables.base, &self.tables.weights[..], &self.tables.errors[..]);
        let share = 1.0 / self.features.count() as f32;
        let all_indices = self.features.indices(&self.due, &mut self.indices);
        let mut loading_errors = self.uses_coherence.then(|| prefetching(errors, all_indices.clone()));
        for (indices, target) in prefetching(weights, all_indices).zip(&self.targets) {
            let error = share * target.wrapping_sub(estimate(base, weights, indices)) as f32;
            if let Some(indices) = loading_errors.as_mut().and_then(Iterator::next) {
                let (vectors, rest) = indices.as_chunks::<WIDTH>();
                for vector in vectors {
                    correct_by_coherence(simd, (weights, errors), vector, error);
                }
                if !rest.is_empty() {
                    correct_by_coherence(simd, (weights, errors), rest, error);
                }
            } else {
                let change = (PLAIN_RATE * error) as i32;
                for &index in indices {
                    add(&weights[index as usize], change);
                }
            }
        }
    }
}

impl Estimator for Learner<'_> {
    #[inline(always)]
    fn estimate_all(&mut self, afterstates: &[u64], estimates: &mut Vec<i32>) {
        let (base, weights) = (self.tables.base, &self.tables.weights[..]);
        let all_indices = self.features.indices(afterstates, &mut self.indices);
        for indices in prefetching(weights, all_indices) {
            estimates.push(estimate(base, weights, indices));
        }
    }

    #[inline(always)]
    fn moved(&mut self, lane: usize, step: Option<MoveMade>) {
        if let Some(step) = step {
            return self.remember(lane, step);
        }
        // After the end come moves that are worth nothing.
        for _ in 0..HORIZON {
            self.remember(lane, MoveMade::default());
        }
        self.recent[lane] = RecentMoves::default();
    }

    #[inline(always)]
    fn turn_ended(&mut self) {
        dispatch!(self.isa.0, simd => self.learn(simd));
        self.due.clear();
        self.targets.clear();
    }
}

#[inline(always)]
fn estimate(base: i32, weights: &[AtomicI32], indices: &[u32]) -> i32 {
    base.wrapping_add(total(indices, |index| weights[index].load(Relaxed)))
}

/// Passes on each board's indices, and meanwhile loads a table's entries for the boards that come soon after.
#[inline(always)]
fn prefetching<'a, T>(
    table: &[T],
    all_indices: impl Iterator<Item = &'a [u32]> + Clone,
) -> impl Iterator<Item = &'a [u32]> {
    let mut upcoming = all_indices.clone();
    for indices in upcoming.by_ref().take(BOARDS_AHEAD) {
        prefetch_all(table, indices);
    }
    all_indices.inspect(
        #[inline(always)]
        move |_| prefetch_all(table, upcoming.next().unwrap_or_default()),
    )
}

/// Only whole chunks, which are unrolled.
#[inline(always)]
fn prefetch_all<T>(table: &[T], indices: &[u32]) {
    for chunk in indices.as_chunks::<WIDTH>().0 {
        for &index in chunk {
            prefetch(table, index as usize);
        }
    }
}

/// Not atomic as a whole, which would take several times as long.
#[inline(always)]
pub(super) fn add(weight: &AtomicI32, change: i32) {
    weight.store(weight.load(Relaxed).wrapping_add(change), Relaxed);
}

/// The same for the bits of a float. It gives the new sum.
#[inline(always)]
fn add_float(sum: &AtomicI32, term: f32) -> f32 {
    let total = f32::from_bits(sum.load(Relaxed) as u32) + term;
    sum.store(total.to_bits() as i32, Relaxed);
    total
}

/// Notes one more error of up to eight entries, and corrects each at its own rate.
#[inline(always)]
fn correct_by_coherence<S: Simd>(simd: S, tables: (&[AtomicI32], &[[AtomicI32; 2]]), indices: &[u32], error: f32) {
    let (weights, errors) = tables;
    let mut net = [0.0; WIDTH];
    let mut gross = [0.0; WIDTH];
    for (lane, &index) in indices.iter().enumerate() {
        let [signed, absolute] = &errors[index as usize];
        net[lane] = add_float(signed, error);
        gross[lane] = add_float(absolute, error.abs());
    }
    let net = f32x8::load_array(simd, net).abs();
    let gross = f32x8::load_array(simd, gross);
    // A race can leave the signed sum the greater.
    let rates = net.simd_lt(gross).select(net / gross, f32x8::splat(simd, 1.0));
    let changes: i32x8<S> = (rates * error).to_int();
    for (&index, &change) in indices.iter().zip(changes.as_slice()) {
        add(&weights[index as usize], change);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_return_halves_the_weight_of_each_later_estimate() {
        let mut recent = RecentMoves::default();
        let step = |afterstate, reward, estimate| MoveMade { afterstate, reward, estimate };
        for early in [step(7, 0, 0), step(8, 4, 160), step(9, 8, 320), step(10, 0, 640)] {
            assert_eq!(recent.push(early), None);
        }
        let returns = [4 + 160, 12 + 320, 12 + 640, 28 + 1280];
        let expected = (4 * returns[0] + 2 * returns[1] + returns[2] + returns[3]) / 8;
        assert_eq!(recent.push(step(11, 16, 1280)), Some((7, expected)));
    }
}
