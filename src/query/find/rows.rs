//! From a symmetry class that passes to its rows.
//!
//! A row says what a query would, so a position is worth as much as its best move. Nothing is searched for: a value
//! that a thin table leaves out has the bounds of one lookup, and an unreachable board of an exact catalog has none.

use super::{Finder, Searched};
use crate::query::database::{self, Identity, QueryRow, Question, RawAnswer, RealBoard, Source, ValueKind, Verdict};
use crate::rules::game::{Board, MAX_SYMMETRIES, Move, Reachability, Symmetry, cells_of};
#[cfg(feature = "cli")]
use crate::rules::index::BoardId;
use crate::storage::{Interval, MoveIntervals, Scale, Side};
use crate::sys::error::Result;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

const MATCHES_PER_TASK: usize = 128;

/// A symmetry class, or a board by itself, that gives some rows.
#[derive(Clone, Copy)]
pub struct Match {
    pub(super) board: Board,
    is_alone: bool,
    /// A bit for each of the board's distinct images, in the order of their rows.
    chosen: u8,
    /// These two are known where the table gave them for nothing, or a test needed them.
    reachability: Option<Reachability>,
    pub(super) value: Option<f64>,
    /// The chance of each row, if the search follows best play.
    pub(super) visits: f64,
    /// What the search sorts by, if it does.
    pub(super) sort_key: f64,
}

impl Match {
    fn new(board: Board, is_alone: bool, chosen: u8) -> Self {
        Self { board, is_alone, chosen, reachability: None, value: None, visits: 0.0, sort_key: 0.0 }
    }

    pub fn row_count(&self) -> u64 {
        self.chosen.count_ones().into()
    }

    /// Each of its rows, as a match of its own.
    #[cfg(feature = "cli")]
    pub fn rows(&self) -> impl Iterator<Item = Self> {
        cells_of(self.chosen.into()).map(|image| Self { chosen: 1 << image, ..*self })
    }

    /// Only its first so many rows.
    pub(super) fn cut_to(mut self, rows: u64) -> Self {
        while self.row_count() > rows {
            self.chosen ^= 1 << self.chosen.ilog2();
        }
        self
    }

    pub(super) fn knowing(self, reachability: Reachability, value: Option<f64>) -> Self {
        Self { reachability: Some(reachability), value, ..self }
    }
}

#[derive(Clone, Copy)]
pub struct FoundRow {
    pub board: Board,
    /// The distinct images of the board, itself among them.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only exports show it"))]
    pub class_size: u8,
    pub found: RawAnswer,
    pub visits: Option<f64>,
    pub other_best: Option<Move>,
}

/// The fields of a query, and those that only a search has.
#[derive(Serialize, JsonSchema)]
pub struct ListedBoard {
    #[serde(flatten)]
    pub row: QueryRow,
    /// What the second best move is worth less than the best. Null without two legal moves, or with only bounds.
    pub gap: Option<f64>,
    /// If it is asked for, the chance that best play visits the board, or with `classes` any of its images.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visits: Option<f64>,
    /// With `differs_from`, the move of that table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_best: Option<Move>,
}

#[cfg(feature = "cli")]
impl FoundRow {
    pub fn id(&self) -> Option<BoardId> {
        BoardId::if_any(&self.board)
    }
}

/// A board's distinct images in the order of their rows, each with a symmetry that makes it.
struct RowImages<'a> {
    all: [(Board, &'a Symmetry); MAX_SYMMETRIES],
    count: usize,
}

impl<'a> Finder<'a> {
    fn images(&self, board: &Board) -> RowImages<'a> {
        let is_in_id_order = matches!(self.origin, Searched::Catalog(_));
        let mut images = RowImages { all: [(*board, &Symmetry::IDENTITY); MAX_SYMMETRIES], count: 0 };
        let mut keys = [(0, 0); MAX_SYMMETRIES];
        for symmetry in self.sieve.game.symmetries() {
            let image = symmetry.apply(board);
            let key = (if is_in_id_order { image.occupied() } else { 0 }, image.key());
            if let Err(place) = keys[..images.count].binary_search(&key) {
                keys.copy_within(place..images.count, place + 1);
                images.all.copy_within(place..images.count, place + 1);
                keys[place] = key;
                images.all[place] = (image, symmetry);
                images.count += 1;
            }
        }
        images
    }

    pub(super) fn match_alone(&self, board: Board) -> Option<Match> {
        self.sieve.admits_image(&board).then(|| Match::new(board, true, 1))
    }

    /// Knowing the size of the class can spare making its images.
    pub(super) fn match_images(&self, board: Board, class_size: Option<u8>) -> Option<Match> {
        let mut chosen = 0;
        if let Some(size) = class_size.filter(|_| self.sieve.admits_every_image()) {
            chosen = u8::MAX >> (MAX_SYMMETRIES as u8 - size);
        } else {
            let images = self.images(&board);
            for (place, (image, _)) in images.all[..images.count].iter().enumerate() {
                chosen |= u8::from(self.sieve.admits_image(image)) << place;
            }
        }
        (chosen != 0).then(|| Match::new(board, false, chosen))
    }

    /// Visits the board of each row, with the symmetry that leads there and the size of its class.
    pub(super) fn visit_boards(&self, found: &Match, mut visit: impl FnMut(Board, &Symmetry, u8)) {
        let images = self.images(&found.board);
        let class_size = images.count as u8;
        let alone = [(found.board, &Symmetry::IDENTITY)];
        let boards = if found.is_alone { &alone } else { &images.all[..images.count] };
        for (place, &(board, symmetry)) in boards.iter().enumerate() {
            if found.chosen >> place & 1 == 1 {
                visit(board, symmetry, class_size);
            }
        }
    }

    /// The match with only the rows that pass a test. `None` if none does.
    pub(super) fn keep_rows(
        &self,
        found: Match,
        mut passes: impl FnMut(&Board, &Symmetry) -> Result<bool>,
    ) -> Result<Option<Match>> {
        let mut results = Vec::new();
        self.visit_boards(&found, |board, symmetry, _| results.push(passes(&board, symmetry)));
        let mut chosen = 0;
        for (place, passed) in cells_of(found.chosen.into()).zip(results) {
            chosen |= u8::from(passed?) << place;
        }
        Ok((chosen != 0).then_some(Match { chosen, ..found }))
    }

    pub(super) fn class_size(&self, board: &Board) -> usize {
        self.images(board).count
    }

    pub(super) fn reachability_of(&self, found: &Match) -> Result<Reachability> {
        match (found.reachability, self.origin) {
            (Some(known), _) => Ok(known),
            (None, Searched::Solution(table, _)) if table.holds_only_reachable() => Ok(Reachability::Reachable),
            (None, Searched::Solution(table, Side::Afterstates)) => table.reachability(&found.board),
            (None, Searched::Solution(table, Side::Positions)) => table.reaches(&found.board),
            (None, Searched::Catalog(_)) => unreachable!("a catalog gives the reachability of all its matches"),
        }
    }

    /// The answer for a match's own board.
    pub(super) fn answer(&self, found: &Match) -> Result<RawAnswer> {
        let board = &found.board;
        let reachability = self.reachability_of(found)?;
        let game = self.sieve.game;
        let (table, side) = match self.origin {
            Searched::Solution(table, side) => (table, side),
            Searched::Catalog(catalog)
                if catalog.kind().depth.is_none() && reachability == Reachability::Unreachable =>
            {
                let scale = Scale { chance: game.has_goal(), ..Scale::UNROUNDED_SCORE };
                let kind = ValueKind::of(scale);
                let moves = MoveIntervals::default();
                return Ok(RawAnswer {
                    reachability,
                    source: Source::Catalog,
                    value: None,
                    moves,
                    estimates: None,
                    scale,
                    kind,
                    depth: None,
                    is_second_best: false,
                });
            }
            Searched::Catalog(_) => {
                return Ok(RawAnswer { reachability, ..database::find(self.database, board, Question::POSITION)? });
            }
        };
        if side == Side::Afterstates {
            let value = table.afterstate_interval(board)?;
            return Ok(RawAnswer::of_table(table, reachability, Source::Solution, value, MoveIntervals::default()));
        }
        let moves = table.move_intervals(board)?;
        Ok(RawAnswer::of_table(table, reachability, Source::Solution, moves.of_position(game, board), moves))
    }

    /// Works on every thread.
    pub fn rows(&self, matches: &[Match]) -> Result<Vec<FoundRow>> {
        let rows_of = |matches: &[Match]| {
            let mut rows = Vec::with_capacity(matches.iter().map(Match::row_count).sum::<u64>() as usize);
            for class in matches {
                let answer = self.answer(class)?;
                let visits = self.follows_play.then_some(class.visits);
                self.visit_boards(class, |board, symmetry, class_size| {
                    rows.push(FoundRow { board, class_size, found: answer.image(symmetry), visits, other_best: None });
                });
            }
            for row in &mut rows {
                row.other_best = self.differing_move(&row.board, &row.found)?;
            }
            Ok(rows)
        };
        let parts: Vec<Vec<FoundRow>> = matches.par_chunks(MATCHES_PER_TASK).map(rows_of).collect::<Result<_>>()?;
        Ok(parts.concat())
    }

    pub fn listed(&self, row: &FoundRow) -> ListedBoard {
        let FoundRow { board, found, visits, other_best, .. } = *row;
        let answer = found.answer(self.sieve.game, &RealBoard::as_given(&board));
        let row = QueryRow::new(Identity::new(&board, self.ranking()), Verdict::new(self.database, &board, answer));
        ListedBoard { row, gap: found.gap().and_then(Interval::settled), visits, other_best }
    }
}
