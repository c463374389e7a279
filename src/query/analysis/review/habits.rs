//! The mistakes that recur over several games: of one sort, or on one position.

use super::moments::KINDS_IN_ORDER;
use crate::query::database::ValueKind;
use crate::rules::game::{Board, Game, Move};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// How many recurrences of each kind of value are listed.
const LISTED: usize = 5;

/// What a mistake does that the best move does not. The first that holds names it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Habit {
    MovesTopTile,
    MissesMerge,
    MergesEarly,
    WrongWay,
}

impl Habit {
    pub(super) fn of(game: &Game, position: &Board, played: Move, best: Move) -> Self {
        let [own, better] = [played, best].map(|direction| game.slide_freely(position, direction));
        let top = position.exponents().iter().copied().max().unwrap_or(0);
        let top_cells = |board: &Board| board.cells_where(|exponent| exponent >= top);
        let stays = |afterstate: &Board| top_cells(position) & !top_cells(afterstate) == 0;
        if stays(&better.afterstate) && !stays(&own.afterstate) {
            Self::MovesTopTile
        } else if own.score < better.score {
            Self::MissesMerge
        } else if own.score > better.score {
            Self::MergesEarly
        } else {
            Self::WrongWay
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::MovesTopTile => "moves the greatest tile, where the best move leaves it",
            Self::MissesMerge => "passes up a merge that the best move makes",
            Self::MergesEarly => "merges, where the best move waits",
            Self::WrongWay => "merges as much as the best move, and slides the wrong way",
        }
    }
}

/// A notable mistake of one game. The fields are those of a review's move.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Lapse {
    /// The name of the game's file.
    pub game: String,
    /// ROWSxCOLUMNS.
    pub size: String,
    pub number: usize,
    pub board: String,
    pub position: String,
    pub played: Move,
    pub habit: Habit,
    pub value_kind: ValueKind,
    pub database: String,
    /// The least that it lost.
    pub loss: f64,
}

impl Lapse {
    #[cfg(feature = "cli")]
    pub fn all_of<'a>(game: &'a str, review: &'a super::Review) -> impl Iterator<Item = Self> + 'a {
        review.moves.iter().filter(|reviewed| reviewed.notable).filter_map(|mistake| {
            Some(Self {
                game: game.into(),
                size: review.size.clone(),
                number: mistake.number,
                board: mistake.board.to_string(),
                position: mistake.position?.to_string(),
                played: mistake.played,
                habit: mistake.habit?,
                value_kind: mistake.value_kind,
                database: mistake.database.clone(),
                loss: mistake.loss_interval().lower,
            })
        })
    }
}

/// Two or more mistakes that are alike, and that one table or network grades.
#[derive(Serialize, JsonSchema)]
pub struct Recurrence {
    /// The habit of the worst, in words.
    pub words: &'static str,
    pub count: usize,
    /// The games that have one.
    pub games: usize,
    /// The least that they lost in all.
    pub loss: f64,
    pub worst: Lapse,
}

/// Each list comes by `value_kind`, and then with the costliest first.
#[derive(Serialize, JsonSchema)]
pub struct Recurring {
    pub habits: Vec<Recurrence>,
    pub positions: Vec<Recurrence>,
}

impl Recurring {
    pub fn among(lapses: &[Lapse]) -> Self {
        Self {
            habits: recurrences(lapses, |lapse| lapse.habit),
            positions: recurrences(lapses, |lapse| (&lapse.size, &lapse.position)),
        }
    }
}

fn recurrences<'a, K: Ord>(lapses: &'a [Lapse], key: impl Fn(&'a Lapse) -> K) -> Vec<Recurrence> {
    let mut listed = Vec::new();
    for kind in KINDS_IN_ORDER {
        let mut alike = BTreeMap::<_, Vec<&Lapse>>::new();
        for lapse in lapses.iter().filter(|lapse| lapse.value_kind == kind) {
            alike.entry((&lapse.database, key(lapse))).or_default().push(lapse);
        }
        let mut found: Vec<Recurrence> = alike.values().filter_map(|lapses| Recurrence::of(lapses)).collect();
        found.sort_by(|one, other| other.loss.total_cmp(&one.loss));
        listed.extend(found.into_iter().take(LISTED));
    }
    listed
}

impl Recurrence {
    /// `None` for a mistake that was made once.
    fn of(lapses: &[&Lapse]) -> Option<Self> {
        let worst = lapses.iter().max_by(|one, other| one.loss.total_cmp(&other.loss)).filter(|_| lapses.len() > 1)?;
        Some(Self {
            words: worst.habit.words(),
            count: lapses.len(),
            games: lapses.iter().map(|lapse| &lapse.game).collect::<BTreeSet<_>>().len(),
            loss: lapses.iter().map(|lapse| lapse.loss).sum(),
            worst: (*worst).clone(),
        })
    }
}
