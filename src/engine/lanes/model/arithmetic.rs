//! The lane engine's numbers, and the operations on whole rows of them.
//!
//! A value is a whole number of steps in 32 bits, so sums are exact and the order of their terms cannot matter. In a
//! game for score, it includes the board's potential. A move scores just its gain in potential, so a position's value
//! is then a plain maximum, and only a new 4, which brings 4 for no score, needs a correction.
//!
//! Rows are worked in whole chunks. An operation may read and write past a row's end, up to the end of its last chunk.

use crate::rules::game::Game;

/// Rows are worked this many lanes at a time. It is less than a row's padding.
const CHUNK: usize = 16;

/// The bits of the double 2^52, whose lowest bits hold a whole number exactly.
const WHOLE_NUMBER_BITS: u64 = 0x4330 << 48;
const TWO_TO_52: f64 = f64::from_bits(WHOLE_NUMBER_BITS);

/// The potential of a 4.
const FOUR_POTENTIAL: f64 = 4.0;

#[inline(always)]
fn chunks(row: &[u32], width: usize) -> &[[u32; CHUNK]] {
    row[..width.next_multiple_of(CHUNK)].as_chunks().0
}

#[inline(always)]
fn chunks_mut(row: &mut [u32], width: usize) -> &mut [[u32; CHUNK]] {
    row[..width.next_multiple_of(CHUNK)].as_chunks_mut().0
}

#[inline(always)]
fn widened(values: &[u32; CHUNK]) -> [u64; CHUNK] {
    let mut wide = [0; CHUNK];
    for lane in 0..CHUNK {
        wide[lane] = values[lane].into();
    }
    wide
}

/// The rows of the positions that one new tile makes of an afterstate.
pub struct Spawned<'a> {
    pub values: &'a [u32],
    pub rows: &'a [u32],
    pub width: usize,
}

/// How the values after each spawn are averaged.
///
/// The positions after a 4 are valued a step before those after a 2, so their mean is kept in between, rounded.
/// With the final rounding, a layer adds an error of at most (1 + the chance of a 4) × half a step. For a chance it is
/// twice that, since one that is not certain is kept a whole step from 0 and 1.
#[derive(Clone, Copy)]
pub struct Averaging {
    four_chance: f64,
    steps_per_unit: f64,
    is_chance: bool,
}

impl Averaging {
    /// `step` is a power of two.
    pub fn new(game: &Game, step: f64) -> Self {
        Self { four_chance: game.options().four_chance, steps_per_unit: 1.0 / step, is_chance: game.has_goal() }
    }

    /// The most error that one layer adds, in the values' own unit. Neither a maximum nor a mean makes an error
    /// larger, so a value's error is at most this times the number of layers above it.
    pub fn error_per_layer(self) -> f64 {
        // This covers the rounding of the doubles in which a mean is taken.
        const DOUBLES: f64 = 1e-4;
        let rounding = if self.is_chance { 1.0 } else { 0.5 };
        (rounding * (1.0 + self.four_chance) + DOUBLES) / self.steps_per_unit
    }

    /// A certain win.
    pub fn won(self) -> u32 {
        self.steps_per_unit as u32
    }

    /// What each point of potential adds to a value: nothing in a game for a goal.
    pub fn steps_per_point(self) -> u32 {
        if self.is_chance { 0 } else { self.steps_per_unit as u32 }
    }

    /// The mean of the positions after a new 4. `spare` is a row to work in.
    #[inline(always)]
    pub fn mean<'a>(self, fours: &Spawned<'a>, spare: &'a mut [u32]) -> &'a [u32] {
        if let [only] = fours.rows {
            return &fours.row(*only)[..fours.width];
        }
        let blend = self.blend(fours.rows.len(), 1.0, 0.0);
        for (chunk, out) in chunks_mut(spare, fours.width).iter_mut().enumerate() {
            *out = blend.apply(fours.total(chunk), [0; CHUNK]);
        }
        &spare[..fours.width]
    }

    /// An afterstate's value, from the positions after a new 2 and the mean of those after a new 4.
    #[inline(always)]
    pub fn finish(self, twos: &Spawned, mean_of_fours: &[u32], out: &mut [u32]) {
        let blend = self.blend(twos.rows.len(), 1.0 - self.four_chance, self.four_chance);
        let pairs = chunks_mut(out, twos.width).iter_mut().zip(chunks(mean_of_fours, twos.width));
        if let [only] = twos.rows {
            for ((out, &fours), values) in pairs.zip(chunks(twos.row(*only), twos.width)) {
                *out = blend.apply(widened(values), fours);
            }
            return;
        }
        for (chunk, (out, &fours)) in pairs.enumerate() {
            *out = blend.apply(twos.total(chunk), fours);
        }
    }

    #[inline(always)]
    fn blend(self, rows: usize, rows_chance: f64, fours_chance: f64) -> Blend {
        let terms = (rows + usize::from(fours_chance > 0.0)).max(1) as f64;
        let greatest = if self.is_chance { self.steps_per_unit } else { u32::MAX.into() };
        Blend {
            row_weight: rows_chance / rows.max(1) as f64,
            fours_weight: fours_chance,
            offset: -fours_chance * FOUR_POTENTIAL * f64::from(self.steps_per_point()),
            margin: self.is_chance.into(),
            greatest,
            greatest_total: terms * greatest,
        }
    }
}

impl<'a> Spawned<'a> {
    #[inline(always)]
    fn row(&self, row: u32) -> &'a [u32] {
        &self.values[row as usize * self.width..]
    }

    #[inline(always)]
    fn total(&self, chunk: usize) -> [u64; CHUNK] {
        let mut total = [0; CHUNK];
        for &row in self.rows {
            let values = &self.row(row)[chunk * CHUNK..][..CHUNK];
            for lane in 0..CHUNK {
                total[lane] += u64::from(values[lane]);
            }
        }
        total
    }
}

/// A weighted mean, rounded to a step. The mean of the fours must be 0 where they never appear.
struct Blend {
    row_weight: f64,
    fours_weight: f64,
    offset: f64,
    /// How far a value is kept from 0 and from `greatest`, unless every term is there.
    margin: f64,
    greatest: f64,
    greatest_total: f64,
}

impl Blend {
    /// Only plain sums and products are used, never a fused one, so every processor gets the same bits.
    #[inline(always)]
    fn apply(&self, rows: [u64; CHUNK], fours: [u32; CHUNK]) -> [u32; CHUNK] {
        let lesser = |a: f64, b: f64| if a < b { a } else { b };
        let greater = |a: f64, b: f64| if a > b { a } else { b };
        let to_double = |number: u64| f64::from_bits(WHOLE_NUMBER_BITS | number) - TWO_TO_52;
        let mut out = [0; CHUNK];
        for lane in 0..CHUNK {
            let rows = to_double(rows[lane]);
            let fours = to_double(fours[lane].into());
            let mean = rows * self.row_weight + fours * self.fours_weight + self.offset;
            let least = lesser(rows + fours, self.margin);
            let most = self.greatest - lesser(self.greatest_total - (rows + fours), self.margin);
            out[lane] = (lesser(greater(mean, least), most) + TWO_TO_52).to_bits() as u32;
        }
        out
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_certainties_average_to_0_or_1() {
        const ONE: u32 = 1 << 31;
        let averaging = Averaging { four_chance: 1e-12, steps_per_unit: ONE.into(), is_chance: true };
        let mut values = [0; 2 * CHUNK];
        values[..5].copy_from_slice(&[0, 0, ONE, ONE, 1000]);
        let mut fours = [0; CHUNK];
        fours[..5].copy_from_slice(&[0, 1, ONE - 1, ONE, 7]);
        let mut out = [0; CHUNK];
        averaging.finish(&Spawned { values: &values, rows: &[0, 0], width: 5 }, &fours, &mut out);
        assert_eq!(out[..5], [0, 1, ONE - 1, ONE, 1000]);
    }
}
