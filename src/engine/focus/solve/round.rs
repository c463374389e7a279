//! One round: up through the layers to choose them, and down again to value them. The guide learns on both ways.

use super::draft::{Draft, DraftForm, DraftWriter};
use crate::engine::focus::model::{Appraiser, Chooser, Entries, Guide, LayerIndex, RoundPlan};
use crate::engine::focus::table::{Coding, FocusLayer, FocusSummary};
use crate::engine::run::session::Session;
use crate::rules::game::Board;
use crate::storage::container::atomic;
use crate::sys::error::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The start's bound is lowered by this share, which covers the rounding of a sum over millions of starts.
const START_MARGIN: f64 = 1e-8;

/// A narrow layer is learnt whole, whatever the plan's share.
const LEAST_TAUGHT: usize = 200;

/// A draft that has been valued.
#[derive(Clone, Serialize, Deserialize)]
pub struct Candidate {
    pub draft: Draft,
    pub summary: FocusSummary,
}

pub struct RoundWork<'a> {
    pub session: &'a Session<'a>,
    pub appraiser: &'a Appraiser,
    pub plan: &'a RoundPlan,
    pub form: DraftForm,
    /// Told of each layer's afterstates, once on each way. It ends the round by failing.
    pub advance: &'a mut (dyn FnMut(u64) -> Result<()> + Send),
}

/// The mean over the starts, in steps and in worth.
#[derive(Default)]
struct StartTotals {
    lower: f64,
    worth: f64,
    /// The least bound of any start.
    least: Option<u32>,
}

fn share_of(layer: &Entries, share: f64) -> usize {
    let width = layer.boards.len();
    if share == 0.0 { 0 } else { ((width as f64 * share) as usize).max(width.min(LEAST_TAUGHT)) }
}

impl RoundWork<'_> {
    pub fn run(&mut self, last: &Draft, guide: &mut Guide) -> Result<Candidate> {
        let chosen = self.go_up(last, guide)?;
        let candidate = self.go_down(&chosen, guide)?;
        atomic::remove_folder(&chosen.folder(self.session))?;
        Ok(candidate)
    }

    fn go_up(&mut self, last: &Draft, guide: &mut Guide) -> Result<Draft> {
        let Self { session, appraiser, plan, .. } = *self;
        let form = DraftForm { coding: Coding::Quick, ..self.form };
        let mut writer = DraftWriter::new(format!("chosen-{}", form.rounds), form, session);
        let mut reader = last.reader(session);
        let mut chooser = Chooser::new(appraiser, plan, session.job);
        let mut index = LayerIndex::empty();
        while let Some(sum) = chooser.next_sum() {
            // The guide is small beside the table, so it is reminded of each layer just before it is asked about it.
            let earlier = if plan.recalled_share > 0.0 { reader.read(sum)? } else { Entries::default() };
            let recalled = share_of(&earlier, plan.recalled_share);
            rayon::join(
                || guide.learn(&earlier, appraiser.step_worth, recalled, plan.rate, !plan.seed_at(sum)),
                || index.fill(&earlier, appraiser.step_worth),
            );
            drop(earlier);
            let (layer, record) = chooser.choose(sum, plan.width(sum), &index, guide)?;
            writer.append(record, &layer)?;
            (self.advance)(record.afterstates)?;
        }
        writer.finish()
    }

    fn go_down(&mut self, chosen: &Draft, guide: &mut Guide) -> Result<Candidate> {
        let Self { session, appraiser, plan, form, .. } = *self;
        let game = &appraiser.kernel.game;
        let are_afterstates = !game.options().after.is_empty();
        let mut starts = BTreeMap::<u32, (Vec<Board>, Vec<f64>)>::new();
        for (start, chance) in [game.start_positions(), game.start_afterstates()].concat() {
            starts.entry(start.tile_sum()).or_default().extend([(start, chance)]);
        }

        let mut writer = DraftWriter::new(format!("valued-{}", form.rounds), form, session);
        let mut reader = chosen.reader(session);
        let mut totals = StartTotals::default();
        // A layer that has afterstates is always followed by the next two.
        let (mut two_above, mut four_above) = (LayerIndex::empty(), LayerIndex::empty());
        for &record in chosen.layers.iter().rev() {
            let sum = record.sum;
            let mut layer = reader.read(sum)?;
            appraiser.value(&mut layer, sum, [&two_above, &four_above], guide, plan);
            std::mem::swap(&mut two_above, &mut four_above);
            let taught = share_of(&layer, plan.taught_share);
            let ((), written) = rayon::join(
                || guide.learn(&layer, appraiser.step_worth, taught, plan.rate, plan.seed_at(sum)),
                || {
                    two_above.fill(&layer, appraiser.step_worth);
                    writer.append(record, &layer)
                },
            );
            written?;
            if let Some((boards, chances)) = starts.get(&sum) {
                totals.add(&appraiser.value_starts(boards, are_afterstates, &two_above, guide), chances);
            }
            (self.advance)(record.afterstates)?;
        }
        let draft = writer.finish()?;
        Ok(Candidate { summary: self.summary(&draft, &totals), draft })
    }

    fn summary(&self, draft: &Draft, totals: &StartTotals) -> FocusSummary {
        let DraftForm { scale, thinning, rounds, .. } = self.form;
        let steps = (totals.lower * (1.0 - START_MARGIN)).floor().max(totals.least.unwrap_or(0).into());
        let lower = steps * scale.step();
        let upper = self.appraiser.greatest;
        FocusSummary {
            bounds: [lower, upper],
            estimate: (totals.worth * upper).clamp(lower, upper),
            rounds,
            scale,
            thinning,
            layers: draft
                .layers
                .iter()
                .map(|layer| FocusLayer { sum: layer.sum, afterstates: layer.afterstates })
                .collect(),
            parts: draft.parts.clone(),
        }
    }
}

impl StartTotals {
    fn add(&mut self, values: &[(u32, f32)], chances: &[f64]) {
        for (&(lower, worth), chance) in values.iter().zip(chances) {
            self.lower += chance * f64::from(lower);
            self.worth += chance * f64::from(worth);
            self.least = Some(self.least.map_or(lower, |least| least.min(lower)));
        }
    }
}
