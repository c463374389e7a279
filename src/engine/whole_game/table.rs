//! Solves a whole-game player's table: a focused solve to 32768 from where its games enter the last three stages.
//!
//! The player's network is the guide, and values every way out of the table. So a stage is not won by making its 512: each
//! way of making it is worth the safety of the board that it leaves. Only the 32768 itself, which leaves much room, counts as safe.

use crate::engine::focus::model::{Appraiser, Chooser, Entries, Guesser, LayerIndex, RoundPlan};
use crate::play::ntuple::Network;
use crate::play::ntuple::risk::{
    RiskModel,
    stages::{STAGE_SUM, stage_of, tidy_entrance},
    table::{TABLE_GOAL, TABLE_SUMS, Tabled, layer_blocks, table_board},
};
use crate::rules::game::{Game, GameOptions};
use crate::storage::{Precision, container::Block};
use crate::sys::control::Job;
use crate::sys::error::Result;
use crate::sys::units::roughly;
use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

const FIRST_AFTERSTATES: f64 = 5e4;
const GROWTH: f64 = 2.0;
/// Each round steers by the one before, so a table gains from a few at its full size.
const ROUNDS_AT_FULL_SIZE: u32 = 3;
/// A wider round misses the cache more often, so its time is forecast at this many times the last one's rate.
const CAUTION: f64 = 1.15;
/// Every layer gets the room of one with this risk.
const LEAST_RISK: f64 = 1e-3;

struct RiskGuide<'a> {
    model: &'a RiskModel,
    discount: f32,
}

impl Guesser for RiskGuide<'_> {
    fn edition(&self) -> u64 {
        1
    }

    fn guess(&self, boards: &[u64], worths: &mut [f32]) {
        self.model.safeties(boards, worths);
    }

    fn one_move_earlier(&self, worth: f32) -> f32 {
        worth + self.discount * (1.0 - worth)
    }
}

pub struct StageTable {
    appraiser: Appraiser,
    /// By tile sum.
    layers: BTreeMap<u32, Entries>,
}

/// Widens the table round by round, up to `room` afterstates. The first round is always finished.
pub fn solve(
    network: &Network,
    entrances: &[Vec<u64>],
    room: u64,
    seconds_left: &(dyn Fn() -> f64 + Sync),
    job: &Job,
) -> Result<StageTable> {
    let model = network.risk().expect("it is a whole-game player");
    let discount = network.description().whole_game.as_ref().map_or(0.0, |risk| risk.discount);
    let guide = RiskGuide { model, discount };
    // A network that has hardly learnt may have entered none of these stages.
    let tidy = TABLE_SUMS.step_by(STAGE_SUM as usize).map(|sum| tidy_entrance(stage_of(sum)));
    let boards = entrances.iter().flatten().copied().chain(tidy).map(|packed| network.kernel().layout.unpack(packed));
    let after: Vec<_> =
        boards.filter_map(|board| table_board(&board)).filter(|board| board.top_tile() < TABLE_GOAL).collect();
    let game = Game::new(GameOptions { goal: Some(TABLE_GOAL), after, ..network.game().options().clone() })?;
    let mut table = StageTable { appraiser: Appraiser::new(&game, Precision::Bits32), layers: BTreeMap::new() };

    let mut size = FIRST_AFTERSTATES;
    let mut rounds_at_full_size = 0;
    for round in 0.. {
        let began = Instant::now();
        table.solve_round(&RoundPlan::after_training(round), size, &guide, job)?;
        let time_left = Duration::try_from_secs_f64(seconds_left()).ok();
        job.progress_toward("afterstates", table.afterstates(), room, time_left);

        rounds_at_full_size += u32::from(size >= room as f64);
        let affordable = size * seconds_left() / (CAUTION * began.elapsed().as_secs_f64());
        if affordable < size || rounds_at_full_size == ROUNDS_AT_FULL_SIZE {
            break;
        }
        // If there is no time for two more, the next takes all of it.
        let is_last = affordable < 2.0 * GROWTH * size;
        size = (if is_last { affordable } else { GROWTH * size }).min(room as f64);
    }
    job.note(format!("the table has {} afterstates", roughly(table.afterstates() as f64)));
    Ok(table)
}

impl StageTable {
    pub fn afterstates(&self) -> u64 {
        self.layers.values().map(|layer| layer.boards.len() as u64).sum()
    }

    fn solve_round(&mut self, plan: &RoundPlan, size: f64, guide: &RiskGuide, job: &Job) -> Result<()> {
        let widths = self.widths(size);
        let Self { appraiser, layers } = self;
        let mut earlier_layers = std::mem::take(layers);
        let mut chooser = Chooser::new(appraiser, plan, job);
        let mut earlier = LayerIndex::empty();
        while let Some(sum) = chooser.next_sum().filter(|sum| TABLE_SUMS.contains(sum)) {
            job.check_stop()?;
            earlier.fill(&earlier_layers.remove(&sum).unwrap_or_default(), appraiser.step_worth);
            let (layer, _) = chooser.choose(sum, widths[&sum], &earlier, guide)?;
            layers.insert(sum, layer);
        }

        let (mut two_above, mut four_above) = (earlier, LayerIndex::empty());
        for (&sum, layer) in layers.iter_mut().rev() {
            job.check_stop()?;
            appraiser.value(layer, sum, [&two_above, &four_above], guide, plan);
            std::mem::swap(&mut two_above, &mut four_above);
            two_above.fill(layer, appraiser.step_worth);
        }
        Ok(())
    }

    /// Room does the most good where the risk is, so each layer's share goes by its afterstates' median risk.
    fn widths(&self, size: f64) -> BTreeMap<u32, usize> {
        let claim = |sum: u32| {
            let mut risks: Vec<f64> = self.tabled(sum).map(|(_, tabled)| 1.0 - tabled.safety).collect();
            let middle = risks.len() / 2;
            let median = if risks.is_empty() { 0.0 } else { *risks.select_nth_unstable_by(middle, f64::total_cmp).1 };
            median.max(LEAST_RISK).sqrt()
        };
        let claims: Vec<(u32, f64)> = TABLE_SUMS.step_by(2).map(|sum| (sum, claim(sum))).collect();
        let total: f64 = claims.iter().map(|(_, claim)| claim).sum();
        claims.into_iter().map(|(sum, claim)| (sum, (size * claim / total) as usize)).collect()
    }

    fn tabled(&self, sum: u32) -> impl Iterator<Item = (u64, Tabled)> {
        let step = self.appraiser.scale.step();
        self.layers.get(&sum).into_iter().flat_map(move |Entries { boards, lower, gaps }| {
            boards.iter().zip(lower).zip(gaps).map(move |((&board, &lower), &gap)| {
                let proven = f64::from(lower) * step;
                (board, Tabled { proven, safety: (proven + f64::from(gap) * step).min(1.0) })
            })
        })
    }

    /// Lets each layer go once it has its blocks.
    pub fn into_blocks(mut self) -> impl Iterator<Item = Block> {
        TABLE_SUMS.step_by(2).flat_map(move |sum| {
            let blocks = layer_blocks(sum, &self.tabled(sum).collect::<Vec<_>>());
            self.layers.remove(&sum);
            blocks
        })
    }
}
