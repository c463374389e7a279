//! How a board is packed into 64 bits: one nibble, or slot, a cell.

use crate::error::{Advice, Result, ensure};
use crate::game::shuffle::{Shuffle, least_shuffle};
use crate::game::{Board, Game, LARGE, MAX_CELLS, Mask, Size, cells_of, tile_of};
use std::cmp::Reverse;

pub const SLOTS: usize = MAX_CELLS;

/// The lowest slots, whose boards share a word of a layer's bitmap.
pub const SUFFIX_CELLS: usize = 5;

pub const SUFFIX_BITS: usize = 4 * SUFFIX_CELLS;

/// The nibble that never merges. It is a large tile in a game that has them, and else 32768.
pub const TOP_NIBBLE: u8 = 15;

#[derive(Clone, Debug)]
pub struct Layout {
    size: Size,
    cell_of_slot: [u8; SLOTS],
    slot_of_cell: [u8; SLOTS],
    /// The exponent that each nibble stands for.
    exponents: [u8; 16],
    /// The nibbles that can occur in the suffix and in the other cells that vary, as a bit set.
    alphabet: u16,
    walls: Mask,
    /// The cells that always hold a large tile.
    pinned: Mask,
    /// For each symmetry, the cell whose tile goes to each slot.
    images: Vec<Shuffle>,
}

impl Layout {
    /// Gives the lowest slots to the cells that vary most: those far from the large tiles, or else in the middle.
    pub fn for_game(game: &Game) -> Self {
        let (options, size) = (game.options(), game.size());
        let kept = options.keep.iter().fold(0, |cells, mask| cells | mask);
        let pinned = pinned_cells(game);
        let distance = |a: usize, b: usize| {
            (a / size.columns()).abs_diff(b / size.columns()) + (a % size.columns()).abs_diff(b % size.columns())
        };
        // With the corners on top, the prefix mostly settles which image is the least, and words are fuller.
        // Under a budget, though, the middle is mostly empty.
        let plain = if kept == 0 && options.budget.is_none() { size.all_cells() } else { 0 };
        let freedom = |cell: usize| {
            let remoteness = |cells: Mask| cells_of(cells).map(|other| distance(cell, other)).sum::<usize>();
            let varies = (options.walls | pinned) >> cell & 1 == 0;
            (varies, kept >> cell & 1 == 0, remoteness(kept), Reverse(remoteness(plain)), cell)
        };
        let mut cells: Vec<u8> = (0..size.cells() as u8).collect();
        cells.sort_by_key(|&cell| Reverse(freedom(cell.into())));

        if size.cells() == 9 && game.symmetries().len() == 8 && options.walls & !(1 << 4) == 0 && kept == 0 {
            // Every byte of every image is then two opposite cells, which spares the kernel work.
            cells = vec![1, 7, 3, 5, 0, 8, 2, 6, 4];
        }

        let varying = (options.open_cells() & !pinned).count_ones() as usize;
        let large = options.large_count() > if varying < SUFFIX_CELLS { 0 } else { pinned.count_ones() as usize };
        let room = options.budget.unwrap_or(SLOTS).min(options.open_cells().count_ones() as usize);
        let greatest_start = options.given_starts().map(Board::top_exponent).max().unwrap_or(0);
        let by_room = if greatest_start > 2 { usize::from(greatest_start) + room } else { room + 1 };
        let by_goal = options.goal.filter(|_| options.goal_cells.is_none()).map_or(u32::MAX, u32::ilog2);
        let by_sum = game.last_playable_sum().max(tile_of(greatest_start)).ilog2();
        let greatest = (by_room as u32).min(by_goal).min(by_sum).min(if options.large_count() > 0 { 14 } else { 15 });
        Self::new(game, &cells, u16::MAX >> (15 - greatest) | u16::from(large) << TOP_NIBBLE)
            .expect("the cells are a permutation")
    }

    /// `None` unless `cells`, which gives the cell of each slot, names every cell once.
    pub fn new(game: &Game, cells: &[u8], alphabet: u16) -> Option<Self> {
        let size = game.size();
        if cells.len() != size.cells() || (0..size.cells() as u8).any(|cell| !cells.contains(&cell)) {
            return None;
        }
        let cell_of_slot: [u8; SLOTS] = std::array::from_fn(|slot| cells.get(slot).copied().unwrap_or(slot as u8));
        let mut slot_of_cell = [0; SLOTS];
        for (slot, &cell) in cell_of_slot.iter().enumerate() {
            slot_of_cell[usize::from(cell)] = slot as u8;
        }
        let images = game
            .symmetries()
            .iter()
            .map(|symmetry| cell_of_slot.map(|cell| symmetry.source(cell.into()) as u8))
            .collect();
        let mut exponents = std::array::from_fn(|nibble| nibble as u8);
        if game.options().large_count() > 0 {
            exponents[usize::from(TOP_NIBBLE)] = LARGE;
        }
        Some(Self {
            size,
            cell_of_slot,
            slot_of_cell,
            exponents,
            alphabet,
            walls: game.options().walls,
            pinned: pinned_cells(game),
            images,
        })
    }

    pub fn cells(&self) -> &[u8] {
        &self.cell_of_slot[..self.size.cells()]
    }

    pub fn alphabet(&self) -> u16 {
        self.alphabet
    }

    /// The cells that are neither walls nor pinned. `for_game` gives them the lowest slots.
    pub fn varying_cells(&self) -> Mask {
        self.size.all_cells() & !(self.walls | self.pinned)
    }

    pub fn has_varying_cells_first(&self) -> bool {
        self.cells().is_sorted_by_key(|&cell| self.varying_cells() >> cell & 1 == 0)
    }

    /// How many varying cells are outside the suffix.
    pub fn prefix_cells(&self) -> usize {
        (self.varying_cells().count_ones() as usize).saturating_sub(SUFFIX_CELLS)
    }

    /// The part of a packed board that every board of the game shares.
    pub fn fixed_nibbles(&self) -> u64 {
        cells_of(self.pinned).map(|cell| u64::from(TOP_NIBBLE) << (4 * self.slot(cell))).sum()
    }

    /// Every run of this many nibbles of the alphabet, in order, each with its tile sum.
    pub fn runs(&self, length: usize) -> Vec<(u32, u32)> {
        let longer = |runs: Vec<(u32, u32)>, _| {
            let extended = |(run, sum): (u32, u32)| {
                cells_of(self.alphabet).map(move |nibble| (run << 4 | nibble as u32, sum + self.tile(nibble)))
            };
            runs.into_iter().flat_map(extended).collect()
        };
        (0..length).fold(vec![(0, 0)], longer)
    }

    pub fn cell(&self, slot: usize) -> usize {
        self.cell_of_slot[slot].into()
    }

    pub fn slot(&self, cell: usize) -> u8 {
        self.slot_of_cell[cell]
    }

    pub fn has_large_tiles(&self) -> bool {
        self.exponents[usize::from(TOP_NIBBLE)] == LARGE
    }

    /// What a nibble adds to the tile sum.
    pub fn tile(&self, nibble: usize) -> u32 {
        tile_of(self.exponents[nibble])
    }

    /// Fails if a board of this tile sum could hold a tile that has no nibble.
    pub fn check_sum(&self, game: &Game, sum: u32) -> Result<()> {
        let limit = if self.has_large_tiles() { 1 << 15 } else { 1 << 16 };
        let options = game.options();
        let goal_comes_first = options.goal_cells.is_none() && options.goal.is_some_and(|goal| goal < limit);
        ensure!(
            sum < limit || goal_comes_first,
            advice = Advice::ReadAsLarge,
            "from: tiles that sum to {sum} are too large for the solver, whose limit is a sum below {limit}"
        );
        Ok(())
    }

    /// False if a packed board with this prefix is above one of its images, whatever its suffix.
    pub fn may_be_canonical(&self, prefix: u64) -> bool {
        let nibble = |slot: usize| slot.checked_sub(SUFFIX_CELLS).map(|place| prefix >> (4 * place) & 15);
        self.images.iter().all(|image| {
            let slots = (SUFFIX_CELLS..self.size.cells()).rev();
            let mut known = slots.map_while(|slot| nibble(slot).zip(nibble(self.slot(image[slot].into()).into())));
            known.find(|(own, other)| own != other).is_none_or(|(own, other)| own < other)
        })
    }

    /// `None` if the board has a tile that this game cannot.
    pub fn pack(&self, board: &Board) -> Option<u64> {
        self.pack_least(board, &self.images[..1])
    }

    /// The least packed image of a board.
    pub fn pack_canonical(&self, board: &Board) -> Option<u64> {
        self.pack_least(board, &self.images)
    }

    fn pack_least(&self, board: &Board, images: &[Shuffle]) -> Option<u64> {
        let large = if self.has_large_tiles() { LARGE } else { 0 };
        let greatest = (self.alphabet & !(u16::from(large != 0) << TOP_NIBBLE) | 1).ilog2() as u8;
        if board.cells.iter().fold(false, |any, &exponent| any | (exponent > greatest) & (exponent != large)) {
            return None;
        }
        let nibbles = |bytes: u64| {
            let pairs = (bytes | bytes >> 4) & 0x00ff_00ff_00ff_00ff;
            let fours = (pairs | pairs >> 8) & 0x0000_ffff_0000_ffff;
            (fours | fours >> 16) & 0xffff_ffff
        };
        let bytes = least_shuffle(board.cells.map(|exponent| exponent.min(TOP_NIBBLE)), images);
        Some(nibbles((bytes >> 64) as u64) << 32 | nibbles(bytes as u64))
    }

    pub fn unpack(&self, packed: u64) -> Board {
        let mut board = Board::empty(self.size);
        board.cells = self.slot_of_cell.map(|slot| self.exponents[(packed >> (4 * slot) & 15) as usize]);
        board
    }
}

fn pinned_cells(game: &Game) -> Mask {
    game.options().keep.iter().copied().reduce(|cells, mask| cells & mask).unwrap_or(0)
}
