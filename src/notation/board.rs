//! The one reader of boards, and the forms in which boards are written.

use super::{excerpt, grid};
use crate::error::{Error, Result, ensure, invalid};
use crate::game::{Board, LARGE, Mask, Size, tile_of};
use crate::index::BoardId;
use std::str::FromStr;

/// How to read `0x…`, which tools write in both orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notation {
    /// The top-left cell is the first digit.
    Hex,
    /// The top-left cell is the lowest four bits.
    Bitboard,
}

impl FromStr for Notation {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "hex" | "reading" => Ok(Self::Hex),
            "bitboard" => Ok(Self::Bitboard),
            _ => Err(invalid!("notation is `{}`; it must be hex or bitboard", excerpt(name))),
        }
    }
}

/// Reads a board in any notation, and refuses to guess where a guess can be wrong.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BoardReader {
    /// The size that boards must have. Without it, 4, 9 and 16 cells are square, and an ID is 4x4.
    pub size: Option<Size>,
    /// Whether separated numbers are exponents, and not tile values.
    pub exponents: bool,
    /// How to read `0x…`.
    pub notation: Option<Notation>,
    /// Without a size, a number of cells that just one of these has is read as that one.
    pub(crate) likely_sizes: Vec<Size>,
}

/// The small boards that 2048EndgameTablebase pads to 4x4, with `f` on the cells outside.
const PADDINGS: [(&str, &str); 3] =
    [("3x3", "000f000f000fffff"), ("2x4", "ffff00000000ffff"), ("3x4", "000000000000ffff")];

impl BoardReader {
    pub(crate) fn of_size(size: Size) -> Self {
        Self { size: Some(size), ..Self::default() }
    }

    /// Reads one board.
    pub fn read(&self, text: &str) -> Result<Board> {
        // Between tab-separated cells, a tab at either end is an empty cell.
        let is_tabbed = text.trim().contains('\t');
        let text = text.trim_matches(|mark: char| {
            mark.is_whitespace() && !(is_tabbed && mark == '\t') || "\u{feff}\u{200b}\"'`“”‘’".contains(mark)
        });
        ensure!(!text.is_empty(), "the board is blank; write one such as 3200000000010000 or \"8 4 . / . . 2\"");
        let is_id = text.contains(':') && !text.starts_with('{');
        if is_id {
            return Ok(BoardId::parse(text, self.size.unwrap_or(Size::STANDARD))?.board());
        }
        self.read_cells(text).map_err(|error| error.within(format_args!("board `{}`", excerpt(text))))
    }

    fn read_cells(&self, text: &str) -> Result<Board> {
        let is_hex =
            |digits: &&str| (1..=16).contains(&digits.len()) && digits.chars().all(|digit| digit.is_ascii_hexdigit());
        if let Some(digits) =
            text.strip_prefix("0x").or(text.strip_prefix("0X")).filter(is_hex).filter(|_| !self.fills_board(text))
        {
            return self.read_prefixed(digits);
        }
        if let Some(digits) = text
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
            .filter(is_hex)
            .filter(|digits| digits.len() == 16)
        {
            return self.read_digits(&digits.chars().rev().collect::<String>());
        }
        if text.starts_with('{') {
            let object: serde_json::Value =
                serde_json::from_str(text).map_err(|error| invalid!("its JSON is malformed: {error}"))?;
            // One of our own rows.
            return match object["board"].as_str() {
                Some(digits) => Self {
                    size: self.size.or(object["size"].as_str().and_then(|size| size.parse().ok())),
                    ..self.clone()
                }
                .read_digits(digits),
                None => self.fit(grid::read_game_state(&object)?),
            };
        }
        let one_word = text.chars().all(|mark| mark.is_alphanumeric() || "._+,".contains(mark));
        if one_word
            && text.contains(['e', 'E'])
            && text.contains(['.', '+'])
            && text.replacen(',', ".", 1).parse::<f64>().is_ok()
        {
            return Err(invalid!(
                "a spreadsheet has read this board as a number and lost its digits; format the column as text, or split the rows as in 3200_0000_0001_0000"
            ));
        }
        if text.chars().all(|mark| mark.is_alphanumeric() || mark == '_') {
            return match self.notation {
                Some(Notation::Bitboard) => self.read_digits(&text.chars().rev().collect::<String>()),
                _ => self.read_digits(text),
            };
        }
        self.fit(grid::read_numbers(text, self.exponents)?)
    }

    /// `0x…` is also how a board starts whose second cell holds a large tile.
    fn fills_board(&self, text: &str) -> bool {
        self.notation.is_none() && self.size.is_some_and(|size| size.cells() == text.len())
    }

    fn read_prefixed(&self, digits: &str) -> Result<Board> {
        let cells = self.size.map(Size::cells).filter(|&cells| cells >= digits.len()).unwrap_or(16);
        let reading = format!("{digits:0>cells$}").to_ascii_lowercase();
        let bitboard: String = reading.chars().rev().collect();
        match self.notation {
            Some(Notation::Hex) => self.read_digits(&reading),
            Some(Notation::Bitboard) => self.read_digits(&bitboard),
            None => Err(invalid!(
                "tools write 0x… in both orders: with --notation hex it is {reading}, and with --notation bitboard it is {bitboard}"
            )),
        }
    }

    /// Exponents in reading order, with `_` between the rows or without.
    fn read_digits(&self, text: &str) -> Result<Board> {
        let rows: Vec<usize> = text.split_terminator('_').map(|row| row.chars().count()).collect();
        let mut digits = text.replace('_', "");
        let shown = (text.contains('_') && rows.iter().all(|&columns| columns == rows[0]))
            .then(|| Size::new(rows.len(), rows[0]))
            .transpose()?;
        if let Some(inner) = self.size.filter(|_| shown.is_none()).and_then(|size| unpadded(size, &digits)) {
            digits = inner;
        }
        let size = self.size_for(shown, digits.chars().count()).map_err(|error| {
            let lost_zeros = digits.len() < self.size.map_or(16, Size::cells)
                && !text.starts_with('0')
                && text.bytes().all(|digit| digit.is_ascii_digit());
            if lost_zeros {
                invalid!("{error} (a spreadsheet drops leading zeros unless the column is text)")
            } else {
                error
            }
        })?;
        Board::from_digits(size, &digits)
    }

    fn fit(&self, grid: grid::Grid) -> Result<Board> {
        let digits: String =
            grid.exponents.iter().filter_map(|&exponent| char::from_digit(exponent.into(), 36)).collect();
        match self.size.and_then(|size| Some((size, unpadded(size, &digits)?))) {
            Some((size, inner)) => Board::from_digits(size, &inner),
            None => Board::from_digits(self.size_for(grid.size, digits.len())?, &digits),
        }
    }

    fn size_for(&self, shown: Option<Size>, cells: usize) -> Result<Size> {
        ensure!(cells <= 16, "it has {cells} cells, and the limit is 16");
        let likely = || match self.likely_sizes.iter().filter(|size| size.cells() == cells).collect::<Vec<_>>()[..] {
            [only] => Some(*only),
            _ => None,
        };
        match (self.size, shown) {
            (Some(wanted), Some(shown)) if wanted != shown => {
                Err(invalid!("it is {shown}, but a {wanted} board is expected"))
            }
            (Some(wanted), _) if wanted.cells() != cells => {
                Err(invalid!("it has {cells} cells, but a {wanted} board has {}", wanted.cells()))
            }
            (wanted, shown) => wanted
                .or(shown)
                .or(Size::square(cells))
                .or_else(likely)
                .ok_or_else(|| invalid!("{cells} cells make no square; split the rows with `/`, or give --size")),
        }
    }
}

pub fn unpadded(size: Size, digits: &str) -> Option<String> {
    let (_, padding) =
        PADDINGS.iter().find(|(name, _)| digits.len() == 16 && name.parse::<Size>().ok() == Some(size))?;
    let cells = || digits.chars().zip(padding.chars());
    cells()
        .all(|(digit, pad)| pad == '0' || digit.eq_ignore_ascii_case(&'f'))
        .then(|| cells().filter(|&(_, pad)| pad == '0').map(|(digit, _)| digit).collect())
}

impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        BoardReader::default().read(text)
    }
}

/// Exponents with `_` between the rows. It shows the size, and no spreadsheet takes it for a number or a date.
pub fn csv_form(board: &Board) -> String {
    let mut text = board.to_string();
    for row in (1..board.size().rows().max(2)).rev() {
        text.insert(row * board.size().columns(), '_');
    }
    text
}

/// Tile values in aligned columns, a line a row, with `#` for a wall.
pub fn drawing(board: &Board, walls: Mask) -> Vec<String> {
    let label = |(cell, &exponent): (usize, &u8)| match exponent {
        _ if walls >> cell & 1 == 1 => "#".into(),
        0 => ".".into(),
        LARGE => "x".into(),
        _ => tile_of(exponent).to_string(),
    };
    let labels: Vec<String> = board.exponents().iter().enumerate().map(label).collect();
    let width = labels.iter().map(String::len).max().unwrap_or(1);
    labels
        .chunks(board.size().columns())
        .map(|row| row.iter().map(|label| format!("{label:>width$}")).collect::<Vec<_>>().join(" "))
        .collect()
}
