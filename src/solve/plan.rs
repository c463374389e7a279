//! What follows from the forward pass alone: the scale, the files, the memory and the summary.

use super::{
    Solver,
    trail::{LayerSurvey, SetSize, Side, Trail},
};
use crate::error::Result;
use crate::game::tile_of;
use crate::layer::{IndexedLayer, Word};
use crate::store::{LayerCounts, Part, Precision, Scale, Solved, Summary};

/// A file of several layers is done within a second or two, so a stop can wait for its end.
const MAX_PART_BOARDS: u64 = 1 << 25;
const MIN_PART_BOARDS: u64 = 1 << 12;

/// Groups layers into files, in ascending order. A layer that is large enough has a file of its own.
pub fn parts(layers: &[LayerSurvey], scale: Scale) -> Vec<Part> {
    let limit = (layers.iter().map(LayerSurvey::boards).sum::<u64>() / 6).clamp(MIN_PART_BOARDS, MAX_PART_BOARDS);
    let (mut parts, mut boards) = (Vec::<Part>::new(), 0);
    for layer in layers {
        boards += layer.boards();
        match parts.last_mut() {
            Some(part) if boards <= limit => part.last_sum = layer.sum,
            _ => {
                parts.push(Part { first_sum: layer.sum, last_sum: layer.sum, scale });
                boards = layer.boards();
            }
        }
    }
    parts
}

/// The most heap that the backward pass holds at any moment.
pub fn peak_memory(trail: &Trail, precision: Precision) -> u64 {
    let at_layer = |(place, layer): (usize, &LayerSurvey)| {
        let neighbour = |place: usize| trail.layers.get(place).copied().unwrap_or_default();
        let valued = |set: SetSize| 8 * set.boards + IndexedLayer::max_bytes(set.words);
        let words = |layer: &LayerSurvey| (layer.positions.words + layer.afterstates.words) * size_of::<Word>() as u64;
        let [above, far_above] = [2, 4].map(|gap| trail.survey(layer.sum + gap));
        let blocks =
            |layer: &LayerSurvey| layer.afterstates.boards * precision.bytes() as u64 + 10 * layer.afterstates.words;
        let valuing_afterstates = valued(far_above.positions) + blocks(&neighbour(place + 1));
        let valuing_positions = valued(layer.positions) + blocks(layer) + 2 * words(&neighbour(place.wrapping_sub(1)));
        words(layer) + valued(layer.afterstates) + valued(above.positions) + valuing_afterstates.max(valuing_positions)
    };
    trail.layers.iter().enumerate().map(at_layer).max().unwrap_or(0)
}

impl Solver<'_> {
    pub(super) fn scale(&self, trail: &Trail, precision: Precision) -> Result<Scale> {
        if self.folder.game.has_goal() {
            return Ok(Scale::new(precision, 1, true));
        }
        // No game scores more than its gain in potential. Only the last few layers can hold the greatest.
        let (mut greatest, mut boards) = (0, Vec::new());
        for survey in trail.layers.iter().rev() {
            if potential_bound(survey.sum, trail.top_exponent) > greatest {
                let layer = trail.read(survey.sum, Side::Afterstates)?;
                for piece in &layer.pieces {
                    greatest = self
                        .sweeper
                        .numbering
                        .decode(&layer, piece, &mut boards)
                        .iter()
                        .map(|&board| self.sweeper.kernel.layout.unpack(board).potential())
                        .fold(greatest, u64::max);
                }
            }
        }
        Ok(Scale::new(precision, greatest.saturating_sub(self.starts.least_potential), false))
    }

    pub(super) fn summary(&self, trail: &Trail, scale: Scale, value: f64) -> Summary {
        let counts = |layer: &LayerSurvey| LayerCounts {
            sum: layer.sum,
            positions: layer.positions.boards - layer.won,
            afterstates: layer.afterstates.boards,
            words: layer.afterstates.words,
        };
        let layers: Vec<LayerCounts> = trail.layers.iter().map(counts).collect();
        let solved = Solved {
            value,
            positions: layers.iter().map(|layer| layer.positions).sum(),
            lost: trail.layers.iter().map(|layer| layer.lost).sum(),
            afterstates: layers.iter().map(|layer| layer.afterstates).sum(),
            top_tile: tile_of(trail.top_exponent),
        };
        let layout = &self.sweeper.kernel.layout;
        Summary {
            solved,
            scale,
            cells: layout.cells().to_vec(),
            alphabet: layout.alphabet(),
            layers,
            parts: parts(&trail.layers, scale),
        }
    }
}

/// The potential of the fewest tiles, none above the top one, that make this sum.
fn potential_bound(sum: u32, top_exponent: u8) -> u64 {
    let of_tiles = |count: u32, exponent: u8| {
        u64::from(count) * u64::from(tile_of(exponent)) * u64::from(exponent.saturating_sub(1))
    };
    of_tiles(sum >> top_exponent, top_exponent)
        + (1..top_exponent).map(|exponent| of_tiles(sum >> exponent & 1, exponent)).sum::<u64>()
}
