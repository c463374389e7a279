//! What depends on the processor and the operating system: the instruction set, prefetching and huge pages.
//!
//! Each function has a portable form with the same result, so nothing here can change a byte that is written.

use bytemuck::Zeroable;
use fearless_simd::{Level, prelude::*, u8x32};
use std::sync::{LazyLock, atomic::AtomicU64};

/// The instruction set of the vector code.
#[derive(Clone, Copy)]
pub struct Isa(pub Level);

impl Isa {
    /// AVX2 where the processor has it, unless `TB2048_PORTABLE` is set; NEON on Arm. All write the same bytes.
    pub fn detect() -> Self {
        static DETECTED: LazyLock<Isa> =
            LazyLock::new(|| Isa(if is_portable_wanted() { Level::baseline() } else { Isa::best() }));
        *DETECTED
    }

    /// As [`Self::detect`], but AVX-512 where the processor has it. Only the lane engine has rows long enough to gain.
    pub fn widest() -> Self {
        static DETECTED: LazyLock<Isa> =
            LazyLock::new(|| if is_portable_wanted() { Isa::detect() } else { Isa(Level::new()) });
        *DETECTED
    }

    fn best() -> Level {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        return Level::new().as_avx2().map_or(Level::baseline(), Level::Avx2);
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        Level::new()
    }

    /// As [`Self::run`], with AVX-512 too. Each closure is compiled once more for it, so only the lane engine uses this.
    #[inline(always)]
    pub fn run_widest<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if let Some(avx512) = self.0.as_avx512() {
            return avx512.vectorize(work);
        }
        self.run(work)
    }

    /// Runs scalar code with the instruction set's population count and shifts. Mark the closure `#[inline(always)]`.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if let Some(avx2) = self.0.as_avx2() {
            return avx2.vectorize(work);
        }
        work()
    }
}

fn is_portable_wanted() -> bool {
    std::env::var_os("TB2048_PORTABLE").is_some_and(|value| !value.is_empty() && value != "0")
}

/// Interleaves two vectors' bytes within each half, which AVX2 does in one instruction a result.
#[inline(always)]
#[allow(unused_variables)]
pub fn interleave_halves<S: Simd>(simd: S, first: u8x32<S>, second: u8x32<S>) -> (u8x32<S>, u8x32<S>) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        use std::arch::x86_64::{__m256i, _mm256_unpackhi_epi8, _mm256_unpacklo_epi8};
        fearless_simd::kernel!(
            #[inline(always)]
            fn interleave(avx2: Avx2, first: __m256i, second: __m256i) -> (__m256i, __m256i) {
                (_mm256_unpacklo_epi8(first, second), _mm256_unpackhi_epi8(first, second))
            }
        );
        let (low, high) = interleave(avx2, first.into(), second.into());
        return (low.simd_into(simd), high.simd_into(simd));
    }
    let (first_front, first_back) = first.split();
    let (second_front, second_back) = second.split();
    let (low_front, high_front) = first_front.interleave(second_front);
    let (low_back, high_back) = first_back.interleave(second_back);
    (low_front.combine(low_back), high_front.combine(high_back))
}

/// Starts loading `items[index]` into the cache.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub fn prefetch<T>(items: &[T], index: usize) {
    // SAFETY: every x86-64 processor has the instruction, and it neither faults nor changes memory at any address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(index).cast());
    }
    // SAFETY: the same holds for this instruction on every 64-bit Arm processor.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        let address = items.as_ptr().wrapping_add(index);
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}

/// As [`prefetch`], for more than the first-level cache holds.
#[inline(always)]
#[allow(unsafe_code)]
pub fn prefetch_far<T>(items: &[T], index: usize) {
    // SAFETY: as for `prefetch`.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(items.as_ptr().wrapping_add(index).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    prefetch(items, index);
}

/// Zeroed memory for random access. Large blocks ask for huge pages, which spare most TLB misses and page faults.
#[allow(unsafe_code)]
pub fn zeroed<T: Zeroable>(length: usize) -> Vec<T> {
    let items: Vec<T> = bytemuck::zeroed_vec(length);
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = items.as_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        let whole_pages = size_of_val(items.as_slice()).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if whole_pages > 0 {
            // SAFETY: the range lies inside the allocation, and this advice leaves its contents as they are.
            unsafe { libc::madvise(start.wrapping_add(skipped).cast_mut().cast(), whole_pages, libc::MADV_HUGEPAGE) };
        }
    }
    items
}

/// Lets many threads fill memory that one owner will later read as plain numbers.
#[allow(unsafe_code)]
pub fn as_atomics(numbers: &mut [u64]) -> &[AtomicU64] {
    assert!(numbers.as_ptr().cast::<AtomicU64>().is_aligned());
    // SAFETY: the two types have the same size and bit patterns, the alignment was just checked, and the exclusive
    // borrow keeps every other access away for as long as the atomics live.
    unsafe { std::slice::from_raw_parts(numbers.as_mut_ptr().cast(), numbers.len()) }
}
