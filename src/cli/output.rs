//! Standard output, for people or as JSON.

use super::Outcome;
use crate::database::{Identity, Valuation, ValueKind};
use crate::game::{Board, Mask, Move};
use crate::notation::drawing;
use serde::Serialize;
use std::{
    fmt::Display,
    io::{self, BufWriter, Stdout, Write},
};

pub struct Output {
    pub json: bool,
    stream: BufWriter<Stdout>,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json, stream: BufWriter::with_capacity(1 << 16, io::stdout()) }
    }

    /// Writes one result: as a JSON line, or else as the lines that `text` gives.
    pub fn result<T: Serialize>(&mut self, result: &T, text: impl FnOnce(&T) -> Vec<String>) -> Outcome {
        let lines =
            if self.json { vec![serde_json::to_string(result).expect("results are plain data")] } else { text(result) };
        Ok(lines.iter().try_for_each(|line| writeln!(self, "{}", line.trim_end()))?)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

/// Writes a line to standard error, whether or not anybody still reads it.
pub fn warn(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

pub fn field(name: &str, value: impl Display) -> String {
    format!("{name:<13} {value}")
}

/// Columns that hold numbers are aligned to the right.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    let rows: Vec<Vec<String>> =
        std::iter::once(header.iter().map(|&name| name.into()).collect()).chain(rows).collect();
    let layout = |column: usize| {
        let is_number = |cell: &str| cell.chars().all(|mark| mark.is_ascii_digit() || ".,%-e".contains(mark));
        (
            rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0),
            rows[1..].iter().all(|row| is_number(&row[column])),
        )
    };
    let layouts: Vec<(usize, bool)> = (0..header.len()).map(layout).collect();
    let cell = |(text, &(width, right)): (&String, &(usize, bool))| {
        if right { format!("{text:>width$}") } else { format!("{text:<width$}") }
    };
    rows.iter().map(|row| row.iter().zip(&layouts).map(cell).collect::<Vec<_>>().join("  ")).collect()
}

/// Only a certainty prints as 0 or 1.
pub fn value_text(value: f64, kind: ValueKind) -> String {
    match kind {
        ValueKind::Chance if value == 0.0 || value == 1.0 => value.to_string(),
        ValueKind::Chance => format!("{:.9}", value.clamp(1e-9, 1.0 - 1e-9)),
        _ => format!("{value:.4}"),
    }
}

pub fn meaning(kind: ValueKind, depth: Option<u32>) -> String {
    match (kind, depth) {
        (ValueKind::Chance, _) => "chance of the goal".into(),
        (_, Some(1)) => "best score of the next move".into(),
        (_, Some(depth)) => format!("expected score over {depth} moves"),
        (_, None) => "expected score to come".into(),
    }
}

pub fn board_lines(board: &Board, walls: Mask) -> Vec<String> {
    drawing(board, walls).into_iter().map(|row| format!("  {row}")).chain([field("board", board)]).collect()
}

pub fn identity_lines(identity: &Identity, walls: Mask) -> Vec<String> {
    let mut lines = board_lines(&identity.board, walls);
    lines.extend(identity.id.iter().flat_map(|id| {
        [field("ID", id), field("rank", identity.rank.as_deref().unwrap_or("none: a tile is above --max-tile"))]
    }));
    lines
}

pub fn valuation_lines(valuation: &Valuation, with_moves: bool) -> Vec<String> {
    let text = |value| value_text(value, valuation.value_kind);
    let (value, mut lines) = (text(valuation.value), Vec::new());
    lines.push(field("value", format_args!("{value}  {}", meaning(valuation.value_kind, valuation.depth))));
    for direction in Move::ALL.into_iter().filter(|_| with_moves) {
        let (worth, mark) = (
            valuation.moves[direction].map_or("-".into(), text),
            if valuation.best_moves.contains(&direction) { "best" } else { "" },
        );
        lines.push(field(&format!("  {direction}"), format_args!("{worth:>width$}  {mark}", width = value.len())));
    }
    lines
}
