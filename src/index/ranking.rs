use super::protoboard;
use crate::error::{Result, invalid};
use crate::game::{Board, MAX_CELLS, Mask, Size, exponent_of};
use std::ops::Range;

/// Numbers from 0, in ID order, every board of a size whose tiles are at most a greatest tile.
///
/// ```
/// let ranking = tb2048::Ranking::new("4x4".parse()?);
/// let board = ranking.unrank(14_386)?;
/// assert_eq!(board.to_string(), "0000000000000a0a");
/// assert_eq!(ranking.rank(&board), Some(14_386));
/// # Ok::<(), tb2048::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ranking {
    size: Size,
    /// The exponent of the greatest tile, and so the number of values of a LocalID digit.
    radix: u8,
    powers: [u128; MAX_CELLS + 1],
    /// The first rank of each t, and then the end.
    first_ranks: [u128; MAX_CELLS + 2],
    /// The least t of the ranks with each bit length.
    tiles_by_length: [u8; 129],
    /// The four exponents that each number below radix^4 stands for, the last one in the lowest byte.
    quads: Vec<u32>,
}

impl Ranking {
    /// With the usual greatest tile: 2048 on 4x4, and elsewhere the greatest that fits.
    pub fn new(size: Size) -> Self {
        Self::with_radix(size, Self::default_max_tile(size).ilog2() as u8)
    }

    pub(crate) fn default_max_tile(size: Size) -> u32 {
        if size == Size::STANDARD { 2048 } else { 2 << size.cells() }
    }

    /// With tiles up to `max_tile`, a power of two from 2 to 131072.
    pub fn with_max_tile(size: Size, max_tile: u32) -> Result<Self> {
        Ok(Self::with_radix(size, exponent_of(max_tile.into()).map_err(|error| error.within("max_tile"))?))
    }

    pub(crate) fn with_optional_max_tile(size: Size, max_tile: Option<u32>) -> Result<Self> {
        max_tile.map_or_else(|| Ok(Self::new(size)), |max_tile| Self::with_max_tile(size, max_tile))
    }

    fn with_radix(size: Size, radix: u8) -> Self {
        let powers = std::array::from_fn(|tiles| u128::from(radix).pow(tiles as u32));
        let mut first_ranks = [0; MAX_CELLS + 2];
        for tiles in 2..=MAX_CELLS {
            first_ranks[tiles + 1] = first_ranks[tiles] + u128::from(protoboard::count(size, tiles)) * powers[tiles];
        }
        let least_tiles = |length: usize| {
            let least_rank = if length == 0 { 0 } else { 1 << (length - 1) };
            (2..=size.cells()).rfind(|&tiles| first_ranks[tiles] <= least_rank).unwrap_or(2) as u8
        };
        let longer = |numbers: Vec<u32>, _| {
            numbers.iter().flat_map(|high| (1..=radix).map(move |e| high << 8 | u32::from(e))).collect()
        };
        let quads = (0..4).fold(vec![0], longer);
        Self { size, radix, powers, first_ranks, tiles_by_length: std::array::from_fn(least_tiles), quads }
    }

    /// The size of the boards.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The greatest tile that has a rank.
    pub fn max_tile(&self) -> u32 {
        1 << self.radix
    }

    /// How many boards have a rank.
    pub fn count(&self) -> u128 {
        self.first_ranks[MAX_CELLS + 1]
    }

    /// `None` for a board of another size, of under two tiles, or with a tile above the greatest.
    pub fn rank(&self, board: &Board) -> Option<u128> {
        let (mask, local) = self.split(board)?;
        let tiles = mask.count_ones() as usize;
        Some(self.first_ranks[tiles] + u128::from(protoboard::ordinal(mask)) * self.powers[tiles] + local)
    }

    /// Fails for a rank past the end.
    pub fn unrank(&self, rank: u128) -> Result<Board> {
        if rank >= self.count() {
            let (size, max_tile, last) = (self.size, self.max_tile(), self.count() - 1);
            return Err(invalid!(
                "rank {rank} is past the end: on {size} with tiles up to {max_tile} the last is {last}"
            ));
        }
        let mut tiles = usize::from(self.tiles_by_length[(u128::BITS - rank.leading_zeros()) as usize]);
        while self.first_ranks[tiles + 1] <= rank {
            tiles += 1;
        }
        let (ordinal, local) = divide(rank - self.first_ranks[tiles], self.powers[tiles]);
        Ok(self.join(protoboard::with_tiles(self.size, tiles)[ordinal as usize], local))
    }

    pub(crate) fn radix(&self) -> u8 {
        self.radix
    }

    pub(crate) fn boards_per_protoboard(&self, tiles: usize) -> u128 {
        self.powers[tiles]
    }

    pub(crate) fn ranks_with_tiles(&self, tiles: usize) -> Range<u128> {
        self.first_ranks[tiles]..self.first_ranks[tiles + 1]
    }

    pub(crate) fn ranks_of_protoboard(&self, mask: Mask) -> Range<u128> {
        let tiles = mask.count_ones() as usize;
        let first = self.first_ranks[tiles] + u128::from(protoboard::ordinal(mask)) * self.powers[tiles];
        first..first + self.powers[tiles]
    }

    /// A board's protoboard, and its LocalID as a number.
    pub(crate) fn split(&self, board: &Board) -> Option<(Mask, u128)> {
        // Each half of the cells fits 64 bits, and the two chains of multiplications overlap.
        let half = |cells: &[u8]| {
            cells.iter().fold(0u64, |number, &exponent| {
                let appended = (number * u64::from(self.radix) + u64::from(exponent)).wrapping_sub(1);
                std::hint::select_unpredictable(exponent == 0, number, appended)
            })
        };
        let mask = board.occupied();
        let ranked = board.size() == self.size && mask.count_ones() >= 2 && board.cells_where(|e| e > self.radix) == 0;
        let (high, low) = (half(&board.cells[..8]), half(&board.cells[8..]));
        ranked.then(|| (mask, u128::from(high) * self.powers[(mask >> 8).count_ones() as usize] + u128::from(low)))
    }

    /// The inverse of `split`.
    pub(crate) fn join(&self, mask: Mask, local: u128) -> Board {
        let per_quad = self.quads.len() as u64;
        let half = |number: u128| {
            let number = number as u64;
            u64::from(self.quads[(number / per_quad) as usize]) << 32
                | u64::from(self.quads[(number % per_quad) as usize])
        };
        let (high, low) = divide(local, self.powers[8]);
        let last_first = (u128::from(half(high)) << 64 | u128::from(half(low))).to_le_bytes();
        let mut board = Board::empty(self.size);
        let mut used = 0;
        for cell in (0..MAX_CELLS).rev() {
            let holds = mask >> cell & 1;
            board.cells[cell] = last_first[used % MAX_CELLS] * holds as u8;
            used += usize::from(holds);
        }
        board
    }
}

/// Quotient and remainder, by the processor's own division wherever the numbers allow.
fn divide(number: u128, divisor: u128) -> (u128, u128) {
    match (u64::try_from(number), u64::try_from(divisor)) {
        (Ok(number), Ok(divisor)) => ((number / divisor).into(), (number % divisor).into()),
        _ => (number / divisor, number % divisor),
    }
}
