//! Rough functions with the same bits on every system, which those of the standard library need not have.

use std::f32::consts::{LN_2, LOG2_E};

const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;

/// Good to a ten-thousandth. Results stay far from the slow subnormal numbers.
#[inline(always)]
pub fn exp(power: f32) -> f32 {
    /// Adding this leaves the nearest whole number in the low bits.
    const ROUNDER: f32 = (3 << (FRACTION_BITS - 1)) as f32;
    let doublings = (power * LOG2_E).clamp(-40.0, 40.0);
    let rounded = doublings + ROUNDER;
    let rest = (doublings - (rounded - ROUNDER)) * LN_2;
    let series = 1.0 + rest * (1.0 + rest * (1.0 / 2.0 + rest * (1.0 / 6.0 + rest * (1.0 / 24.0))));
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << FRACTION_BITS))
}

/// Good to a thousandth, for a positive number.
#[inline(always)]
pub fn ln(number: f32) -> f32 {
    let doublings = (number.to_bits() as i32 - 1f32.to_bits() as i32) >> FRACTION_BITS;
    let rest = f32::from_bits(number.to_bits().wrapping_sub((doublings << FRACTION_BITS) as u32));
    let ratio = (rest - 1.0) / (rest + 1.0);
    let square = ratio * ratio;
    doublings as f32 * LN_2 + 2.0 * ratio * (1.0 + square * (1.0 / 3.0 + square / 5.0))
}

#[inline(always)]
pub fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + exp(-log_odds))
}

/// Every bit of the result depends on every bit of the number.
#[inline(always)]
pub fn scramble(number: u64) -> u32 {
    let once = number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((once ^ once >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32
}

/// A draw above 0 and up to 1 that depends only on its arguments, and so not on the thread that makes it.
#[inline(always)]
pub fn draw(board: u64, seed: u64) -> f32 {
    ((scramble(board ^ seed) >> 8) + 1) as f32 / (1 << 24) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rough_functions_are_as_good_as_they_say() {
        for power in (-250..250).map(|tenths| tenths as f32 / 10.0) {
            assert!((exp(power) / power.exp() - 1.0).abs() < 1e-4, "{power}");
            assert!((ln(power.exp()) - power).abs() < 1e-3, "{power}");
        }
    }
}
