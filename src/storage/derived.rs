//! What follows for positions and moves from a table's afterstates, whatever its kind.

use super::{Interval, Lookup, MoveIntervals, MoveLookup, Table};
use crate::rules::game::{Board, Move, Moves, Reachability};
use crate::sys::error::{Advice, Error, Result};

impl dyn Table {
    /// Whether some game passes through an afterstate.
    pub fn reachability(&self, afterstate: &Board) -> Result<Reachability> {
        if let Some(is_reached) = self.is_reached(afterstate)? {
            return Ok((is_reached || self.game().is_start_afterstate(afterstate)).into());
        }
        Ok(match self.lookup(afterstate)? {
            Lookup::Absent => Reachability::Unreachable,
            found if found.interval().is_some() && self.holds_only_reachable() => Reachability::Reachable,
            _ if self.game().is_start_afterstate(afterstate) => Reachability::Reachable,
            _ => Reachability::Open,
        })
    }

    /// Whether some game passes through a position.
    pub fn reaches(&self, position: &Board) -> Result<Reachability> {
        let mut best = Reachability::Unreachable;
        for afterstate in self.game().before_spawn(position) {
            best = best.max(self.reachability(&afterstate)?);
            if best == Reachability::Reachable {
                return Ok(best);
            }
        }
        Ok(best.max(self.game().is_start(position).into()))
    }

    /// Each move's value, the score of its merges included.
    pub fn moves(&self, position: &Board) -> Result<MoveLookup> {
        let game = self.game();
        let mut moves = Moves::default();
        let mut below_floor = None;
        let slides = Move::ALL.map(|direction| game.slide(position, direction));
        let together = self.lookup_together(&slides);
        for (direction, slide) in Move::ALL.into_iter().zip(slides) {
            let Some(slide) = slide else { continue };
            let afterstate = slide.afterstate;
            let found = match together {
                Some(lookups) => lookups[direction as usize],
                None => self.lookup(&afterstate)?,
            };
            match found {
                Lookup::Exact(value) => moves[direction] = Some(game.reward(&slide) + value),
                found @ Lookup::AtMost(_) => below_floor = Some(MoveLookup::Missing { afterstate, found }),
                found => return Ok(MoveLookup::Missing { afterstate, found }),
            }
        }
        Ok(below_floor.unwrap_or(MoveLookup::Stored(moves)))
    }

    /// What one lookup says of an afterstate that play reaches.
    pub fn afterstate_interval(&self, afterstate: &Board) -> Result<Interval> {
        match self.lookup(afterstate)? {
            Lookup::Absent => Err(self.lacks(afterstate, Lookup::Absent)),
            found => Ok(found.interval().unwrap_or_else(|| Interval::of_unknown(self.game(), afterstate))),
        }
    }

    /// The same for each move of a position.
    pub fn move_intervals(&self, position: &Board) -> Result<MoveIntervals> {
        MoveIntervals::of(self.game(), position, |afterstate| self.afterstate_interval(afterstate))
    }

    pub fn position_interval(&self, position: &Board) -> Result<Interval> {
        Ok(self.move_intervals(position)?.of_position(self.game(), position))
    }

    /// Each move's value from a position that play reaches.
    pub fn stored_moves(&self, position: &Board) -> Result<Moves> {
        match self.moves(position)? {
            MoveLookup::Stored(moves) => Ok(moves),
            MoveLookup::Missing { afterstate, found } => Err(self.lacks(&afterstate, found)),
        }
    }

    /// The value of a position that play reaches.
    pub fn position_value(&self, position: &Board) -> Result<f64> {
        Ok(self.stored_moves(position)?.greatest().unwrap_or_else(|| self.game().final_value(position)))
    }

    /// The error for an afterstate that play reaches, and that has no exact value.
    pub fn lacks(&self, afterstate: &Board, found: Lookup) -> Error {
        if found != Lookup::Absent {
            let problem = format!("{} leaves out {afterstate}", self.folder().path().display());
            return Error::not_covered(problem).advise(Advice::UseWholeTable);
        }
        let reason = format!("it lacks the afterstate {afterstate}, which play reaches");
        Error::damaged(&self.path_of(afterstate.tile_sum()), reason)
    }
}
