//! How the player's own games went, and what follows from that for a board of a given safety.
//!
//! The network sees a stage or two ahead, and knows only its own play with no search. So it says how a board compares with
//! the usual one at its tile sum, and the ledger says what became of those.

use super::stages::{Advance, SETTLING_SUM, STAGE_SUM, stage_of, tidy_potential};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The tile sums that share a record.
pub(super) const SPAN: u32 = 32;
pub(super) const SPANS_PER_STAGE: usize = (STAGE_SUM / SPAN) as usize;
/// Stages are of one kind if they have as many tiles from 1024 up, and both or neither have a 512.
const KINDS: usize = 2 * 8;
pub(super) const RECORDS: usize = KINDS * SPANS_PER_STAGE;
/// No 4x4 board that can move has a greater tile sum from play.
pub(super) const SPANS: usize = (1 << 18) / SPAN as usize;

/// Even where no game is expected to go on, a safer board is worth more.
const LEAST_STAKE: f64 = 100.0;
/// No scale makes a loss certain.
const GREATEST_SCALED: f32 = 0.99;

/// What the player's games did in one sixteenth of one kind of stage.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct StageRecord {
    /// The share of the games that came there and were lost there.
    pub lost: f32,
    /// The mean risk of their moves.
    pub risk: f32,
}

/// What one stage multiplies the records of its kind by. Large tiles fall into disorder as a game goes on, so a late
/// stage may be lost many times as often as an early one.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct StageScale {
    pub lost: f32,
    pub risk: f32,
}

pub(super) fn record_of(sum: u32) -> usize {
    let stage = stage_of(sum) as usize;
    let kind = (2 * (stage / 2).count_ones() as usize + stage % 2).min(KINDS - 1);
    kind * SPANS_PER_STAGE + (sum.saturating_sub(SETTLING_SUM) / SPAN) as usize % SPANS_PER_STAGE
}

/// The usual game at the start of one span of tile sums.
#[derive(Clone, Copy)]
struct Prospect {
    /// The share of new games that get there.
    alive: f64,
    /// The potential that it is expected to end with, and that of one that is lost in this span.
    final_potential: f64,
    lost_potential: f64,
    risk: f64,
}

pub struct Ledger(Vec<Prospect>);

impl Ledger {
    pub(super) fn is_sound(records: &[StageRecord], scales: &[StageScale]) -> bool {
        let is_sound =
            |record: &StageRecord| (0.0..1.0).contains(&record.lost) && record.risk > 0.0 && record.risk < 1.0;
        let is_positive = |scale: &StageScale| scale.lost > 0.0 && scale.risk > 0.0;
        records.len() == RECORDS && records.iter().all(is_sound) && scales.iter().all(is_positive)
    }

    pub(super) fn new(records: &[StageRecord], scales: &[StageScale]) -> Self {
        let record = |span: usize| {
            let sum = span as u32 * SPAN;
            let of_kind = records[record_of(sum)];
            scales.get(stage_of(sum) as usize).map_or(of_kind, |scale| StageRecord {
                lost: (scale.lost * of_kind.lost).min(GREATEST_SCALED),
                risk: (scale.risk * of_kind.risk).clamp(f32::MIN_POSITIVE, GREATEST_SCALED),
            })
        };
        let mut prospects = Vec::with_capacity(SPANS + 1);
        let mut alive = 1.0;
        for span in 0..=SPANS {
            // A game that is lost before it has settled has not made its stage's last merges.
            let lost_potential = tidy_potential((span as u32 * SPAN).saturating_sub(SETTLING_SUM)).into();
            let risk = record(span).risk.into();
            prospects.push(Prospect { alive, final_potential: lost_potential, lost_potential, risk });
            alive = (alive * (1.0 - f64::from(record(span).lost))).max(f64::MIN_POSITIVE);
        }
        for span in (0..SPANS).rev() {
            let lost = f64::from(record(span).lost);
            let later = prospects[span + 1].final_potential;
            prospects[span].final_potential = lost * prospects[span].lost_potential + (1.0 - lost) * later;
        }
        Self(prospects)
    }

    #[inline(always)]
    fn at(&self, sum: u32) -> Prospect {
        let span = ((sum / SPAN) as usize).min(SPANS - 1);
        let (start, end) = (self.0[span], self.0[span + 1]);
        let between = |start: f64, end: f64| start + (end - start) * f64::from(sum % SPAN) / f64::from(SPAN);
        Prospect {
            alive: between(start.alive, end.alive),
            final_potential: between(start.final_potential, end.final_potential),
            ..start
        }
    }

    #[inline(always)]
    pub fn score_to_come(&self, Advance { sum, potential }: Advance, safety: f64) -> f64 {
        let usual = self.at(sum);
        let promise = safety / (1.0 - usual.risk);
        let at_stake = (usual.final_potential - usual.lost_potential).max(LEAST_STAKE);
        // Merges that are due count once at most, or a safe board would gain by putting them off.
        let due = usual.lost_potential - f64::from(potential);
        (promise * at_stake + promise.min(1.0) * due).clamp(0.0, crate::play::ntuple::MAX_POINTS.into())
    }

    /// The chance of making a tile that is not there yet.
    #[cfg(feature = "api")]
    pub fn chance_of(&self, tile: u32, sum: u32, safety: f64) -> f64 {
        let usual = self.at(sum);
        let usual_chance = (self.at(tile + SETTLING_SUM).alive / usual.alive).min(1.0);
        let by_safety = usual_chance * safety / (1.0 - usual.risk);
        // A board that is safer than usual can only be spared its share of the usual losses.
        let by_risk = 1.0 - (1.0 - usual_chance) * ((1.0 - safety) / usual.risk).min(1.0);
        by_safety.min(by_risk)
    }
}
