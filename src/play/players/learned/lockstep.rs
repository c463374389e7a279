//! Many games on one thread, a move of each at a time and with no search.
//!
//! One game must wait for each lookup before it can make its next move. Side by side, the games share the kernel's
//! vectors and their cache misses overlap. Each draws from its dice just as [`play_one`](crate::play::players::play_one) does.

use super::Learned;
use crate::play::ntuple::{MAX_TILE_SUM, Network, OpenCells, SearchRoom, UNITS_PER_POINT, pack};
use crate::play::players::{Ending, PlayOptions, play::check_games, play_one};
use crate::rules::game::{Board, Dice, Game, Horizon, StartDeck, seeded_dice};
use crate::rules::kernel::{Batch, Kernel};
use crate::sys::control::Job;
use crate::sys::error::Result;
use rand::RngExt;
use std::{
    hint::select_unpredictable,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

/// The games in play on a thread. With more, the entries that each keeps using fall out of the cache between its moves.
pub const LANES: usize = 16;

/// A move that was made. Its figures are in units.
#[derive(Clone, Copy, Default)]
pub struct MoveMade {
    pub afterstate: u64,
    pub reward: i32,
    pub estimate: i32,
}

/// Values the moves, and may learn from them.
pub trait Estimator {
    /// Whether a move's merges are added to its estimate.
    const COUNTS_MERGES: bool = true;

    /// The first position of a lane's next game.
    fn start(&mut self, _lane: usize, starts: &StartDeck, dice: &mut Dice) -> u64 {
        pack(&starts.draw(dice))
    }

    /// Appends an estimate for each packed afterstate.
    fn estimate_all(&mut self, afterstates: &[u64], estimates: &mut Vec<i32>);

    /// `None` is the end of that lane's game.
    fn moved(&mut self, _lane: usize, _step: Option<MoveMade>) {}

    /// Whether the move just made ends that lane's game early.
    fn has_seen_enough(&self, _lane: usize) -> bool {
        false
    }

    /// Every lane has had its turn.
    fn turn_ended(&mut self) {}
}

struct GameInPlay {
    number: u64,
    dice: Dice,
    score: u64,
    moves: u64,
}

pub struct Lockstep<'a> {
    pub kernel: &'a Kernel,
    pub starts: &'a StartDeck,
    pub seed: u64,
}

impl Lockstep<'_> {
    /// Plays on every thread, with an estimator each, until `next_number` gives no more games and all have ended.
    /// Gives each game's number and ending, in order.
    pub fn play<G: Estimator>(
        &self,
        new_estimator: impl Fn() -> G + Sync,
        next_number: &(dyn Fn() -> Option<u64> + Sync),
    ) -> Vec<(u64, Ending)> {
        let mut endings = rayon::broadcast(|_| self.play_here(&mut new_estimator(), next_number)).concat();
        endings.sort_by_key(|&(number, _)| number);
        endings
    }

    fn play_here<G: Estimator>(&self, estimator: &mut G, next_number: &dyn Fn() -> Option<u64>) -> Vec<(u64, Ending)> {
        let mut endings = Vec::new();
        let game = &self.kernel.game;
        let open_cells = OpenCells::new(game.options().open_cells());
        let mut batch = Batch::new();
        let mut estimates = Vec::new();
        // An idle lane has the empty board, which has no moves.
        let mut positions = [0; LANES];
        let mut lanes: [_; LANES] =
            std::array::from_fn(|lane| self.begin(next_number(), estimator, lane, &mut positions[lane]));

        self.kernel.isa.run(
            #[inline(always)]
            || {
                while lanes.iter().any(Option::is_some) {
                    self.kernel.slides(&positions, Horizon::Ahead, G::COUNTS_MERGES, &mut batch);
                    estimates.clear();
                    estimator.estimate_all(batch.targets(), &mut estimates);
                    for (index, edge) in self.best_edges::<G>(&batch, &estimates).into_iter().enumerate() {
                        let Some(lane) = &mut lanes[index] else { continue };
                        let position = &mut positions[index];
                        let step = batch.targets().get(edge).map(|&afterstate| {
                            let score = if G::COUNTS_MERGES { batch.score(batch.tags()[edge]) } else { 0 };
                            lane.score += u64::from(score);
                            lane.moves += 1;
                            // Any player is offered a seed with each move.
                            lane.dice.random::<u64>();
                            *position = open_cells.spawn(game, afterstate, &mut lane.dice);
                            MoveMade { afterstate, reward: score as i32 * UNITS_PER_POINT, estimate: estimates[edge] }
                        });
                        estimator.moved(index, step);
                        if step.is_none() || estimator.has_seen_enough(index) {
                            let last = self.kernel.layout.unpack(*position);
                            endings
                                .push((lane.number, Ending { position: last, score: lane.score, moves: lane.moves }));
                            lanes[index] = self.begin(next_number(), estimator, index, position);
                        }
                    }
                    estimator.turn_ended();
                }
            },
        );
        endings
    }

    fn begin(
        &self,
        number: Option<u64>,
        estimator: &mut impl Estimator,
        lane: usize,
        position: &mut u64,
    ) -> Option<GameInPlay> {
        *position = 0;
        let mut dice = seeded_dice(self.seed, number?);
        *position = estimator.start(lane, self.starts, &mut dice);
        Some(GameInPlay { number: number?, dice, score: 0, moves: 0 })
    }

    /// For each lane, the edge with the greatest score and estimate. It is past the last where there is no move.
    #[inline(always)]
    fn best_edges<G: Estimator>(&self, batch: &Batch, estimates: &[i32]) -> [usize; LANES] {
        let mut edges = [usize::MAX; LANES];
        let mut greatest = [i64::MIN; LANES];
        for (edge, (&tag, &estimate)) in batch.tags().iter().zip(estimates).enumerate() {
            let lane = Batch::lane(tag) % LANES;
            let score = if G::COUNTS_MERGES { batch.score(tag) } else { 0 };
            let value = i64::from(score) * i64::from(UNITS_PER_POINT) + i64::from(estimate);
            let mut is_better = value > greatest[lane];
            if value == greatest[lane] {
                is_better = self.is_less(batch.targets()[edge], batch.targets()[edges[lane]]);
            }
            edges[lane] = select_unpredictable(is_better, edge, edges[lane]);
            greatest[lane] = greatest[lane].max(value);
        }
        edges
    }

    #[cold]
    fn is_less(&self, afterstate: u64, other: u64) -> bool {
        let canonical = |packed| self.kernel.game.canonical(&self.kernel.layout.unpack(packed));
        canonical(afterstate) < canonical(other)
    }
}

impl Learned {
    /// How the games of [`play_all`](crate::play::players::play_all) end, found many times as fast. `None` if that is not possible.
    pub fn endings(&self, game: &Game, options: &PlayOptions, job: &Job) -> Result<Option<Vec<Ending>>> {
        let can_pack = |start: &Board| start.tile_sum() < MAX_TILE_SUM;
        if self.judge().is_some() || self.fixed_depth() > 1 || !game.options().given_starts().all(can_pack) {
            return Ok(None);
        }
        check_games(options.games)?;
        let starts = StartDeck::new(game);
        let games = Lockstep { kernel: self.network.kernel(), starts: &starts, seed: options.seed };
        let begun = AtomicU64::new(0);
        let next_number = || {
            let number = begun.fetch_add(1, Relaxed);
            job.progress("games", number.min(options.games), options.games);
            (number < options.games && !job.is_stopping()).then_some(number)
        };
        let numbered = games.play(|| Following { network: &self.network, room: SearchRoom::default() }, &next_number);
        job.check_stop()?;

        let mut endings = Vec::new();
        for (number, mut ending) in numbered {
            if ending.position.tile_sum() > MAX_TILE_SUM {
                (_, ending) = play_one(game, self, &starts, &mut seeded_dice(options.seed, number))?;
            }
            endings.push(ending);
        }
        Ok(Some(endings))
    }
}

struct Following<'a> {
    network: &'a Network,
    room: SearchRoom,
}

impl Estimator for Following<'_> {
    #[inline(always)]
    fn estimate_all(&mut self, afterstates: &[u64], estimates: &mut Vec<i32>) {
        self.network.estimate_all(afterstates, &mut self.room, estimates);
    }
}
