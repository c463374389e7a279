//! A replay, move by move, against the databases that cover it. Where none does, a move gets a network's estimate, or
//! is left out.
//!
//! Exact figures and estimated ones are never added up, and points are never ranked against chances.

mod endgames;
mod habits;
mod moments;
mod reviewed;
mod uncovered;

pub use habits::{Lapse, Recurring};
pub use reviewed::Reviewed;
#[cfg(feature = "cli")]
pub use {
    endgames::{Endgame, EndgameOutcome},
    habits::Recurrence,
    uncovered::UncoveredStretch,
};

use crate::play::players::learned::Learned;
use crate::query::database::{Databases, Question, Reply, THIN_EFFORT, reader_for};
use crate::rules::game::{Board, Game, Size};
use crate::rules::notation::{
    BoardReader,
    replay::{self, Replay, Turn},
};
use crate::sys::error::{Adviser, Error, Result, ensure, invalid};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use std::{
    str::FromStr,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

/// Progress is told once in this many steps.
const STEPS_PER_REPORT: usize = 64;
/// The afterstates that the searches of one review may expand: about a second's work.
const SEARCH_STEPS: usize = 100_000;

/// The share of the best move's value that a move may lose, and not be shown as a mistake.
#[derive(Clone, Copy)]
pub struct Tolerance(f64);

impl Default for Tolerance {
    fn default() -> Self {
        Self(1e-4)
    }
}

impl FromStr for Tolerance {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (number, whole) = text.trim().strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
        let share = number.trim().parse::<f64>().ok().map(|number| number / whole);
        let share = share.filter(|share| (0.0..=1.0).contains(share));
        share.map(Self).ok_or_else(|| invalid!("the tolerance is `{text}`; write a share such as 0.001, or 0.1%"))
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Review {
    /// ROWSxCOLUMNS.
    pub size: String,
    /// The moves of the replay.
    pub length: usize,
    /// Each move that a database or the network covers.
    pub moves: Vec<Reviewed>,
    /// How many of those have only estimates.
    pub estimated: usize,
    /// Of the moves that a solution covers and settles, the share that are best. Null if there is none.
    pub accuracy: Option<f64>,
    /// How many of them are not.
    pub mistakes: usize,
    /// The same two for the moves that only a network or a depth value grades.
    pub estimated_accuracy: Option<f64>,
    pub estimated_mistakes: usize,
    /// How many moves may or may not be best: a thin table has only bounds for them, or they leave a formation.
    pub unsettled: usize,
    /// The few notable mistakes that decided the game. They come by `value_kind`, as in `worst`.
    pub moments: Vec<Reviewed>,
    /// The greatest mistakes of each `value_kind`, the worst first: chances, then scores, then estimates.
    pub worst: Vec<Reviewed>,
    /// The stretches of moves that one table covers.
    pub endgames: Vec<endgames::Endgame>,
    /// The stretches that no table covers. A network may have estimated their moves.
    pub uncovered: Vec<uncovered::UncoveredStretch>,
    /// The share of the best move's value above which a loss is `notable`.
    pub tolerance: f64,
    /// The position before each move, and then the last.
    pub boards: Vec<Board>,
    /// Where the file broke off, if it did.
    pub cut_short: Option<String>,
    /// The first step that the rules do not allow. The review ends before it.
    pub illegal: Option<String>,
    /// What else the file held, such as lines of words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl<'a> Databases<'a> {
    pub fn read_replay(
        &self,
        bytes: &[u8],
        name: &str,
        reader: BoardReader,
        estimator: Option<&Learned>,
    ) -> Result<Replay> {
        let mut games: Vec<&Game> = self.all.iter().map(|database| database.game()).collect();
        games.extend(estimator.map(|estimator| estimator.network.game()));
        // Those that every game of a size has. `None` if there is no such game.
        let common_walls = |size: Size| {
            let fitting = games.iter().filter(|game| game.size() == size);
            fitting.map(|game| game.options().walls).reduce(|common, walls| common & walls)
        };
        replay::read(bytes, name, &reader_for(reader, games.iter().map(|game| game.size())), &common_walls)
    }

    pub fn review(&self, replay: &Replay, reviewer: &Reviewer) -> Result<Review> {
        let size = replay.last.size();
        let estimator = reviewer.estimator.filter(|estimator| replay.suits(estimator.network.game()));
        ensure!(
            estimator.is_some() || self.all.iter().any(|database| replay.suits(database.game())),
            "the replay is of {}, and no database or network here is of such a game",
            replay.game_text()
        );
        let suited = self.with_four_chance(replay.mode.as_ref().map(|&(_, chance)| chance));
        let reviewer = Reviewer { estimator, ..*reviewer };
        let steps = AtomicUsize::new(0);
        // Each turn is looked up, and then judged.
        let count_step = || {
            let done = steps.fetch_add(1, Relaxed) + 1;
            let total = 2 * replay.turns.len();
            if done.is_multiple_of(STEPS_PER_REPORT) || done == total {
                (reviewer.progress)(done as u64 / 2, total as u64 / 2);
            }
        };
        let replies = suited.replies(&replay.turns, reviewer.question, &count_step)?;
        let turns = replay.turns.par_iter().zip(replies).enumerate();
        let reviewed = turns.map(|(index, (turn, reply))| Reviewed::of(index + 1, turn, reply, &reviewer));
        let all: Vec<Option<Reviewed>> = reviewed.inspect(|_| count_step()).collect::<Result<_>>()?;
        let uncovered = uncovered::stretches(suited, &replay.turns, &all);
        let moves: Vec<Reviewed> = all.into_iter().flatten().collect();

        let of_exactness = |is_exact| moves.iter().filter(move |reviewed| reviewed.value_kind.is_exact() == is_exact);
        let [exact, estimated] = [true, false].map(|is_exact| reviewed::MoveCounts::of(of_exactness(is_exact)));
        let endgames = endgames::split(&moves, replay);
        Ok(Review {
            size: size.to_string(),
            length: replay.turns.len(),
            estimated: moves.iter().filter(|reviewed| reviewed.is_estimate()).count(),
            accuracy: exact.accuracy(),
            mistakes: exact.mistakes,
            estimated_accuracy: estimated.accuracy(),
            estimated_mistakes: estimated.mistakes,
            unsettled: exact.unsettled,
            moments: moments::deciding(&moves, &endgames),
            worst: moments::worst(&moves),
            endgames,
            moves,
            uncovered,
            tolerance: reviewer.tolerance.0,
            boards: replay.turns.iter().map(|turn| turn.position).chain([replay.last]).collect(),
            cut_short: replay.cut_short.clone(),
            note: replay.note.clone(),
            illegal: replay.fault.as_ref().map(|fault| fault.explain(reviewer.adviser)),
        })
    }

    /// The answer for each turn. The positions that are not stored share a fixed amount of searching.
    fn replies(
        &self,
        turns: &[Turn],
        question: Question,
        count_step: &(dyn Fn() + Sync),
    ) -> Result<Vec<Option<Reply<'a>>>> {
        let stored = turns.par_iter().map(|turn| self.reply_for(&turn.position, Question::STORED_POSITION));
        let mut replies: Vec<Option<Reply>> = stored.inspect(|_| count_step()).collect::<Result<_>>()?;
        let needs_search = |(turn, reply): &(&Turn, &mut Option<Reply>)| {
            let Some(&(_, preferred)) = self.fitting(&turn.position).first() else { return false };
            reply.as_ref().is_none_or(|(database, answer)| {
                let is_exact = answer.valuation.is_exact() && answer.valuation.value_kind.is_exact();
                !is_exact || !std::ptr::eq(*database, preferred)
            })
        };
        let searched: Vec<_> = turns.iter().zip(&mut replies).filter(needs_search).collect();
        let allowed = (SEARCH_STEPS / searched.len().max(1)).max(THIN_EFFORT + 2);
        searched.into_par_iter().try_for_each(|(turn, reply)| {
            let steps = AtomicUsize::new(0);
            let is_over = || steps.fetch_add(1, Relaxed) >= allowed || (question.is_over)();
            *reply = self.reply_for(&turn.position, Question { is_over: &is_over, ..question })?.or(reply.take());
            Ok::<_, Error>(())
        })?;
        Ok(replies)
    }
}

/// How to review.
#[derive(Clone, Copy)]
pub struct Reviewer<'a> {
    pub question: Question<'a>,
    pub estimator: Option<&'a Learned>,
    pub tolerance: Tolerance,
    pub adviser: Adviser,
    /// Takes how far the review has come, and its length, in moves.
    pub progress: &'a (dyn Fn(u64, u64) + Sync),
}
