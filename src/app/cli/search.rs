//! The flags that `find` and `export` share.

use crate::query::database::Database;
use crate::query::find::{Filter, FindOptions, Finder, Measure, Pick, Preference};
use crate::sys::control::{Control, Job};
use crate::sys::error::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct SearchArguments {
    /// Only the N boards of the greatest value, or of the greatest measure --by, the greatest first
    #[arg(long, value_name = "N", group = "outcome")]
    top: Option<u64>,
    /// Only the N boards of the least, the least first
    #[arg(long, value_name = "N", group = "outcome")]
    bottom: Option<u64>,
    /// What --top and --bottom go by [default: value]
    #[arg(long, value_name = "MEASURE", value_enum)]
    by: Option<Measure>,
    /// Only the first N boards
    #[arg(long, value_name = "N", group = "outcome")]
    limit: Option<u64>,
    /// Take one board of each symmetry class, the least-ranked, and not every board
    #[arg(long)]
    classes: bool,
    /// Add the chance that best play visits each board
    #[arg(long)]
    visits: bool,
    /// Only the boards where the solution in this database plays another move
    #[arg(long, value_name = "DIR")]
    differs_from: Option<PathBuf>,
    #[command(flatten)]
    filter: Filter,
}

impl SearchArguments {
    pub fn run<T: Send>(
        &self,
        database: &Database,
        preference: Preference,
        control: Control,
        work: impl FnOnce(&Finder, &Job) -> Result<T> + Send,
    ) -> Result<T> {
        let other = self.differs_from.as_ref().map(Database::open).transpose()?;
        let options = FindOptions {
            preference,
            pick: Pick::of(self.top, self.bottom, self.limit, self.by)?,
            by_classes: self.classes,
            with_visits: self.visits,
            differs_from: other.as_ref(),
        };
        control.run(|job| work(&Finder::new(database, &self.filter, options, job)?, job))
    }
}
