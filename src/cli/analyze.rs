use super::{
    Outcome,
    job::JobArguments,
    output::{Output, table},
};
use crate::analysis::{self, Analysis, report};
use crate::database::Shelf;
use crate::units::grouped;
use std::{io::Write, path::PathBuf};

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

fn lines(shown: report::Table) -> Vec<String> {
    table(&shown.header, shown.rows)
}

fn details(analysis: &Analysis) -> Vec<String> {
    let by_t = table(
        &["t", "positions"],
        analysis.survey.positions_by_t.iter().map(|&(t, positions)| vec![t.to_string(), grouped(positions)]),
    );
    let widest =
        analysis.survey.positions_by_layer.iter().max_by_key(|(_, positions)| positions).copied().unwrap_or_default();
    let layers = format!(
        "{} layers; the widest is {}, with {} positions",
        grouped(analysis.survey.positions_by_layer.len() as u64),
        widest.0,
        grouped(widest.1)
    );
    let mut cells = lines(report::top_tile_cells(analysis));
    cells[0] = "where the top tile ends under optimal play".into();
    [Vec::new(), lines(report::tiles(analysis)), cells, by_t, vec![layers]].join(&String::new())
}

pub fn run(Arguments { folders, report, job }: Arguments, out: &mut Output) -> Outcome {
    let mut shelf = Shelf::default();
    folders.iter().try_for_each(|folder| shelf.add(folder))?;
    shelf.databases.iter().try_for_each(|database| database.finished_table().map(drop))?;
    let analyses: Vec<Analysis> = job
        .control()
        .run(|job| shelf.databases.into_iter().map(|database| analysis::analyze(&database, job)).collect())?;
    if !out.json {
        lines(report::comparison(&analyses)).iter().try_for_each(|line| writeln!(out, "{}", line.trim_end()))?;
    }
    for analysis in &analyses {
        out.result(analysis, |analysis| if analyses.len() == 1 { details(analysis) } else { Vec::new() })?;
    }
    Ok(report
        .map_or(Ok(()), |path| crate::container::output::write(&path, report::of_analyses(&analyses).as_bytes()))?)
}
