//! `find`: lists, ranks or counts the boards of a database that pass some filters.

use super::{
    CommandResult,
    job::JobArguments,
    output::{Output, table, value_text},
    query::{QueryCells, one_line},
    rows::{Cells, Row, RowWriter, optional},
    search::SearchArguments,
};
use crate::query::database::Database;
use crate::query::find::{Count, CountKey, ListedBoard, Preference};
use crate::sys::units::grouped;
use clap::ValueEnum;
use serde::Serialize;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The database
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Count the boards, and list none
    #[arg(long, value_name = "KEY", value_enum, group = "outcome")]
    count_by: Option<CountKey>,
    /// Write CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    search: SearchArguments,
    #[command(flatten)]
    job: JobArguments,
}

impl Row for Count {
    fn columns() -> Vec<&'static str> {
        vec!["key", "count"]
    }

    fn cells(&self, cells: &mut Cells) {
        cells.optional(self.key);
        cells.plain(self.count);
    }

    fn lines(&self) -> Vec<String> {
        vec![format!("{} {}", optional(self.key), self.count)]
    }
}

#[derive(Serialize)]
#[serde(transparent)]
struct FoundLine<const IS_THIN: bool>(ListedBoard);

impl<const IS_THIN: bool> Row for FoundLine<IS_THIN> {
    fn columns() -> Vec<&'static str> {
        [QueryCells::<IS_THIN>::columns(), vec!["gap", "visits", "other_best"]].concat()
    }

    fn cells(&self, cells: &mut Cells) {
        let ListedBoard { row, gap, visits, other_best } = &self.0;
        QueryCells::<IS_THIN>::fill(row, cells);
        cells.optional(*gap);
        cells.optional(*visits);
        cells.optional(*other_best);
    }

    fn lines(&self) -> Vec<String> {
        let ListedBoard { row, gap, visits, other_best } = &self.0;
        let kind = row.verdict.answer.valuation.value_kind;
        let mut parts = vec![one_line(row)];
        parts.extend(gap.map(|gap| format!("gap {}", value_text(gap, kind))));
        parts.extend(visits.map(|visits| format!("visits {visits:.2e}")));
        parts.extend(other_best.map(|other| format!("the other plays {other}")));
        vec![parts.join("  ")]
    }
}

impl Arguments {
    fn list<const IS_THIN: bool>(&self, database: &Database, out: &mut Output) -> CommandResult {
        let is_text = !self.csv && !out.json;
        let mut rows = RowWriter::begin::<FoundLine<IS_THIN>>(out, self.csv, &[])?;
        let count = self.search.run(database, Preference::Catalog, self.job.control(), |finder, _| {
            finder.list(&mut |found| rows.list(found, |row| FoundLine::<IS_THIN>(finder.listed(row))))
        })?;
        if count == 0 && is_text {
            super::output::warn("no board passes these filters");
        }
        rows.end()
    }

    fn count(&self, database: &Database, key: CountKey, out: &mut Output) -> CommandResult {
        let counts =
            self.search.run(database, Preference::Catalog, self.job.control(), |finder, _| finder.count_by(key))?;
        if self.csv || out.json {
            return Ok(RowWriter::begin::<Count>(out, self.csv, &[])?.list(&counts, Count::clone)?);
        }
        let name = key.to_possible_value().expect("every key has a name");
        let total = counts.iter().map(|count| count.count).sum::<u64>();
        let rows = counts.iter().map(|count| vec![optional(count.key), grouped(count.count)]);
        out.lines(&table(&[name.get_name(), "boards"], rows.chain([vec!["all".into(), grouped(total)]])))
    }
}

pub fn run(arguments: Arguments, out: &mut Output) -> CommandResult {
    let database = Database::open(&arguments.folder)?;
    match arguments.count_by {
        Some(key) => arguments.count(&database, key, out),
        None if database.is_thin() => arguments.list::<true>(&database, out),
        None => arguments.list::<false>(&database, out),
    }
}
