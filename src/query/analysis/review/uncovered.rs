//! The stretches of a game that no table covers: why not, and which table would.

use super::{Reviewed, reviewed::MoveCounts};
use crate::query::database::{Databases, Misfit};
use crate::rules::game::{Board, Game, GameOptions, Size, cells_of, formation, tile_of};
use crate::rules::notation::replay::Turn;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use std::{collections::BTreeMap, ops::RangeInclusive};

/// The goals that players build tables for.
const GOALS: RangeInclusive<u32> = 32..=2048;
/// Larger tables take days, or more disk than a desktop has.
const MOST_POSITIONS: f64 = 1e11;
/// The most tables that are named for one stretch.
const SUGGESTIONS: usize = 3;
/// A board of up to this many cells is solved whole in minutes.
const SOLVABLE_CELLS: usize = 10;

#[derive(Serialize, JsonSchema)]
pub struct UncoveredStretch {
    /// The numbers of its first move and its last.
    pub first: usize,
    pub last: usize,
    /// Why most of its moves are not covered.
    pub reason: String,
    /// Of its moves that a network or a depth value grades, the share that seem best. Null if there is none.
    pub estimated_accuracy: Option<f64>,
    /// The tables that would cover the most of it, the best first.
    pub would_cover: Vec<Suggestion>,
}

#[derive(Serialize, JsonSchema)]
pub struct Suggestion {
    /// The arguments of `solve` that give its game.
    pub game: String,
    /// The command that builds it.
    pub command: String,
    /// The moves that its rules fit. A few of them may be positions that its games never reach.
    pub moves: usize,
}

pub fn stretches(databases: Databases, turns: &[Turn], reviewed: &[Option<Reviewed>]) -> Vec<UncoveredStretch> {
    let is_covered = |&index: &usize| reviewed[index].as_ref().is_some_and(|reviewed| reviewed.value_kind.is_exact());
    let uncovered: Vec<usize> = (0..turns.len()).filter(|index| !is_covered(index)).collect();
    let candidates = Candidates::default();
    let stretch = |indices: &[usize]| {
        let positions = indices.par_iter().map(|&index| &turns[index].position);
        let reasons: Vec<String> = positions.clone().map(|position| reason(databases, position)).collect();
        let games: Vec<String> = positions.filter_map(|position| candidates.fitting(databases, position)).collect();
        let suggestion = |(game, moves)| Suggestion { command: format!("tb2048 solve {game}"), game, moves };
        UncoveredStretch {
            first: indices[0] + 1,
            last: indices[indices.len() - 1] + 1,
            reason: by_frequency(reasons).swap_remove(0).0,
            estimated_accuracy: MoveCounts::of(indices.iter().filter_map(|&index| reviewed[index].as_ref())).accuracy(),
            would_cover: by_frequency(games).into_iter().take(SUGGESTIONS).map(suggestion).collect(),
        }
    };
    uncovered.chunk_by(|earlier, later| earlier + 1 == *later).map(stretch).collect()
}

fn by_frequency(texts: Vec<String>) -> Vec<(String, usize)> {
    let mut counts = BTreeMap::new();
    texts.into_iter().for_each(|text| *counts.entry(text).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts
}

/// That of the database that comes nearest to covering a position. A solution comes before any catalog.
fn reason(databases: Databases, position: &Board) -> String {
    let sized = databases.all.iter().filter(|database| database.game().size() == position.size());
    let misfits = sized.map(|database| (Misfit::of(database.game(), position), database));
    let Some((misfit, database)) =
        misfits.max_by_key(|(misfit, database)| (database.table().is_some(), misfit.is_none(), *misfit))
    else {
        return "there is no table of this size".into();
    };
    let name = database.name();
    match misfit {
        Some(misfit) => misfit.explain(database),
        None if database.table().is_none() => format!("{name} has no solution"),
        None => format!("no game of {name} reaches these positions, and a short search does not rejoin it"),
    }
}

/// Each formation at each goal, the cheapest to solve first.
struct Candidates(Vec<(&'static str, GameOptions, Vec<Game>)>);

impl Default for Candidates {
    fn default() -> Self {
        let goals = (GOALS.start().ilog2()..=GOALS.end().ilog2()).map(|exponent| 1 << exponent);
        let at_each_goal = |name: &'static str| {
            let options = formation::named(name).expect("every name has a formation");
            let games =
                goals.clone().filter_map(|goal| Game::new(GameOptions { goal: Some(goal), ..options.clone() }).ok());
            let games = games.collect();
            (name, options, games)
        };
        let mut all: Vec<_> = formation::NAMES.into_iter().map(at_each_goal).collect();
        all.sort_by_key(|(_, options, _)| (options.keep.is_empty(), std::cmp::Reverse(options.large_count())));
        Self(all)
    }
}

impl Candidates {
    /// The arguments of a game that fits a position, and that no database has.
    fn fitting(&self, databases: Databases, position: &Board) -> Option<String> {
        let is_new =
            |game: &Game| databases.all.iter().all(|database| database.game() != game || database.table().is_none());
        if position.size() != Size::STANDARD {
            let whole = Game::plain(position.size());
            return (position.size().cells() <= SOLVABLE_CELLS && is_new(&whole)).then(|| position.size().to_string());
        }
        let mut tiles: Vec<u32> = cells_of(position.occupied()).map(|cell| tile_of(position.cells[cell])).collect();
        tiles.sort_unstable_by(|one, other| other.cmp(one));
        // The tile to build is the one that can merge with the least of the large ones.
        self.0.iter().find_map(|(name, options, games)| {
            let goal = *tiles.get(options.large_count() - 1)?;
            let game = games.iter().find(|game| game.options().goal == Some(goal))?;
            let is_within_reach = game.estimated_positions() <= MOST_POSITIONS;
            (is_within_reach && is_new(game) && Misfit::of(game, position).is_none())
                .then(|| format!("{name} --goal {goal}"))
        })
    }
}
