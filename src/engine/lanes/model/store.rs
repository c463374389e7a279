//! Where the arrays of each group lie in one stretch of memory. A group takes the tightest gap that it fits.

use super::{Arrays, Group};
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Stay {
    /// The tile sum of its layer.
    pub sum: u32,
    pub group: Group,
    first: usize,
    end: usize,
}

impl Stay {
    fn range(&self) -> Range<usize> {
        self.first..self.end
    }
}

#[derive(Default)]
pub struct GroupStore {
    /// In ascending order of their places.
    stays: Vec<Stay>,
    /// The most memory that it has used, in numbers.
    pub length: usize,
}

impl GroupStore {
    pub fn admit(&mut self, sum: u32, group: Group) {
        let room = group.room();
        let end_before = |number: usize| number.checked_sub(1).map_or(0, |before| self.stays[before].end);
        let gap_before = |&number: &usize| self.stays[number].first - end_before(number);
        let tightest = (0..self.stays.len()).filter(|number| gap_before(number) >= room).min_by_key(gap_before);
        let number = tightest.unwrap_or(self.stays.len());
        let first = end_before(number);
        self.stays.insert(number, Stay { sum, group, first, end: first + room });
        self.length = self.length.max(first + room);
    }

    pub fn retain(&mut self, keeps: impl Fn(&Stay) -> bool) {
        self.stays.retain(keeps);
    }

    /// The groups of one layer, with their arrays.
    pub fn layer<'a>(&self, sum: u32, memory: &'a [u32]) -> impl Iterator<Item = (Group, Arrays<&'a [u32]>)> {
        self.stays.iter().filter(move |stay| stay.sum == sum).map(|stay| {
            let (values, means) = memory[stay.range()].split_at(stay.group.padded_lengths().values);
            (stay.group, Arrays { values, means })
        })
    }

    /// Every group, with its arrays to write in.
    pub fn all_mut<'a>(&self, mut memory: &'a mut [u32]) -> impl Iterator<Item = (Stay, Arrays<&'a mut [u32]>)> {
        self.stays.iter().rev().map(move |&stay| {
            let own = memory.split_off_mut(stay.first..).expect("it lies within the memory");
            let (values, means) = own[..stay.range().len()].split_at_mut(stay.group.padded_lengths().values);
            (stay, Arrays { values, means })
        })
    }
}
