//! Turns a search's path into a game that a person can play through.
//!
//! A path holds canonical afterstates, each of which may be turned another way. The game holds positions, turned so
//! that each follows from the one before, and it ends on the board as it was given.

use super::{Proof, Prover};
use crate::game::Board;

const SOUND: &str = "the search has taken this step";

/// One turn, played backward.
struct StepBack {
    position: Board,
    /// The position without its new tile.
    earlier: Board,
}

impl Prover {
    /// `path` leads from one of the position's `afterstates` back to an opening.
    pub(super) fn witness(&self, position: &Board, afterstates: &[Board], path: &[Board]) -> Proof {
        let is_first = |afterstate: &&Board| self.game.canonical(afterstate) == path[0];
        let mut afterstate = *afterstates.iter().find(is_first).expect(SOUND);
        let mut positions = vec![*position];
        for canonical in &path[1..] {
            let step = self.step_back(&afterstate, canonical).expect(SOUND);
            positions.push(step.position);
            afterstate = step.earlier;
        }
        positions.push(self.start_before(&afterstate).expect(SOUND));
        positions.reverse();
        Proof::reachable(positions)
    }

    /// The first way back from an afterstate to an image of `canonical`.
    fn step_back(&self, afterstate: &Board, canonical: &Board) -> Option<StepBack> {
        let mut step = None;
        for undoing in self.undoings(afterstate).iter().filter(|undoing| undoing.sum == canonical.tile_sum()) {
            self.realize(afterstate, undoing, |position, earlier| {
                if step.is_none() && self.game.canonical(&earlier) == *canonical {
                    step = Some(StepBack { position, earlier });
                }
            });
            if step.is_some() {
                break;
            }
        }
        step
    }

    /// A first position that slides to this opening.
    fn start_before(&self, opening: &Board) -> Option<Board> {
        let start = self.openings.get(&self.game.canonical(opening))?;
        let slides_there = |image: &Board| self.game.slides(image).any(|(_, slide)| slide.afterstate == *opening);
        self.game.images(start).into_iter().find(slides_there)
    }
}
