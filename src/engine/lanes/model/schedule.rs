//! What one rank does in each step: which groups it sends and receives, and then works and lets go, a slice at a time.
//!
//! Every rank works this out for itself, so no message ever asks for anything, and ranks wait for each other once a step.
//! A group of the layer above is let go after its last use. So a rank by itself holds little more than one layer.

use super::{Arrays, Geometry, Group, GroupStore, LayerMaps, Multiset, Owners, group::slices};
use rustc_hash::{FxHashMap, FxHashSet};
use std::{cmp::Reverse, convert::Infallible};

/// A part of a step.
pub enum Shift<'a> {
    /// Groups of the layer above, each with the other rank. Only values cross, and no means.
    Exchange { sent: Vec<(usize, Multiset)>, received: Vec<(usize, Multiset)> },
    /// In their turns.
    Work(&'a [Group]),
}

/// A group of the layer above that one rank needs of another.
struct Crossing {
    group: Group,
    from: usize,
    to: usize,
}

/// What sharing a whole solve among some ranks costs.
#[cfg(feature = "cli")]
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Overhead {
    /// The work of each step's busiest rank, over what an even share would be.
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
    pub slice_values: u64,
}

impl Schedule<'_> {
    /// Those of all ranks, in an order that all agree on.
    fn crossings(&self, sum: u32) -> Vec<Crossing> {
        let above = self.maps.0.get(&(sum + 2)).map_or(&[][..], |map| &map.groups);
        let with_rows = above.iter().filter(|group| group.stored > 0);
        let above: FxHashMap<Multiset, &Group> = with_rows.map(|group| (group.tiles, group)).collect();
        let mut delivered = FxHashSet::default();
        let mut crossings = Vec::new();
        for reader in &self.maps.0[&sum].groups {
            let to = self.owners.of(reader.tiles);
            for &&group in self.geometry.successors(reader.tiles, sum + 2).iter().filter_map(|tiles| above.get(tiles)) {
                let from = self.owners.of(group.tiles);
                if from != to && delivered.insert((to, group.tiles)) {
                    crossings.push(Crossing { group, from, to });
                }
            }
        }
        crossings
    }

    /// Takes the store through the step that finishes a layer. `work` is called for each shift, when the store has room
    /// for all that it reads and writes.
    pub fn step<E>(
        &self,
        sum: u32,
        store: &mut GroupStore,
        mut work: impl FnMut(Shift, &GroupStore) -> Result<(), E>,
    ) -> Result<(), E> {
        let crossings = self.crossings(sum);
        let incoming = || crossings.iter().filter(|crossing| crossing.to == self.rank);
        let outgoing = crossings.iter().filter(|crossing| crossing.from == self.rank);
        let without_means =
            |&Crossing { group, .. }: &Crossing| Group { lengths: Arrays { means: 0, ..group.lengths }, ..group };
        admit(store, sum + 2, incoming().map(without_means).collect());
        let sent = outgoing.map(|crossing| (crossing.to, crossing.group.tiles)).collect();
        let received = incoming().map(|crossing| (crossing.from, crossing.group.tiles)).collect();
        work(Shift::Exchange { sent, received }, store)?;

        let mut own = self.maps.0[&sum].groups.clone();
        own.retain(|group| self.owners.of(group.tiles) == self.rank);
        let slices = slices(&own, self.slice_values);
        let mut last_uses = FxHashMap::default();
        for (number, slice) in slices.iter().enumerate() {
            for group in *slice {
                let read = self.geometry.successors(group.tiles, sum + 2).into_iter().chain([group.tiles]);
                last_uses.extend(read.map(|tiles| (tiles, number)));
            }
        }
        for (number, slice) in slices.into_iter().enumerate() {
            store.retain(|stay| stay.sum == sum || last_uses.get(&stay.group.tiles) >= Some(&number));
            admit(store, sum, slice.to_vec());
            work(Shift::Work(slice), store)?;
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

    #[cfg(feature = "cli")]
    pub fn overhead(&self, ranks: usize) -> Overhead {
        let mut all_loads = 0;
        let mut busiest_loads = 0;
        let mut sent = 0;
        for (&sum, map) in &self.maps.0 {
            let mut loads = vec![0; ranks];
            map.groups.iter().for_each(|group| loads[self.owners.of(group.tiles)] += group.load());
            all_loads += loads.iter().sum::<u64>();
            busiest_loads += loads.into_iter().max().unwrap_or(0);
            sent += self.crossings(sum).iter().map(|crossing| crossing.group.lengths.values as u64).sum::<u64>();
        }
        Overhead {
            imbalance: (busiest_loads as f64 * ranks as f64 / all_loads.max(1) as f64).max(1.0),
            bytes_per_value: sent as f64 * size_of::<u32>() as f64 / self.maps.stored_values(..).max(1) as f64,
        }
    }
}

/// The largest go first, which leaves the fewest gaps.
fn admit(store: &mut GroupStore, sum: u32, mut groups: Vec<Group>) {
    groups.sort_by_key(|group| Reverse(group.room()));
    groups.into_iter().for_each(|group| store.admit(sum, group));
}
