//! Boards outside a table, where one may take several lines: until its brackets close, or a row a line.
//!
//! Where lines could make boards in more than one way, the item carries a fault.

use super::{
    grid,
    lines::{Lines, MAX_LINE_BYTES},
    list::{Item, MAX_ITEM_LINES, is_blank},
};
use crate::error::{Advice, Result, invalid};
use crate::game::{MAX_CELLS, Size};

pub struct Paragraphs {
    lines: Lines,
    /// The size that boards must have, if it is known.
    size: Option<Size>,
}

impl Paragraphs {
    pub fn new(lines: Lines, size: Option<Size>) -> Self {
        Self { lines, size }
    }

    pub fn has_more_at_hand(&self) -> bool {
        self.lines.has_more_at_hand()
    }

    pub fn next(&mut self) -> Result<Option<Item>> {
        while let Some(text) = self.lines.next()? {
            if is_remark(&text) {
                continue;
            }
            let width = row_width(&text, self.size);
            // Separators alone can be the empty top row of a board.
            if is_blank(&text) && (width.is_none() || self.next_row_width()? != width) {
                continue;
            }
            let mut item = Item { line: self.lines.number(), text, ..Item::default() };
            if open_brackets(&item.text) > 0 {
                self.join_brackets(&mut item)?;
            } else if let Some(width) = width {
                self.join_rows(&mut item, width)?;
            }
            return Ok(Some(item));
        }
        Ok(None)
    }

    fn next_row_width(&mut self) -> Result<Option<usize>> {
        let line = self.lines.peek(0)?;
        Ok(line.and_then(|line| row_width(line, self.size)))
    }

    fn append_line(&mut self, item: &mut Item) -> Result<()> {
        item.text.push('\n');
        item.text.extend(self.lines.next()?);
        Ok(())
    }

    fn join_brackets(&mut self, item: &mut Item) -> Result<()> {
        let is_object = item.text.contains('{');
        let mut open = open_brackets(&item.text);
        for _ in 0..MAX_ITEM_LINES {
            if open <= 0 || item.text.len() > MAX_LINE_BYTES {
                break;
            }
            match self.lines.peek(0)? {
                Some(line) if continues_brackets(line, is_object) => open += open_brackets(line),
                _ => break,
            }
            self.append_line(item)?;
        }
        Ok(())
    }

    fn join_rows(&mut self, item: &mut Item, width: usize) -> Result<()> {
        // Without a size, one row too many shows that the lines are not one board.
        let most_rows = self.size.map_or(MAX_CELLS / width + 1, Size::rows);
        let mut rows = 1;
        while rows < most_rows && self.next_row_width()? == Some(width) {
            self.append_line(item)?;
            rows += 1;
        }
        // A line of four cells is also a whole 2x2 board.
        let is_unclear = rows * width > MAX_CELLS || (width == 4 && rows != 4);
        if self.size.is_none() && rows > 1 && is_unclear {
            let fault = invalid!("it is not clear how these lines of {width} cells make boards");
            item.fault = Some(fault.advise(Advice::SplitBoards));
        }
        Ok(())
    }
}

/// A comment, or Excel's note of its separator. A spreadsheet's `#N/A` is neither.
fn is_remark(line: &str) -> bool {
    line.trim() == "#" || line.trim_start().starts_with("# ") || line.starts_with("sep=")
}

fn open_brackets(text: &str) -> isize {
    let change = |byte| match byte {
        b'[' | b'{' | b'(' => 1,
        b']' | b'}' | b')' => -1,
        _ => 0,
    };
    text.bytes().map(change).sum()
}

/// A line that starts the next board does not, so a missing bracket spoils only one.
fn continues_brackets(line: &str, in_object: bool) -> bool {
    if in_object {
        return !line.starts_with('{');
    }
    line.starts_with([' ', '\t', ']', '[']) && !line.starts_with("[[")
}

/// The cells of a line that can only be, or may well be, one row of a board.
pub fn row_width(line: &str, size: Option<Size>) -> Option<usize> {
    if !line.contains([' ', ',', ';', '\t']) || line.contains(['[', '{', '/', ':']) {
        return None;
    }
    let [row] = &grid::split_rows(line).ok()?[..] else { return None };
    let fits = match size {
        Some(size) => size.rows() > 1 && size.columns() == row.len(),
        None => (2..=MAX_CELLS / 2).contains(&row.len()),
    };
    let looks_like_cell = |word: &&str| grid::read_cell(word, false).is_ok() || word.parse::<u64>().is_ok();
    (fits && row.iter().any(looks_like_cell)).then_some(row.len())
}
