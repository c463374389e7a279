//! What one rank does in each step: which groups it works, sends, receives and lets go, a slice at a time.
//!
//! Every rank works this out for itself, so no message ever asks for anything. A group of the layer above is sent to a
//! rank at most once, and is let go after its last use. So little more than one layer is held among all ranks.

use super::{Arrays, Geometry, Group, GroupStore, LayerMaps, Multiset, Owners};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;
use std::{cmp::Reverse, convert::Infallible};

/// One rank's part in one slice. What is sent, received and spent is of the layer above.
#[derive(Default)]
pub struct Shift {
    /// In their turns.
    pub worked: Vec<Group>,
    /// Each with the other rank. Only values cross, and no means.
    pub sent: Vec<(usize, Multiset)>,
    pub received: Vec<(usize, Group)>,
    spent: FxHashSet<Multiset>,
}

/// A rank's use of a group of the layer above.
struct Reading {
    read: Group,
    reader: usize,
    /// `None` if the reader has it already.
    sender: Option<usize>,
}

/// What sharing a whole solve among some ranks costs.
#[derive(Serialize, JsonSchema)]
pub struct Overhead {
    /// The work of each slice's busiest rank, over what an even share would be.
    pub imbalance: f64,
    /// What all ranks send, for each value that is stored.
    pub bytes_per_value: f64,
}

#[derive(Clone, Copy)]
pub struct Schedule<'a> {
    pub geometry: &'a Geometry,
    pub maps: &'a LayerMaps,
    pub owners: &'a Owners,
    pub rank: usize,
    /// The same on every rank.
    pub slice_values: u64,
}

impl Schedule<'_> {
    /// The slices of a step, each with what its groups read of the layer above.
    fn slices(&self, sum: u32) -> Vec<(&[Group], Vec<Reading>)> {
        let above = self.maps.0.get(&(sum + 2)).map_or(&[][..], |map| &map.groups);
        let with_rows = above.iter().filter(|group| group.stored > 0);
        let above: FxHashMap<Multiset, &Group> = with_rows.map(|group| (group.tiles, group)).collect();
        let mut delivered = FxHashSet::default();
        let mut readings_of = |slice: &[Group]| {
            let mut readings = Vec::new();
            for group in slice {
                let reader = self.owners.of(group.tiles);
                for &&read in self.geometry.successors(group.tiles, sum + 2).iter().filter_map(|tiles| above.get(tiles))
                {
                    let owner = self.owners.of(read.tiles);
                    let sender = (owner != reader && delivered.insert((reader, read.tiles))).then_some(owner);
                    readings.push(Reading { read, reader, sender });
                }
            }
            readings
        };
        self.maps.0[&sum].slices(self.slice_values).into_iter().map(|slice| (slice, readings_of(slice))).collect()
    }

    fn shifts(&self, sum: u32) -> Vec<Shift> {
        let mut shifts = Vec::new();
        let mut last_uses = FxHashMap::default();
        for (number, (slice, readings)) in self.slices(sum).into_iter().enumerate() {
            let worked = slice.iter().copied().filter(|group| self.owners.of(group.tiles) == self.rank).collect();
            let mut shift = Shift { worked, ..Shift::default() };
            last_uses.extend(shift.worked.iter().map(|group| (group.tiles, number)));
            for Reading { read, reader, sender } in readings {
                if sender == Some(self.rank) {
                    shift.sent.push((reader, read.tiles));
                } else if reader != self.rank {
                    continue;
                } else if let Some(sender) = sender {
                    shift.received.push((sender, Group { lengths: Arrays { means: 0, ..read.lengths }, ..read }));
                }
                last_uses.insert(read.tiles, number);
            }
            shifts.push(shift);
        }
        for (tiles, last_use) in last_uses {
            shifts[last_use].spent.insert(tiles);
        }
        shifts
    }

    /// Takes the store through the step that finishes a layer. `work` is called for each slice, when the store has room
    /// for all that the slice reads and writes.
    pub fn step<E>(
        &self,
        sum: u32,
        store: &mut GroupStore,
        mut work: impl FnMut(&Shift, &GroupStore) -> Result<(), E>,
    ) -> Result<(), E> {
        for shift in self.shifts(sum) {
            let received = shift.received.iter().map(|&(_, group)| (sum + 2, group));
            let mut admitted: Vec<(u32, Group)> =
                received.chain(shift.worked.iter().map(|&group| (sum, group))).collect();
            admitted.sort_by_key(|(_, group)| Reverse(group.room()));
            admitted.into_iter().for_each(|(sum, group)| store.admit(sum, group));
            work(&shift, store)?;
            store.retain(|stay| stay.sum == sum || !shift.spent.contains(&stay.group.tiles));
        }
        store.retain(|stay| stay.sum == sum);
        Ok(())
    }

    /// The store as it is when all layers down to `last_sum` are finished.
    pub fn rehearse(&self, last_sum: u32) -> GroupStore {
        let mut store = GroupStore::default();
        for (&sum, _) in self.maps.0.range(last_sum..).rev() {
            let Ok(()) = self.step::<Infallible>(sum, &mut store, |_, _| Ok(()));
        }
        store
    }

    pub fn overhead(&self, ranks: usize) -> Overhead {
        let mut all_loads = 0;
        let mut busiest_loads = 0;
        let mut sent = 0;
        for (slice, readings) in self.maps.0.keys().flat_map(|&sum| self.slices(sum)) {
            let mut loads = vec![0; ranks];
            slice.iter().for_each(|group| loads[self.owners.of(group.tiles)] += group.load());
            all_loads += loads.iter().sum::<u64>();
            busiest_loads += loads.into_iter().max().unwrap_or(0);
            let crossing = readings.iter().filter(|reading| reading.sender.is_some());
            sent += crossing.map(|reading| reading.read.lengths.values as u64).sum::<u64>();
        }
        Overhead {
            imbalance: (busiest_loads as f64 * ranks as f64 / all_loads.max(1) as f64).max(1.0),
            bytes_per_value: sent as f64 * size_of::<u32>() as f64 / self.maps.stored_values(..).max(1) as f64,
        }
    }
}
