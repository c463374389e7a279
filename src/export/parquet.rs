//! Parquet, with one row group for each chunk of rows. A group's columns are encoded side by side.

use super::formats::{Produce, Stream};
use crate::error::{AtPath, Result};
use crate::find::Row;
use crate::find::columns::{Shape, number};
use crate::game::MAX_CELLS;
use crate::notation::GameFile;
use bytes::Bytes;
use parquet::{
    basic::Compression,
    column::writer::{ColumnCloseResult, get_column_writer, get_typed_column_writer},
    data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type},
    file::{
        metadata::KeyValue,
        properties::{EnabledStatistics, WriterProperties, WriterPropertiesPtr},
        writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite},
    },
    schema::{parser::parse_message_type, types::ColumnDescPtr},
};
use rayon::prelude::*;
use std::{io, path::Path, sync::Arc};

type ParquetResult<T> = parquet::errors::Result<T>;

/// These hardly repeat, so a dictionary would only take time.
const DISTINCT_COLUMNS: [&str; 4] = ["board", "rank", "id", "local_id"];
/// No reader skips a group by the least and the greatest of these.
const UNORDERED_COLUMNS: [&str; 3] = ["board", "id", "local_id"];

pub fn write(stream: Stream, path: &Path, shape: &Shape, produce: impl Produce) -> Result<u64> {
    let mut writer = begin(stream, shape).map_err(io::Error::other).at(path)?;
    let count = produce(&mut |rows| write_group(&mut writer, rows, shape).map_err(io::Error::other).at(path))?;
    writer.close().map_err(io::Error::other).at(path)?;
    Ok(count)
}

fn begin<'a>(stream: Stream<'a>, shape: &Shape) -> ParquetResult<SerializedFileWriter<Stream<'a>>> {
    let rank = if shape.has_wide_ranks() { "binary rank (STRING)" } else { "int64 rank (INTEGER(64,false))" };
    let values: String = shape.numbers.iter().map(|name| format!("optional double {name};")).collect();
    let schema = parse_message_type(&format!(
        "message tb2048 {{
            optional binary board (STRING);
            optional {rank};
            optional int32 t;
            optional int32 sum;
            optional binary reachability (STRING);
            {values}
            optional binary id (STRING);
            optional int32 global_id;
            optional binary local_id (STRING);
            optional int32 class_size;
            optional binary value_kind (STRING);
        }}"
    ))?;
    let mut properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    properties = properties.set_key_value_metadata(Some(metadata(shape)));
    for name in DISTINCT_COLUMNS {
        properties = properties.set_column_dictionary_enabled(name.into(), false);
    }
    for name in UNORDERED_COLUMNS {
        properties = properties.set_column_statistics_enabled(name.into(), EnabledStatistics::None);
    }
    SerializedFileWriter::new(stream, Arc::new(schema), Arc::new(properties.build()))
}

fn metadata(shape: &Shape) -> Vec<KeyValue> {
    let entries = [
        ("game", shape.game.to_string()),
        ("size", shape.game.size().to_string()),
        ("options", serde_json::json!(GameFile::from(shape.game)).to_string()),
        ("max_tile", shape.ranking.max_tile().to_string()),
    ];
    entries.into_iter().map(|(name, text)| KeyValue::new(format!("tb2048.{name}"), text)).collect()
}

fn write_group(writer: &mut SerializedFileWriter<Stream>, rows: &[Row], shape: &Shape) -> ParquetResult<()> {
    let properties = writer.properties();
    let encode = |column: &ColumnDescPtr| Encoder { column, properties, rows }.encode(shape);
    let columns = writer.schema_descr().columns().par_iter().with_max_len(1);
    let encoded: Vec<Encoded> = columns.map(encode).collect::<ParquetResult<_>>()?;
    let mut group = writer.next_row_group()?;
    for (bytes, summary) in encoded {
        group.append_column(&bytes, summary)?;
    }
    group.close()?;
    Ok(())
}

type Encoded = (Bytes, ColumnCloseResult);

struct Encoder<'a> {
    column: &'a ColumnDescPtr,
    properties: &'a WriterPropertiesPtr,
    rows: &'a [Row],
}

impl Encoder<'_> {
    fn encode(&self, shape: &Shape) -> ParquetResult<Encoded> {
        let ranking = shape.ranking;
        let word = |word: &'static str| Some(ByteArray::from(Bytes::from_static(word.as_bytes())));
        match self.column.name() {
            "board" => self.texts(|row, text| text.extend(&row.board.digits()[..ranking.size().cells()])),
            "rank" if shape.has_wide_ranks() => {
                self.texts(|row, text| text.extend(shape.rank_text(row).unwrap_or_default().bytes()))
            }
            // The schema says that these bits are unsigned.
            "rank" => self.cells::<Int64Type>(|row| ranking.rank(&row.board).map(|rank| rank as i64)),
            "t" => self.cells::<Int32Type>(|row| Some(row.board.tile_count() as i32)),
            "sum" => self.cells::<Int32Type>(|row| Some(row.board.tile_sum() as i32)),
            "reachability" => self.cells::<ByteArrayType>(|row| word(row.found.reachability.name())),
            "id" => self.texts(|row, text| row.id().into_iter().for_each(|id| id.append_to(text))),
            "global_id" => self.cells::<Int32Type>(|row| row.id().map(|id| id.global_id() as i32)),
            "local_id" => self.texts(|row, text| row.id().into_iter().for_each(|id| text.extend(id.local_digits()))),
            "class_size" => self.cells::<Int32Type>(|row| Some(row.class_size.into())),
            "value_kind" => self.cells::<ByteArrayType>(|row| word(row.found.kind.name())),
            name => {
                let column = shape.numbers.iter().position(|&number| number == name).expect("the rest hold numbers");
                self.cells::<DoubleType>(|row| number(row, column))
            }
        }
    }

    /// All the texts share one buffer. An empty one is null.
    fn texts(&self, append: impl Fn(&Row, &mut Vec<u8>)) -> ParquetResult<Encoded> {
        let mut buffer = Vec::with_capacity(self.rows.len() * MAX_CELLS);
        let mut places = Vec::with_capacity(self.rows.len());
        for row in self.rows {
            let start = buffer.len();
            append(row, &mut buffer);
            places.push(start..buffer.len());
        }
        let buffer = Bytes::from(buffer);
        self.write::<ByteArrayType>(
            places.into_iter().map(|place| (!place.is_empty()).then(|| buffer.slice(place).into())),
        )
    }

    fn cells<T: DataType>(&self, cell: impl Fn(&Row) -> Option<T::T>) -> ParquetResult<Encoded> {
        self.write::<T>(self.rows.iter().map(cell))
    }

    fn write<T: DataType>(&self, cells: impl Iterator<Item = Option<T::T>>) -> ParquetResult<Encoded> {
        let mut values = Vec::with_capacity(self.rows.len());
        let mut is_present = Vec::with_capacity(self.rows.len());
        for value in cells {
            is_present.push(i16::from(value.is_some()));
            values.extend(value);
        }
        let mut bytes = TrackedWrite::new(Vec::new());
        let pages = Box::new(SerializedPageWriter::new(&mut bytes));
        let writer = get_column_writer(self.column.clone(), self.properties.clone(), pages);
        let mut writer = get_typed_column_writer::<T>(writer);
        writer.write_batch(&values, Some(&is_present), None)?;
        let summary = writer.close()?;
        Ok((bytes.into_inner()?.into(), summary))
    }
}
