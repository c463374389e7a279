//! Every board of a small file of any kind, for the front ends that take it whole.

use super::{
    BoardList, BoardReader,
    screenshot::{self, Screenshot},
};
use crate::error::{Result, ensure};
use crate::game::Board;
use std::io::Cursor;

pub struct Boards {
    /// A broken board keeps its place.
    pub boards: Vec<Result<Board>>,
    pub notes: Vec<String>,
}

impl BoardReader {
    /// `big` is as in [`Screenshot::read`].
    pub(crate) fn read_picture(&self, bytes: &[u8], big: &[u32]) -> Result<Screenshot> {
        let screenshot = Screenshot::read(bytes, big)?;
        let shown = screenshot.board.size();
        let wanted = self.size.unwrap_or(shown);
        ensure!(shown == wanted, "the picture shows a {shown} board, but a {wanted} board is expected");
        Ok(screenshot)
    }

    /// Reads a picture, or a text up to its first `limit` boards.
    pub(crate) fn read_any(&self, bytes: Vec<u8>, name: &str, big: &[u32], limit: usize) -> Result<Boards> {
        if screenshot::is_picture(&bytes) {
            let screenshot = self.read_picture(&bytes, big)?;
            return Ok(Boards {
                boards: vec![Ok(screenshot.board)],
                notes: screenshot.warning().into_iter().collect(),
            });
        }
        let mut list = BoardList::new(Box::new(Cursor::new(bytes)), name, self)?;
        let mut read = Boards { boards: Vec::new(), notes: Vec::new() };
        while let Some(item) = list.next()? {
            if read.boards.len() == limit {
                read.notes.push(format!("{name} has more boards than these first {limit}"));
                break;
            }
            read.boards.push(item.read(self).map_err(|error| error.within(format_args!("line {}", item.line))));
        }
        read.notes.extend(list.note());
        Ok(read)
    }
}
