//! Lists of boards as people save them: a board a line or a paragraph, or a table with a `board` column.

use super::{BoardReader, grid, lines::Lines};
use crate::error::{Error, Result, invalid};
use crate::game::Board;
use std::io::Read;

/// A header is looked for this far below a first line that is no board.
const MAX_TITLE_LINES: usize = 30;
/// Enough for an indented `gameState`.
const MAX_BOARD_LINES: usize = 400;

/// One board's text, not yet read.
#[derive(Clone, Debug, Default)]
pub struct Item {
    /// From 1, or 0 for a board that is not from a file.
    pub line: u64,
    pub text: String,
    /// The table's other columns.
    pub extra: Vec<String>,
    /// Why the text cannot be taken as it is.
    pub fault: Option<Error>,
}

impl Item {
    pub fn read(&self, reader: &BoardReader) -> Result<Board> {
        if let Some(fault) = &self.fault {
            return Err(fault.clone());
        }
        // A spreadsheet pads each row to the widest.
        reader
            .read(&self.text)
            .or_else(|error| reader.read(self.text.trim_end_matches([',', ';', '\t', ' '])).map_err(|_| error))
    }
}

struct Table {
    delimiter: u8,
    board_column: usize,
    width: usize,
    parser: csv_core::Reader,
}

impl Table {
    fn new(delimiter: u8) -> Self {
        Self {
            delimiter,
            board_column: 0,
            width: 0,
            parser: csv_core::ReaderBuilder::new().delimiter(delimiter).build(),
        }
    }

    /// `None` if the text ends inside quotes.
    fn fields(&mut self, text: &str) -> Option<Vec<String>> {
        if !text.contains('"') {
            return Some(text.split(char::from(self.delimiter)).map(String::from).collect());
        }
        let (mut bytes, mut ends) = (vec![0; text.len() + 2], vec![0; text.len() + 2]);
        self.parser.reset();
        let (outcome, _, _, count) = self.parser.read_record(format!("{text}\n").as_bytes(), &mut bytes, &mut ends);
        let field = |start: &mut usize, &end: &usize| {
            Some(String::from_utf8_lossy(&bytes[std::mem::replace(start, end)..end]).into())
        };
        (outcome == csv_core::ReadRecordResult::Record).then(|| ends[..count].iter().scan(0, field).collect())
    }
}

pub struct BoardList {
    lines: Lines,
    reader: BoardReader,
    table: Option<Table>,
    /// The names of a table's other columns.
    pub extra_columns: Vec<String>,
    /// The length of the first board that was a run of digits, where nothing else gives the size.
    digit_run: Option<usize>,
}

fn is_blank(line: &str) -> bool {
    line.chars().all(|mark| mark.is_whitespace() || ",;\"".contains(mark))
}

/// A comment, or Excel's note of its separator. A spreadsheet's `#N/A` is neither.
fn is_remark(line: &str) -> bool {
    line.trim() == "#" || line.trim_start().starts_with("# ") || line.starts_with("sep=")
}

fn open_brackets(text: &str) -> isize {
    text.bytes().map(|byte| isize::from(b"[{(".contains(&byte)) - isize::from(b"]})".contains(&byte))).sum()
}

impl BoardList {
    pub fn new(source: Box<dyn Read + Send>, name: &str, reader: &BoardReader) -> Result<Self> {
        let mut list = Self {
            lines: Lines::new(source, name),
            reader: reader.clone(),
            table: None,
            extra_columns: Vec::new(),
            digit_run: None,
        };
        list.find_header()?;
        Ok(list)
    }

    /// Whether another item can be had without waiting for the writer of a pipe.
    pub fn has_more_at_hand(&self) -> bool {
        self.lines.has_more_at_hand()
    }

    fn find_header(&mut self) -> Result<()> {
        for ahead in 0..MAX_TITLE_LINES {
            let Some(line) = self.lines.peek(ahead)?.map(String::from) else { break };
            if self.reader.read(&line).is_ok() && self.grid_width(&line).is_none() && !is_blank(&line)
                || line.trim_start().starts_with(['[', '{'])
            {
                break;
            }
            for delimiter in *b",;\t" {
                let mut table = Table::new(delimiter);
                let mut names: Vec<String> =
                    table.fields(&line).unwrap_or_default().iter().map(|name| name.trim().into()).collect();
                let names_cells = names.len() >= 4
                    && names
                        .iter()
                        .all(|name| name.starts_with(char::is_alphabetic) && grid::read_cell(name, false).is_err());
                if let Some(column) = names.iter().position(|name| name.eq_ignore_ascii_case("board")) {
                    (table.board_column, table.width) = (column, names.len());
                    names.remove(column);
                    // With one column, a comma belongs to the board.
                    (self.table, self.extra_columns) = ((table.width > 1).then_some(table), names);
                } else if !names_cells {
                    continue;
                }
                return (0..=ahead).try_for_each(|_| self.lines.next().map(drop));
            }
        }
        Ok(())
    }

    pub fn next(&mut self) -> Result<Option<Item>> {
        while let Some(text) = self.lines.next()? {
            let mut item = Item { line: self.lines.number(), text, ..Item::default() };
            let starts_grid = self.table.is_none() && self.grid_width(&item.text).is_some();
            if is_remark(&item.text) && self.table.is_none()
                || is_blank(&item.text) && !(starts_grid && self.continues_grid(&item.text, 0)?)
            {
                continue;
            }
            if self.table.is_some() {
                self.split_record(&mut item)?;
            } else if open_brackets(&item.text) > 0 {
                self.join_brackets(&mut item)?;
            } else if starts_grid {
                self.join_grid(&mut item)?;
            }
            if item.fault.is_none() && is_blank(&item.text) && item.extra.iter().all(|field| is_blank(field)) {
                continue;
            }
            self.check_digit_run(&mut item);
            return Ok(Some(item));
        }
        Ok(None)
    }

    fn split_record(&mut self, item: &mut Item) -> Result<()> {
        let Some(table) = &mut self.table else { return Ok(()) };
        let mut fields = loop {
            if let Some(fields) = table.fields(&item.text) {
                break fields;
            }
            let more = self.lines.next()?.filter(|_| self.lines.number() - item.line < MAX_BOARD_LINES as u64);
            item.text += "\n";
            item.text +=
                &more.ok_or_else(|| invalid!("{}, line {}: a quote is never closed", self.lines.name, item.line))?;
        };
        if fields.iter().skip(table.width).any(|field| !field.trim().is_empty()) {
            let (found, wanted) = (fields.len(), table.width);
            item.fault = Some(invalid!(
                "the row has {found} fields, but the header has {wanted}; put a board that holds the separator in quotes"
            ));
        }
        fields.resize(table.width, String::new());
        (item.text, item.extra) = (fields.remove(table.board_column), fields);
        Ok(())
    }

    fn join_brackets(&mut self, item: &mut Item) -> Result<()> {
        let (mut open, is_json) = (open_brackets(&item.text), item.text.contains('{'));
        for _ in 0..MAX_BOARD_LINES {
            let continues = |line: &&str| {
                is_json && !line.starts_with('{')
                    || line.starts_with([' ', '\t', ']'])
                    || line.starts_with('[') && !line.starts_with("[[")
            };
            let Some(line) = self.lines.peek(0)?.filter(continues) else { break };
            open += open_brackets(line);
            item.text += "\n";
            item.text += line;
            self.lines.next()?;
            if open <= 0 {
                break;
            }
        }
        Ok(())
    }

    /// The cells of a line that can only be, or may well be, one row of a board.
    fn grid_width(&self, line: &str) -> Option<usize> {
        if !line.contains([' ', ',', ';', '\t']) || line.contains(['[', '{', '/', ':']) {
            return None;
        }
        let [row] = &grid::split_rows(line).ok()?[..] else { return None };
        let fits = self
            .reader
            .size
            .map_or((2..=8).contains(&row.len()), |size| size.rows() > 1 && size.columns() == row.len());
        (fits && row.iter().any(|word| grid::read_cell(word, false).is_ok() || word.parse::<u64>().is_ok()))
            .then_some(row.len())
    }

    fn continues_grid(&mut self, first: &str, ahead: usize) -> Result<bool> {
        let line = self.lines.peek(ahead)?.map(String::from);
        Ok(line.is_some_and(|line| self.grid_width(&line) == self.grid_width(first)))
    }

    fn join_grid(&mut self, item: &mut Item) -> Result<()> {
        let (first, mut rows) = (item.text.clone(), 1);
        let width = self.grid_width(&first).unwrap_or(1);
        while rows < self.reader.size.map_or(16 / width + 1, |size| size.rows()) && self.continues_grid(&first, 0)? {
            item.text += "\n";
            item.text += &self.lines.next()?.unwrap_or_default();
            rows += 1;
        }
        if self.reader.size.is_none() && rows > 1 && (rows * width > 16 || width == 4 && rows != 4) {
            item.fault = Some(invalid!(
                "it is not clear how these lines of {width} cells make boards; give --size, or leave a blank line between boards"
            ));
        }
        Ok(())
    }

    /// Where a spreadsheet has dropped leading zeros, 16 digits can shrink to 9 or 4, which are boards too.
    fn check_digit_run(&mut self, item: &mut Item) {
        let text = item.text.trim();
        if self.reader.size.is_none()
            && self.reader.likely_sizes.is_empty()
            && [4, 9, 16].contains(&text.len())
            && text.bytes().all(|digit| digit.is_ascii_alphanumeric())
        {
            let first = *self.digit_run.get_or_insert(text.len());
            if text.len() < first && !text.starts_with('0') && text.bytes().all(|digit| digit.is_ascii_digit()) {
                item.fault = Some(invalid!(
                    "board `{text}` has {} cells where an earlier one has {first}; a spreadsheet may have dropped its leading zeros",
                    text.len()
                ));
            }
        }
    }
}
