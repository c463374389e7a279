//! The file formats of an export, and the two that are text. A pipe gets the same bytes as a file.

use super::{
    numpy, parquet,
    record::{Record, Shape},
};
use crate::container::output::{self, Sink};
use crate::error::{AtPath, Result};
use crate::notation::csv_form;
use rayon::prelude::*;
use std::{
    io::{self, BufWriter, Seek},
    path::Path,
};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Csv,
    #[value(alias = "ndjson", alias = "json")]
    Jsonl,
    Parquet,
    Npy,
}

impl Format {
    /// The format that a file's extension shows.
    pub fn of_path(path: &Path) -> Option<Self> {
        clap::ValueEnum::from_str(&path.extension()?.to_string_lossy(), true).ok()
    }
}

/// Takes the next rows.
pub type Append<'a> = &'a mut dyn FnMut(&[Record]) -> Result<()>;

/// Hands all the rows to its argument, and counts them.
pub trait Produce: FnOnce(Append) -> Result<u64> {}

impl<F: FnOnce(Append) -> Result<u64>> Produce for F {}

/// Writes a whole file, and returns the number of rows.
pub fn write(path: &Path, format: Format, shape: &Shape, produce: impl Produce) -> Result<u64> {
    output::write_with(path, |file| match format {
        Format::Csv => {
            writeln!(file, "board,rank,t,sum,reachability,{}", shape.numbers.join(",")).at(path)?;
            write_lines(file, path, |record| csv_line(record, shape), produce)
        }
        Format::Jsonl => write_lines(file, path, |record| json_line(record, shape), produce),
        Format::Parquet => parquet::write(file, path, shape, produce),
        Format::Npy if output::is_stream(path) => spool_numpy(file, path, shape, produce),
        Format::Npy => numpy::write(file, path, shape, produce),
    })
}

/// NumPy's header holds the number of rows and a stream cannot go back to it, so the rows wait in a nameless file.
fn spool_numpy(stream: &mut dyn Sink, path: &Path, shape: &Shape, produce: impl Produce) -> Result<u64> {
    let folder = std::env::temp_dir();
    let mut spool = BufWriter::new(tempfile::tempfile_in(&folder).at(&folder)?);
    let rows = numpy::write(&mut spool, &folder, shape, produce)?;
    spool.rewind().at(&folder)?;
    io::copy(spool.get_mut(), stream).at(path)?;
    Ok(rows)
}

fn write_lines(
    file: &mut dyn Sink,
    path: &Path,
    line: impl Fn(&Record) -> String + Sync,
    produce: impl Produce,
) -> Result<u64> {
    produce(&mut |records| {
        let text: String = records.par_iter().map(&line).collect();
        file.write_all(text.as_bytes()).at(path)
    })
}

fn csv_line(record: &Record, shape: &Shape) -> String {
    let board = csv_form(&record.board);
    let rank = record.rank_text().unwrap_or_default();
    let tiles = record.board.tile_count();
    let sum = record.board.tile_sum();
    let cell = |value: Option<f64>| value.map_or(String::new(), |value| format!("{value:?}"));
    let values = record.numbers(shape).map(cell).collect::<Vec<_>>().join(",");
    format!("{board},{rank},{tiles},{sum},{},{values}\n", record.reachability)
}

fn json_line(record: &Record, shape: &Shape) -> String {
    let mut row = serde_json::json!({
        "board": record.board,
        "rank": record.rank_text(),
        "t": record.board.tile_count(),
        "sum": record.board.tile_sum(),
        "reachability": record.reachability,
    });
    for (&name, value) in shape.numbers.iter().zip(record.numbers(shape)) {
        row[name] = value.into();
    }
    row.to_string() + "\n"
}
