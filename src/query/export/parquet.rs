//! Parquet, a row group at a time. Its columns are encoded side by side as the rows come, and only their pages wait.

use super::formats::{Produce, Stream};
use crate::query::find::{
    FoundRow,
    columns::{ColumnSet, measure, move_name, number},
};
use crate::rules::game::MAX_CELLS;
use crate::rules::notation::GameFile;
use crate::sys::control::lock;
use crate::sys::error::{AtPath, Result};
use bytes::Bytes;
use parquet::{
    basic::Compression,
    column::{
        page::{CompressedPage, PageWriteSpec, PageWriter},
        writer::{ColumnWriter, get_column_writer, get_typed_column_writer_mut},
    },
    data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type},
    file::{
        metadata::KeyValue,
        properties::{EnabledStatistics, WriterProperties},
        writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite},
    },
    schema::{parser::parse_message_type, types::ColumnDescPtr},
};
use rayon::prelude::*;
use serde_json::json;
use std::{
    io,
    path::Path,
    sync::{Arc, Mutex},
};

type ParquetResult<T> = parquet::errors::Result<T>;

/// A group ends once it has this many. Each adds to the footer, which a reader takes in before any row.
const GROUP_ROWS: usize = 1 << 20;
/// These hardly repeat, so a dictionary would only take time.
const DISTINCT_COLUMNS: [&str; 4] = ["board", "rank", "id", "local_id"];
/// No reader skips a group by the least and the greatest of these.
const UNORDERED_COLUMNS: [&str; 3] = ["board", "id", "local_id"];

pub fn write(stream: Stream, path: &Path, shape: &ColumnSet, produce: impl Produce) -> Result<u64> {
    let mut file = begin(stream, shape).map_err(io::Error::other).at(path)?;
    let mut group = RowGroup::new(&file);
    let mut append = |rows: &[FoundRow]| {
        group.append(rows, shape)?;
        if group.rows >= GROUP_ROWS {
            std::mem::replace(&mut group, RowGroup::new(&file)).write(&mut file)?;
        }
        ParquetResult::Ok(())
    };
    let count = produce(&mut |rows| append(rows).map_err(io::Error::other).at(path))?;
    group.write(&mut file).and_then(|()| file.close()).map_err(io::Error::other).at(path)?;
    Ok(count)
}

fn begin<'a>(stream: Stream<'a>, shape: &ColumnSet) -> ParquetResult<SerializedFileWriter<Stream<'a>>> {
    let rank = if shape.has_wide_ranks() { "binary rank (STRING)" } else { "int64 rank (INTEGER(64,false))" };
    let doubles = |names: &[&str]| names.iter().map(|name| format!("optional double {name};")).collect::<String>();
    let [values, measures] = [&shape.numbers, shape.measures].map(doubles);
    let moves: String = shape.moves.iter().map(|name| format!("optional binary {name} (STRING);")).collect();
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
            {moves}
            {measures}
        }}"
    ))?;
    let mut properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    // A larger dictionary outgrows the processor's cache, and saves next to no room.
    properties = properties.set_dictionary_page_size_limit(128 << 10);
    properties = properties.set_key_value_metadata(Some(metadata(shape)));
    for name in DISTINCT_COLUMNS {
        properties = properties.set_column_dictionary_enabled(name.into(), false);
    }
    for name in UNORDERED_COLUMNS {
        properties = properties.set_column_statistics_enabled(name.into(), EnabledStatistics::None);
    }
    SerializedFileWriter::new(stream, Arc::new(schema), Arc::new(properties.build()))
}

fn metadata(shape: &ColumnSet) -> Vec<KeyValue> {
    let entries = [
        ("tb2048.game", shape.game.to_string()),
        ("tb2048.size", shape.game.size().to_string()),
        ("tb2048.options", json!(GameFile::from(shape.game)).to_string()),
        ("tb2048.max_tile", shape.ranking.max_tile().to_string()),
        ("pandas", pandas_types(shape).to_string()),
    ];
    entries.into_iter().map(|(name, text)| KeyValue::new(name.into(), text)).collect()
}

/// pandas turns integers with a null among them into floats, unless it is told to use its nullable types.
fn pandas_types(shape: &ColumnSet) -> serde_json::Value {
    let column = |name: &str, nullable_type: &str| {
        let logical_type = nullable_type.to_lowercase();
        json!({ "name": name, "field_name": name, "pandas_type": logical_type, "numpy_type": nullable_type, "metadata": null })
    };
    let mut columns = vec![column("global_id", "Int32")];
    if !shape.has_wide_ranks() {
        columns.push(column("rank", "UInt64"));
    }
    json!({ "index_columns": [], "column_indexes": [], "columns": columns })
}

struct RowGroup {
    columns: Vec<ColumnChunk>,
    rows: usize,
}

impl RowGroup {
    fn new(file: &SerializedFileWriter<Stream>) -> Self {
        let begin_column = |column: &ColumnDescPtr| {
            let pages = Pages(Arc::new(Mutex::new(TrackedWrite::new(Vec::new()))));
            let writer = get_column_writer(column.clone(), file.properties().clone(), Box::new(pages.clone()));
            ColumnChunk { column: column.clone(), writer, pages }
        };
        Self { columns: file.schema_descr().columns().iter().map(begin_column).collect(), rows: 0 }
    }

    fn append(&mut self, rows: &[FoundRow], shape: &ColumnSet) -> ParquetResult<()> {
        self.rows += rows.len();
        self.columns.par_iter_mut().with_max_len(1).try_for_each(|chunk| Encoder { chunk, rows }.encode(shape))
    }

    fn write(self, file: &mut SerializedFileWriter<Stream>) -> ParquetResult<()> {
        if self.rows == 0 {
            return Ok(());
        }
        let mut group = file.next_row_group()?;
        for ColumnChunk { writer, pages, .. } in self.columns {
            let summary = writer.close()?;
            let bytes = std::mem::replace(&mut *lock(&pages.0), TrackedWrite::new(Vec::new())).into_inner()?;
            group.append_column(&Bytes::from(bytes), summary)?;
        }
        group.close().map(drop)
    }
}

struct ColumnChunk {
    column: ColumnDescPtr,
    writer: ColumnWriter<'static>,
    pages: Pages,
}

/// A column's finished pages. They are shared, since its writer never gives back what it writes to.
#[derive(Clone)]
struct Pages(Arc<Mutex<TrackedWrite<Vec<u8>>>>);

impl PageWriter for Pages {
    fn write_page(&mut self, page: CompressedPage) -> ParquetResult<PageWriteSpec> {
        SerializedPageWriter::new(&mut lock(&self.0)).write_page(page)
    }

    fn close(&mut self) -> ParquetResult<()> {
        Ok(())
    }
}

struct Encoder<'a> {
    chunk: &'a mut ColumnChunk,
    rows: &'a [FoundRow],
}

impl Encoder<'_> {
    fn encode(self, shape: &ColumnSet) -> ParquetResult<()> {
        let ranking = shape.ranking;
        let word = |word: &'static str| Some(ByteArray::from(Bytes::from_static(word.as_bytes())));
        match self.chunk.column.clone().name() {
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
            name if shape.moves.contains(&name) => self.cells::<ByteArrayType>(|row| word(move_name(row, name)?)),
            name if shape.measures.contains(&name) => self.cells::<DoubleType>(|row| measure(row, name)),
            name => {
                let column = shape.numbers.iter().position(|&number| number == name).expect("the rest hold numbers");
                self.cells::<DoubleType>(|row| number(row, column))
            }
        }
    }

    /// All the texts share one buffer. An empty one is null.
    fn texts(self, append: impl Fn(&FoundRow, &mut Vec<u8>)) -> ParquetResult<()> {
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

    fn cells<T: DataType>(self, cell: impl Fn(&FoundRow) -> Option<T::T>) -> ParquetResult<()> {
        let cells = self.rows.iter().map(cell);
        self.write::<T>(cells)
    }

    fn write<T: DataType>(self, cells: impl Iterator<Item = Option<T::T>>) -> ParquetResult<()> {
        let mut values = Vec::with_capacity(self.rows.len());
        let mut is_present = Vec::with_capacity(self.rows.len());
        for value in cells {
            is_present.push(i16::from(value.is_some()));
            values.extend(value);
        }
        get_typed_column_writer_mut::<T>(&mut self.chunk.writer).write_batch(&values, Some(&is_present), None).map(drop)
    }
}
