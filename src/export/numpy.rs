//! A NumPy array of records. It has no nulls, so a missing value is NaN, and a missing rank is empty or all ones.

use super::{
    formats::Produce,
    record::{Record, Shape},
};
use crate::container::output::Sink;
use crate::error::{AtPath, Result};
use crate::game::Reachability;
use npyz::WriterBuilder;
use std::{
    io::{self, Write},
    path::Path,
};

/// The digits of the greatest rank.
const WIDE_RANK_BYTES: usize = 21;

/// The file must be able to seek.
pub fn write(file: &mut dyn Sink, path: &Path, shape: &Shape, produce: impl Produce) -> Result<u64> {
    let mut writer = npyz::WriteOptions::new().dtype(row_type(shape)).writer(file).begin_1d().at(path)?;
    let rows = produce(&mut |records| {
        for record in records {
            writer.push(&Row::new(record, shape)).at(path)?;
        }
        Ok(())
    })?;
    writer.finish().at(path)?;
    Ok(rows)
}

fn row_type(shape: &Shape) -> npyz::DType {
    let size = shape.ranking.size();
    let board = format!("('board', '|u1', ({}, {}))", size.rows(), size.columns());
    let rank = if shape.has_wide_ranks() { format!("|S{WIDE_RANK_BYTES}") } else { "<u8".into() };
    let values = shape.numbers.iter().map(|name| format!("('{name}', '<f8')")).collect::<Vec<_>>().join(", ");
    let fields =
        format!("[{board}, ('rank', '{rank}'), ('t', '|u1'), ('sum', '<u4'), ('reachability', '|i1'), {values}]");
    npyz::DType::parse(&fields).expect("the fields above are well formed")
}

/// A record's bytes. Their layout depends on the board's size, so no derived type can describe it.
struct Row(Vec<u8>);

impl Row {
    fn new(record: &Record, shape: &Shape) -> Self {
        let mut bytes = record.board.exponents().to_vec();
        if shape.has_wide_ranks() {
            let digits = record.rank_text().unwrap_or_default();
            bytes.extend(format!("{digits:\0<WIDE_RANK_BYTES$}").bytes());
        } else {
            bytes.extend(record.rank.map_or(u64::MAX, |rank| rank as u64).to_le_bytes());
        }
        bytes.push(record.board.tile_count() as u8);
        bytes.extend(record.board.tile_sum().to_le_bytes());
        let reachability: i8 = match record.reachability {
            Reachability::Reachable => 1,
            Reachability::Unreachable => 0,
            Reachability::Open => -1,
        };
        bytes.extend(reachability.to_le_bytes());
        for value in record.numbers(shape) {
            bytes.extend(value.unwrap_or(f64::NAN).to_le_bytes());
        }
        Self(bytes)
    }
}

/// Writes a row's bytes as they are.
struct AsIs;

impl npyz::TypeWrite for AsIs {
    type Value = Row;

    fn write_one<W: Write>(&self, mut writer: W, row: &Row) -> io::Result<()> {
        writer.write_all(&row.0)
    }
}

impl npyz::Serialize for Row {
    type TypeWriter = AsIs;

    fn writer(_: &npyz::DType) -> Result<AsIs, npyz::DTypeError> {
        Ok(AsIs)
    }
}
