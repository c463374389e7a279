//! One row a board, as text, JSON or CSV.
//!
//! Rows come out in the order of their boards. A board that gets no answer keeps its place, and sets the exit code.

mod pace;

use super::{
    Failure, Outcome, advice,
    output::{Output, warn},
};
use crate::database::BoundedValuation;
use crate::error::{Error, ErrorKind, Result};
use crate::notation::{Item, csv_form, spreadsheet_text};
use pace::Pace;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use std::{collections::HashSet, io::Write};

/// The rows that are answered together, on every core.
pub const CHUNK_ROWS: usize = 4096;

const USUAL_LINE_BYTES: usize = 256;

/// What a command says of one board.
pub trait Row: Serialize {
    fn columns() -> Vec<&'static str>;
    fn cells(&self) -> Vec<String>;
    fn lines(&self) -> Vec<String>;
}

/// Stands in the place of a board that got no answer.
#[derive(Serialize, JsonSchema)]
pub struct ErrorRow<'a> {
    /// The board as it was written.
    input: &'a str,
    error: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Text,
    Json,
    Csv { columns: usize },
}

/// A board's output, and why it got no answer if it got none.
struct Rendered {
    bytes: Vec<u8>,
    error: Option<Error>,
}

impl Format {
    fn render<R: Row>(self, item: &Item, answer: Result<R>) -> Rendered {
        let bytes = match (self, &answer) {
            (Self::Csv { columns }, _) => csv_line(&csv_cells(item, &answer), columns),
            (Self::Json, Ok(row)) => json_line(row),
            (Self::Json, Err(error)) => json_line(&ErrorRow { input: &item.text, error: advice::message(error) }),
            (Self::Text, Ok(row)) => text_lines(row),
            (Self::Text, Err(_)) => Vec::new(),
        };
        Rendered { bytes, error: answer.err() }
    }
}

fn text_lines(row: &impl Row) -> Vec<u8> {
    let mut text = String::new();
    for line in row.lines() {
        text += line.trim_end();
        text.push('\n');
    }
    text.into()
}

fn json_line(row: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(row).expect("rows are plain data");
    line.push(b'\n');
    line
}

/// The command's columns, `error`, and the input's other columns.
fn csv_header<R: Row>(extra_columns: &[String]) -> Vec<String> {
    let mut names: Vec<String> = R::columns().into_iter().chain(["error"]).map(String::from).collect();
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    for name in extra_columns {
        let name = if taken.contains(name) { format!("input_{name}") } else { spreadsheet_text(name) };
        taken.insert(name.clone());
        names.push(name);
    }
    names
}

fn csv_cells<R: Row>(item: &Item, answer: &Result<R>) -> Vec<String> {
    let mut cells;
    match answer {
        Ok(row) => {
            cells = row.cells();
            cells.push(String::new());
        }
        Err(error) => {
            cells = vec![String::new(); R::columns().len()];
            cells[0] = spreadsheet_text(item.text.trim());
            cells.push(spreadsheet_text(&advice::message(error)));
        }
    }
    cells.extend(item.extra.iter().map(|cell| spreadsheet_text(cell)));
    cells
}

/// The cells, and then empty ones up to `columns`.
fn csv_line(cells: &[String], columns: usize) -> Vec<u8> {
    const IN_MEMORY: &str = "writing to memory does not fail";
    debug_assert!(cells.len() <= columns);
    let padded = cells.iter().map(String::as_str).chain(std::iter::repeat("")).take(columns);
    // A writer's usual buffer would cost more than the row.
    let mut writer = csv::WriterBuilder::new().buffer_capacity(USUAL_LINE_BYTES).from_writer(Vec::new());
    writer.write_record(padded).expect(IN_MEMORY);
    writer.into_inner().expect(IN_MEMORY)
}

pub struct Rows<'a> {
    out: &'a mut Output,
    format: Format,
    has_written: bool,
    first_failure: Option<ErrorKind>,
    pace: Pace,
}

impl<'a> Rows<'a> {
    pub fn begin<R: Row>(out: &'a mut Output, csv: bool, extra_columns: &[String]) -> Result<Self, Failure> {
        let format = if csv {
            let header = csv_header::<R>(extra_columns);
            out.write_all(&csv_line(&header, header.len()))?;
            Format::Csv { columns: header.len() }
        } else if out.json {
            Format::Json
        } else {
            Format::Text
        };
        Ok(Self { out, format, has_written: false, first_failure: None, pace: Pace::start() })
    }

    /// Answers items on every core, and writes their rows in order.
    pub fn write<R: Row>(&mut self, items: &[Item], answer: impl Fn(&Item) -> Result<R> + Sync) -> Outcome {
        let render = |item: &Item| {
            let rendered = self.format.render(item, answer(item));
            self.pace.count_row();
            rendered
        };
        self.pace.expect_rows(items.len());
        // One board is not worth starting threads for.
        let rendered: Vec<Rendered> =
            if items.len() == 1 { items.iter().map(render).collect() } else { items.par_iter().map(render).collect() };
        for row in rendered {
            self.write_row(row)?;
        }
        Ok(self.out.flush()?)
    }

    /// Writes rows that cannot fail, with no blank lines between them.
    pub fn list<T: Sync, R: Row>(&mut self, things: &[T], row: impl Fn(&T) -> R + Sync) -> Result<()> {
        let format = self.format;
        let render = |thing: &T| format.render(&Item::default(), Ok(row(thing))).bytes;
        let rendered: Vec<Vec<u8>> = things.par_iter().map(render).collect();
        rendered.iter().try_for_each(|bytes| self.out.write_all(bytes)).map_err(super::output_error)
    }

    fn write_row(&mut self, Rendered { bytes, error }: Rendered) -> Outcome {
        if !bytes.is_empty() {
            if self.format == Format::Text && self.has_written {
                writeln!(self.out)?;
            }
            self.out.write_all(&bytes)?;
            self.has_written = true;
        }
        if let Some(error) = error {
            self.out.flush()?;
            warn(format_args!("error: {}", advice::message(&error)));
            self.first_failure.get_or_insert(error.kind());
        }
        Ok(())
    }

    pub fn end(self) -> Outcome {
        self.first_failure.map_or(Ok(()), |kind| Err(Failure::Reported(kind)))
    }
}

pub fn optional(value: Option<impl ToString>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}

/// A unit variant as JSON names it.
pub fn name_of(variant: impl Serialize) -> String {
    match serde_json::to_value(variant) {
        Ok(serde_json::Value::String(name)) => name,
        _ => String::new(),
    }
}

impl Row for crate::database::Identity {
    fn columns() -> Vec<&'static str> {
        vec!["board", "id", "t", "global_id", "local_id", "rank"]
    }

    fn cells(&self) -> Vec<String> {
        vec![
            csv_form(&self.board),
            optional(self.id.as_ref()),
            optional(self.t),
            optional(self.global_id),
            optional(self.local_id.as_ref()),
            optional(self.rank.as_ref()),
        ]
    }

    fn lines(&self) -> Vec<String> {
        super::output::identity_lines(self, 0)
    }
}

impl Row for BoundedValuation {
    fn columns() -> Vec<&'static str> {
        vec!["value", "value_kind", "best", "best_moves", "left", "right", "up", "down"]
    }

    fn cells(&self) -> Vec<String> {
        let best_moves = self.best_moves.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
        let mut cells = vec![optional(self.value), name_of(self.value_kind), optional(self.best), best_moves];
        cells.extend(crate::Move::ALL.map(|direction| optional(self.moves[direction])));
        cells
    }

    fn lines(&self) -> Vec<String> {
        super::output::valuation_lines(self, true)
    }
}
