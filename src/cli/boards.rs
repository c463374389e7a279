//! Boards from arguments, files, pipes and screenshots, for the commands that answer a list.

use super::{
    Outcome,
    output::Output,
    rows::{CHUNK_ROWS, Row, Rows},
};
use crate::error::{AtPath, Error, Result, ensure, invalid};
use crate::game::{Board, Size};
use crate::notation::{BoardList, BoardReader, Item, Notation, read_small_file, screenshot};
use std::{
    io::{BufRead, BufReader, IsTerminal, Read},
    path::{Path, PathBuf},
};

#[derive(clap::Args)]
#[command(next_help_heading = "Notation")]
pub struct NotationArguments {
    /// Read separated numbers as exponents, and not as tile values
    #[arg(long)]
    exponents: bool,
    /// How to read 0x…: hex has the top-left cell first, and bitboard has it last
    #[arg(long, value_name = "hex|bitboard")]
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
        let is_cell = |text: &String| text == "." || text == "/";
        if self.boards.len() > 1 && self.boards.iter().any(is_cell) {
            return Err(invalid!("a board is one argument, so put it in quotes: \"{}\"", self.boards.join(" ")).into());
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
