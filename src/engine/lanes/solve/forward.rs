//! The forward pass, which gives a lane table its counts and its reachability. It needs no value, and runs on one rank.
//!
//! A file has all that the layers above need of it, so the files are the only checkpoints.

use super::{Laid, MemoryPlan};
use crate::engine::lanes::model::reach::{FirstBoards, Headcount, MarkedLayer, ReachStep};
use crate::engine::lanes::table::{
    LaneForm, LanePartDescription, ReachPartDescription, ReachSummary, ReachTable, append_marks, read_marks,
};
use crate::engine::run::{purpose::LEAST_PARTS, session::Session};
use crate::rules::game::Game;
use crate::storage::container::{Container, Writer, atomic};
use crate::storage::{Part, Thinning};
use crate::sys::error::{Error, ErrorKind, Result};
use std::collections::BTreeMap;

const FORM: LaneForm = LaneForm::REACH;

/// Two finished layers, the one in hand, and its copy for the file.
const LAYERS_HELD: f64 = 4.0;

struct ForwardPass<'a> {
    session: &'a Session<'a>,
    laid: &'a Laid,
    starts: BTreeMap<u32, FirstBoards>,
    /// The last two layers that are finished, by tile sum.
    finished: BTreeMap<u32, MarkedLayer>,
    counts: Headcount,
}

/// Counts a game's boards. Unless only the counts are wanted, it writes which those are, or goes on with that.
pub fn count(session: &Session, threshold: u8, writes_table: bool) -> Result<Headcount> {
    let job = session.job;
    let mut laid = Laid::with_won(session.folder.game(), threshold, job)?;
    let marks_bytes = LAYERS_HELD * laid.size.widest_layer / f64::from(u8::BITS);
    let memory = MemoryPlan::new(&laid.size, marks_bytes, job);
    job.check_memory(marks_bytes as u64, "counting the boards")?;
    laid.atlas.cache_up_to(memory.cache_bytes);

    let starts = starts_by_sum(session.folder.game());
    let mut pass =
        ForwardPass { session, laid: &laid, starts, finished: BTreeMap::new(), counts: Headcount::default() };
    let parts = laid.parts(ReachTable::SCALE, LEAST_PARTS);
    if !writes_table {
        parts.iter().try_for_each(|part| pass.mark_part(part, None))?;
        return Ok(pass.counts);
    }
    let directory = FORM.directory(&session.folder);
    atomic::clear_all(&directory)?;
    for part in &parts[pass.resume(&parts)?..] {
        let mut writer = FORM.layers.create(&session.folder, &directory)?;
        pass.mark_part(part, Some(&mut writer))?;
        session.commit(
            writer,
            &part.file_name(),
            &ReachPartDescription { lanes: pass.description(part), counts: pass.counts },
        )?;
    }
    session.check_lock()?;
    let summary = ReachSummary { lanes: laid.summary(1.0, ReachTable::SCALE, parts), counts: pass.counts };
    FORM.write_summary(&summary, &session.folder, &laid.atlas, &laid.families)?;
    Ok(pass.counts)
}

fn starts_by_sum(game: &Game) -> BTreeMap<u32, FirstBoards> {
    let mut starts: BTreeMap<u32, FirstBoards> = BTreeMap::new();
    for (position, _) in game.first_positions() {
        starts.entry(position.tile_sum()).or_default().positions.insert(game.canonical(&position));
    }
    for (afterstate, _) in game.start_afterstates() {
        starts.entry(afterstate.tile_sum()).or_default().afterstates.insert(game.canonical(&afterstate));
    }
    starts
}

impl ForwardPass<'_> {
    fn description(&self, part: &Part) -> LanePartDescription {
        let threshold = self.laid.atlas.geometry.threshold;
        LanePartDescription { part: *part, threshold, layout: Some(self.laid.hash), thinning: Thinning::default() }
    }

    fn mark_part(&mut self, part: &Part, mut writer: Option<&mut Writer>) -> Result<()> {
        let Laid { atlas, maps, .. } = self.laid;
        let job = self.session.job;
        let total = maps.stored_values(..);
        let mut done = maps.stored_values(..part.first_sum);
        let no_layer = MarkedLayer::default();
        for (&sum, map) in maps.0.range(part.first_sum..=part.last_sum) {
            let below = |gap: u32| sum.checked_sub(gap).and_then(|sum| self.finished.get(&sum)).unwrap_or(&no_layer);
            let step = ReachStep { atlas, job, sum, two_below: below(2), four_below: below(4) };
            let marked = MarkedLayer::new(map);
            self.counts = self.counts.plus(step.run(&self.starts.remove(&sum).unwrap_or_default(), &marked)?);
            if let Some(writer) = &mut writer {
                append_marks(writer, sum, &marked)?;
            }
            self.finished.retain(|&below, _| below + 2 == sum);
            self.finished.insert(sum, marked);
            done += map.stored_values();
            job.progress("counts", done, total);
        }
        Ok(())
    }

    /// A file of an earlier run, with the counts up to its end. `None` unless it is sound, and of this layout.
    fn find(&self, part: &Part) -> Result<Option<(Container, Headcount)>> {
        let folder = &self.session.folder;
        let open = || {
            let file = FORM.layers.open(folder, &FORM.directory(folder).join(part.file_name()))?;
            let ReachPartDescription { lanes, counts } = file.description()?;
            file.check_blocks()?;
            Ok((lanes == self.description(part)).then_some((file, counts)))
        };
        open().or_else(|error: Error| if error.kind() == ErrorKind::Damaged { Ok(None) } else { Err(error) })
    }

    /// Takes up the files that are there, from the first on, and says how many those are.
    fn resume(&mut self, parts: &[Part]) -> Result<usize> {
        let mut last_two: Vec<(&Part, Container)> = Vec::new();
        let mut done = 0;
        for part in parts {
            self.session.job.check_stop()?;
            let Some((file, counts)) = self.find(part)? else { break };
            last_two.drain(..last_two.len().saturating_sub(1));
            last_two.push((part, file));
            self.counts = counts;
            done += 1;
        }
        let Some(last_sum) = last_two.last().map(|(part, _)| part.last_sum) else { return Ok(0) };
        self.session.job.note(format!("resuming the counts above layer {last_sum}"));
        for (part, file) in &last_two {
            for (&sum, map) in self.laid.maps.0.range(last_sum.saturating_sub(2)..).filter(|&(&sum, _)| part.holds(sum))
            {
                read_marks(file, sum, self.finished.entry(sum).or_insert_with(|| MarkedLayer::new(map)))?;
            }
        }
        Ok(done)
    }
}
