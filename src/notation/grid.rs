//! Boards written as separate numbers: by people, spreadsheets, JSON, NumPy and the original game.
//!
//! The text is split into rows of words, and then each word is read. An error names the row and the column.

use super::excerpt;
use crate::error::{Advice, Result, ensure, invalid};
use crate::game::{LARGE, MAX_CELLS, MAX_EXPONENT, Size, exponent_of};
use serde_json::Value;

const EMPTY_CELLS: [&str; 9] = ["", ".", "-", "_", "·", "–", "—", "null", "None"];
const THOUSANDS_SEPARATORS: [char; 7] = [',', '.', '\'', '’', ' ', '\u{a0}', '\u{202f}'];

pub struct Grid {
    pub exponents: Vec<u8>,
    /// `None` for a flat list.
    pub size: Option<Size>,
}

pub fn read_numbers(text: &str, as_exponents: bool) -> Result<Grid> {
    let rows = split_rows(text)?;
    let cells: usize = rows.iter().map(Vec::len).sum();
    ensure!(cells <= MAX_CELLS, "it has {cells} cells, and the limit is {MAX_CELLS}");
    ensure!(cells > 0, "it has no cells");
    let columns = rows[0].len();
    for (number, row) in (1..).zip(&rows) {
        ensure!(row.len() == columns, "row {number} has {} cells, but row 1 has {columns}", row.len());
    }
    let is_flat = rows.len() == 1 && !text.contains("[[") && !text.ends_with('/');
    let size = if is_flat { None } else { Some(Size::new(rows.len(), columns)?) };

    let place = |cell: usize| match size {
        Some(size) => size.place(cell),
        None => format!("cell {}", cell + 1),
    };
    let mut exponents = Vec::with_capacity(cells);
    for (cell, word) in rows.iter().flatten().enumerate() {
        exponents.push(read_cell(word, as_exponents).map_err(|error| error.within(place(cell)))?);
    }
    Ok(Grid { exponents, size })
}

/// The words of each row.
pub fn split_rows(text: &str) -> Result<Vec<Vec<&str>>> {
    match enclosed(text, &['[', '('], &[']', ')']) {
        Some(inner) => split_bracketed_rows(text, inner),
        None => Ok(split_plain_rows(text)),
    }
}

/// From the first opening bracket up to the last closing one.
fn enclosed<'a>(text: &'a str, opening: &[char], closing: &[char]) -> Option<&'a str> {
    let start = text.find(opening)?;
    let end = text.rfind(closing)?;
    text.get(start..end)
}

fn split_bracketed_rows<'a>(text: &'a str, outermost: &'a str) -> Result<Vec<Vec<&'a str>>> {
    ensure!(text.matches('[').count() == text.matches(']').count(), "its brackets do not match");
    // Whatever wraps square brackets, such as `array(…, dtype=int32)`, is not the board.
    let board = enclosed(text, &['['], &[']']).unwrap_or(outermost);
    let mut rows = Vec::new();
    for row in board.split([']', ')', ';']) {
        let words = row.split(|mark: char| mark.is_whitespace() || ",[(".contains(mark));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        if !words.is_empty() {
            rows.push(words);
        }
    }
    Ok(rows)
}

fn split_plain_rows(text: &str) -> Vec<Vec<&str>> {
    // A semicolon ends a row if anything else separates the cells. If nothing does, it is a spreadsheet's comma.
    let has_several_cells = |field: &str| field.trim().contains([' ', ',', '\t']);
    let has_other_separator = text.split([';', '/', '|', '\n', '\r']).any(has_several_cells);
    let semicolon_ends_rows = has_other_separator && !text.contains(['/', '|']) && !has_decimal_commas(text);
    let ends_row = |mark: char| "/|\n\r".contains(mark) || (mark == ';' && semicolon_ends_rows);
    text.split(ends_row).filter(|row| !is_decoration(row)).map(split_cells).collect()
}

/// An empty row, or a rule such as `+--+--+`.
fn is_decoration(row: &str) -> bool {
    let is_rule = row.contains("--") && row.chars().all(|mark| "-+=: ".contains(mark));
    is_rule || row.trim_matches(' ').is_empty()
}

/// Such as `2,0;4,0;0,0;0,0`.
fn has_decimal_commas(text: &str) -> bool {
    let is_whole_number = |field: &str| {
        let (_, decimals) = field.split_once(',').unwrap_or_default();
        !field.trim().contains(' ') && decimals.trim().bytes().all(|digit| digit == b'0')
    };
    text.split(';').count() > 3 && text.split(';').all(is_whole_number)
}

fn split_cells(row: &str) -> Vec<&str> {
    match [';', '\t', ','].into_iter().find(|&separator| row.contains(separator)) {
        Some(separator) => row.split(separator).map(str::trim).collect(),
        None => row.split_whitespace().collect(),
    }
}

/// The exponent that a word stands for.
pub fn read_cell(word: &str, as_exponents: bool) -> Result<u8> {
    let word = word.trim_matches(['"', '\'']).trim();
    if EMPTY_CELLS.contains(&word) {
        return Ok(0);
    }
    if word.eq_ignore_ascii_case("x") {
        return Ok(LARGE);
    }
    let Some(number) = grouped_tile(word).or_else(|| whole_float(word)) else {
        return Err(invalid!("`{}` is no tile; write a power of two, or `.` for an empty cell", excerpt(word)));
    };
    let could_be_exponent = number <= MAX_EXPONENT.into();
    if as_exponents || number == 0 {
        ensure!(could_be_exponent, advice = Advice::ReadAsTiles, "exponent {number} is above 17 (131072)");
        return Ok(number as u8);
    }
    exponent_of(number).map_err(|error| if could_be_exponent { error.advise(Advice::ReadAsExponents) } else { error })
}

/// No fraction is a tile, so 2,048 and 2.048 can each mean only one thing.
fn grouped_tile(word: &str) -> Option<u64> {
    let (thousands, rest) = word.split_once(THOUSANDS_SEPARATORS)?;
    let tile: u32 = format!("{thousands}{rest}").parse().ok()?;
    (rest.len() == 3 && tile >= 1024 && tile.is_power_of_two()).then_some(tile.into())
}

/// Such as `8`, `8.`, `8,0` or `3.2768e+04`.
fn whole_float(word: &str) -> Option<u64> {
    let number: f64 = word.replacen(',', ".", 1).parse().ok()?;
    (number.fract() == 0.0 && (0.0..1e18).contains(&number)).then_some(number as u64)
}

/// The original game's `gameState`, whose cells come column first.
pub fn read_game_state(state: &Value) -> Result<Grid> {
    let Some(columns) = columns_of(state) else {
        return Err(invalid!("a JSON object must be the original game's gameState, with grid.cells"));
    };
    let rows = columns.first().map_or(0, |column| column.len());
    let size = Size::new(rows, columns.len())?;
    ensure!(columns.iter().all(|column| column.len() == rows), "the columns of grid.cells differ in length");
    let mut exponents = Vec::new();
    for cell in 0..size.cells() {
        let tile = &columns[size.column_of(cell)][size.row_of(cell)];
        exponents.push(read_tile(tile).map_err(|error| error.within(size.place(cell)))?);
    }
    Ok(Grid { exponents, size: Some(size) })
}

fn columns_of(state: &Value) -> Option<Vec<&Vec<Value>>> {
    let grid = state.get("grid").unwrap_or(state);
    grid["cells"].as_array()?.iter().map(Value::as_array).collect()
}

fn read_tile(tile: &Value) -> Result<u8> {
    if tile.is_null() {
        return Ok(0);
    }
    let value = tile["value"].as_u64().ok_or_else(|| invalid!("the tile has no value"))?;
    exponent_of(value)
}
