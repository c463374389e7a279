//! Temporal-difference learning of risk, a stage at a time.
//!
//! A whole game spends a sixtieth of its moves in the stage that decides it. So each game here is one stage, from a board
//! on which an earlier game entered it, and the tight stages are played most.

use super::lockstep::{Estimator, LANES, MoveMade};
use crate::play::ntuple::risk::{
    FEATURES, LOG_ODDS_UNITS, RiskFeatures, RiskIndices,
    stages::{Advance, stage_of, tidy_entrance},
};
use crate::play::ntuple::{OpenCells, pack, total};
use crate::rules::game::{Dice, Game, StartDeck};
use crate::rules::kernel::machine::{prefetch, zeroed};
use crate::sys::control::lock;
use crate::sys::math::{logistic, scramble};
use rand::{RngExt, seq::IndexedRandom};
use std::sync::{
    Mutex,
    atomic::{AtomicI32, Ordering::Relaxed},
};

/// Those before 65536.
pub const STAGES: usize = 128;
/// The stages after 32768 are like those before it, but for the last few.
const STAGES_OF_NEW_KINDS: [std::ops::Range<usize>; 2] = [0..64, 125..STAGES];
/// How often a stage is played, by the number of its large tiles.
const PRACTICE: [f32; 8] = [1.0, 1.0, 0.8, 0.9, 1.6, 4.3, 13.0, 13.0];
/// Few games get past 32768 and then through the stages that lead to these.
const LATE_PRACTICE: f32 = 0.1;
const ENTRANCES_PER_STAGE: usize = 512;

/// The moves that an afterstate waits for. Each has half the say of the one before.
const HORIZON: usize = 4;
/// An error is measured in standard deviations of a win or a loss, so that long odds are learnt too.
const LEAST_VARIANCE: f32 = 1e-3;
const GREATEST_ERROR: f32 = 8.0;

/// What is being learnt.
pub struct RiskEntries {
    /// In units of the log odds of being safe.
    pub weights: Vec<AtomicI32>,
    /// For each weight, the bits of a float: the sum of the squares of its errors. The greater, the slower it learns.
    pub squares: Vec<AtomicI32>,
}

impl RiskEntries {
    /// Added to every estimate.
    pub const BASE: i32 = 2 * LOG_ODDS_UNITS as i32;
    pub const BYTES_PER_ENTRY: usize = 2 * size_of::<AtomicI32>();

    pub fn new(count: usize) -> Self {
        Self { weights: zeroed(count), squares: zeroed(count) }
    }

    #[inline(always)]
    fn estimate(&self, indices: &RiskIndices) -> i32 {
        Self::BASE.wrapping_add(total(&indices.0, |index| self.weights[index].load(Relaxed)))
    }
}

#[inline(always)]
fn risk_of(estimate: i32) -> f32 {
    logistic(estimate as f32 / -LOG_ODDS_UNITS)
}

/// How one round learns.
#[derive(Clone, Copy)]
pub struct Lesson {
    pub rate: f32,
    pub discount: f32,
    /// The share of games that start on a tidy board, and of the others that start on the safer of two entrances.
    pub tidy_share: f64,
    pub choosy_share: f64,
}

/// What all threads share.
pub struct School<'a> {
    pub game: &'a Game,
    pub features: &'a RiskFeatures,
    pub entries: &'a RiskEntries,
    /// For each stage, some afterstates on which games have entered it.
    pub entrances: Mutex<&'a mut Vec<Vec<u64>>>,
    pub lesson: Lesson,
}

impl School<'_> {
    /// Finds some boards' indices, and starts to load all their weights.
    #[inline(always)]
    fn find_indices(&self, boards: &[u64], found: &mut Vec<RiskIndices>) {
        found.resize(boards.len(), RiskIndices::default());
        self.features.find_indices(boards, &self.entries.weights, 0, found);
    }
}

#[derive(Default)]
struct StageInPlay {
    stage: u32,
    is_over: bool,
    /// The afterstates that have not been learnt from yet, the oldest first, and their risks.
    recent: Vec<(u64, f32)>,
}

/// One thread's part of the learning.
pub struct RiskLearner<'a> {
    school: &'a School<'a>,
    /// Each stage that is played, with the practice of it and those before it.
    timetable: Vec<(usize, f32)>,
    lanes: [StageInPlay; LANES],
    /// The afterstates to learn from at the end of this turn, and their targets.
    due: Vec<u64>,
    targets: Vec<f32>,
    indices: Vec<RiskIndices>,
}

impl<'a> RiskLearner<'a> {
    pub fn new(school: &'a School<'a>) -> Self {
        let mut so_far = 0.0;
        let mut timetable = Vec::new();
        for (stages, share) in STAGES_OF_NEW_KINDS.into_iter().zip([1.0, LATE_PRACTICE]) {
            for stage in stages {
                so_far += share * PRACTICE[stage.count_ones() as usize];
                timetable.push((stage, so_far));
            }
        }
        Self { school, timetable, lanes: Default::default(), due: Vec::new(), targets: Vec::new(), indices: Vec::new() }
    }

    fn entrance(&mut self, stage: usize, dice: &mut Dice) -> u64 {
        let School { entries, entrances, lesson, .. } = self.school;
        let tries = if dice.random_bool(lesson.choosy_share) { 2 } else { 1 };
        let drawn: Vec<u64> = (0..tries).filter_map(|_| lock(entrances)[stage].choose(dice).copied()).collect();
        self.school.find_indices(&drawn, &mut self.indices);
        let safest = drawn.into_iter().zip(&self.indices).max_by_key(|(_, indices)| entries.estimate(indices));
        match safest {
            Some((board, _)) if !dice.random_bool(lesson.tidy_share) => board,
            _ => tidy_entrance(stage as u32),
        }
    }

    /// Keeps the latest, in the place of one that the board itself picks.
    fn keep_entrance(&self, stage: u32, afterstate: u64) {
        let mut entrances = lock(&self.school.entrances);
        let Some(kept) = entrances.get_mut(stage as usize) else { return };
        match kept.get_mut(scramble(afterstate) as usize % ENTRANCES_PER_STAGE) {
            Some(place) => *place = afterstate,
            None => kept.push(afterstate),
        }
    }
}

impl Estimator for RiskLearner<'_> {
    const COUNTS_MERGES: bool = false;

    fn start(&mut self, lane: usize, starts: &StartDeck, dice: &mut Dice) -> u64 {
        let (_, all_practice) = self.timetable[self.timetable.len() - 1];
        let draw = dice.random_range(0.0..all_practice);
        let (stage, _) = self.timetable[self.timetable.partition_point(|&(_, so_far)| so_far <= draw)];
        self.lanes[lane].stage = stage as u32;
        if stage == 0 {
            return pack(&starts.draw(dice));
        }
        let game = self.school.game;
        OpenCells::new(game.options().open_cells()).spawn(game, self.entrance(stage, dice), dice)
    }

    #[inline(always)]
    fn estimate_all(&mut self, afterstates: &[u64], estimates: &mut Vec<i32>) {
        self.school.find_indices(afterstates, &mut self.indices);
        for indices in &self.indices {
            estimates.push(self.school.entries.estimate(indices));
        }
    }

    /// At the end of its stage, a game is worth what the network says of the next. So that counts what it leaves.
    #[inline(always)]
    fn moved(&mut self, lane: usize, step: Option<MoveMade>) {
        let risk = step.map_or(1.0, |step| risk_of(step.estimate));
        let stage = self.lanes[lane].stage;
        let entered = step.filter(|step| stage_of(Advance::from(step.afterstate).sum) > stage);
        if let Some(step) = entered {
            self.keep_entrance(stage + 1, step.afterstate);
        }
        let StageInPlay { is_over, recent, .. } = &mut self.lanes[lane];
        *is_over = step.is_none() || entered.is_some();

        let mut target = risk;
        for (age, &(afterstate, guess)) in (1..).zip(recent.iter().rev()) {
            target *= 1.0 - self.school.lesson.discount;
            if *is_over || age == HORIZON {
                self.due.push(afterstate);
                self.targets.push(target);
            }
            target = (guess + target) / 2.0;
        }
        match step.filter(|_| !*is_over) {
            Some(step) => {
                if recent.len() == HORIZON {
                    recent.remove(0);
                }
                recent.push((step.afterstate, risk));
            }
            None => recent.clear(),
        }
    }

    fn has_seen_enough(&self, lane: usize) -> bool {
        self.lanes[lane].is_over
    }

    #[inline(always)]
    fn turn_ended(&mut self) {
        let entries = self.school.entries;
        self.school.find_indices(&self.due, &mut self.indices);
        self.due.clear();
        for indices in &self.indices {
            for index in indices.0 {
                prefetch(&entries.squares, index as usize);
            }
        }
        let rate = self.school.lesson.rate * LOG_ODDS_UNITS / FEATURES as f32;
        for (indices, target) in self.indices.iter().zip(self.targets.drain(..)) {
            let risk = risk_of(entries.estimate(indices));
            let deviation = (risk * (1.0 - risk) + LEAST_VARIANCE).sqrt();
            let error = ((risk - target) / deviation).clamp(-GREATEST_ERROR, GREATEST_ERROR);
            let mut squares = [0.0; FEATURES];
            for (square, index) in squares.iter_mut().zip(indices.0) {
                let stored = &entries.squares[index as usize];
                *square = f32::from_bits(stored.load(Relaxed) as u32) + error * error;
                stored.store(square.to_bits() as i32, Relaxed);
            }
            let mut changes = [0.0; FEATURES];
            for (change, square) in changes.iter_mut().zip(squares) {
                *change = rate * error / (1.0 + square).sqrt();
            }
            for (change, index) in changes.into_iter().zip(indices.0) {
                super::learner::add(&entries.weights[index as usize], change as i32);
            }
        }
    }
}
