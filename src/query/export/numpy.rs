//! A NumPy array of records. It has no nulls: a missing value is NaN, a missing text is empty, a missing GlobalID is 0,
//! and a missing rank is all ones.

use super::formats::Produce;
use crate::query::find::{FoundRow, columns::ColumnSet};
use crate::storage::container::output::Sink;
use crate::sys::error::{AtPath, Result};
use std::path::Path;

/// Version 1.0 of the format. The length of the header's text follows, in two bytes.
const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
/// It has room for any number of rows, and keeps the records aligned to 64 bytes as the format asks.
const HEADER_BYTES: usize = 768;

// The longest texts.
const WIDE_RANK_BYTES: usize = 21;
const KIND_BYTES: usize = "estimate".len();
const MOVE_BYTES: usize = "right".len();
const ID_PREFIX_BYTES: usize = "16:65519:".len();

/// The file must be able to seek.
pub fn write(file: &mut dyn Sink, path: &Path, shape: &ColumnSet, produce: impl Produce) -> Result<u64> {
    file.write_all(&header(shape, 0)).at(path)?;
    let count = produce(&mut |rows| {
        let mut records = Vec::new();
        rows.iter().for_each(|row| push_record(&mut records, row, shape));
        file.write_all(&records).at(path)
    })?;
    file.rewind().and_then(|()| file.write_all(&header(shape, count))).at(path)?;
    Ok(count)
}

fn header(shape: &ColumnSet, rows: u64) -> Vec<u8> {
    let text = format!("{{'descr': [{}], 'fortran_order': False, 'shape': ({rows},)}}", fields(shape).join(", "));
    let length = HEADER_BYTES - MAGIC.len() - size_of::<u16>();
    assert!(text.len() < length, "the header has room for every column");
    let padded = format!("{text:width$}\n", width = length - 1);
    [MAGIC, &(length as u16).to_le_bytes(), padded.as_bytes()].concat()
}

fn fields(shape: &ColumnSet) -> Vec<String> {
    let size = shape.ranking.size();
    let cells = size.cells();
    let field = |name: &str, kind: &str| format!("('{name}', '{kind}')");
    let text = |name: &str, bytes: usize| field(name, &format!("|S{bytes}"));

    let mut fields = vec![format!("('board', '|u1', ({}, {}))", size.rows(), size.columns())];
    fields.push(if shape.has_wide_ranks() { text("rank", WIDE_RANK_BYTES) } else { field("rank", "<u8") });
    fields.extend([field("t", "|u1"), field("sum", "<u4"), field("reachability", "|i1")]);
    fields.extend(shape.numbers.iter().map(|name| field(name, "<f8")));
    fields.extend([text("id", ID_PREFIX_BYTES + cells), field("global_id", "<u2"), text("local_id", cells)]);
    fields.extend([field("class_size", "|u1"), text("value_kind", KIND_BYTES)]);
    fields.extend(shape.moves.iter().map(|name| text(name, MOVE_BYTES)));
    fields.extend(shape.measures.iter().map(|name| field(name, "<f8")));
    fields
}

fn push_record(bytes: &mut Vec<u8>, row: &FoundRow, shape: &ColumnSet) {
    let board = &row.board;
    bytes.extend(board.exponents());
    if shape.has_wide_ranks() {
        push_text(bytes, &shape.rank_text(row).unwrap_or_default(), WIDE_RANK_BYTES);
    } else {
        bytes.extend(shape.ranking.rank(board).map_or(u64::MAX, |rank| rank as u64).to_le_bytes());
    }
    bytes.push(board.tile_count() as u8);
    bytes.extend(board.tile_sum().to_le_bytes());
    bytes.extend(row.found.reachability.code().to_le_bytes());
    for value in shape.numbers_of(row) {
        bytes.extend(value.unwrap_or(f64::NAN).to_le_bytes());
    }

    let id = row.id();
    let cells = board.size().cells();
    push_text(bytes, &id.map(|id| id.to_string()).unwrap_or_default(), ID_PREFIX_BYTES + cells);
    bytes.extend(id.map_or(0, |id| id.global_id() as u16).to_le_bytes());
    push_text(bytes, &id.map(|id| id.local_id()).unwrap_or_default(), cells);
    bytes.push(row.class_size);
    push_text(bytes, row.found.kind.name(), KIND_BYTES);
    for direction in shape.moves_of(row) {
        push_text(bytes, direction.unwrap_or_default(), MOVE_BYTES);
    }
    for measure in shape.measures_of(row) {
        bytes.extend(measure.unwrap_or(f64::NAN).to_le_bytes());
    }
}

fn push_text(bytes: &mut Vec<u8>, text: &str, width: usize) {
    let end = bytes.len() + width;
    bytes.extend(text.bytes());
    bytes.resize(end, 0);
}
