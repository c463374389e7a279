//! Standard output, for people or as JSON.
//!
//! Every command lays out its fields, tables and values here, so they look alike. No line ends in a space.

use super::CommandResult;
pub use super::progress::warn;
use crate::query::database::{BoundedValuation, Identity, NextTile, ValueKind};
use crate::rules::game::{Board, Mask, Move};
use crate::rules::notation::drawing;
use crate::storage::Interval;
use crate::sys::units::counted;
use serde::Serialize;
use std::{
    fmt::Display,
    io::{self, BufWriter, Stdout, Write},
};

const BUFFER_BYTES: usize = 1 << 16;

pub struct Output {
    pub json: bool,
    /// Whether its reader has gone.
    pub is_closed: bool,
    stream: BufWriter<Stdout>,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json, is_closed: false, stream: BufWriter::with_capacity(BUFFER_BYTES, io::stdout()) }
    }

    /// Writes one result: as a JSON line, or else as the lines that `text` gives.
    pub fn result<T: Serialize>(&mut self, result: &T, text: impl FnOnce(&T) -> Vec<String>) -> CommandResult {
        if self.json {
            return self.lines(&[serde_json::to_string(result).expect("results are plain data")]);
        }
        self.lines(&text(result))
    }

    pub fn lines(&mut self, lines: &[String]) -> CommandResult {
        for line in lines {
            writeln!(self, "{}", line.trim_end())?;
        }
        Ok(())
    }

    fn note_failure(&mut self, error: &io::Error) {
        self.is_closed |= error.kind() == io::ErrorKind::BrokenPipe;
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes).inspect_err(|error| self.note_failure(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush().inspect_err(|error| self.note_failure(error))
    }
}

pub fn field(name: &str, value: impl Display) -> String {
    format!("{name:<13} {value}")
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// Joins groups of lines, with a blank line between each two.
pub fn paragraphs(groups: &[Vec<String>]) -> Vec<String> {
    groups.join(&String::new())
}

/// Columns that hold numbers are aligned to the right.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    let header: Vec<String> = header.iter().map(|&name| name.into()).collect();
    let body: Vec<Vec<String>> = rows.into_iter().collect();
    let columns: Vec<Column> = (0..header.len()).map(|index| Column::fitting(&header, &body, index)).collect();
    let mut lines = Vec::new();
    for row in std::iter::once(&header).chain(&body) {
        let cells: Vec<String> = row.iter().zip(&columns).map(|(cell, column)| column.pad(cell)).collect();
        lines.push(cells.join("  "));
    }
    lines
}

struct Column {
    width: usize,
    holds_numbers: bool,
}

impl Column {
    fn fitting(header: &[String], body: &[Vec<String>], index: usize) -> Self {
        let mut column = Self { width: header[index].chars().count(), holds_numbers: true };
        for row in body {
            let cell = &row[index];
            column.width = column.width.max(cell.chars().count());
            column.holds_numbers &= cell.chars().all(|mark| mark.is_ascii_digit() || ".,%-e".contains(mark));
        }
        column
    }

    fn pad(&self, cell: &str) -> String {
        let width = self.width;
        if self.holds_numbers { format!("{cell:>width$}") } else { format!("{cell:<width$}") }
    }
}

/// Only a certainty prints as 0 or 1.
pub fn value_text(value: f64, kind: ValueKind) -> String {
    match kind {
        ValueKind::Chance if value == 0.0 || value == 1.0 => value.to_string(),
        ValueKind::Chance => format!("{:.9}", value.clamp(1e-9, 1.0 - 1e-9)),
        ValueKind::Estimate => format!("~{value:.1}"),
        _ => format!("{value:.4}"),
    }
}

/// A value, or else its bounds in words.
pub fn interval_text(interval: Interval, kind: ValueKind) -> String {
    if let Some(value) = interval.settled() {
        return value_text(value, kind);
    }
    // Rounded outward, so that they still hold.
    let decimals = if kind == ValueKind::Chance { 9 } else { 4 };
    let unit = 10f64.powi(decimals as i32);
    let lower = (interval.lower * unit).floor() / unit;
    let upper = (interval.upper * unit).ceil() / unit;
    if interval.lower == 0.0 && interval.upper < 1.0 && kind == ValueKind::Chance {
        return format!("below {upper}");
    }
    if interval.upper == 1.0 && interval.lower > 0.0 && kind == ValueKind::Chance {
        return format!("at least {lower:.decimals$}");
    }
    format!("between {lower:.decimals$} and {upper:.decimals$}")
}

/// With few digits, since no more mean anything.
pub fn estimate_text(estimate: f64, kind: ValueKind) -> String {
    match kind {
        ValueKind::Chance if estimate > 0.0 => format!("~{:.4}", estimate.clamp(1e-4, 1.0 - 1e-4)),
        ValueKind::Chance => "~0".into(),
        _ => format!("~{estimate:.0}"),
    }
}

pub fn estimate_line(estimate: f64, kind: ValueKind) -> String {
    field("estimate", format_args!("{}  a guess, with no error bound", estimate_text(estimate, kind)))
}

pub fn meaning(kind: ValueKind, depth: Option<u32>) -> String {
    match (kind, depth) {
        (ValueKind::Chance, _) => "chance of the goal".into(),
        (ValueKind::Estimate, Some(depth)) => format!("estimate of the score to come, at depth {depth}"),
        (_, Some(1)) => "best score of the next move".into(),
        (_, Some(depth)) => format!("expected score over {}", counted(depth, "move")),
        (_, None) => "expected score to come".into(),
    }
}

pub fn board_lines(board: &Board, walls: Mask) -> Vec<String> {
    drawing(board, walls).into_iter().map(|row| format!("  {row}")).chain([field("board", board)]).collect()
}

pub fn identity_lines(identity: &Identity, walls: Mask) -> Vec<String> {
    let mut lines = board_lines(&identity.board, walls);
    if let Some(id) = &identity.id {
        lines.push(field("ID", id));
        lines.push(field("rank", identity.rank.as_deref().unwrap_or("none: a tile is above --max-tile")));
    }
    lines
}

pub fn valuation_lines(valuation: &BoundedValuation, with_moves: bool) -> Vec<String> {
    let text = |interval| interval_text(interval, valuation.value_kind);
    let value = text(valuation.interval());
    let meaning = meaning(valuation.value_kind, valuation.depth);
    let mut lines = vec![field("value", format_args!("{value}  {meaning}"))];
    lines.extend(valuation.estimate.map(|estimate| estimate_line(estimate, valuation.value_kind)));
    if !with_moves {
        return lines;
    }
    let width = if valuation.bounds.is_some() { 0 } else { value.len() };
    for direction in Move::ALL {
        let mut worth = valuation.move_interval(direction).map_or("-".into(), text);
        if let Some(&estimate) = valuation.move_estimates.get(&direction) {
            worth += &format!("  {}", estimate_text(estimate, valuation.value_kind));
        }
        let mark = match valuation.best_moves.contains(&direction) {
            true => "best",
            false if valuation.best == Some(direction) => "proven strategy",
            false => "",
        };
        lines.push(field(&format!("  {direction}"), format_args!("{worth:>width$}  {mark}")));
    }
    lines
}

pub fn next_tile_lines(NextTile { tile, moves, move_bounds, move_estimates }: &NextTile) -> Vec<String> {
    let mut lines = vec![field("next tile", format_args!("{tile}  each move's chance of it"))];
    for direction in Move::ALL {
        let mut chance = match (moves[direction], move_estimates.get(&direction)) {
            (Some(exact), _) => format!("{exact}  exact"),
            (None, Some(&estimate)) => format!("{}  estimate", estimate_text(estimate, ValueKind::Chance)),
            (None, None) => "-".into(),
        };
        if let Some(bounds) = move_bounds.get(&direction) {
            chance += &format!(", and proven at least {:.4}", (bounds.lower * 1e4).floor() / 1e4);
        }
        lines.push(field(&format!("  {direction}"), chance));
    }
    lines
}
