//! `analyze`: exact statistics of solved games. Every database is checked before the work on the first begins.

use super::{
    CommandResult,
    job::JobArguments,
    output::{Output, paragraphs, table},
};
use crate::query::analysis::{self, Analysis, report};
use crate::query::database::Shelf;
use crate::storage::container::output;
use crate::sys::units::grouped;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Solved databases, or folders of them
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Also write one self-contained HTML page with charts
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    job: JobArguments,
}

fn lines(shown: report::ShownTable) -> Vec<String> {
    table(&shown.header, shown.rows)
}

fn details(analysis: &Analysis) -> Vec<String> {
    let tiles = lines(report::tiles(analysis));
    let mut cells = lines(report::top_tile_cells(analysis));
    cells[0] = "where the top tile ends under optimal play".into();

    let by_t = analysis.survey.positions_by_t.iter().map(|&(t, positions)| vec![t.to_string(), grouped(positions)]);
    let by_t = table(&["t", "positions"], by_t);

    let by_layer = &analysis.survey.positions_by_layer;
    let (widest, positions) = by_layer.iter().max_by_key(|(_, positions)| positions).copied().unwrap_or_default();
    let count = grouped(by_layer.len() as u64);
    let layers = format!("{count} layers; the widest is {widest}, with {} positions", grouped(positions));

    // The empty paragraph parts these from the comparison above them.
    paragraphs(&[Vec::new(), tiles, cells, by_t, vec![layers]])
}

pub fn run(arguments: Arguments, out: &mut Output) -> CommandResult {
    let mut shelf = Shelf::default();
    for folder in &arguments.folders {
        shelf.add(folder)?;
    }
    for database in &shelf.databases {
        database.finished_table()?.require_whole("an analysis")?;
    }
    let mut analyses = Vec::new();
    arguments.job.control().run(|job| {
        // Each database is closed once it is done, which frees its memory for the next.
        for database in shelf.databases {
            analyses.push(analysis::analyze(&database, job)?);
        }
        Ok(())
    })?;

    if !out.json {
        out.lines(&lines(report::comparison(&analyses)))?;
    }
    for analysis in &analyses {
        out.result(analysis, |analysis| if analyses.len() == 1 { details(analysis) } else { Vec::new() })?;
    }
    if let Some(path) = &arguments.report {
        output::write(path, report::of_analyses(&analyses).as_bytes())?;
    }
    Ok(())
}
