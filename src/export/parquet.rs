//! Parquet, with one row group for each chunk of rows. The columns are written in the order of the schema.

use super::{
    formats::Produce,
    record::{Record, Shape},
};
use crate::container::output::Sink;
use crate::error::{AtPath, Result};
use parquet::{
    basic::Compression,
    data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type},
    file::{
        properties::WriterProperties,
        writer::{SerializedFileWriter, SerializedRowGroupWriter},
    },
    schema::parser::parse_message_type,
};
use std::{io, path::Path, sync::Arc};

type ParquetResult<T> = parquet::errors::Result<T>;

pub fn write(file: &mut dyn Sink, path: &Path, shape: &Shape, produce: impl Produce) -> Result<u64> {
    let mut writer = begin(file, shape).map_err(io::Error::other).at(path)?;
    let rows = produce(&mut |records| write_group(&mut writer, records, shape).map_err(io::Error::other).at(path))?;
    writer.close().map_err(io::Error::other).at(path)?;
    Ok(rows)
}

fn begin<'a>(file: &'a mut dyn Sink, shape: &Shape) -> ParquetResult<SerializedFileWriter<&'a mut dyn Sink>> {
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
        }}"
    ))?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    SerializedFileWriter::new(file, Arc::new(schema), Arc::new(properties))
}

fn write_group(
    writer: &mut SerializedFileWriter<&mut dyn Sink>,
    records: &[Record],
    shape: &Shape,
) -> ParquetResult<()> {
    let mut group = writer.next_row_group()?;
    write_column::<ByteArrayType>(&mut group, records, |record| Some(text(record.board.to_string())))?;
    if shape.has_wide_ranks() {
        write_column::<ByteArrayType>(&mut group, records, |record| record.rank_text().map(text))?;
    } else {
        // The schema says that these bits are unsigned.
        write_column::<Int64Type>(&mut group, records, |record| record.rank.map(|rank| rank as i64))?;
    }
    write_column::<Int32Type>(&mut group, records, |record| Some(record.board.tile_count() as i32))?;
    write_column::<Int32Type>(&mut group, records, |record| Some(record.board.tile_sum() as i32))?;
    write_column::<ByteArrayType>(&mut group, records, |record| Some(text(record.reachability.to_string())))?;
    for column in 0..shape.numbers.len() {
        write_column::<DoubleType>(&mut group, records, |record| record.numbers(shape).nth(column)?)?;
    }
    group.close()?;
    Ok(())
}

fn text(text: String) -> ByteArray {
    text.into_bytes().into()
}

fn write_column<T: DataType>(
    group: &mut SerializedRowGroupWriter<&mut dyn Sink>,
    records: &[Record],
    cell: impl Fn(&Record) -> Option<T::T>,
) -> ParquetResult<()> {
    let mut values = Vec::with_capacity(records.len());
    let mut is_present = Vec::with_capacity(records.len());
    for value in records.iter().map(cell) {
        is_present.push(i16::from(value.is_some()));
        values.extend(value);
    }
    let mut column = group.next_column()?.expect("the schema has this column");
    column.typed::<T>().write_batch(&values, Some(&is_present), None)?;
    column.close()
}
