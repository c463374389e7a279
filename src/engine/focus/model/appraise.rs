//! What the moves of some positions are proven to get, and what they are worth. Both steps of a round start here.

use super::{Guesser, LayerIndex, index::Known, memo::GuessMemo};
use crate::rules::game::{Board, Game};
use crate::rules::kernel::{BATCH, Batch, Kernel, Layout};
use crate::storage::{Interval, Precision, Scale};
use crate::sys::control::PerThread;

const MOST_MOVES: usize = 4 * BATCH;

/// A kept move is good enough, and the guide is not asked about the others, if it loses less than this many variances
/// of the worth that was expected. That spares most of the guide's work.
const CONTENT_WITHIN: f32 = 0.3;

/// The greatest of several rough guesses is too great, and in a game for score that error would add up move by move.
const SCORE_TRUST: f32 = 0.7;

/// A board is roomy if it has this many free cells, of which the goal's chain of tiles leaves this many over.
const ROOMY_CELLS: u32 = 12;
const ROOMY_SPARE_CELLS: u32 = 4;
/// On a roomy board, a guess loses this much divided by the goal, since a longer game leaves the table more often.
const ROOMY_DOUBT: f32 = 40.0;
const LEAST_ROOMY_TRUST: f32 = 0.9;

/// Where the moves into one layer get their bounds and worths.
#[derive(Clone, Copy)]
pub struct Knowledge<'a> {
    pub kept: &'a LayerIndex,
    pub guide: &'a dyn Guesser,
}

/// The moves of a batch of positions.
pub struct Appraisal {
    pub batch: Box<Batch>,
    /// For each edge of the batch, with the score of its merges.
    pub moves: Vec<Known>,
    /// For each position, the greatest of its moves' bounds and worths, or those of a win.
    pub lower: [u32; BATCH],
    pub worth: [f32; BATCH],
    /// The edges that the guide is asked about.
    unknown: Vec<usize>,
    memo: GuessMemo,
}

/// A game, as a focused solve counts its values.
pub struct Appraiser {
    pub kernel: Kernel,
    pub scale: Scale,
    /// The most that a start can be worth, whose worth is 1.
    pub greatest: f64,
    /// The worth of one step.
    pub step_worth: f32,
    /// The share of a guess that counts.
    trust: f32,
    pub(super) appraisals: PerThread<Appraisal>,
    pub(super) spawns: PerThread<Box<Batch>>,
}

/// The worth that is good enough, for a position that follows an afterstate with this worth.
#[inline(always)]
pub fn good_enough(expected: f32) -> f32 {
    expected - CONTENT_WITHIN * expected * (1.0 - expected)
}

/// Unlike `f32::max`, this is one instruction.
#[inline(always)]
fn greater(one: f32, other: f32) -> f32 {
    if one > other { one } else { other }
}

/// On a roomy board nearly every move wins, so play would spread over more boards than any table holds. A price on each
/// move that leaves the table teaches the guide to keep play together.
fn trust_in_guesses(game: &Game) -> f32 {
    let options = game.options();
    let free_cells = options.open_cells().count_ones() - options.large_count() as u32;
    match options.goal.or(options.goal_sum) {
        None => SCORE_TRUST,
        Some(goal) if free_cells >= ROOMY_CELLS.max(goal.ilog2() + ROOMY_SPARE_CELLS) => {
            (1.0 - ROOMY_DOUBT / goal as f32).max(LEAST_ROOMY_TRUST)
        }
        Some(_) => 1.0,
    }
}

impl Appraiser {
    pub fn new(game: &Game, precision: Precision) -> Self {
        let most = |start: &Board| Interval::of_unknown(game, start).upper;
        let given = game.options().given_starts().map(most).reduce(f64::max);
        let greatest = given.unwrap_or_else(|| most(&Board::empty(game.size()))).max(1.0);
        let scale = Scale::new(precision, greatest as u64, game.has_goal());
        let appraisal = || Appraisal {
            batch: Batch::new(),
            moves: vec![Known::default(); MOST_MOVES],
            lower: [0; BATCH],
            worth: [0.0; BATCH],
            unknown: vec![0; MOST_MOVES],
            memo: GuessMemo::new(),
        };
        Self {
            kernel: Self::kernel_for(game),
            scale,
            greatest,
            step_worth: (scale.step() / greatest) as f32,
            trust: trust_in_guesses(game),
            appraisals: PerThread::new(appraisal),
            spawns: PerThread::new(Batch::new),
        }
    }

    pub fn kernel_for(game: &Game) -> Kernel {
        Kernel::new(game, Layout::upright(game))
    }

    /// The steps of a certain win.
    pub(super) fn certainty(&self) -> u32 {
        (1.0 / self.scale.step()) as u32
    }

    #[inline(always)]
    pub(super) fn is_won(&self, afterstate: u64, sum: u32) -> bool {
        let game = &self.kernel.game;
        game.options().goal.is_some_and(|goal| sum >= goal) && game.is_won(&self.kernel.layout.unpack(afterstate))
    }

    /// What a move's merges add to its worth.
    #[inline(always)]
    pub(super) fn reward(&self, batch: &Batch, tag: u16) -> f32 {
        if self.scale.chance { 0.0 } else { batch.score(tag) as f32 / self.greatest as f32 }
    }

    /// Appraises up to [`BATCH`] positions with this tile sum. A move that is not kept proves nothing but its merges.
    /// The guide guesses its worth, unless a kept move of its position is worth `enough`.
    pub(super) fn appraise(
        &self,
        positions: &[u64],
        enough: &[f32; BATCH],
        sum: u32,
        Knowledge { kept, guide }: Knowledge,
        appraisal: &mut Appraisal,
    ) {
        let Appraisal { batch, moves, lower, worth, unknown, memo } = appraisal;
        self.kernel.slides(positions, self.kernel.game.options().horizon(sum), !self.scale.chance, batch);
        let (tags, afterstates) = (batch.tags(), batch.targets());
        let moves = &mut moves[..tags.len()];
        kept.look_up(afterstates, moves);
        if self.kernel.game.options().goal.is_some_and(|goal| sum >= goal) {
            for (known, &board) in moves.iter_mut().zip(afterstates) {
                if known.board == 0 && self.is_won(board, sum) {
                    *known = Known { board, lower: self.certainty(), worth: 1.0 };
                }
            }
        }
        if !self.scale.chance {
            let steps_per_point = 1.0 / self.scale.step();
            for (known, &tag) in moves.iter_mut().zip(tags) {
                known.lower += (f64::from(batch.score(tag)) * steps_per_point) as u32;
                known.worth += self.reward(batch, tag);
            }
        }

        lower.fill(0);
        worth.fill(0.0);
        for (known, &tag) in moves.iter().zip(tags) {
            let lane = Batch::lane(tag);
            lower[lane] = lower[lane].max(known.lower);
            worth[lane] = greater(worth[lane], known.worth);
        }
        for lane in batch.won_lanes() {
            lower[lane] = self.certainty();
            worth[lane] = 1.0;
        }

        let mut count = 0;
        for (edge, (known, &tag)) in moves.iter().zip(tags).enumerate() {
            let lane = Batch::lane(tag);
            unknown[count] = edge;
            count += usize::from((known.board == 0) & (worth[lane] < enough[lane]));
        }
        let guesses = memo.guess(guide, unknown[..count].iter().map(|&edge| afterstates[edge]));
        for (&edge, guess) in unknown[..count].iter().zip(guesses) {
            let lane = Batch::lane(tags[edge]);
            moves[edge].worth += self.trust * guess;
            worth[lane] = greater(worth[lane], moves[edge].worth);
        }
    }
}
