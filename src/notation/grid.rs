//! Boards written as separate numbers: by people, spreadsheets, JSON, NumPy and the original game.

use super::excerpt;
use crate::error::{Result, ensure, invalid};
use crate::game::{LARGE, MAX_CELLS, MAX_EXPONENT, Size, exponent_of};
use serde_json::Value;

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
    let is_flat = rows.len() == 1 && !text.contains("[[") && !text.ends_with('/');
    if let Some(row) = rows.iter().position(|row| row.len() != rows[0].len()) {
        return Err(invalid!("row {} has {} cells, but row 1 has {}", row + 1, rows[row].len(), rows[0].len()));
    }
    let size = (!is_flat).then(|| Size::new(rows.len(), rows[0].len())).transpose()?;
    let read = |(cell, word): (usize, &&str)| {
        read_cell(word, as_exponents)
            .map_err(|error| error.within(size.map_or(format!("cell {}", cell + 1), |size| size.place(cell))))
    };
    Ok(Grid { exponents: rows.iter().flatten().enumerate().map(read).collect::<Result<_>>()?, size })
}

/// The words of each row.
pub fn split_rows(text: &str) -> Result<Vec<Vec<&str>>> {
    if let Some((start, end)) = text.find(['[', '(']).zip(text.rfind([']', ')'])).filter(|(start, end)| start < end) {
        ensure!(text.matches('[').count() == text.matches(']').count(), "its brackets do not match");
        // Whatever wraps the brackets, such as `array(…, dtype=int32)`, is not the board.
        let (open, close) = if text.contains('[') { ('[', ']') } else { ('(', ')') };
        let (start, end) =
            text.find(open).zip(text.rfind(close)).filter(|(start, end)| start < end).unwrap_or((start, end));
        let words = |row| {
            str::split(row, |mark: char| mark.is_whitespace() || ",[(".contains(mark))
                .filter(|word| !word.is_empty())
                .collect::<Vec<_>>()
        };
        return Ok(text[start..end].split([close, ')', ';']).map(words).filter(|row| !row.is_empty()).collect());
    }
    // A semicolon ends a row if anything else separates the cells. If nothing does, it is a spreadsheet's comma.
    let spaced = |field: &str| field.trim().contains([' ', ',', '\t']);
    let semicolon_ends_rows =
        text.split([';', '/', '|', '\n', '\r']).any(spaced) && !text.contains(['/', '|']) && !has_decimal_commas(text);
    let ends_row = |mark: char| "/|\n\r".contains(mark) || mark == ';' && semicolon_ends_rows;
    let is_rule = |row: &str| {
        row.trim_matches(' ').is_empty() || row.contains("--") && row.chars().all(|mark| "-+=: ".contains(mark))
    };
    Ok(text.split(ends_row).filter(|row| !is_rule(row)).map(split_cells).collect())
}

fn has_decimal_commas(text: &str) -> bool {
    text.contains(';')
        && text.split(';').all(|field| {
            field.split_once(',').is_none_or(|(_, decimals)| decimals.trim().bytes().all(|digit| digit == b'0'))
        })
        && text.split(';').count() > 3
        && !text.split(';').any(|field| field.trim().contains(' '))
}

fn split_cells(row: &str) -> Vec<&str> {
    match [';', '\t', ','].into_iter().find(|&separator| row.contains(separator)) {
        Some(separator) => row.split(separator).map(str::trim).collect(),
        None => row.split_whitespace().collect(),
    }
}

pub fn read_cell(word: &str, as_exponents: bool) -> Result<u8> {
    let word = word.trim_matches(['"', '\'']).trim();
    if ["", ".", "-", "_", "·", "–", "—", "null", "None"].contains(&word) {
        return Ok(0);
    }
    if word.eq_ignore_ascii_case("x") {
        return Ok(LARGE);
    }
    let whole = |number: &f64| number.fract() == 0.0 && (0.0..1e18).contains(number);
    // No fraction is a tile, so 2,048 and 2.048 can each mean only one thing.
    let grouped = word.split_once([',', '.', '\'', '’', ' ', '\u{a0}', '\u{202f}']).filter(|(_, last)| last.len() == 3);
    let grouped = grouped.and_then(|(first, last)| format!("{first}{last}").parse::<u32>().ok());
    let grouped = grouped.filter(|&tile| tile >= 1024 && tile.is_power_of_two()).map(f64::from);
    let number = grouped.or_else(|| word.replacen(',', ".", 1).parse::<f64>().ok().filter(whole));
    match number
        .ok_or_else(|| invalid!("`{}` is no tile; write a power of two, or `.` for an empty cell", excerpt(word)))?
        as u64
    {
        0 => Ok(0),
        exponent if as_exponents => {
            ensure!(
                exponent <= MAX_EXPONENT.into(),
                "exponent {exponent} is above 17 (131072); if these are tile values, leave out --exponents"
            );
            Ok(exponent as u8)
        }
        tile if tile <= MAX_EXPONENT.into() => {
            exponent_of(tile).map_err(|error| invalid!("{error}; if these are exponents, add --exponents"))
        }
        tile => exponent_of(tile),
    }
}

/// The original game's `gameState`, whose cells come column first.
pub fn read_game_state(state: &Value) -> Result<Grid> {
    let grid = state.get("grid").unwrap_or(state);
    let columns =
        grid["cells"].as_array().and_then(|columns| columns.iter().map(Value::as_array).collect::<Option<Vec<_>>>());
    let columns =
        columns.ok_or_else(|| invalid!("a JSON object must be the original game's gameState, with grid.cells"))?;
    let size = Size::new(columns.first().map_or(0, |column| column.len()), columns.len())?;
    ensure!(columns.iter().all(|column| column.len() == size.rows()), "the columns of grid.cells differ in length");
    let read = |cell: usize| match &columns[cell % size.columns()][cell / size.columns()] {
        Value::Null => Ok(0),
        tile => tile["value"]
            .as_u64()
            .ok_or_else(|| invalid!("the tile has no value"))
            .and_then(exponent_of)
            .map_err(|error| error.within(size.place(cell))),
    };
    Ok(Grid { exponents: (0..size.cells()).map(read).collect::<Result<_>>()?, size: Some(size) })
}
