//! The file formats of an export, and those that are text. A pipe gets the same bytes as a file.

use super::{numpy, parquet};
use crate::query::find::{
    FoundRow, VisitRows,
    columns::{ColumnSet, FIRST_COLUMNS, LAST_COLUMNS},
};
use crate::rules::notation::csv_form;
use crate::storage::container::output;
use crate::sys::error::{AtPath, Result};
use rayon::prelude::*;
use std::{
    io::{self, BufWriter, Seek, Write},
    path::Path,
};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum ExportFormat {
    Csv,
    /// One JSON object a line
    #[value(alias = "ndjson", alias = "json")]
    Jsonl,
    /// One JSON array of the same objects
    JsonArray,
    Parquet,
    Npy,
}

impl ExportFormat {
    /// The format that a file's extension shows.
    pub fn of_path(path: &Path) -> Option<Self> {
        clap::ValueEnum::from_str(&path.extension()?.to_string_lossy(), true).ok()
    }

    pub fn is_text(self) -> bool {
        !matches!(self, Self::Parquet | Self::Npy)
    }
}

pub type Stream<'a> = &'a mut (dyn Write + Send);

pub enum ExportTarget<'a> {
    Path(&'a Path),
    StandardOutput(Stream<'a>),
}

impl<'a> ExportTarget<'a> {
    /// What a message calls it.
    pub fn path(&self) -> &'a Path {
        match self {
            Self::Path(path) => path,
            Self::StandardOutput(_) => Path::new("standard output"),
        }
    }
}

/// Hands all the rows to its argument, and counts them.
pub trait Produce: FnOnce(VisitRows) -> Result<u64> {}

impl<F: FnOnce(VisitRows) -> Result<u64>> Produce for F {}

/// Writes a whole file, and returns the number of rows.
pub fn write(destination: ExportTarget, format: ExportFormat, shape: &ColumnSet, produce: impl Produce) -> Result<u64> {
    let path = destination.path();
    match destination {
        ExportTarget::StandardOutput(stream) => write_stream(stream, path, format, shape, produce),
        ExportTarget::Path(_) if format == ExportFormat::Npy && !output::is_stream(path) => {
            output::write_with(path, |file| numpy::write(file, path, shape, produce))
        }
        ExportTarget::Path(_) => {
            output::write_with(path, |mut file| write_stream(&mut file, path, format, shape, produce))
        }
    }
}

fn write_stream(
    stream: Stream,
    path: &Path,
    format: ExportFormat,
    shape: &ColumnSet,
    produce: impl Produce,
) -> Result<u64> {
    match format {
        ExportFormat::Csv => {
            let names = [&FIRST_COLUMNS, &shape.numbers[..], &LAST_COLUMNS, shape.moves, shape.measures].concat();
            writeln!(stream, "{}", names.join(",")).at(path)?;
            write_lines(stream, path, |row| csv_line(row, shape), produce)
        }
        ExportFormat::Jsonl => write_lines(stream, path, |row| json_object(row, shape) + "\n", produce),
        ExportFormat::JsonArray => write_json_array(stream, path, shape, produce),
        ExportFormat::Parquet => parquet::write(stream, path, shape, produce),
        ExportFormat::Npy => spool_numpy(stream, path, shape, produce),
    }
}

/// NumPy's header holds the number of rows and a stream cannot go back to it, so the rows wait in a nameless file.
fn spool_numpy(stream: Stream, path: &Path, shape: &ColumnSet, produce: impl Produce) -> Result<u64> {
    let folder = std::env::temp_dir();
    let mut spool = BufWriter::new(tempfile::tempfile_in(&folder).at(&folder)?);
    let rows = numpy::write(&mut spool, &folder, shape, produce)?;
    spool.rewind().at(&folder)?;
    io::copy(spool.get_mut(), stream).at(path)?;
    Ok(rows)
}

fn write_lines(
    stream: Stream,
    path: &Path,
    line: impl Fn(&FoundRow) -> String + Sync,
    produce: impl Produce,
) -> Result<u64> {
    produce(&mut |rows| {
        let text: String = rows.par_iter().map(&line).collect();
        stream.write_all(text.as_bytes()).at(path)
    })
}

fn write_json_array(stream: Stream, path: &Path, shape: &ColumnSet, produce: impl Produce) -> Result<u64> {
    stream.write_all(b"[").at(path)?;
    let mut is_first = true;
    let count = produce(&mut |rows| {
        let text: String = rows.par_iter().map(|row| format!(",\n{}", json_object(row, shape))).collect();
        let text = if is_first { text.trim_start_matches(',') } else { &text };
        is_first &= rows.is_empty();
        stream.write_all(text.as_bytes()).at(path)
    })?;
    stream.write_all(b"\n]\n").at(path)?;
    Ok(count)
}

fn csv_line(row: &FoundRow, shape: &ColumnSet) -> String {
    let board = csv_form(&row.board);
    let rank = shape.rank_text(row).unwrap_or_default();
    let tiles = row.board.tile_count();
    let sum = row.board.tile_sum();
    let reachability = row.found.reachability;
    let cell = |value: Option<f64>| value.map_or(String::new(), |value| format!("{value:?}"));
    let values = shape.numbers_of(row).map(cell).collect::<Vec<_>>().join(",");
    let ids = row.id().map_or(",,".into(), |id| format!("{id},{},{}", id.global_id(), id.local_id()));
    let class_size = row.class_size;
    let kind = row.found.kind.name();
    let moves = shape.moves_of(row).map(Option::unwrap_or_default).collect::<Vec<_>>().join(",");
    let measures = shape.measures_of(row).map(cell).collect::<Vec<_>>().join(",");
    format!("{board},{rank},{tiles},{sum},{reachability},{values},{ids},{class_size},{kind},{moves},{measures}\n")
}

fn json_object(row: &FoundRow, shape: &ColumnSet) -> String {
    let mut object = serde_json::json!({
        "board": row.board,
        "rank": shape.rank_text(row),
        "t": row.board.tile_count(),
        "sum": row.board.tile_sum(),
        "reachability": row.found.reachability,
    });
    for (&name, value) in shape.numbers.iter().zip(shape.numbers_of(row)) {
        object[name] = value.into();
    }
    object["size"] = row.board.size().to_string().into();
    let id = row.id();
    object["id"] = id.map(|id| id.to_string()).into();
    object["global_id"] = id.map(|id| id.global_id()).into();
    object["local_id"] = id.map(|id| id.local_id()).into();
    object["class_size"] = row.class_size.into();
    object["value_kind"] = row.found.kind.name().into();
    for (&name, direction) in shape.moves.iter().zip(shape.moves_of(row)) {
        object[name] = direction.into();
    }
    for (&name, measure) in shape.measures.iter().zip(shape.measures_of(row)) {
        object[name] = measure.into();
    }
    object.to_string()
}
