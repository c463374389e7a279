//! Permutes the lanes of a row, a bundle of up to 24 at a time: one load, one shuffle and one store.
//!
//! A [`Permutation`] checks its own numbers when it is made, and never changes. So one comparison for each call makes
//! every access of that call sound.

use super::machine::Isa;
use super::vectors::{LaneShuffle, Plain, Vector};
#[cfg(target_arch = "x86_64")]
use super::vectors::{Wide256, Wide512};

pub const MOST_BUNDLE_LANES: usize = 24;

/// What a row needs after its last lane, since whole vectors are read.
pub const PADDING: usize = MOST_BUNDLE_LANES;

/// Fills each bundle of a row in turn, from one bundle of another row.
pub struct Permutation {
    /// For each bundle: the first lane of the one that it reads, and the number of its shuffle.
    read: Vec<u32>,
    turns: Vec<u16>,
    shuffles: Vec<LaneShuffle>,
    /// Of a bundle.
    lanes: usize,
    /// The least length of a row that is read.
    read_length: usize,
}

/// A row, and the permutation that it is read through.
#[derive(Clone, Copy)]
pub struct Permuted<'a> {
    pub row: &'a [u32],
    pub map: &'a Permutation,
}

/// Work that is compiled for each kind of vector.
trait VectorWork {
    /// The processor must have the vector's instructions.
    #[allow(unsafe_code)]
    unsafe fn run<V: Vector>(self);
}

/// Picks the narrowest vector that holds this many lanes.
#[allow(unsafe_code)]
#[inline(always)]
fn run_for(lanes: usize, work: impl VectorWork) {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2")]
        unsafe fn with_avx2<V: Vector>(work: impl VectorWork) {
            // SAFETY: the caller has checked for the instructions.
            unsafe { work.run::<V>() }
        }
        #[target_feature(enable = "avx2,avx512f,avx512vl")]
        unsafe fn with_avx512<V: Vector>(work: impl VectorWork) {
            // SAFETY: the caller has checked for the instructions.
            unsafe { work.run::<V>() }
        }
        let level = Isa::widest().0;
        let has_avx512 = level.as_avx512().is_some();
        // SAFETY: each arm uses only instructions that the level proves to be there.
        unsafe {
            match lanes {
                _ if lanes == 1 || level.as_avx2().is_none() => {}
                ..=8 => return with_avx2::<Wide256<1>>(work),
                9..=16 if has_avx512 => return with_avx512::<Wide512<false>>(work),
                9..=16 => return with_avx2::<Wide256<2>>(work),
                _ if has_avx512 => return with_avx512::<Wide512<true>>(work),
                _ => return with_avx2::<Wide256<3>>(work),
            }
        }
    }
    // SAFETY: plain vectors need no special instructions.
    unsafe {
        match lanes {
            1 => work.run::<Plain<1>>(),
            ..=6 => work.run::<Plain<6>>(),
            7..=12 => work.run::<Plain<12>>(),
            _ => work.run::<Plain<MOST_BUNDLE_LANES>>(),
        }
    }
}

impl Permutation {
    pub fn new(read: Vec<u32>, turns: Vec<u16>, shuffles: Vec<LaneShuffle>, lanes: usize) -> Self {
        let (last_read, last_turn) = Isa::detect().run(
            #[inline(always)]
            || {
                (
                    read.iter().fold(0, |last, &first| last.max(first)),
                    turns.iter().fold(0, |last, &turn| last.max(turn)),
                )
            },
        );
        assert!(turns.len() == read.len() && usize::from(last_turn) < shuffles.len());
        assert!(
            lanes <= MOST_BUNDLE_LANES
                && shuffles.iter().flat_map(|shuffle| shuffle.0).all(|lane| usize::from(lane) < lanes)
        );
        Self { read, turns, shuffles, lanes, read_length: last_read as usize + PADDING }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.read[..]) + size_of_val(&self.turns[..]) + size_of_val(&self.shuffles[..])
    }

    /// For each bundle: the first lane of the one that it reads, and the lane there of each of its own.
    #[cfg(test)]
    pub fn bundles(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let lanes_of = |turn: u16| &self.shuffles[usize::from(turn)].0[..self.lanes];
        self.read.iter().zip(&self.turns).map(move |(&read, &turn)| (read as usize, lanes_of(turn)))
    }
}

/// Sets each of the first `width` lanes of `out` to the greatest of `least` and of that lane in some permuted rows, which
/// come first in their list. What follows in `out` may be overwritten, for as far as the padding of a row.
#[inline(always)]
pub fn take_greatest(least: u32, rows: [Option<Permuted>; 4], out: &mut [u32], width: usize) {
    match rows {
        [Some(a), Some(b), Some(c), Some(d)] => run_for(a.map.lanes, Greatest { least, rows: &[a, b, c, d], out }),
        [Some(a), Some(b), Some(c), None] => run_for(a.map.lanes, Greatest { least, rows: &[a, b, c], out }),
        [Some(a), Some(b), None, _] => run_for(a.map.lanes, Greatest { least, rows: &[a, b], out }),
        [Some(a), None, ..] => run_for(a.map.lanes, Greatest { least, rows: &[a], out }),
        [None, ..] => out[..width].fill(least),
    }
}

struct Greatest<'a, const ROWS: usize> {
    least: u32,
    rows: &'a [Permuted<'a>; ROWS],
    out: &'a mut [u32],
}

#[allow(unsafe_code)]
impl<const ROWS: usize> VectorWork for Greatest<'_, ROWS> {
    #[inline(always)]
    unsafe fn run<V: Vector>(self) {
        let Self { least, rows, out } = self;
        let lanes = rows[0].map.lanes;
        let bundles = rows[0].map.read.len();
        assert!(bundles * lanes <= out.len());
        for Permuted { row, map } in rows {
            assert!(map.lanes == lanes && map.read.len() == bundles && map.read_length <= row.len());
        }
        let mut lists = [(&[][..], &[][..], &[][..], &[][..]); ROWS];
        for (lists, &Permuted { row, map }) in lists.iter_mut().zip(rows) {
            *lists = (row, &map.read[..], &map.turns[..], &map.shuffles[..]);
        }
        for bundle in 0..bundles {
            let first = bundle * lanes;
            // SAFETY: each map has this bundle, has checked its turns and shuffles, and reads whole vectors within its row.
            // The bundle lies within `out`, and a whole vector is stored only where that does too.
            unsafe {
                let mut greatest = V::splat(least);
                for (row, read, turns, shuffles) in lists {
                    let shuffle = shuffles.get_unchecked(usize::from(*turns.get_unchecked(bundle)));
                    greatest =
                        greatest.max(V::shuffled(row.as_ptr().add(*read.get_unchecked(bundle) as usize), shuffle));
                }
                if first + V::LANES <= out.len() {
                    greatest.store(out.as_mut_ptr().add(first));
                } else {
                    let mut whole = [0; MOST_BUNDLE_LANES];
                    greatest.store(whole.as_mut_ptr());
                    out[first..][..lanes].copy_from_slice(&whole[..lanes]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two bundles change places, and each is reversed.
    fn reverse(row: &[u32], lanes: usize) -> Vec<u32> {
        let shuffle = LaneShuffle(std::array::from_fn(|lane| (lanes - 1).saturating_sub(lane) as u8));
        let map = &Permutation::new(vec![lanes as u32, 0], vec![0, 0], vec![shuffle], lanes);
        let mut out = vec![0; 2 * lanes];
        take_greatest(2, [Some(Permuted { row, map }), None, None, None], &mut out, 2 * lanes);
        out
    }

    #[test]
    fn bundles_of_every_size_are_moved() {
        for lanes in 1..=MOST_BUNDLE_LANES {
            let row: Vec<u32> = (1..).take(2 * lanes + PADDING).collect();
            assert!(reverse(&row, lanes).into_iter().eq((1..=2 * lanes as u32).rev().map(|number| number.max(2))));
        }
    }

    #[test]
    #[should_panic(expected = "read_length")]
    fn a_row_without_its_padding_is_caught_before_it_is_read() {
        reverse(&[0; 6], 3);
    }
}
