//! The network that guesses an afterstate's worth: the logistic function of a sum of weights.
//!
//! It learns from the solve's own estimates, one board at a time and on one thread, so its weights never depend on the
//! threads. No bound depends on it.

use super::{
    Entries,
    features::{FEATURES, GuideFeatures, WeightPlaces},
};
use crate::play::ntuple::{Network, points};
use crate::rules::kernel::{
    Kernel,
    machine::{Isa, prefetch, zeroed},
};
use crate::sys::math::{ln, logistic, scramble};

/// The boards whose weights are fetched together.
const BOARDS_AT_ONCE: usize = 16;

/// The size of each feature, whatever the table's. In a smaller one, untried boards share the weights of tried ones.
const BITS_PER_CELL: u32 = 2;
const FEWEST_BITS: u32 = 12;
const MOST_BITS: u32 = 20;

/// A weight that has had few lessons learns faster, by this much divided by their number.
const NOVELTY: f32 = 0.2;
const IMAGINED_LESSONS: f32 = 2.0;

/// An error is measured in standard deviations of a win or a loss, times this, so that long odds are learnt too.
const ERROR_GAIN: f32 = 2.8;
const LEAST_VARIANCE: f32 = 1e-3;
const GREATEST_ERROR: f32 = 8.0;

/// What has not been tried looks nearly won, so the guide's games try each way of arranging the tiles before they settle.
const UNTRIED_CHANCE_LOG_ODDS: f32 = 5.0;
/// A score's merges are added to each guess, so there hope would feed on itself.
const UNTRIED_SCORE_LOG_ODDS: f32 = -2.0;

/// In a game with a goal, the odds that a user's network gives are its score to this power.
const ODDS_POWER: f32 = 10.0;

/// Prime, and above any layer's width, so that its multiples visit every board once.
const STRIDE: u64 = 2_654_435_761;

/// What guesses the worth of afterstates that are not kept.
pub trait Guesser: Sync {
    /// Changes whenever the guesses do.
    fn edition(&self) -> u64;

    fn guess(&self, boards: &[u64], worths: &mut [f32]);

    /// The worth of an afterstate whose positions have this mean worth.
    fn one_move_earlier(&self, worth: f32) -> f32 {
        worth
    }
}

/// A user's network, to whose opinion the weights are added.
struct Opinion {
    network: Network,
    power: f32,
    /// The score that has even odds.
    par: f32,
}

pub struct Guide {
    features: GuideFeatures,
    opinion: Option<Opinion>,
    untried_log_odds: f32,
    isa: Isa,
    edition: u64,
    pub weights: Vec<f32>,
    /// How often each weight has learnt, as far as a byte counts.
    pub lessons: Vec<u8>,
}

impl Guide {
    fn bits_for(kernel: &Kernel) -> u32 {
        (BITS_PER_CELL * kernel.layout.varying_cells().count_ones()).clamp(FEWEST_BITS, MOST_BITS)
    }

    pub fn bytes_for(kernel: &Kernel) -> u64 {
        ((FEATURES * (size_of::<f32>() + size_of::<u8>())) << Self::bits_for(kernel)) as u64
    }

    /// `greatest` is the value whose worth is 1.
    pub fn new(kernel: &Kernel, leaves: Option<&Network>, greatest: f64) -> Self {
        let opinion = leaves.map(|network| {
            if !kernel.game.has_goal() {
                return Opinion { network: network.clone(), power: 1.0, par: greatest as f32 };
            }
            let (start, _) = kernel.game.first_positions()[0];
            Opinion { network: network.clone(), power: ODDS_POWER, par: network.estimate(&start) as f32 + 1.0 }
        });
        let features = GuideFeatures::new(kernel, Self::bits_for(kernel));
        let count = features.weight_count();
        let untried_log_odds = if kernel.game.has_goal() { UNTRIED_CHANCE_LOG_ODDS } else { UNTRIED_SCORE_LOG_ODDS };
        Self {
            features,
            opinion,
            untried_log_odds,
            isa: kernel.isa,
            edition: 0,
            weights: zeroed(count),
            lessons: zeroed(count),
        }
    }

    /// Sets the log odds of each board to what they are before any weight.
    fn start_log_odds(&self, boards: &[u64], log_odds: &mut [f32]) {
        let Some(Opinion { network, power, par }) = &self.opinion else { return log_odds.fill(self.untried_log_odds) };
        let mut estimates = Vec::with_capacity(boards.len());
        network.estimate_all(boards, &mut Default::default(), &mut estimates);
        for (log_odds, units) in log_odds.iter_mut().zip(estimates) {
            *log_odds = power * ln((points(units) as f32 + 1.0) / par);
        }
    }

    #[inline(always)]
    fn total(&self, places: &WeightPlaces) -> f32 {
        let weight = |feature: usize| self.weights[places.0[feature] as usize];
        let quarter = |first: usize| (weight(first) + weight(first + 1)) + (weight(first + 2) + weight(first + 3));
        (quarter(0) + quarter(4)) + (quarter(8) + quarter(12))
    }

    /// Learns `count` of a layer's estimates, in an order that the seed chooses. A step of those is `step_worth`.
    pub fn learn(&mut self, layer: &Entries, step_worth: f32, count: usize, rate: f32, seed: u64) {
        let width = layer.boards.len();
        if width == 0 {
            return;
        }
        self.edition += 1;
        let stride = (STRIDE % width as u64) as usize;
        let mut place = scramble(seed) as usize % width;
        let mut boards = [0; BOARDS_AT_ONCE];
        let mut targets = [0.0; BOARDS_AT_ONCE];
        for first in (0..count).step_by(BOARDS_AT_ONCE) {
            let length = BOARDS_AT_ONCE.min(count - first);
            for (board, target) in boards.iter_mut().zip(&mut targets).take(length) {
                *board = layer.boards[place];
                *target = layer.estimate(place) * step_worth;
                place = (place + stride) % width;
            }
            self.learn_some(&boards[..length], &targets, rate);
        }
    }

    fn learn_some(&mut self, boards: &[u64], targets: &[f32], rate: f32) {
        let mut log_odds = [0.0; BOARDS_AT_ONCE];
        self.start_log_odds(boards, &mut log_odds);
        self.isa.run(
            #[inline(always)]
            || {
                let mut all_places = [WeightPlaces::default(); BOARDS_AT_ONCE];
                for (places, &board) in all_places.iter_mut().zip(boards) {
                    *places = self.features.places(board);
                    for place in places.0 {
                        prefetch(&self.weights, place as usize);
                        prefetch(&self.lessons, place as usize);
                    }
                }
                for (index, places) in all_places[..boards.len()].iter().enumerate() {
                    let guess = logistic(log_odds[index] + self.total(places));
                    let deviation = (guess * (1.0 - guess) + LEAST_VARIANCE).sqrt();
                    let error =
                        (ERROR_GAIN * (targets[index] - guess) / deviation).clamp(-GREATEST_ERROR, GREATEST_ERROR);
                    for place in places.0 {
                        let lessons = &mut self.lessons[place as usize];
                        *lessons = lessons.saturating_add(1);
                        let novelty = NOVELTY / (f32::from(*lessons) + IMAGINED_LESSONS);
                        self.weights[place as usize] += error * (rate / FEATURES as f32 + novelty);
                    }
                }
            },
        );
    }
}

impl Guesser for Guide {
    fn edition(&self) -> u64 {
        self.edition
    }

    fn guess(&self, boards: &[u64], worths: &mut [f32]) {
        self.start_log_odds(boards, worths);
        self.isa.run(
            #[inline(always)]
            || {
                let mut all_places = [WeightPlaces::default(); BOARDS_AT_ONCE];
                for (boards, log_odds) in boards.chunks(BOARDS_AT_ONCE).zip(worths.chunks_mut(BOARDS_AT_ONCE)) {
                    for (places, &board) in all_places.iter_mut().zip(boards) {
                        *places = self.features.places(board);
                    }
                    for (log_odds, places) in log_odds.iter_mut().zip(&all_places) {
                        *log_odds += self.total(places);
                    }
                }
                worths.iter_mut().for_each(|worth| *worth = logistic(*worth));
            },
        );
    }
}
