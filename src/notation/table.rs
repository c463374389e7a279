//! The rows of a table with a `board` column, through the `csv` crate.
//!
//! The parser is given a line at a time, and a further line only while a quote is open. So each byte is parsed once,
//! each row knows its line, and a quote that is never closed is an error and not one endless field.

use super::{
    lines::{Lines, MAX_LINE_BYTES},
    list::{Item, MAX_ITEM_LINES, is_blank},
};
use crate::error::{Error, Result, invalid};
use csv::{Reader, ReaderBuilder, StringRecord};
use std::io::{self, Cursor, Read};

fn parser<R: Read>(source: R, delimiter: u8) -> Reader<R> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(source)
}

/// The trimmed fields of a line that may be a header. `None` if it is empty, or ends inside quotes.
pub fn names(line: &str, delimiter: u8) -> Option<Vec<String>> {
    let ended = format!("{line}\n");
    let record = parser(ended.as_bytes(), delimiter).into_records().next()?.ok()?;
    let is_closed = !record.as_slice().ends_with('\n');
    is_closed.then(|| record.iter().map(|name| name.trim().into()).collect())
}

pub struct Table {
    parser: Reader<Feed>,
    record: StringRecord,
    board_column: usize,
    width: usize,
}

impl Table {
    /// For the lines below a header of `width` fields.
    pub fn new(lines: Lines, delimiter: u8, board_column: usize, width: usize) -> Self {
        debug_assert!(board_column < width);
        let feed = Feed { lines, unread: Cursor::default(), row_line: 0, row_bytes: 0, failure: None };
        Self { parser: parser(feed, delimiter), record: StringRecord::new(), board_column, width }
    }

    pub fn has_more_at_hand(&self) -> bool {
        self.parser.get_ref().lines.has_more_at_hand()
    }

    pub fn next(&mut self) -> Result<Option<Item>> {
        if !self.parser.get_mut().begin_row()? {
            return Ok(None);
        }
        let parsed = self.parser.read_record(&mut self.record);
        let feed = self.parser.get_mut();
        if let Some(failure) = feed.failure.take() {
            return Err(failure);
        }
        parsed.map_err(|error| feed.fault(&error).caused_by(error))?;

        let mut item = Item { line: feed.row_line, ..Item::default() };
        for (column, field) in self.record.iter().take(self.width).enumerate() {
            if column == self.board_column {
                item.text = field.into();
            } else {
                item.extra.push(field.into());
            }
        }
        if self.record.iter().skip(self.width).any(|field| !field.trim().is_empty()) {
            item.fault = Some(invalid!(
                "the row has {} fields, but the header has {}; put a board that holds the separator in quotes",
                self.record.len(),
                self.width
            ));
        }
        Ok(Some(item))
    }
}

/// The parser's input.
struct Feed {
    lines: Lines,
    /// What the parser has not yet taken of the current line.
    unread: Cursor<String>,
    /// The line on which the current row began.
    row_line: u64,
    row_bytes: usize,
    /// Why the input ended inside a row.
    failure: Option<Error>,
}

impl Feed {
    /// Offers the next line that is not blank. False at the end.
    fn begin_row(&mut self) -> Result<bool> {
        while let Some(line) = self.lines.next()? {
            if !is_blank(&line) {
                self.row_line = self.lines.number();
                self.row_bytes = line.len();
                self.unread = Cursor::new(line + "\n");
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Offers one more line of a quoted field.
    fn continue_row(&mut self) -> Result<()> {
        let line = self.lines.next()?;
        let is_near = self.lines.number() - self.row_line < MAX_ITEM_LINES as u64;
        let line = line.filter(|_| is_near).ok_or_else(|| self.fault("a quote is never closed"))?;
        self.row_bytes += line.len();
        if self.row_bytes > MAX_LINE_BYTES {
            return Err(self.fault("a quote is never closed, or the row is over the limit of 1 MiB"));
        }
        self.unread = Cursor::new(line + "\n");
        Ok(())
    }

    fn fault(&self, problem: impl std::fmt::Display) -> Error {
        invalid!("{}, line {}: {problem}", self.lines.name, self.row_line)
    }
}

impl Read for Feed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_used_up = self.unread.position() == self.unread.get_ref().len() as u64;
        if is_used_up {
            self.failure = self.continue_row().err();
        }
        self.unread.read(buffer)
    }
}
