//! One step back: the positions of one tile sum are valued, and passed straight on to the afterstates below them.
//!
//! A step finishes the afterstates two below, and takes the means after a new 4 for those four below. No group of a step
//! depends on another, so its groups can be worked at any time, and on any machine.

use super::{
    Arrays, Atlas, Averaging, Family, Group, Multiset,
    edges::Edges,
    task::{BlockTask, Buffers},
    work::FamilyWork,
};
use crate::sys::control::{FINISHING_GRACE, Job, PerThread, tasks_per_turn};
use crate::sys::error::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// What the step before left of some groups, by their big tiles.
pub type Left<'a> = FxHashMap<Multiset, Arrays<&'a [u32]>>;

/// Groups in their turns, with the arrays that are to be filled for them.
pub type Blank<'a> = Vec<(Group, Arrays<&'a mut [u32]>)>;

pub struct LaneSweeper<'a> {
    atlas: &'a Atlas,
    averaging: Averaging,
    job: &'a Job,
    buffers: PerThread<Buffers>,
}

impl<'a> LaneSweeper<'a> {
    pub fn new(atlas: &'a Atlas, averaging: Averaging, job: &'a Job) -> Self {
        Self { atlas, averaging, job, buffers: PerThread::new(Buffers::default) }
    }

    /// Fills the arrays of some groups of the layer with this tile sum, on every thread. `above` must have all groups of
    /// the layer two above that their slides lead to.
    pub fn work(&self, sum: u32, above: &Left, mut groups: Blank) -> Result<()> {
        let family_of = |group: &Group| Family::of(group.tiles, sum + 2);
        let families: Vec<&mut [_]> = groups.chunk_by_mut(|a, b| a.0.tiles.is_of_family(b.0.tiles)).collect();
        let edges: Vec<Arc<Edges>> =
            families.par_iter().map(|groups| self.atlas.edges(family_of(&groups[0].0))).collect();

        let mut tasks = Vec::new();
        for (groups, edges) in families.into_iter().zip(&edges) {
            let tiles: Vec<Multiset> = groups.iter().map(|(group, _)| group.tiles).collect();
            let work = FamilyWork::new(self.atlas, self.averaging, sum + 2, above, &tiles, edges);
            BlockTask::share_out(work, groups, &mut tasks);
        }
        let at_once = tasks_per_turn(tasks.len());
        tasks.into_par_iter().with_max_len(at_once).try_for_each(|mut task| {
            self.job.check_stop_after(FINISHING_GRACE)?;
            task.run(&mut self.buffers.mine());
            Ok(())
        })
    }
}
