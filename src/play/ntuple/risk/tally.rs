//! Counts a player's games, for its ledger.

use super::ledger::{RECORDS, SPAN, SPANS, SPANS_PER_STAGE, StageRecord, StageScale, record_of};
use super::stages::stage_of;

/// Each record starts as if from one game, whose losses and risk are those with one large tile fewer, times this.
const GROWTH_PER_TILE: f32 = 4.0;
const FIRST_GUESS: StageRecord = StageRecord { lost: 1e-7, risk: 1e-4 };
const WORST_GUESS: f32 = 0.5;

#[derive(Clone, Copy, Default)]
struct SpanCounts {
    games: f64,
    lost: f64,
    moves: f64,
    risk: f64,
}

impl SpanCounts {
    fn add(&mut self, other: &Self) {
        self.games += other.games;
        self.lost += other.lost;
        self.moves += other.moves;
        self.risk += other.risk;
    }
}

#[derive(Clone)]
pub struct LedgerTally(Vec<SpanCounts>);

impl LedgerTally {
    pub fn new() -> Self {
        Self(vec![SpanCounts::default(); SPANS])
    }

    fn at(&mut self, sum: u32) -> &mut SpanCounts {
        &mut self.0[(sum / SPAN) as usize]
    }

    /// Takes each position's tile sum and safety, and the tile sum at which the game was lost.
    pub fn add_game(&mut self, moves: &[(u32, f64)], last_sum: u32) {
        for &(sum, safety) in moves {
            let counts = self.at(sum);
            counts.moves += 1.0;
            counts.risk += 1.0 - safety;
        }
        for sum in (0..=last_sum).step_by(SPAN as usize) {
            self.at(sum).games += 1.0;
        }
        self.at(last_sum).lost += 1.0;
    }

    /// The spans that some game came to, each with its first tile sum.
    fn reached(&self) -> impl Iterator<Item = (u32, &SpanCounts)> {
        (0..).step_by(SPAN as usize).zip(&self.0).take_while(|(_, counts)| counts.games > 0.0)
    }

    pub fn records(&self) -> Vec<StageRecord> {
        let mut pooled = vec![SpanCounts::default(); RECORDS];
        for (sum, counts) in self.reached() {
            pooled[record_of(sum)].add(counts);
        }
        let mut records: Vec<StageRecord> = Vec::with_capacity(RECORDS);
        for (place, counts) in pooled.iter().enumerate() {
            let easier = place.checked_sub(2 * SPANS_PER_STAGE).map_or(FIRST_GUESS, |place| records[place]);
            let guess = |easier: f32| f64::from((GROWTH_PER_TILE * easier).min(WORST_GUESS));
            records.push(StageRecord {
                lost: ((counts.lost + guess(easier.lost)) / (counts.games + 1.0)) as f32,
                risk: ((counts.risk + guess(easier.risk)) / (counts.moves + 1.0)) as f32,
            });
        }
        records
    }

    /// For each stage that was reached, what it had over what the records expect of it.
    pub fn scales(&self) -> Vec<StageScale> {
        let records = self.records();
        let mut stages: Vec<[SpanCounts; 2]> = Vec::new();
        for (sum, counts) in self.reached() {
            let stage = stage_of(sum) as usize;
            stages.resize(stage + 1, Default::default());
            let [found, expected] = &mut stages[stage];
            let record = records[record_of(sum)];
            found.add(counts);
            expected.lost += counts.games * f64::from(record.lost);
            expected.risk += counts.moves * f64::from(record.risk);
        }
        // With one more on each side, a stage of few games stays near its kind.
        let ratio = |found: f64, expected: f64| ((found + 1.0) / (expected + 1.0)) as f32;
        let scale = |[found, expected]: [SpanCounts; 2]| StageScale {
            lost: ratio(found.lost, expected.lost),
            risk: ratio(found.risk, expected.risk),
        };
        stages.into_iter().map(scale).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{super::ledger::Ledger, *};

    #[test]
    fn the_losses_of_a_late_stage_are_not_charged_to_an_early_one_of_its_kind() {
        // Each of the first two sums is in a stage with two large tiles, of which neither is a 512.
        let mut tally = LedgerTally::new();
        for (last_sum, games) in [(3400, 100), (5400, 450), (9000, 450)] {
            (0..games).for_each(|_| tally.add_game(&[], last_sum));
        }
        let ledger = Ledger::new(&tally.records(), &tally.scales());
        for (tile, share) in [(4096, 0.9), (8192, 0.45)] {
            let chance = ledger.chance_of(tile, 0, 0.999);
            assert!((chance - share).abs() < 0.01, "{tile}: {chance}");
        }
    }
}
