//! Gathers and scatters without a bounds check for each item.
//!
//! [`Indices`] finds its greatest index when it is made, and never changes. So one comparison for each call makes
//! every access of that call sound.

/// Rows of numbers are worked this many at a time: one AVX2 vector.
pub const CHUNK: usize = 8;

pub struct Indices {
    /// Padded with zeros to whole chunks.
    indices: Vec<u32>,
    len: usize,
    /// Every index is less than this, the padding included.
    bound: usize,
}

#[allow(unsafe_code)]
impl Indices {
    pub fn padded(len: usize) -> usize {
        len.next_multiple_of(CHUNK)
    }

    pub fn bytes_for(len: u64) -> u64 {
        (size_of::<Self>() + size_of::<u32>() * Self::padded(len as usize)) as u64
    }

    /// Takes `len` indices, and zeros up to [`Self::padded`].
    pub fn new(indices: Vec<u32>, len: usize) -> Self {
        assert_eq!(indices.len(), Self::padded(len));
        let greatest = super::machine::Isa::detect().run(
            #[inline(always)]
            || indices.iter().fold(0, |greatest, &index| greatest.max(index)),
        );
        Self { indices, len, bound: greatest as usize + 1 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[u32] {
        &self.indices[..self.len]
    }

    /// Sets `out[i]` to what `combine` makes of it and of `source[self[i]]`.
    #[inline(always)]
    fn gather_with(&self, source: &[u32], out: &mut [[u32; CHUNK]], combine: impl Fn(u32, u32) -> u32) {
        assert!(self.bound <= source.len());
        for (out, indices) in out.iter_mut().zip(self.indices.as_chunks::<CHUNK>().0) {
            // SAFETY: every index is below the bound, which is within the source.
            let gathered: [u32; CHUNK] = indices.map(|index| unsafe { *source.get_unchecked(index as usize) });
            *out = std::array::from_fn(|lane| combine(out[lane], gathered[lane]));
        }
    }

    /// Raises `best[i]` to `source[self[i]]`, in whole chunks.
    #[inline(always)]
    pub fn gather_greater(&self, source: &[u32], best: &mut [[u32; CHUNK]]) {
        self.gather_with(source, best, u32::max);
    }

    /// Sets `out[i]` to `source[self[i]]`, in whole chunks.
    #[inline(always)]
    pub fn gather(&self, source: &[u32], out: &mut [[u32; CHUNK]]) {
        self.gather_with(source, out, |_, gathered| gathered);
    }

    /// Sets `out[self[i]]` to the i-th of the values.
    #[inline(always)]
    fn scatter_all(&self, values: impl Iterator<Item = u32>, out: &mut [u32]) {
        assert!(self.bound <= out.len());
        for (&index, value) in self.as_slice().iter().zip(values) {
            // SAFETY: every index is below the bound, which is within `out`.
            unsafe { *out.get_unchecked_mut(index as usize) = value };
        }
    }

    /// Sets `out[self[i]]` to `values[i]`.
    #[inline(always)]
    pub fn scatter(&self, values: &[u32], out: &mut [u32]) {
        self.scatter_all(values.iter().copied(), out);
    }

    /// Sets every `out[self[i]]` to one value.
    #[inline(always)]
    pub fn scatter_one(&self, value: u32, out: &mut [u32]) {
        self.scatter_all(std::iter::repeat(value), out);
    }

    /// Sets `out[self[i]]` to `source[from[i]]`.
    #[inline(always)]
    pub fn scatter_gathered(&self, from: &Indices, source: &[u32], out: &mut [u32]) {
        assert!(from.bound <= source.len());
        // SAFETY: every index of `from` is below its bound, which is within the source.
        self.scatter_all(from.as_slice().iter().map(|&index| unsafe { *source.get_unchecked(index as usize) }), out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn indices(given: &[u32]) -> Indices {
        let mut padded = given.to_vec();
        padded.resize(Indices::padded(given.len()), 0);
        Indices::new(padded, given.len())
    }

    #[test]
    fn a_gather_undoes_a_scatter() {
        let permutation = indices(&[2, 0, 1]);
        let mut scattered = [0; 3];
        permutation.scatter(&[10, 20, 30], &mut scattered);
        assert_eq!(scattered, [20, 30, 10]);
        let mut best = [[25; CHUNK]];
        permutation.gather_greater(&scattered, &mut best);
        assert_eq!(best[0][..3], [25, 25, 30]);
    }

    #[test]
    #[should_panic(expected = "bound")]
    fn an_index_past_the_end_is_caught_before_it_is_used() {
        indices(&[3]).scatter_one(1, &mut [0; 3]);
    }
}
