//! The step forward: chance flows into a layer, and the afterstates with the greatest stakes are kept.
//!
//! Nearly all of a position's chance goes to its best moves, which makes the bound. A little goes to every move that
//! is not hopeless, which finds better strategies, and covers a player's mistakes.

use super::{
    Appraiser, Entries, Guesser, LayerIndex, LayerRecord, RoundPlan,
    appraise::{Knowledge, good_enough},
    index::Known,
};
use crate::engine::flow::{Chance, Crowd, Flow, Visits};
use crate::rules::game::Board;
use crate::rules::kernel::{BATCH, Batch, Kernel};
use crate::sys::control::Job;
use crate::sys::error::Result;
use crate::sys::math::{draw, exp};
use std::ops::Range;

/// Less is never followed, which keeps every number far from the slow subnormal ones.
const LEAST_STAKE: f32 = 1e-20;
const LEAST_WORTH: f32 = 1e-12;

/// The loss, in variances, at which a move's share falls by e: for most of the chance, and for the loose part.
const HEAT: f32 = 0.03;
const LOOSE_HEAT: f32 = 1.0;

/// A stake of less than this many cutoffs goes on only by chance.
const SAMPLED_BELOW: f32 = 0.3;

/// Scores differ by far less than chances do, so their moves are told apart more finely.
const SCORE_HEAT: f32 = 0.03;

/// What flows to a board.
#[derive(Clone, Copy)]
struct Traffic {
    chance: f32,
    stake: f32,
}

impl Chance for Traffic {
    fn times(&self, share: f64) -> Self {
        Self { chance: self.chance * share as f32, stake: self.stake * share as f32 }
    }

    fn total<B>(visits: &[(B, Self)]) -> Option<Self> {
        let add = |sum: Self, (_, visit): &(B, Self)| Self {
            chance: sum.chance + visit.chance,
            stake: sum.stake + visit.stake,
        };
        Some(visits.iter().fold(Self { chance: 0.0, stake: 0.0 }, add)).filter(|total| total.stake > 0.0)
    }
}

impl Traffic {
    /// With a stake below `least`, it goes on only as often as its stake says, and then with that much. So the
    /// expected traffic stays the same. The second part says whether it goes on, by this draw.
    #[inline(always)]
    fn sampled(self, least: f32, draw: f32) -> (Self, bool) {
        let stake = self.stake.max(least);
        let raised = Self { chance: self.chance * (stake / self.stake.max(LEAST_STAKE)), stake };
        (raised, self.stake >= (least * draw).max(LEAST_STAKE))
    }
}

/// A round's way up through the layers.
pub struct Chooser<'a> {
    appraiser: &'a Appraiser,
    plan: &'a RoundPlan,
    flow: Flow<'a, Kernel, Traffic>,
    /// The worth of the wins and the merges so far.
    earned: f64,
    /// That of the layer below.
    cutoff: f32,
}

impl<'a> Chooser<'a> {
    pub fn new(appraiser: &'a Appraiser, plan: &'a RoundPlan, job: &'a Job) -> Self {
        let game = &appraiser.kernel.game;
        let start = |(board, chance): (Board, f64)| (board, Traffic { chance: chance as f32, stake: chance as f32 });
        let positions = game.start_positions().into_iter().map(start);
        let afterstates = game.start_afterstates().into_iter().map(start);
        let flow = Flow::new(Appraiser::kernel_for(game), positions, afterstates, job);
        Self { appraiser, plan, flow, earned: 0.0, cutoff: 0.0 }
    }

    pub fn next_sum(&self) -> Option<u32> {
        self.flow.next_sum()
    }

    /// Chooses up to `width` afterstates. `earlier` is the last round's layer. They get their worths as estimates.
    pub fn choose(
        &mut self,
        sum: u32,
        width: usize,
        earlier: &LayerIndex,
        guide: &dyn Guesser,
    ) -> Result<(Entries, LayerRecord)> {
        let positions = self.flow.positions(sum)?;
        let (mut crowd, earned) = self.flow.share_out(sum, &positions, |range, _, visits| {
            self.share(sum, &positions, range, Knowledge { kept: earlier, guide }, visits)
        });
        drop(positions);
        self.earned += earned.iter().sum::<f64>();
        let total_stake: f64 = crowd.chances.iter().map(|traffic| f64::from(traffic.stake)).sum();

        // Past this sum, the next tile could be too large to pack.
        let Kernel { game, layout, .. } = &self.appraiser.kernel;
        let width = if layout.check_sum(game, sum + 4).is_ok() { width } else { 0 };
        self.cutoff = self.keep(&mut crowd, width);
        let estimate = |traffic: &Traffic| self.appraiser.gap(0, traffic.stake / traffic.chance);
        let gaps: Vec<f32> = crowd.chances.iter().map(estimate).collect();
        let layer = Entries { boards: crowd.boards.clone(), lower: vec![0; gaps.len()], gaps };
        let cutoff = f64::from(self.cutoff) / (total_stake + self.earned).max(LEAST_STAKE.into());
        let record = LayerRecord { sum, afterstates: layer.boards.len() as u64, cutoff: cutoff as f32 };
        self.flow.pass(sum, crowd);
        Ok((layer, record))
    }

    /// Shares out the chance of some positions among their moves. Returns the worth that they earn at once.
    fn share(
        &self,
        sum: u32,
        all: &Crowd<u64, Traffic>,
        range: Range<usize>,
        knowledge: Knowledge,
        visits: &mut Visits<Kernel, Traffic>,
    ) -> f64 {
        let RoundPlan { seed, looseness, hope, .. } = *self.plan;
        let least_stake = SAMPLED_BELOW * self.cutoff;
        let mut positions = [0; BATCH];
        let mut chances = [0.0; BATCH];
        let mut enough = [0.0; BATCH];
        let mut count = 0;
        for (&position, traffic) in all.boards[range.clone()].iter().zip(&all.chances[range]) {
            let (raised, goes_on) = traffic.sampled(least_stake, draw(position, seed));
            // Only where much is at stake could a new move earn a place beside a good one.
            let explores = self.plan.is_sampled || traffic.stake >= self.cutoff;
            positions[count] = position;
            chances[count] = raised.chance;
            enough[count] = if explores { f32::INFINITY } else { good_enough(traffic.stake / traffic.chance) };
            count += usize::from(goes_on);
        }
        let appraisal = &mut *self.appraiser.appraisals.mine();
        self.appraiser.appraise(&positions[..count], &enough, sum, knowledge, appraisal);

        // A move's share falls with its loss, as measured in variances of the best move's worth.
        let (tags, afterstates) = (appraisal.batch.tags(), appraisal.batch.targets());
        let heat = if self.appraiser.scale.chance { HEAT } else { SCORE_HEAT * HEAT };
        let per_variance = appraisal.worth.map(|best| 1.0 / (best * (1.0 - best)).max(LEAST_WORTH));
        let loss = |(known, &tag): (&Known, &u16)| {
            (appraisal.worth[Batch::lane(tag)] - known.worth) * per_variance[Batch::lane(tag)]
        };
        let mut shares: Vec<f32> = appraisal.moves.iter().zip(tags).map(loss).collect();
        for share in &mut shares {
            *share = exp(-*share / heat) + looseness * exp(-*share / LOOSE_HEAT);
        }
        let mut totals = [0.0; BATCH];
        for (share, &tag) in shares.iter().zip(tags) {
            totals[Batch::lane(tag)] += share;
        }

        let mut earned: f64 = appraisal.batch.won_lanes().map(|lane| f64::from(chances[lane])).sum();
        let mut kept = 0;
        visits.resize(tags.len(), (0, Traffic { chance: 0.0, stake: 0.0 }));
        for (edge, (&tag, &afterstate)) in tags.iter().zip(afterstates).enumerate() {
            let lane = Batch::lane(tag);
            let chance = chances[lane] * (shares[edge] / totals[lane]);
            let is_won = self.appraiser.is_won(afterstate, sum);
            let reward = if is_won { 1.0 } else { self.appraiser.reward(&appraisal.batch, tag) };
            earned += f64::from(chance * reward);
            let to_come = if is_won { 0.0 } else { appraisal.moves[edge].worth - reward + hope };
            let traffic = Traffic { chance, stake: chance * to_come };
            let (raised, goes_on) =
                traffic.sampled(least_stake / 2.0, draw(afterstate.rotate_left(7) ^ positions[lane], seed));
            visits[kept] = (afterstate, raised);
            kept += usize::from(goes_on);
        }
        visits.truncate(kept);
        earned
    }

    /// Leaves the crowd at most `width` afterstates, and returns the cutoff.
    fn keep(&self, crowd: &mut Crowd<u64, Traffic>, width: usize) -> f32 {
        let Some(last_left_out) = crowd.boards.len().checked_sub(width + 1) else { return 0.0 };
        let priority = |(&board, traffic): (&u64, &Traffic)| {
            let luck = if self.plan.is_sampled { draw(board, !self.plan.seed) } else { 1.0 };
            // The bits of positive numbers sort as the numbers do.
            (traffic.stake / luck).to_bits()
        };
        let mut priorities: Vec<u32> = crowd.boards.iter().zip(&crowd.chances).map(priority).collect();
        let (_, &mut cutoff, _) = priorities.select_nth_unstable(last_left_out);
        let least_stake = if self.plan.is_sampled { f32::from_bits(cutoff) } else { 0.0 };
        // Starts with equal chances tie, so some of those at the cutoff may be needed to fill the width.
        let mut room_for_ties = priorities[last_left_out + 1..].iter().filter(|&&priority| priority == cutoff).count();
        let is_kept = |&visit: &(&u64, &Traffic)| {
            let is_kept_tie = priority(visit) == cutoff && room_for_ties > 0;
            room_for_ties -= usize::from(is_kept_tie);
            is_kept_tie || priority(visit) > cutoff
        };
        let kept = crowd.boards.iter().zip(&crowd.chances).filter(is_kept);
        let (boards, chances) = kept.map(|(&board, traffic)| (board, traffic.sampled(least_stake, 0.0).0)).unzip();
        *crowd = Crowd { boards, chances };
        f32::from_bits(cutoff)
    }
}
