//! One step back: the positions of one tile sum are valued, and passed straight on to the afterstates below them.
//!
//! A step finishes the afterstates two below, and takes the means after a new 4 for those four below. It goes through
//! its groups in parts, and through each part in tasks on every thread. No part depends on another.

use super::{
    Atlas, Averaging, Family, LayerMap, Multiset,
    edges::Edges,
    task::{Buffers, GroupWork, Inputs, Task},
};
use crate::control::{Job, PerThread};
use crate::error::Result;
use crate::kernel::machine::Isa;
use crate::layer::share;
use rayon::prelude::*;
use std::{collections::BTreeMap, sync::Arc, time::Duration};

/// After a request to stop, the step in hand gets this long to be finished.
const FINISHING_GRACE: Duration = Duration::from_secs(3);

/// A step, and how far it has come.
pub struct Step<'a> {
    /// The tile sum of the positions.
    sum: u32,
    /// The layers of afterstates with that sum, two less and four less.
    maps: [&'a LayerMap; 3],
    /// The big tiles of each group of positions that is still to do, in descending order.
    waiting: Vec<Multiset>,
    /// How much of each output is written.
    written: [usize; 2],
}

impl<'a> Step<'a> {
    pub fn new(sum: u32, maps: [&'a LayerMap; 3]) -> Self {
        let mut waiting: Vec<Multiset> =
            maps[1..].iter().flat_map(|map| &map.groups).map(|group| group.tiles).collect();
        waiting.sort_unstable_by(|a, b| b.cmp(a));
        waiting.dedup();
        Self { sum, maps, waiting, written: [0; 2] }
    }

    pub fn is_done(&self) -> bool {
        self.waiting.is_empty()
    }

    /// The next groups, in ascending order: at least one, and then as many as have about this many values.
    fn take_part(&mut self, atlas: &Atlas, part_values: usize) -> Vec<Multiset> {
        let mut part = Vec::new();
        let mut values = 0;
        while let Some(tiles) = self.waiting.pop_if(|_| part.is_empty() || values < part_values) {
            values += atlas.rows(Family::of(tiles, self.sum - 2)).len() * tiles.width() as usize;
            part.push(tiles);
        }
        part
    }
}

pub struct Sweeper<'a> {
    atlas: &'a Atlas,
    averaging: Averaging,
    job: &'a Job,
    buffers: PerThread<Buffers>,
}

impl<'a> Sweeper<'a> {
    pub fn new(atlas: &'a Atlas, averaging: Averaging, job: &'a Job) -> Self {
        Self { atlas, averaging, job, buffers: PerThread::new(Buffers::default) }
    }

    /// Does the next part of a step, of about `part_values`. Only what that part touches needs to be in memory.
    ///
    /// It reads the values of the step's first layer, and the mean after a new 4 for each source of the second. It
    /// writes the values of the second layer, and the means for the third. Each array is padded.
    pub fn work_part(
        &self,
        step: &mut Step,
        part_values: usize,
        read: [&[u32]; 2],
        write: [&mut [u32]; 2],
    ) -> Result<()> {
        let groups = step.take_part(self.atlas, part_values);
        let inputs = &Inputs { sum: step.sum, maps: step.maps, afterstates: read[0], means: read[1] };
        let [finished, next_means] = write;
        let outputs = &mut [&mut finished[step.written[0]..], &mut next_means[step.written[1]..]];

        let mut families: Vec<Family> = groups.iter().map(|&tiles| Family::of(tiles, inputs.sum)).collect();
        families.sort_unstable();
        families.dedup();
        let edges: BTreeMap<Family, Arc<Edges>> =
            families.into_par_iter().map(|family| (family, self.atlas.edges(family))).collect();
        let work_on = |&tiles: &Multiset| {
            GroupWork::new(self.atlas, self.averaging, inputs, tiles, &edges[&Family::of(tiles, inputs.sum)])
        };
        let works: Vec<GroupWork> = groups.iter().map(work_on).collect();

        let mut tasks = Vec::new();
        for work in &works {
            tasks.extend(work.edges.blocks.iter().map(|block| Task::new(work, block, outputs)));
        }
        tasks.retain(|task| !task.finished.is_empty() || !task.next_means.is_empty());
        for task in &tasks {
            step.written[0] += task.finished.len();
            step.written[1] += task.next_means.len();
        }
        let at_once = share(tasks.len());
        tasks.into_par_iter().with_max_len(at_once).try_for_each(|mut task| {
            self.job.check_stop_after(FINISHING_GRACE)?;
            let buffers = &mut *self.buffers.mine();
            Isa::widest().run_widest(
                #[inline(always)]
                || task.run(buffers),
            );
            Ok(())
        })
    }
}
