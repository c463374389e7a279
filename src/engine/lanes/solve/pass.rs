//! The lane engine's way down: it steps the frontier through each file's layers, and writes them as they are finished.

use super::frontier::Frontier;
use crate::engine::lanes::model::{Atlas, LaneSweeper, LayerMaps};
use crate::engine::lanes::table::{Joined, LaneForm, LanePartDescription, Narrowing, append_values, encode_groups};
use crate::engine::run::{backward::Pass, session::Session, start_value::StartValue};
use crate::rules::game::Board;
use crate::storage::container::{Container, Writer};
use crate::storage::{FileKind, Part, Thinning};
use crate::sys::error::Result;
use rayon::prelude::*;
use std::collections::BTreeMap;

pub struct LanePass<'a> {
    pub session: &'a Session<'a>,
    pub atlas: &'a Atlas,
    pub sweeper: LaneSweeper<'a>,
    pub maps: &'a LayerMaps,
    /// The first positions with their chances, by tile sum.
    pub starts: BTreeMap<u32, Vec<(Board, f64)>>,
    pub narrowing: Narrowing,
    /// The hash of where each value lies.
    pub layout: u64,
    pub frontier: Frontier<'a>,
    pub start: StartValue,
}

impl LanePass<'_> {
    /// Values the first positions of the layer just finished, by the scalar rules. Each rank knows some of their moves.
    fn add_starts(&mut self, sum: u32) {
        let Some(starts) = self.starts.get(&sum) else { return };
        let game = &self.atlas.geometry.game;
        let step = self.narrowing.computed.step();
        let groups = self.frontier.groups();
        let afterstate_value = |afterstate: &Board| {
            if game.is_won(afterstate) {
                return 1.0;
            }
            let (tiles, place) = self.atlas.place_of(afterstate).expect("the plan began with these afterstates");
            let Ok(number) = groups.binary_search_by_key(&tiles, |(group, _)| group.tiles) else {
                return f64::NEG_INFINITY;
            };
            let potential = if game.has_goal() { 0 } else { afterstate.potential() };
            f64::from(groups[number].1.values[place]) * step - potential as f64
        };
        let position_value = |(position, _): &(Board, f64)| {
            let moves =
                game.slides(position).map(|(_, slide)| game.reward(&slide) + afterstate_value(&slide.afterstate));
            moves.fold(0.0, f64::max)
        };
        let mut position_values: Vec<f64> = starts.par_iter().map(position_value).collect();
        self.session.job.team.take_greatest(&mut position_values);
        for (value, (_, chance)) in position_values.into_iter().zip(starts) {
            self.start.add(value, *chance);
        }
    }

    fn write_layer(&self, sum: u32, writer: &mut Writer) -> Result<()> {
        let mut groups = self.frontier.groups();
        groups.retain(|(group, _)| group.stored > 0);
        writer.append(&encode_groups(sum, groups.iter().map(|&(group, _)| group)))?;
        let first_rows = Joined::new(groups.iter().map(|(group, arrays)| &arrays.values[..group.stored]));
        append_values(writer, sum, &first_rows, self.narrowing, || {
            self.frontier.release();
            Ok(())
        })
    }
}

impl Pass for LanePass<'_> {
    type Description = LanePartDescription;

    fn file_kind(&self) -> FileKind {
        LaneForm::BUNDLED.layers
    }

    fn context(&self) -> String {
        format!("lanes {}", self.layout)
    }

    fn description(&self, part: &Part) -> LanePartDescription {
        let thinning = Thinning { floor: self.narrowing.floor, ..Thinning::default() };
        LanePartDescription {
            part: *part,
            threshold: self.atlas.geometry.threshold,
            layout: Some(self.layout),
            thinning,
        }
    }

    fn value_part(&mut self, part: &Part, mut writer: Option<&mut Writer>) -> Result<()> {
        let total = self.maps.stored_values(..);
        let mut done = self.maps.stored_values(part.last_sum + 1..);
        for (&sum, map) in self.maps.0.range(part.first_sum..=part.last_sum).rev() {
            self.frontier.step_to(sum, &self.sweeper, self.session.job.team)?;
            self.add_starts(sum);
            if let Some(writer) = &mut writer {
                self.write_layer(sum, writer)?;
            }
            done += map.stored_values();
            self.session.job.progress("lanes", done, total);
        }
        Ok(())
    }

    fn raw_bytes(&self, first_sum: u32, last_sum: u32) -> u64 {
        self.maps.stored_values(first_sum..=last_sum) * self.narrowing.stored.precision.bytes() as u64
    }

    fn checkpoint_bytes(&self) -> u64 {
        self.frontier.checkpoint_bytes()
    }

    fn start(&mut self) -> &mut StartValue {
        &mut self.start
    }

    fn save(&self, writer: &mut Writer) -> Result<()> {
        self.frontier.save(writer, self.narrowing.computed, self.session.job)
    }

    fn restore(&mut self, checkpoint: &[Container], done_from: u32) -> Result<()> {
        self.frontier.restore(checkpoint, done_from)
    }
}
