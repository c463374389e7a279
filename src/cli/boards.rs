//! Boards in, one row each out: what `query`, `eval`, `rank`, `unrank` and `reach` share.

use super::{
    Failure, Outcome,
    output::{Output, warn},
};
use crate::error::{AtPath, Error, ErrorKind, Result, ensure};
use crate::game::{Board, Size};
use crate::notation::{
    BoardList, BoardReader, Item, Notation, csv_form, read_small_file, screenshot, spreadsheet_text,
};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use std::{
    io::{BufRead, BufReader, IsTerminal, Read, Write},
    path::{Path, PathBuf},
};

/// The rows that are answered together, on every core.
pub const CHUNK_ROWS: usize = 4096;

#[derive(clap::Args)]
#[command(next_help_heading = "Notation")]
pub struct NotationArguments {
    /// Read separated numbers as exponents, and not as tile values
    #[arg(long)]
    exponents: bool,
    /// How to read 0x…
    #[arg(long, value_enum)]
    notation: Option<Notation>,
    /// A screenshot's tiles above 2048, in reading order
    #[arg(long, value_name = "TILES", value_delimiter = ',')]
    big: Vec<u32>,
}

impl NotationArguments {
    pub fn reader(&self, size: Option<Size>) -> BoardReader {
        BoardReader { size, exponents: self.exponents, notation: self.notation, ..BoardReader::default() }
    }

    /// A board, or the name of a screenshot.
    pub fn read_argument(&self, text: &str, reader: &BoardReader) -> Result<Board> {
        let extension = Path::new(text).extension().map(|extension| extension.to_ascii_lowercase());
        if extension.is_some_and(|extension| ["png", "jpg", "jpeg"].iter().any(|known| extension == *known)) {
            return self.read_picture(&read_small_file(Path::new(text))?, reader).map_err(|error| error.within(text));
        }
        reader.read(text).map_err(|error| {
            if Path::new(text).is_file() {
                error.within("to read a file of boards, write --file before its name")
            } else {
                error
            }
        })
    }

    fn read_picture(&self, bytes: &[u8], reader: &BoardReader) -> Result<Board> {
        let board = screenshot::read(bytes, &self.big)?;
        ensure!(
            reader.size.is_none_or(|size| size == board.size()),
            "the picture shows a {} board, and another size is expected",
            board.size()
        );
        Ok(board)
    }
}

#[derive(clap::Args)]
pub struct BoardArguments {
    /// Boards in any notation, IDs, or screenshots
    #[arg(value_name = "BOARD")]
    boards: Vec<String>,
    /// Read boards from this file, or with - from standard input
    #[arg(long, value_name = "F")]
    file: Option<PathBuf>,
    /// The board's size, where the input does not show it
    #[arg(long)]
    size: Option<Size>,
    /// Write CSV, with the input's other columns passed through
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    notation: NotationArguments,
}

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
                    cells.push(row.as_ref().err().map_or(String::new(), |error| spreadsheet_text(&error.to_string())));
                    cells.extend(item.extra.iter().map(|cell| spreadsheet_text(cell)));
                    csv_line(cells.iter().map(String::as_str))
                }
                Ok(row) if json => serde_json::to_string(row).expect("rows are plain data") + "\n",
                Err(error) if json => {
                    serde_json::to_string(&ErrorRow { input: &item.text, error: error.to_string() })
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
                warn(format_args!("error: {error}"));
                self.first_failure.get_or_insert(error.kind());
            }
        }
        Ok(self.out.flush()?)
    }

    pub fn end(self) -> Outcome {
        self.first_failure.map_or(Ok(()), |kind| Err(Failure::Reported(kind)))
    }
}

impl BoardArguments {
    pub fn reader(&self) -> BoardReader {
        self.notation.reader(self.size)
    }

    /// Writes a row for each board of the arguments, and then for each of the file.
    pub fn answer<R: Row>(
        &self,
        reader: &BoardReader,
        out: &mut Output,
        answer: impl Fn(&Board) -> Result<R> + Sync,
    ) -> Outcome {
        let piped = self.boards.is_empty() && !std::io::stdin().is_terminal();
        let path = self.file.as_deref().or(piped.then_some(Path::new("-")));
        if path.is_none() && self.boards.is_empty() {
            return Err(Error::invalid("give a board, or --file with a list of them").into());
        }
        let name = path.filter(|&path| path != "-").unwrap_or(Path::new("standard input"));
        let (mut list, mut picture) = (None, None);
        if let Some(path) = path {
            let source: Box<dyn Read + Send> =
                if path == "-" { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(path).at(path)?) };
            let mut source = BufReader::new(source);
            if screenshot::is_picture(source.fill_buf().at(name)?) {
                source.take(crate::notation::MAX_FILE_BYTES).read_to_end(picture.insert(Vec::new())).at(name)?;
            } else {
                list = Some(BoardList::new(Box::new(source), &name.to_string_lossy(), reader)?);
            }
        }
        let extra_columns = list.as_ref().map_or(Vec::new(), |list| list.extra_columns.clone());
        let item =
            |text: &str| Item { text: text.into(), extra: vec![String::new(); extra_columns.len()], ..Item::default() };
        let mut rows = Rows::begin::<R>(out, self.csv, &extra_columns)?;
        if !self.boards.is_empty() {
            let items: Vec<Item> = self.boards.iter().map(|text| item(text)).collect();
            rows.write(&items, |item| answer(&self.notation.read_argument(&item.text, reader)?))?;
        }
        if let Some(bytes) = picture {
            rows.write(&[item(&name.to_string_lossy())], |item| {
                answer(&self.notation.read_picture(&bytes, reader).map_err(|error| error.within(&item.text))?)
            })?;
        }
        let (mut items, mut seen) = (Vec::new(), self.boards.len());
        while let Some(reading) = &mut list {
            let next = reading.next();
            let is_last = !matches!(next, Ok(Some(_)));
            items.extend(next.clone().ok().flatten());
            if is_last || items.len() == CHUNK_ROWS || !reading.has_more_at_hand() {
                let place =
                    |item: &Item, error: Error| error.within(format_args!("{}, line {}", name.display(), item.line));
                rows.write(&items, |item| {
                    item.read(reader).and_then(|board| answer(&board)).map_err(|error| place(item, error))
                })?;
                seen += std::mem::take(&mut items).len();
            }
            next?;
            list.take_if(|_| is_last);
            if is_last && seen == 0 && self.file.is_none() {
                return Err(Error::invalid("give a board, or --file with a list of them").into());
            }
        }
        rows.end()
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
