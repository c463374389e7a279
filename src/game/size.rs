use crate::error::{Error, Result, ensure, invalid};
use std::{fmt, str::FromStr, sync::OnceLock};

pub const MAX_CELLS: usize = 16;

/// The rows and columns of a board of 2 to 16 cells, written `3x4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Size {
    rows: u8,
    columns: u8,
}

impl Size {
    pub(crate) const STANDARD: Self = Self { rows: 4, columns: 4 };

    /// Fails unless the board has 2 to 16 cells.
    pub fn new(rows: usize, columns: usize) -> Result<Self> {
        let cells = rows.saturating_mul(columns);
        ensure!((2..=MAX_CELLS).contains(&cells), "a {rows}x{columns} board is outside the limit of 2 to 16 cells");
        Ok(Self { rows: rows as u8, columns: columns as u8 })
    }

    pub(crate) fn square(cells: usize) -> Option<Self> {
        let side = cells.isqrt();
        Self::new(side, side).ok().filter(|size| size.cells() == cells)
    }

    /// The number of rows.
    pub fn rows(self) -> usize {
        self.rows.into()
    }

    /// The number of columns.
    pub fn columns(self) -> usize {
        self.columns.into()
    }

    /// Rows times columns.
    pub fn cells(self) -> usize {
        self.rows() * self.columns()
    }

    pub(crate) fn all_cells(self) -> u16 {
        u16::MAX >> (MAX_CELLS - self.cells())
    }

    /// A cell as a message names it.
    pub(crate) fn place(self, cell: usize) -> String {
        format!("row {}, column {}", cell / self.columns() + 1, cell % self.columns() + 1)
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let sides = text.split_once(['x', 'X', '×']);
        let sides = sides.and_then(|(rows, columns)| Some((rows.trim().parse().ok()?, columns.trim().parse().ok()?)));
        let (rows, columns) = sides.ok_or_else(|| invalid!("`{text}` is no size; write ROWSxCOLUMNS, such as 3x3"))?;
        Self::new(rows, columns)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.rows, self.columns)
    }
}

/// Something for each size, made when first needed.
pub struct BySize<T>(Vec<OnceLock<T>>);

impl<T> Default for BySize<T> {
    fn default() -> Self {
        Self((0..MAX_CELLS * MAX_CELLS).map(|_| OnceLock::new()).collect())
    }
}

impl<T> BySize<T> {
    pub fn get(&self, size: Size, make: impl FnOnce() -> T) -> &T {
        self.0[(size.rows() - 1) * MAX_CELLS + size.columns() - 1].get_or_init(make)
    }
}
