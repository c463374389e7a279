//! Lists of boards as people save them: a board a line or a paragraph, or a table with a `board` column.
//!
//! This file tells which of the two a list is. A list only splits its text into items, so a bad board spoils its own
//! item and no other.

use super::{
    BoardReader,
    board::is_plain_number,
    grid,
    lines::Lines,
    paragraphs::{Paragraphs, row_width},
    table::{self, Table},
};
use crate::error::{Error, Result, invalid};
use crate::game::Board;
use std::io::Read;

/// A header is looked for this far below a first line that is no board.
const MAX_TITLE_LINES: usize = 30;
/// The most lines of one item. It is enough for an indented `gameState`.
pub const MAX_ITEM_LINES: usize = 400;

/// One board's text, not yet read.
#[derive(Clone, Debug, Default)]
pub struct Item {
    /// From 1, or 0 for a board that is not from a file.
    pub line: u64,
    pub text: String,
    /// The table's other columns. A short row has fewer than the header.
    pub extra: Vec<String>,
    /// Why the text cannot be taken as it is.
    pub fault: Option<Error>,
}

impl Item {
    pub fn read(&self, reader: &BoardReader) -> Result<Board> {
        if let Some(fault) = &self.fault {
            return Err(fault.clone());
        }
        reader.read(&self.text).or_else(|error| {
            // A spreadsheet pads each row to the widest.
            let unpadded = self.text.trim_end_matches([',', ';', '\t', ' ']);
            reader.read(unpadded).map_err(|_| error)
        })
    }

    /// About how much memory the item holds.
    pub fn bytes(&self) -> usize {
        self.text.len() + self.extra.iter().map(|field| size_of::<String>() + field.len()).sum::<usize>()
    }

    fn is_empty(&self) -> bool {
        self.fault.is_none() && is_blank(&self.text) && self.extra.iter().all(|field| is_blank(field))
    }
}

/// Whether a line holds no more than a spreadsheet writes for an empty row.
pub fn is_blank(line: &str) -> bool {
    line.chars().all(|mark| mark.is_whitespace() || ",;\"".contains(mark))
}

enum Body {
    Paragraphs(Paragraphs),
    Table(Box<Table>),
}

pub struct BoardList {
    body: Body,
    /// The names of a table's other columns.
    pub extra_columns: Vec<String>,
    knows_size: bool,
    /// The length of the first board that was a run of digits, where nothing else gives the size.
    first_run: Option<usize>,
}

impl BoardList {
    pub fn new(source: Box<dyn Read + Send>, name: &str, reader: &BoardReader) -> Result<Self> {
        let mut lines = Lines::new(source, name);
        let mut extra_columns = Vec::new();
        let body = match take_header(&mut lines, reader)? {
            Some(Header::Table { delimiter, board_column, other_names }) => {
                extra_columns = other_names;
                Body::Table(Box::new(Table::new(lines, delimiter, board_column, extra_columns.len() + 1)))
            }
            Some(Header::Caption) | None => Body::Paragraphs(Paragraphs::new(lines, reader.size)),
        };
        let knows_size = reader.size.is_some() || !reader.likely_sizes.is_empty();
        Ok(Self { body, extra_columns, knows_size, first_run: None })
    }

    /// Whether another item can be had without waiting for the writer of a pipe.
    pub fn has_more_at_hand(&self) -> bool {
        match &self.body {
            Body::Paragraphs(paragraphs) => paragraphs.has_more_at_hand(),
            Body::Table(table) => table.has_more_at_hand(),
        }
    }

    pub fn next(&mut self) -> Result<Option<Item>> {
        loop {
            let next = match &mut self.body {
                Body::Paragraphs(paragraphs) => paragraphs.next()?,
                Body::Table(table) => table.next()?,
            };
            let Some(mut item) = next else { return Ok(None) };
            if !item.is_empty() {
                self.check_digit_run(&mut item);
                return Ok(Some(item));
            }
        }
    }

    /// Where a spreadsheet has dropped leading zeros, 16 digits can shrink to 9 or 4, which are boards too.
    fn check_digit_run(&mut self, item: &mut Item) {
        let text = item.text.trim();
        let cells = text.len();
        let is_square_run = [4, 9, 16].contains(&cells) && text.bytes().all(|digit| digit.is_ascii_alphanumeric());
        if self.knows_size || !is_square_run {
            return;
        }
        let first = *self.first_run.get_or_insert(cells);
        if cells < first && is_plain_number(text) {
            item.fault = Some(invalid!(
                "board `{text}` has {cells} cells where an earlier one has {first}; \
                 a spreadsheet may have dropped its leading zeros"
            ));
        }
    }
}

enum Header {
    Table {
        delimiter: u8,
        board_column: usize,
        other_names: Vec<String>,
    },
    /// `board` alone, or a name for each cell. A separator in the lines below belongs to the board.
    Caption,
}

/// Takes the header and any title above it. If there is no header, it takes nothing.
fn take_header(lines: &mut Lines, reader: &BoardReader) -> Result<Option<Header>> {
    for ahead in 0..MAX_TITLE_LINES {
        let Some(line) = lines.peek(ahead)? else { break };
        if starts_boards(line, reader) {
            break;
        }
        if let Some(header) = b",;\t".iter().find_map(|&delimiter| read_header(line, delimiter)) {
            for _ in 0..=ahead {
                lines.next()?;
            }
            return Ok(Some(header));
        }
    }
    Ok(None)
}

fn starts_boards(line: &str, reader: &BoardReader) -> bool {
    let is_whole_board = reader.read(line).is_ok() && row_width(line, reader.size).is_none() && !is_blank(line);
    is_whole_board || line.trim_start().starts_with(['[', '{'])
}

fn read_header(line: &str, delimiter: u8) -> Option<Header> {
    let mut names = table::names(line, delimiter)?;
    let Some(board_column) = names.iter().position(|name| name.eq_ignore_ascii_case("board")) else {
        let is_name = |name: &String| name.starts_with(char::is_alphabetic) && grid::read_cell(name, false).is_err();
        let names_cells = names.len() >= 4 && names.iter().all(is_name);
        return names_cells.then_some(Header::Caption);
    };
    names.remove(board_column);
    Some(if names.is_empty() { Header::Caption } else { Header::Table { delimiter, board_column, other_names: names } })
}
