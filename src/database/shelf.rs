//! Several databases asked as one.

use super::{Answer, Database, Identity, QueryRow, Question, Rankings, ValueKind, Verdict};
use crate::error::{Error, ErrorKind, Result, invalid};
use crate::game::{Board, Size};
use crate::notation::BoardReader;
use crate::store::{Folder, atomic};
use std::path::Path;

#[derive(Default)]
pub struct Shelf {
    pub databases: Vec<Database>,
}

impl Database {
    pub(crate) fn name(&self) -> String {
        self.path().file_name().unwrap_or(self.path().as_os_str()).to_string_lossy().into()
    }
}

impl Shelf {
    /// Adds a database, or every database in a folder.
    pub fn add(&mut self, path: &Path) -> Result<()> {
        let names = if path.is_dir() && !Folder::is_database(path) { atomic::list(path)? } else { Vec::new() };
        let mut paths: Vec<_> =
            names.iter().map(|name| path.join(name)).filter(|inner| Folder::is_database(inner)).collect();
        paths.extend(paths.is_empty().then(|| path.into()));
        paths.iter().try_for_each(|path| Database::open(path).map(|database| self.databases.push(database)))
    }

    pub fn open(path: &Path) -> Result<Self> {
        let mut shelf = Self::default();
        shelf.add(path).map(|()| shelf)
    }

    pub fn all(&self) -> Databases<'_> {
        Databases(&self.databases)
    }
}

#[derive(Clone, Copy)]
pub struct Databases<'a>(pub &'a [Database]);

impl<'a> Databases<'a> {
    fn sizes(&self) -> Vec<Size> {
        let mut sizes: Vec<Size> = self.0.iter().map(|database| database.game().size()).collect();
        sizes.sort_unstable();
        sizes.dedup();
        sizes
    }

    /// A reader that knows the databases' sizes.
    pub fn reader(&self, reader: BoardReader) -> BoardReader {
        match self.sizes() {
            sizes if sizes.len() == 1 => BoardReader { size: reader.size.or(Some(sizes[0])), ..reader },
            likely_sizes => BoardReader { likely_sizes, ..reader },
        }
    }

    pub fn row(&self, board: &Board, question: Question, rankings: &Rankings) -> Result<QueryRow> {
        let verdict = |(database, answer): (&Database, Answer)| Verdict {
            game: database.game_name.clone(),
            answer,
            database: database.name(),
        };
        let mut verdicts = self.answers(board, question)?.into_iter().map(verdict);
        let verdict = verdicts.next().expect("there is an answer or an error");
        Ok(QueryRow { identity: Identity::new(board, rankings.of(board.size())), verdict, others: verdicts.collect() })
    }

    /// The answers of the databases that cover a board, the most useful first. Only if none has it stored is one searched.
    pub fn answers(&self, board: &Board, question: Question) -> Result<Vec<(&'a Database, Answer)>> {
        if let [only] = self.0 {
            return Ok(vec![(only, only.ask(board, question)?)]);
        }
        let mut fitting: Vec<&Database> =
            self.0.iter().filter(|database| database.game().size() == board.size()).collect();
        // A board is searched for in the game that is most particular about it, and then in the nearest to the usual rules.
        fitting.sort_by_cached_key(|database| {
            let options = database.game().options();
            (std::cmp::Reverse((options.large_count(), options.goal)), options.settings().len())
        });
        let mut refusals = Vec::new();
        for (question, enough) in [(Question { is_over: &|| true, ..question }, usize::MAX), (question, 1)] {
            let mut answers = Vec::new();
            refusals.clear();
            for &database in &fitting {
                match database.ask(board, question) {
                    Ok(answer) => answers.push((database, answer)),
                    Err(error) if matches!(error.kind(), ErrorKind::NotCovered | ErrorKind::Invalid) => {
                        refusals.push(error.to_string())
                    }
                    Err(error) => return Err(error),
                }
                if answers.len() == enough {
                    break;
                }
            }
            // A goal that is already on the board says nothing about the next move.
            let is_won = |answer: &Answer| {
                answer.valuation.value == 1.0 && answer.valuation.best.is_none() && !question.is_afterstate
            };
            answers.sort_by_key(|(_, answer)| {
                (
                    is_won(answer),
                    answer.valuation.value_kind == ValueKind::Depth,
                    std::cmp::Reverse((answer.reachability, answer.valuation.depth)),
                )
            });
            if answers.first().is_some_and(|(_, best)| enough == 1 || !is_won(best) || answers.len() == fitting.len()) {
                return Ok(answers);
            }
        }
        if fitting.is_empty() {
            return Err(invalid!("board {board} is {}, and no database here is of that size", board.size()));
        }
        Err(Error::new(ErrorKind::NotCovered, format!("no database covers {board}:\n  {}", refusals.join("\n  "))))
    }
}
