//! Which mistakes matter most. Those of each kind of value are ranked apart.

use super::{
    Reviewed,
    endgames::{Endgame, EndgameOutcome},
};
use crate::query::database::ValueKind;

/// Exact losses come before estimated ones.
pub const KINDS_IN_ORDER: [ValueKind; 4] = [ValueKind::Chance, ValueKind::Score, ValueKind::Estimate, ValueKind::Depth];

/// How many of each kind are listed.
const WORST: usize = 5;
const MOMENTS: usize = 3;

pub fn worst(moves: &[Reviewed]) -> Vec<Reviewed> {
    greatest(moves.iter().filter(|reviewed| reviewed.is_mistake()).collect(), WORST)
}

/// A mistake decided nothing if its endgame was won all the same.
pub fn deciding(moves: &[Reviewed], endgames: &[Endgame]) -> Vec<Reviewed> {
    let was_made_up_for = |reviewed: &Reviewed| {
        let endgame = endgames.get(endgames.partition_point(|endgame| endgame.last < reviewed.number));
        endgame.is_some_and(|endgame| endgame.first <= reviewed.number && endgame.outcome == EndgameOutcome::Made)
    };
    greatest(moves.iter().filter(|reviewed| reviewed.notable && !was_made_up_for(reviewed)).collect(), MOMENTS)
}

fn greatest(mut mistakes: Vec<&Reviewed>, of_each_kind: usize) -> Vec<Reviewed> {
    mistakes.sort_by(|one, other| other.loss_interval().lower.total_cmp(&one.loss_interval().lower));
    let of_kind = |kind| mistakes.iter().filter(move |mistake| mistake.value_kind == kind).take(of_each_kind);
    KINDS_IN_ORDER.into_iter().flat_map(of_kind).map(|&mistake| mistake.clone()).collect()
}
