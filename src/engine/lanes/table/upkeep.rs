//! Checks a lane table's files, and copies them with a floor.

use super::{LanePartDescription, LaneSummary, LaneTable, Narrowing, ReachTable, pairs, values::BLOCK_VALUES};
use crate::storage::{Folder, Part, SUMMARY, Thinning, Upkeep};
use crate::sys::control::Job;
use crate::sys::error::Result;
use rayon::prelude::*;

/// The blocks that a pass over a file works on together, between two looks for a stop.
const STRETCH_BLOCKS: usize = 512;

/// The first places of the blocks of so many values, in stretches.
fn stretches(values: u64) -> Vec<Vec<u64>> {
    let firsts: Vec<u64> = (0..values).step_by(BLOCK_VALUES).collect();
    firsts.chunks(STRETCH_BLOCKS).map(<[u64]>::to_vec).collect()
}

impl LaneTable {
    fn layers_of(&self, part: &Part) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.overview.sums.len()).filter(|&layer| part.holds(self.overview.sums[layer]))
    }
}

impl ReachTable {
    /// Reads every block.
    pub fn check(&self) -> Result<()> {
        self.bits.check_index()?;
        self.bits.overview.parts.iter().try_for_each(|part| self.bits.check_file(part, &mut |_| Ok(())))
    }
}

impl Upkeep for LaneTable {
    fn check_index(&self) -> Result<()> {
        self.summary_file.check_blocks()?;
        self.reach.as_ref().map_or(Ok(()), |reach| reach.check())
    }

    fn check_file(&self, part: &Part, advance: &mut dyn FnMut(u64) -> Result<()>) -> Result<()> {
        let file = self.open_part(part)?;
        for layer in self.layers_of(part) {
            let values = self.read_groups(&file, layer)?.values;
            // The last file of a layer answers for their fitting together. Each of the others is checked by itself.
            if self.overview.parts_of(part.first_sum).last() == Some(part) {
                self.groups(layer)?;
            }
            for firsts in stretches(values) {
                let count = |&first: &u64| Ok(self.read_values(&file, layer, first, values)?.len() as u64);
                advance(firsts.par_iter().map(count).sum::<Result<u64>>()?)?;
            }
        }
        Ok(())
    }

    fn copy_part(&self, part: &Part, floor: f64, to: &Folder, job: &Job) -> Result<()> {
        let narrowing = Narrowing { floor: Some(floor), ..Narrowing::none(self.overview.scale) };
        let file = self.open_part(part)?;
        let mut writer = self.form.layers.create(to, &to.solution_path())?;
        for layer in self.layers_of(part).rev() {
            let sum = self.overview.sums[layer];
            for block in file.group(pairs::groups_group(sum)) {
                writer.append(&[file.copy_of(block)?])?;
            }
            let values = self.read_groups(&file, layer)?.values;
            for firsts in stretches(values) {
                job.check_stop()?;
                let copy = |&first: &u64| {
                    Ok(narrowing.encode(sum, first as usize, &self.read_values(&file, layer, first, values)?))
                };
                writer.append(&firsts.par_iter().map(copy).collect::<Result<Vec<_>>>()?)?;
            }
        }
        let thinning = Thinning::at_floor(floor);
        writer.commit(&part.file_name(), &LanePartDescription { thinning, ..file.description()? })
    }

    fn copy_summary(&self, floor: f64, to: &Folder) -> Result<()> {
        let mut writer = self.form.summary.create(to, &to.solution_path())?;
        for block in 0..self.summary_file.len() {
            writer.append(&[self.summary_file.copy_of(block)?])?;
        }
        let thinning = Thinning::at_floor(floor);
        writer.commit(SUMMARY, &LaneSummary { thinning, ..self.summary_file.description()? })
    }
}
