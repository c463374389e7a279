//! Values of boards that a table lacks: play is followed, the likeliest lines first, until it rejoins the table.
//!
//! The tile sum only grows, so the afterstates expanded can be valued from the greatest sum down. A whole table gives
//! an exact value or none. A thin one gives bounds if the effort runs out: a line that is left open may be worth
//! nothing, or all that the rules allow. An afterstate below a floor is not searched.

use super::Question;
use crate::error::Result;
use crate::game::{Board, Game};
use crate::store::{FLOAT_NOISE, Interval, Lookup, MoveIntervals, Table};
use rustc_hash::FxHashMap;
use std::{cmp::Reverse, collections::BinaryHeap, convert::Infallible};

/// The limits in a whole table: a few seconds' work, and about 100 MB.
const MAX_MOVES: usize = 12_000_000;
const MAX_AFTERSTATES: usize = 1_500_000;

/// Beside a move that a played table has, one that it lacks is seldom the best, so its lines count for this much.
fn tune(name: &str, d: f64) -> f64 {
    std::env::var(name).map_or(d, |v| v.parse().unwrap())
}
static BESIDE_STORED: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| tune("BESIDE", 0.1));
static PARENT: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| tune("PARENT", 1.0));

#[derive(Clone, Copy)]
struct Node {
    interval: Interval,
    /// False if the table, or a win, gave the interval.
    is_searched: bool,
}

pub struct Search<'a> {
    table: &'a dyn Table,
    game: &'a Game,
    question: Question<'a>,
    /// The canonical afterstates met.
    nodes: FxHashMap<Board, Node>,
    /// Those that are neither stored nor expanded, each after the bits of its weight, which sort as the weights do.
    waiting: BinaryHeap<(u32, Board)>,
    moves_made: usize,
}

impl<'a> Search<'a> {
    pub fn new(table: &'a dyn Table, question: Question<'a>) -> Self {
        Self {
            table,
            game: table.game(),
            question,
            nodes: FxHashMap::default(),
            waiting: BinaryHeap::new(),
            moves_made: 0,
        }
    }

    /// `None` if the search was ended, or grew too large for a whole table.
    pub fn moves(mut self, position: &Board) -> Result<Option<MoveIntervals>> {
        for (_, slide) in self.game.slides(position) {
            self.meet(&slide.afterstate, 1.0)?;
        }
        let parent = if self.table.is_whole() || self.waiting.is_empty() || *PARENT == 0.0 {
            None
        } else {
            self.stored_parent(position)?
        };
        if let Some((afterstate, _)) = parent {
            self.expand(&afterstate, *PARENT)?;
        }
        if !self.run()? {
            return Ok(None);
        }
        let Ok(mut moves) =
            MoveIntervals::of(self.game, position, |afterstate| Ok::<_, Infallible>(self.true_interval(afterstate)));
        if let Some((afterstate, value)) = parent {
            let most = self.most_left_by(&afterstate, value, position);
            for interval in moves.0.iter_mut().flatten().filter(|interval| interval.settled().is_none()) {
                interval.upper = interval.upper.min(most);
            }
        }
        Ok(Some(moves))
    }

    /// `None` if the search was ended, or grew too large for a whole table.
    pub fn afterstate(mut self, afterstate: &Board) -> Result<Option<Interval>> {
        self.meet(afterstate, 1.0)?;
        Ok(self.run()?.then(|| self.true_interval(afterstate)))
    }

    /// Values every afterstate met so far, as far as the effort allows. Returns false if there is no answer.
    fn run(&mut self) -> Result<bool> {
        let is_whole = self.table.is_whole();
        let mut expanded = Vec::new();
        while let Some((weight, afterstate)) = self.waiting.pop() {
            let is_too_large = self.moves_made > MAX_MOVES || self.nodes.len() > MAX_AFTERSTATES;
            if !is_whole && (is_too_large || expanded.len() >= self.question.effort) {
                break;
            }
            if is_too_large || (self.question.is_over)() {
                return Ok(false);
            }
            self.expand(&afterstate, f32::from_bits(weight).into())?;
            expanded.push(afterstate);
        }
        expanded.sort_by_cached_key(|afterstate| Reverse(afterstate.tile_sum()));
        for afterstate in expanded {
            let interval = self.expected(&afterstate);
            self.nodes.insert(afterstate, Node { interval, is_searched: true });
        }
        Ok(true)
    }

    /// Meets the afterstates one turn on. A weight is a guess at how much a line matters to the answer.
    fn expand(&mut self, afterstate: &Board, weight: f64) -> Result<()> {
        let game = self.game;
        for (position, chance) in game.spawns(afterstate) {
            let mut unknown = Vec::new();
            let mut has_stored_move = false;
            for (_, slide) in game.slides(&position) {
                let next = game.canonical(&slide.afterstate);
                let is_new = self.look_up(&next)?;
                let is_searched = self.nodes[&next].is_searched;
                has_stored_move |= !is_searched;
                unknown.extend((is_new && is_searched).then_some(next));
                self.moves_made += 1;
            }
            let share = if has_stored_move { *BESIDE_STORED } else { 1.0 } / unknown.len() as f64;
            for next in unknown {
                self.wait(next, weight * chance * share);
            }
        }
        Ok(())
    }

    fn meet(&mut self, afterstate: &Board, weight: f64) -> Result<()> {
        let afterstate = self.game.canonical(afterstate);
        if self.look_up(&afterstate)? && self.nodes[&afterstate].is_searched {
            self.wait(afterstate, weight);
        }
        Ok(())
    }

    fn wait(&mut self, afterstate: Board, weight: f64) {
        self.waiting.push(((weight as f32).to_bits(), afterstate));
    }

    /// Gives a canonical afterstate its node. Returns false if it had one.
    fn look_up(&mut self, afterstate: &Board) -> Result<bool> {
        if self.nodes.contains_key(afterstate) {
            return Ok(false);
        }
        let found = if self.game.is_won(afterstate) { Lookup::Exact(1.0) } else { self.table.lookup(afterstate)? };
        let node = match found.interval() {
            Some(interval) => Node { interval, is_searched: false },
            None => Node { interval: Interval::of_unknown(self.game, afterstate), is_searched: true },
        };
        self.nodes.insert(*afterstate, node);
        Ok(true)
    }

    fn node(&self, afterstate: &Board) -> Node {
        self.nodes[&self.game.canonical(afterstate)]
    }

    fn of_position(&self, position: &Board) -> Interval {
        let Ok(moves) = MoveIntervals::of(self.game, position, |next| Ok::<_, Infallible>(self.node(next).interval));
        moves.of_position(self.game, position)
    }

    fn expected(&self, afterstate: &Board) -> Interval {
        let Ok(interval) =
            Interval::expected(self.game, afterstate, |position| Ok::<_, Infallible>(self.of_position(position)));
        interval
    }

    /// The stored values that a search ends at were rounded, and so was the whole table's own value.
    fn slack(&self) -> f64 {
        2.0 * self.table.error_bound() + FLOAT_NOISE * self.table.start_value().max(1.0)
    }

    /// Bounds that hold both the true value and that of the whole table.
    fn true_interval(&self, afterstate: &Board) -> Interval {
        let Node { interval, is_searched } = self.node(afterstate);
        if !is_searched || interval.settled().is_some() {
            return interval;
        }
        let most = Interval::of_unknown(self.game, afterstate).upper;
        Interval { lower: (interval.lower - self.slack()).max(0.0), upper: (interval.upper + self.slack()).min(most) }
    }

    /// An afterstate that the position can follow, and its stored value.
    fn stored_parent(&self, position: &Board) -> Result<Option<(Board, f64)>> {
        for afterstate in self.game.before_spawn(position) {
            if let Lookup::Exact(value) = self.table.lookup(&afterstate)? {
                return Ok(Some((afterstate, value)));
            }
        }
        Ok(None)
    }

    /// A parent's value is the mean of its positions'. So this one can have no more than the others' lower bounds leave.
    fn most_left_by(&self, parent: &Board, value: f64, position: &Board) -> f64 {
        let class = self.game.canonical(position);
        let is_image = |(spawned, _): &(Board, f64)| self.game.canonical(spawned) == class;
        let chance: f64 = self.game.spawns(parent).filter(is_image).map(|(_, chance)| chance).sum();
        let unexplained = (value - self.expected(parent).lower).max(0.0) + self.slack();
        self.of_position(position).lower + unexplained / chance + self.slack()
    }
}
