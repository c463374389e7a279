//! Derives a solution's values again from their successors, by the scalar rules.

use super::{VerifyOptions, random};
use crate::control::Job;
use crate::error::{Error, Result};
use crate::game::Board;
use crate::store::Solution;
use rayon::prelude::*;

/// Returns the number of afterstates derived.
pub fn check_solution(solution: &Solution, options: &VerifyOptions, job: &Job) -> Result<u64> {
    let (game, summary, scale) = (&solution.folder.game, &solution.summary, solution.scale());
    let position_value = |position: &Board| {
        Ok(solution.stored_moves(position)?.greatest().unwrap_or_else(|| game.final_value(position)))
    };
    let total = summary.solved.afterstates;
    let mut sample = options
        .sample
        .filter(|&size| size < total)
        .map(|size| (0..size).map(|draw| random(options.seed, draw) % total).collect::<Vec<u64>>());
    sample.iter_mut().for_each(|sample| sample.sort_unstable());

    let (mut passed, mut derived) = (0, 0);
    for counts in &summary.layers {
        let (layer, values) = solution.read_layer(counts.sum)?;
        let check_piece = |piece: &crate::layer::Piece| -> Result<u64> {
            job.check_stop()?;
            let chosen: Vec<usize> = match &sample {
                None => piece.boards.clone().collect(),
                Some(sample) => {
                    let [first, end] = [piece.boards.start, piece.boards.end]
                        .map(|index| sample.partition_point(|&draw| draw < passed + index as u64));
                    sample[first..end].iter().map(|draw| (draw - passed) as usize).collect()
                }
            };
            let mut buffer = Vec::new();
            let boards = if chosen.is_empty() { &[] } else { solution.numbering.decode(&layer, piece, &mut buffer) };
            for &index in &chosen {
                let (packed, stored) = (boards[index - piece.boards.start], scale.decode(&values, index));
                let afterstate = solution.layout.unpack(packed);
                let damaged = |reason: String| Err(Error::damaged(&solution.path_of(layer.sum), reason));
                if solution.layout.pack_canonical(&afterstate) != Some(packed) || game.empty_cells(&afterstate) == 0 {
                    return damaged(format!("it holds {afterstate}, which is no canonical afterstate"));
                }
                let value = game.expect(&afterstate, position_value)?;
                if !scale.agrees(stored, value) {
                    return damaged(format!(
                        "the afterstate {afterstate} has the value {stored}, but its successors give {value}"
                    ));
                }
            }
            Ok(chosen.len() as u64)
        };
        derived += layer.pieces.par_iter().map(check_piece).sum::<Result<u64>>()?;
        passed += counts.afterstates;
        job.progress("derive", passed, total);
    }

    let mut start = 0.0;
    for (position, chance) in game.start_positions() {
        start += chance * position_value(&position)?;
    }
    for (afterstate, chance) in game.start_afterstates() {
        start += chance * solution.afterstate_value(&afterstate)?.ok_or_else(|| solution.lacks(&afterstate))?;
    }
    // Millions of starts add up with more rounding than one afterstate's successors.
    if (start - summary.solved.value).abs() > scale.error_bound() + 1e-9 * start {
        let reason =
            format!("the start has the value {}, but the stored afterstates give {start}", summary.solved.value);
        return Err(Error::damaged(&solution.path_of(u32::MAX), reason));
    }
    Ok(derived)
}
