//! The ways to look at a board, and its split into a skeleton and big tiles.
//!
//! Moves that the game's symmetries turn into each other are one **course**, and an afterstate is stored as seen along
//! the course that made it. A **view** is a course and a symmetry: an order in which to list the open cells. The first
//! view is the **frame**, in which positions are worked.
//!
//! A symmetry may keep a course and only reverse the order of its lines. Of the two images, the *upright* one is stored.

use super::multiset::{self, Kind, LEAST_BIG_EXPONENT, Multiset};
use super::skeleton::{KEPT, Reordering, SLOT, Skeleton, Slid};
use crate::rules::game::{Board, Game, LARGE, MAX_CELLS, MAX_EXPONENT, Mask, Move, has_cell, tile_of};
use std::ops::{Range, RangeInclusive};

/// The least exponent of a big tile can be any of these.
pub const THRESHOLDS: RangeInclusive<u8> = LEAST_BIG_EXPONENT..=6;

/// A game has at most eight symmetries, and the more it has, the fewer courses.
pub const MAX_VIEWS: usize = 8;

pub struct Course {
    /// The places of each line.
    pub lines: Vec<Range<usize>>,
    /// The cell at each place.
    pub cells: Vec<u8>,
    /// The symmetry that reverses the order of the lines, if the game has it.
    flip: Option<Reordering>,
}

impl Course {
    fn new(game: &Game, direction: Move) -> Self {
        let mut course = Self { lines: Vec::new(), cells: Vec::new(), flip: None };
        for line in game.lines(direction) {
            course.lines.push(course.cells.len()..course.cells.len() + line.len());
            course.cells.extend(line);
        }
        let flip = game.symmetries()[1..].iter().find(|symmetry| symmetry.apply_to_move(direction) == direction);
        let flipped = |symmetry: &crate::rules::game::Symmetry| -> Vec<u8> {
            course.cells.iter().map(|&cell| symmetry.source(cell.into()) as u8).collect()
        };
        course.flip = flip.map(|symmetry| reordering(&course.cells, &flipped(symmetry)));
        course
    }

    pub fn has_flip(&self) -> bool {
        self.flip.is_some()
    }

    /// It depends only on what no merge of big tiles changes, so every outcome of a slide is upright in the same view.
    /// In a tie both images are.
    pub fn is_upright(&self, skeleton: Skeleton) -> bool {
        let rest = skeleton.without_slots(&self.lines);
        self.flip.is_none_or(|flip| rest >= rest.reordered(&flip))
    }

    /// Whether no line has a gap before a tile.
    pub fn is_packed(&self, skeleton: Skeleton) -> bool {
        let follows_tile = |place: usize| skeleton.at(place) == 0 || skeleton.at(place - 1) != 0;
        self.lines.iter().all(|line| line.clone().skip(1).all(follows_tile))
    }
}

/// What turns a skeleton that lists the cells `from` into one that lists the cells `to`.
fn reordering(from: &[u8], to: &[u8]) -> Reordering {
    let source = |place: usize| to.get(place).and_then(|cell| from.iter().position(|known| known == cell));
    std::array::from_fn(|place| source(place).unwrap_or(place) as u8)
}

pub struct View {
    pub course: usize,
    /// The move that slides along it.
    direction: Move,
    /// The cell at each place.
    pub cells: Vec<u8>,
    pub from_frame: Reordering,
    pub to_frame: Reordering,
}

/// For each slot in the frame, its number in a view.
pub type SlotOrder = [u8; MAX_CELLS];

pub const IN_ORDER: SlotOrder = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

impl View {
    pub fn slot_order(&self, slots: Skeleton) -> SlotOrder {
        let viewed = slots.reordered(&self.from_frame);
        let mut order = IN_ORDER;
        for (slot, place) in slots.places_of(SLOT, MAX_CELLS).enumerate() {
            order[slot] = viewed.places_of(SLOT, self.to_frame[place].into()).count() as u8;
        }
        order
    }
}

/// For each slot in a view, its number in the frame.
pub fn inverse(order: &SlotOrder) -> SlotOrder {
    let mut inverse = IN_ORDER;
    for (slot, &viewed) in (0..).zip(order) {
        inverse[usize::from(viewed)] = slot;
    }
    inverse
}

/// A board as one view sees it.
pub struct Split {
    pub skeleton: Skeleton,
    /// The tile in each slot.
    pub order: Vec<Kind>,
}

pub struct Geometry {
    pub game: Game,
    /// The least exponent of a big tile.
    pub threshold: u8,
    pub courses: Vec<Course>,
    /// Those of the first course come first: they are the images of the frame.
    pub views: Vec<View>,
    /// The large tiles that stay in the skeleton.
    pub kept_tiles: usize,
}

impl Geometry {
    /// `None` for a threshold that is out of range.
    pub fn new(game: &Game, threshold: u8) -> Option<Self> {
        let mut courses: Vec<Course> = Vec::new();
        let mut views: Vec<View> = Vec::new();
        for direction in Move::ALL {
            if views.iter().any(|view| view.direction == direction) {
                continue;
            }
            courses.push(Course::new(game, direction));
            let course = courses.len() - 1;
            for symmetry in game.symmetries() {
                let cells: Vec<u8> =
                    courses[course].cells.iter().map(|&cell| symmetry.source(cell.into()) as u8).collect();
                let turned = Move::ALL.into_iter().find(|&original| symmetry.apply_to_move(original) == direction)?;
                let from_frame = reordering(&courses[0].cells, &cells);
                let to_frame = reordering(&cells, &courses[0].cells);
                views.push(View { course, direction: turned, cells, from_frame, to_frame });
            }
        }
        debug_assert!(views.len() <= MAX_VIEWS);
        let kept_tiles = if game.options().keep.is_empty() { 0 } else { game.options().large_count() };
        THRESHOLDS.contains(&threshold).then(|| Self { game: game.clone(), threshold, courses, views, kept_tiles })
    }

    pub fn course_cells(&self) -> Vec<Vec<u8>> {
        self.courses.iter().map(|course| course.cells.clone()).collect()
    }

    /// The number of open cells.
    pub fn places(&self) -> usize {
        self.courses[0].cells.len()
    }

    /// The most tiles that a position holds. An afterstate holds fewer.
    pub fn room(&self) -> usize {
        self.game.options().budget.map_or(self.places(), |budget| budget.min(self.places()))
    }

    /// The views that are images of the frame, with their numbers.
    pub fn images(&self) -> impl Iterator<Item = (usize, &View)> {
        self.views.iter().enumerate().filter(|(_, view)| view.course == 0)
    }

    pub fn slot_orders(&self, slots: Skeleton) -> [SlotOrder; MAX_VIEWS] {
        std::array::from_fn(|view| self.views.get(view).map_or(IN_ORDER, |view| view.slot_order(slots)))
    }

    /// Slides a skeleton in the frame, with no big tiles merging. Gives the number of the view in which the result is
    /// upright, and the result there.
    pub fn slide(&self, position: Skeleton, direction: Move) -> (usize, Slid) {
        let along = self.views.iter().enumerate().filter(|(_, view)| view.direction == direction);
        for (number, view) in along {
            let slid = self.slide_in(view, position);
            if self.courses[view.course].is_upright(slid.skeleton) {
                return (number, slid);
            }
        }
        unreachable!("a skeleton or its flipped image is upright")
    }

    /// Slides a skeleton in the frame along one view.
    pub fn slide_in(&self, view: &View, position: Skeleton) -> Slid {
        position.reordered(&view.from_frame).slide(&self.courses[view.course].lines, self.threshold)
    }

    /// `None` if the board has a tile on a wall, or one above the greatest.
    pub fn split(&self, board: &Board, view: &View) -> Option<Split> {
        if board.occupied() & self.game.options().walls != 0 {
            return None;
        }
        let mut split = Split { skeleton: Skeleton(0), order: Vec::with_capacity(MAX_CELLS) };
        for (place, &cell) in view.cells.iter().enumerate() {
            let nibble = match board.cells[usize::from(cell)] {
                LARGE if self.kept_tiles > 0 => KEPT,
                small if small < self.threshold => small,
                big if big <= MAX_EXPONENT || big == LARGE => {
                    split.order.push(multiset::kind_of(big));
                    SLOT
                }
                _ => return None,
            };
            split.skeleton = split.skeleton.with(place, nibble);
        }
        Some(split)
    }

    /// The inverse of [`Self::split`], for a course's own view. `None` unless there is a tile for each slot.
    pub fn join(&self, course: usize, skeleton: Skeleton, order: &[Kind]) -> Option<Board> {
        let mut board = Board::empty(self.game.size());
        let mut big_tiles = order.iter();
        for (place, &cell) in self.courses[course].cells.iter().enumerate() {
            board.cells[usize::from(cell)] = match skeleton.at(place) {
                SLOT => multiset::exponent_of(*big_tiles.next()?),
                KEPT => LARGE,
                small => small,
            };
        }
        big_tiles.next().is_none().then_some(board)
    }

    /// Whether an afterstate with this tile sum could have these big tiles. A file may claim any.
    pub fn could_hold(&self, tiles: Multiset, sum: u32) -> bool {
        let most_small_sum = MAX_CELLS as u32 * tile_of(self.threshold - 1);
        let small_sum = sum.checked_sub(tiles.tile_sum());
        tiles.len() < self.room() && small_sum.is_some_and(|small_sum| small_sum <= most_small_sum)
    }

    /// Whether an afterstate with this skeleton keeps to the tile budget and the formation.
    pub fn allows(&self, course: usize, skeleton: Skeleton) -> bool {
        let tiles = self.places() - skeleton.places_of(0, self.places()).count();
        let kept: Mask =
            skeleton.places_of(KEPT, self.places()).map(|place| 1 << self.courses[course].cells[place]).sum();
        let keep = &self.game.options().keep;
        tiles < self.room() && (keep.is_empty() || keep.iter().any(|mask| mask & !kept == 0))
    }

    /// Whether every board with these big tiles is won. Such boards are not stored.
    pub fn is_won(&self, tiles: Multiset) -> bool {
        let options = self.game.options();
        options.goal_cells.is_none() && options.goal.is_some_and(|goal| tiles.kinds_from(goal).next().is_some())
    }

    /// The slots of a skeleton in the frame on which the goal tile counts.
    pub fn goal_slots(&self, skeleton: Skeleton) -> Vec<u8> {
        let goal_cells = self.game.options().goal_cells.unwrap_or(0);
        let slots = (0..).zip(skeleton.places_of(SLOT, self.places()));
        slots
            .filter(|&(_, place)| has_cell(goal_cells, self.courses[0].cells[place].into()))
            .map(|(slot, _)| slot)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_square_has_one_course_and_a_rectangle_two() {
        for (size, courses) in [("3x3", 1), ("3x4", 2)] {
            let geometry = Geometry::new(&Game::plain(size.parse().unwrap()), 4).unwrap();
            assert_eq!((geometry.courses.len(), geometry.views.len()), (courses, 8));
        }
    }

    #[test]
    fn a_split_board_joins_up_again() {
        let geometry = Geometry::new(&Game::plain("2x3".parse().unwrap()), 4).unwrap();
        let board: Board = "64 2 . / 8 16 4".parse().unwrap();
        let split = geometry.split(&board, &geometry.views[0]).unwrap();
        assert_eq!((split.skeleton, &split.order[..]), (Skeleton(0x2f301f), &[3, 1][..]));
        assert_eq!(geometry.join(0, split.skeleton, &split.order), Some(board));
    }
}
