//! The guide's latest guesses. Neighbouring positions share a third of their afterstates, and each guess waits for memory.

use super::Guesser;
use crate::sys::math::scramble;

/// Few enough to stay in the second-level cache.
const SLOTS: usize = 1 << 13;
const MOST_GUESSES: usize = 1 << 16;

pub struct GuessMemo {
    /// That of the guide when it made the guesses.
    edition: u64,
    /// A board, and the place of its guess. An empty slot has the empty board, which is no afterstate.
    slots: Vec<(u64, usize)>,
    guesses: Vec<f32>,
    /// For one call: the boards that are new, and the place of every board's guess.
    asked: Vec<u64>,
    places: Vec<usize>,
}

impl GuessMemo {
    pub fn new() -> Self {
        Self { edition: 0, slots: vec![(0, 0); SLOTS], guesses: Vec::new(), asked: Vec::new(), places: Vec::new() }
    }

    /// Just what [`Guesser::guess`] gives, so it does not matter which thread remembers what.
    pub fn guess(
        &mut self,
        guide: &dyn Guesser,
        boards: impl ExactSizeIterator<Item = u64>,
    ) -> impl Iterator<Item = f32> {
        if self.edition != guide.edition() || self.guesses.len() > MOST_GUESSES {
            self.edition = guide.edition();
            self.slots.fill((0, 0));
            self.guesses.clear();
        }
        let known = self.guesses.len();
        self.asked.resize(boards.len(), 0);
        self.places.resize(boards.len(), 0);
        let mut new = 0;
        for (place, board) in self.places.iter_mut().zip(boards) {
            let slot = &mut self.slots[scramble(board) as usize % SLOTS];
            let is_new = slot.0 != board;
            *place = std::hint::select_unpredictable(is_new, known + new, slot.1);
            *slot = (board, *place);
            self.asked[new] = board;
            new += usize::from(is_new);
        }
        self.guesses.resize(known + new, 0.0);
        guide.guess(&self.asked[..new], &mut self.guesses[known..]);
        self.places.iter().map(|&place| self.guesses[place])
    }
}
