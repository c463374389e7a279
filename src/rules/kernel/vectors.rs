//! A bundle of lanes in registers, for each instruction set. All give the same numbers.
#![allow(unsafe_code)]

use super::bundles::MOST_BUNDLE_LANES;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

/// Which lane of one bundle each lane of another takes.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct LaneShuffle(pub [u8; MOST_BUNDLE_LANES]);

/// Every call needs the processor to have the vector's instructions.
pub(super) trait Vector: Copy {
    const LANES: usize;

    unsafe fn splat(number: u32) -> Self;

    /// `first` must lead to [`Self::LANES`] numbers, and the shuffle must name no others.
    unsafe fn shuffled(first: *const u32, shuffle: &LaneShuffle) -> Self;

    unsafe fn max(self, other: Self) -> Self;

    /// `first` must lead to [`Self::LANES`] numbers.
    unsafe fn store(self, first: *mut u32);
}

#[derive(Clone, Copy)]
pub(super) struct Plain<const LANES: usize>([u32; LANES]);

impl<const LANES: usize> Vector for Plain<LANES> {
    const LANES: usize = LANES;

    #[inline(always)]
    unsafe fn splat(number: u32) -> Self {
        Self([number; LANES])
    }

    #[inline(always)]
    unsafe fn shuffled(first: *const u32, shuffle: &LaneShuffle) -> Self {
        let source = |lane: usize| if LANES == 1 { 0 } else { shuffle.0[lane].into() };
        Self(std::array::from_fn(|lane| unsafe { first.add(source(lane)).read() }))
    }

    #[inline(always)]
    unsafe fn max(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane].max(other.0[lane])))
    }

    #[inline(always)]
    unsafe fn store(self, first: *mut u32) {
        unsafe { first.cast::<[u32; LANES]>().write(self.0) }
    }
}

/// AVX2, which shuffles eight lanes at a time.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
pub(super) struct Wide256<const EIGHTS: usize>([__m256i; EIGHTS]);

#[cfg(target_arch = "x86_64")]
impl<const EIGHTS: usize> Vector for Wide256<EIGHTS> {
    const LANES: usize = 8 * EIGHTS;

    #[inline(always)]
    unsafe fn splat(number: u32) -> Self {
        Self([unsafe { _mm256_set1_epi32(number.cast_signed()) }; EIGHTS])
    }

    #[inline(always)]
    unsafe fn shuffled(first: *const u32, shuffle: &LaneShuffle) -> Self {
        unsafe {
            let mut shuffled = Self::splat(0);
            for (eight, out) in shuffled.0.iter_mut().enumerate() {
                let sources = _mm256_cvtepu8_epi32(_mm_loadl_epi64(shuffle.0[8 * eight..].as_ptr().cast()));
                *out = _mm256_permutevar8x32_epi32(_mm256_loadu_si256(first.cast()), sources);
                for later in 1..EIGHTS {
                    let taken = _mm256_permutevar8x32_epi32(_mm256_loadu_si256(first.add(8 * later).cast()), sources);
                    let is_later = _mm256_cmpgt_epi32(sources, _mm256_set1_epi32(8 * later as i32 - 1));
                    *out = _mm256_blendv_epi8(*out, taken, is_later);
                }
            }
            shuffled
        }
    }

    #[inline(always)]
    unsafe fn max(mut self, other: Self) -> Self {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            *own = unsafe { _mm256_max_epu32(*own, other) };
        }
        self
    }

    #[inline(always)]
    unsafe fn store(self, first: *mut u32) {
        unsafe { first.cast::<[__m256i; EIGHTS]>().write_unaligned(self.0) }
    }
}

/// AVX-512: sixteen lanes, and perhaps eight more.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
pub(super) struct Wide512<const HAS_MORE: bool>(__m512i, __m256i);

#[cfg(target_arch = "x86_64")]
impl<const HAS_MORE: bool> Vector for Wide512<HAS_MORE> {
    const LANES: usize = if HAS_MORE { 24 } else { 16 };

    #[inline(always)]
    unsafe fn splat(number: u32) -> Self {
        unsafe { Self(_mm512_set1_epi32(number.cast_signed()), _mm256_set1_epi32(number.cast_signed())) }
    }

    #[inline(always)]
    unsafe fn shuffled(first: *const u32, shuffle: &LaneShuffle) -> Self {
        unsafe {
            let sixteen = _mm512_loadu_si512(first.cast());
            let sources = _mm512_cvtepu8_epi32(_mm_loadu_si128(shuffle.0.as_ptr().cast()));
            if !HAS_MORE {
                return Self(_mm512_permutexvar_epi32(sources, sixteen), _mm256_setzero_si256());
            }
            let more = _mm512_castsi256_si512(_mm256_loadu_si256(first.add(16).cast()));
            let more_sources = _mm256_cvtepu8_epi32(_mm_loadl_epi64(shuffle.0[16..].as_ptr().cast()));
            let shuffled_more = _mm512_permutex2var_epi32(sixteen, _mm512_castsi256_si512(more_sources), more);
            Self(_mm512_permutex2var_epi32(sixteen, sources, more), _mm512_castsi512_si256(shuffled_more))
        }
    }

    #[inline(always)]
    unsafe fn max(self, other: Self) -> Self {
        unsafe { Self(_mm512_max_epu32(self.0, other.0), _mm256_max_epu32(self.1, other.1)) }
    }

    #[inline(always)]
    unsafe fn store(self, first: *mut u32) {
        unsafe {
            _mm512_storeu_si512(first.cast(), self.0);
            if HAS_MORE {
                _mm256_storeu_si256(first.add(16).cast(), self.1);
            }
        }
    }
}
