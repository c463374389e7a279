use super::{Board, MAX_CELLS, Mask, Move, Size};

/// A reflection or rotation of the rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetry {
    /// For each cell of the image, the cell that its tile comes from.
    source: [u8; MAX_CELLS],
    /// What each move on the original is called on the image.
    moves: [Move; 4],
}

impl Symmetry {
    pub const IDENTITY: Self =
        Self { source: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15], moves: Move::ALL };

    /// The distinct symmetries of a rectangle, the identity first.
    pub fn all(size: Size) -> Vec<Self> {
        let (rows, columns) = (size.rows(), size.columns());
        let mut all: Vec<Self> = Vec::new();
        for code in 0..if rows == columns { 8 } else { 4 } {
            let [mirror, flip, transpose] = [1, 2, 4].map(|bit| code & bit != 0);
            let mut source = std::array::from_fn(|cell| cell as u8);
            for cell in 0..size.cells() {
                let row = if flip { rows - 1 - cell / columns } else { cell / columns };
                let column = if mirror { columns - 1 - cell % columns } else { cell % columns };
                source[if transpose { column * columns + row } else { row * columns + column }] = cell as u8;
            }
            let moves = Move::ALL.map(|direction| {
                let reversed = if direction.is_horizontal() { mirror } else { flip };
                Move::ALL[direction as usize ^ usize::from(reversed) ^ (2 * usize::from(transpose))]
            });
            if all.iter().all(|known| known.source != source) {
                all.push(Self { source, moves });
            }
        }
        all
    }

    pub fn source(&self, cell: usize) -> usize {
        usize::from(self.source[cell]) % MAX_CELLS
    }

    pub fn apply(&self, board: &Board) -> Board {
        let mut image = *board;
        image.cells = std::array::from_fn(|cell| board.cells[self.source(cell)]);
        image
    }

    pub fn apply_to_mask(&self, mask: Mask) -> Mask {
        (0..MAX_CELLS).fold(0, |image, cell| image | (mask >> self.source(cell) & 1) << cell)
    }

    pub fn apply_to_move(&self, direction: Move) -> Move {
        self.moves[direction as usize]
    }
}
