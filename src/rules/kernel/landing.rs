//! Copies some lanes of one row to some lanes of another, without a bounds check for each.
//!
//! A [`Landing`] finds its greatest lanes when it is made, and never changes. So one comparison for each call makes
//! every access of that call sound.

use rustc_hash::FxHashMap;
use std::{ops::Range, sync::Arc};

/// A lane that is filled, and the lane that it is read from.
#[derive(Clone, Copy, Default)]
pub struct LanePair {
    pub filled: u32,
    pub read: u32,
}

impl LanePair {
    pub fn plus(self, other: Self) -> Self {
        Self { filled: self.filled + other.filled, read: self.read + other.read }
    }

    pub fn minus(self, other: Self) -> Self {
        Self { filled: self.filled - other.filled, read: self.read - other.read }
    }
}

/// Some pairs, as the steps that lead to them from one.
pub struct LaneRun {
    pub first: LanePair,
    pub steps: Range<u32>,
}

/// Many runs take the same steps, so a long list needs little memory. A clone shares the lists.
#[derive(Clone)]
pub struct Landing {
    /// Empty if the steps are the pairs themselves, which spares a short list one wait for memory.
    runs: Arc<[LaneRun]>,
    steps: Arc<[LanePair]>,
    /// The least length of a row that is filled, and of one that is read.
    filled_length: usize,
    read_length: usize,
}

impl LaneRun {
    #[inline(always)]
    fn steps_in<'a>(&self, steps: &'a [LanePair]) -> &'a [LanePair] {
        &steps[self.steps.start as usize..self.steps.end as usize]
    }
}

#[allow(unsafe_code)]
impl Landing {
    pub fn new(mut runs: Vec<LaneRun>, mut steps: Vec<LanePair>) -> Self {
        assert!(!runs.is_empty());
        let (mut filled_length, mut read_length) = (0, 0);
        let mut greatest_steps = FxHashMap::default();
        for run in &runs {
            let greatest =
                |side: fn(&LanePair) -> u32| run.steps_in(&steps).iter().map(side).max().unwrap_or(0) as usize;
            let (filled, read) = *greatest_steps
                .entry(run.steps.clone())
                .or_insert_with(|| (greatest(|step| step.filled), greatest(|step| step.read)));
            filled_length = filled_length.max(run.first.filled as usize + filled + 1);
            read_length = read_length.max(run.first.read as usize + read + 1);
        }
        if let [only] = &runs[..] {
            steps = only.steps_in(&steps).iter().map(|&step| only.first.plus(step)).collect();
            runs.clear();
        }
        Self { runs: runs.into(), steps: steps.into(), filled_length, read_length }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.runs[..]) + size_of_val(&self.steps[..])
    }

    /// Visits each lane that is filled, with the lane that is read for it.
    #[inline(always)]
    pub fn visit(&self, mut visit: impl FnMut(usize, usize)) {
        if self.runs.is_empty() {
            self.steps.iter().for_each(|pair| visit(pair.filled as usize, pair.read as usize));
        }
        for run in self.runs.iter() {
            let LanePair { filled, read } = run.first;
            for step in run.steps_in(&self.steps) {
                visit(filled as usize + step.filled as usize, read as usize + step.read as usize);
            }
        }
    }

    /// Fills its lanes of `out` from a row.
    #[inline(never)]
    pub fn copy(&self, row: &[u32], out: &mut [u32]) {
        assert!(self.read_length <= row.len() && self.filled_length <= out.len());
        // SAFETY: each lane is below its side's length, which is within that side's row.
        self.visit(|filled, read| unsafe { *out.get_unchecked_mut(filled) = *row.get_unchecked(read) });
    }

    /// Fills them with one number.
    pub fn fill(&self, number: u32, out: &mut [u32]) {
        self.visit(|filled, _| out[filled] = number);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "read_length")]
    fn a_lane_past_the_end_is_caught_before_it_is_used() {
        let run = LaneRun { first: LanePair { filled: 0, read: 2 }, steps: 0..1 };
        Landing::new(vec![run], vec![LanePair { filled: 0, read: 1 }]).copy(&[0; 3], &mut [0; 3]);
    }
}
