//! One row a board, as text, JSON or CSV.

use super::{
    Failure, Outcome, advice,
    output::{Output, warn},
};
use crate::error::{Error, ErrorKind, Result};
use crate::notation::{Item, csv_form, spreadsheet_text};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use std::io::Write;

/// The rows that are answered together, on every core.
pub const CHUNK_ROWS: usize = 4096;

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

pub struct Rows<'a> {
    out: &'a mut Output,
    csv: bool,
    written: u64,
    first_failure: Option<ErrorKind>,
}

fn csv_line<'a>(cells: impl IntoIterator<Item = &'a str>) -> String {
    let quoted = |cell: &str| {
        if cell.contains([',', '"', '\n', '\r']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.into() }
    };
    cells.into_iter().map(quoted).collect::<Vec<String>>().join(",") + "\n"
}

impl<'a> Rows<'a> {
    pub fn begin<R: Row>(out: &'a mut Output, csv: bool, extra_columns: &[String]) -> Result<Self, Failure> {
        if csv {
            let mut names: Vec<String> = R::columns().into_iter().chain(["error"]).map(String::from).collect();
            for name in extra_columns {
                names.push(if names.contains(name) { format!("input_{name}") } else { spreadsheet_text(name) });
            }
            out.write_all(csv_line(names.iter().map(String::as_str)).as_bytes())?;
        }
        Ok(Self { out, csv, written: 0, first_failure: None })
    }

    /// Answers items on every core, and writes their rows in order.
    pub fn write<R: Row>(&mut self, items: &[Item], answer: impl Fn(&Item) -> Result<R> + Sync) -> Outcome {
        let (csv, json) = (self.csv, self.out.json);
        let render = |item: &Item| {
            let row = answer(item);
            let text = match &row {
                _ if csv => {
                    let blank = || {
                        [spreadsheet_text(item.text.trim())]
                            .into_iter()
                            .chain(vec![String::new(); R::columns().len() - 1])
                            .collect()
                    };
                    let mut cells = row.as_ref().map_or_else(|_| blank(), Row::cells);
                    cells.push(
                        row.as_ref().err().map_or(String::new(), |error| spreadsheet_text(&advice::message(error))),
                    );
                    cells.extend(item.extra.iter().map(|cell| spreadsheet_text(cell)));
                    csv_line(cells.iter().map(String::as_str))
                }
                Ok(row) if json => serde_json::to_string(row).expect("rows are plain data") + "\n",
                Err(error) if json => {
                    serde_json::to_string(&ErrorRow { input: &item.text, error: advice::message(error) })
                        .expect("rows are plain data")
                        + "\n"
                }
                Ok(row) => row.lines().iter().map(|line| format!("{}\n", line.trim_end())).collect(),
                Err(_) => String::new(),
            };
            (text, row.err())
        };
        // One board is not worth starting threads for.
        let rendered: Vec<(String, Option<Error>)> =
            if items.len() == 1 { items.iter().map(render).collect() } else { items.par_iter().map(render).collect() };
        for (text, error) in rendered {
            if !csv && !json && self.written > 0 && !text.is_empty() {
                writeln!(self.out)?;
            }
            self.out.write_all(text.as_bytes())?;
            self.written += u64::from(!text.is_empty());
            if let Some(error) = error {
                self.out.flush()?;
                warn(format_args!("error: {}", advice::message(&error)));
                self.first_failure.get_or_insert(error.kind());
            }
        }
        Ok(self.out.flush()?)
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
    serde_json::to_value(variant).ok().and_then(|name| name.as_str().map(String::from)).unwrap_or_default()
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

impl Row for crate::database::Valuation {
    fn columns() -> Vec<&'static str> {
        vec!["value", "value_kind", "best", "best_moves", "left", "right", "up", "down"]
    }

    fn cells(&self) -> Vec<String> {
        let best_moves = self.best_moves.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
        let moves = crate::Move::ALL.map(|direction| optional(self.moves[direction]));
        [self.value.to_string(), name_of(self.value_kind), optional(self.best), best_moves]
            .into_iter()
            .chain(moves)
            .collect()
    }

    fn lines(&self) -> Vec<String> {
        super::output::valuation_lines(self, true)
    }
}
