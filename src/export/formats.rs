//! The file formats of an export. All have the same columns.

use super::Record;
use crate::container::output;
use crate::error::{AtPath, Result, invalid};
use crate::game::{Move, Reachability};
use crate::index::Ranking;
use crate::notation::csv_form;
use npyz::WriterBuilder;
use parquet::{
    basic::Compression,
    data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type},
    file::{
        properties::WriterProperties,
        writer::{SerializedFileWriter, SerializedRowGroupWriter},
    },
};
use rayon::prelude::*;
use std::{
    io::{self, Write},
    path::Path,
    sync::Arc,
};

const VALUE_COLUMNS: [&str; 5] = ["value", "left", "right", "up", "down"];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Csv,
    #[value(alias = "ndjson", alias = "json")]
    Jsonl,
    Parquet,
    Npy,
}

impl Format {
    pub fn of_path(path: &Path) -> Result<Self> {
        let format =
            path.extension().and_then(|extension| clap::ValueEnum::from_str(&extension.to_string_lossy(), true).ok());
        format.ok_or_else(|| {
            invalid!(
                "the name {} does not show a format; end it in .csv, .jsonl, .parquet or .npy, or give --format",
                path.display()
            )
        })
    }
}

impl Record {
    fn values(&self) -> [Option<f64>; 5] {
        [self.value, self.moves[Move::Left], self.moves[Move::Right], self.moves[Move::Up], self.moves[Move::Down]]
    }

    fn line(&self, format: Format) -> String {
        let (tiles, sum, rank) =
            (self.board.tile_count(), self.board.tile_sum(), self.rank.map(|rank| rank.to_string()));
        if format == Format::Csv {
            let values = self.values().map(|value| value.map_or(String::new(), |value| format!("{value:?}"))).join(",");
            return format!(
                "{},{},{tiles},{sum},{},{values}\n",
                csv_form(&self.board),
                rank.unwrap_or_default(),
                self.reachability
            );
        }
        let mut row = serde_json::json!({ "board": self.board, "rank": rank, "t": tiles, "sum": sum, "reachability": self.reachability });
        VALUE_COLUMNS.into_iter().zip(self.values()).for_each(|(name, value)| row[name] = value.into());
        row.to_string() + "\n"
    }
}

type Sink<'a> = &'a mut dyn FnMut(&[Record]) -> Result<()>;

/// Writes the records that `produce` hands to its argument.
pub fn write(path: &Path, format: Format, ranking: &Ranking, produce: impl FnOnce(Sink) -> Result<u64>) -> Result<u64> {
    let is_wide = ranking.count() > u64::MAX.into();
    output::write_with(path, |file| match format {
        Format::Csv | Format::Jsonl => {
            if format == Format::Csv {
                writeln!(file, "board,rank,t,sum,reachability,{}", VALUE_COLUMNS.join(",")).at(path)?;
            }
            produce(&mut |records| {
                file.write_all(records.par_iter().map(|record| record.line(format)).collect::<String>().as_bytes())
                    .at(path)
            })
        }
        Format::Parquet => {
            let mut writer = parquet_writer(file, is_wide).map_err(io::Error::other).at(path)?;
            let rows = produce(&mut |records| {
                write_row_group(&mut writer, records, is_wide).map_err(io::Error::other).at(path)
            })?;
            writer.close().map_err(io::Error::other).at(path).map(|_| rows)
        }
        Format::Npy => {
            let mut writer =
                npyz::WriteOptions::new().dtype(numpy_type(ranking, is_wide)).writer(file).begin_1d().at(path)?;
            let rows = produce(&mut |records| {
                records.iter().try_for_each(|record| writer.push(&NumpyRow::new(record, is_wide))).at(path)
            })?;
            writer.finish().at(path).map(|()| rows)
        }
    })
}

type ParquetResult<T> = parquet::errors::Result<T>;

fn parquet_writer(
    file: &mut dyn output::Sink,
    is_wide: bool,
) -> ParquetResult<SerializedFileWriter<&mut dyn output::Sink>> {
    let rank = if is_wide { "binary rank (STRING)" } else { "int64 rank (INTEGER(64,false))" };
    let values = VALUE_COLUMNS.map(|name| format!("optional double {name};")).concat();
    let schema = format!(
        "message tb2048 {{ optional binary board (STRING); optional {rank}; optional int32 t; optional int32 sum; optional binary reachability (STRING); {values} }}"
    );
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    SerializedFileWriter::new(
        file,
        Arc::new(parquet::schema::parser::parse_message_type(&schema)?),
        Arc::new(properties),
    )
}

fn write_column<T: DataType>(
    group: &mut SerializedRowGroupWriter<&mut dyn output::Sink>,
    records: &[Record],
    cell: impl Fn(&Record) -> Option<T::T>,
) -> ParquetResult<()> {
    let cells: Vec<Option<T::T>> = records.iter().map(cell).collect();
    let present: Vec<i16> = cells.iter().map(|cell| cell.is_some().into()).collect();
    let mut column = group.next_column()?.expect("the schema has this column");
    column.typed::<T>().write_batch(&cells.into_iter().flatten().collect::<Vec<_>>(), Some(&present), None)?;
    column.close()
}

fn write_row_group(
    writer: &mut SerializedFileWriter<&mut dyn output::Sink>,
    records: &[Record],
    is_wide: bool,
) -> ParquetResult<()> {
    let (mut group, text) = (writer.next_row_group()?, |text: String| ByteArray::from(text.into_bytes()));
    write_column::<ByteArrayType>(&mut group, records, |record| Some(text(record.board.to_string())))?;
    if is_wide {
        write_column::<ByteArrayType>(&mut group, records, |record| record.rank.map(|rank| text(rank.to_string())))?;
    } else {
        write_column::<Int64Type>(&mut group, records, |record| record.rank.map(|rank| rank as i64))?;
    }
    write_column::<Int32Type>(&mut group, records, |record| Some(record.board.tile_count() as i32))?;
    write_column::<Int32Type>(&mut group, records, |record| Some(record.board.tile_sum() as i32))?;
    write_column::<ByteArrayType>(&mut group, records, |record| Some(text(record.reachability.to_string())))?;
    (0..VALUE_COLUMNS.len())
        .try_for_each(|column| write_column::<DoubleType>(&mut group, records, |record| record.values()[column]))?;
    group.close().map(drop)
}

fn numpy_type(ranking: &Ranking, is_wide: bool) -> npyz::DType {
    let (size, rank) = (ranking.size(), if is_wide { "|S21" } else { "<u8" });
    let values = VALUE_COLUMNS.map(|name| format!("('{name}', '<f8')")).join(", ");
    let fields = format!(
        "[('board', '|u1', ({}, {})), ('rank', '{rank}'), ('t', '|u1'), ('sum', '<u4'), ('reachability', '|i1'), {values}]",
        size.rows(),
        size.columns()
    );
    npyz::DType::parse(&fields).expect("the fields above are well formed")
}

/// A record's bytes. Their layout depends on the board's size, so no derived type can describe it.
struct NumpyRow(Vec<u8>);

impl NumpyRow {
    fn new(record: &Record, is_wide: bool) -> Self {
        let mut bytes = record.board.exponents().to_vec();
        if is_wide {
            bytes.extend(format!("{:\0<21}", record.rank.map_or(String::new(), |rank| rank.to_string())).bytes());
        } else {
            bytes.extend(record.rank.map_or(u64::MAX, |rank| rank as u64).to_le_bytes());
        }
        bytes.push(record.board.tile_count() as u8);
        bytes.extend(record.board.tile_sum().to_le_bytes());
        bytes.push(if record.reachability == Reachability::Open {
            -1i8 as u8
        } else {
            u8::from(record.reachability == Reachability::Reachable)
        });
        bytes.extend(record.values().into_iter().flat_map(|value| value.unwrap_or(f64::NAN).to_le_bytes()));
        Self(bytes)
    }
}

struct AsIs;

impl npyz::TypeWrite for AsIs {
    type Value = NumpyRow;

    fn write_one<W: Write>(&self, mut writer: W, row: &NumpyRow) -> io::Result<()> {
        writer.write_all(&row.0)
    }
}

impl npyz::Serialize for NumpyRow {
    type TypeWriter = AsIs;

    fn writer(_: &npyz::DType) -> Result<AsIs, npyz::DTypeError> {
        Ok(AsIs)
    }
}
