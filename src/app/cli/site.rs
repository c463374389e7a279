//! `tb2048 site`.

use super::{CommandResult, job::JobArguments, output::Output};
use crate::app::site::folder::{self, Charted};
use crate::query::database::Shelf;
use crate::rules::notation::read_small_file;
use crate::sys::error::{Result, invalid};
use crate::sys::units::bytes;
use schemars::JsonSchema;
use serde::Serialize;
use std::path::{Path, PathBuf};

/// Where `cargo site-code` leaves the code, within a checkout.
const BUILT_CODE: &str = "target/wasm32-unknown-unknown/site/tb2048.wasm";
/// The Python package names its own copy here.
const CODE_VARIABLE: &str = "TB2048_SITE_CODE";

#[derive(clap::Args)]
pub struct Arguments {
    /// Databases, or folders of them. They are not changed
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The folder to write: an empty one, or an earlier site
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Which tables get the charts of `analyze`
    #[arg(long, value_name = "WHICH", value_enum, default_value = "small")]
    charts: Charted,
    /// The site's code [default: the wheel's, or what `cargo site-code` built here or in this program's checkout]
    #[arg(long, value_name = "FILE")]
    code: Option<PathBuf>,
    #[command(flatten)]
    job: JobArguments,
}

#[derive(Serialize, JsonSchema)]
pub struct SiteReport {
    path: String,
    /// What the page calls them.
    databases: Vec<String>,
    /// Of all the databases.
    bytes: u64,
}

pub fn run(Arguments { folders, output, charts, code, job }: Arguments, out: &mut Output) -> CommandResult {
    let mut shelf = Shelf::default();
    for folder in &folders {
        shelf.add(folder)?;
    }
    let code = read_code(code)?;
    let tables = job.stoppable_control().run(|job| folder::write(&output, &shelf.databases, &code, charts, job))?;
    let report = SiteReport {
        path: output.display().to_string(),
        bytes: tables.iter().map(|table| table.bytes).sum(),
        databases: tables.into_iter().map(|table| table.name).collect(),
    };
    out.result(&report, |SiteReport { path, bytes: size, .. }| {
        let tables = if *size == 0 { "no tables".into() } else { format!("{} of tables", bytes(*size as f64)) };
        vec![format!("a site with {tables} written to {path}; serve that folder over HTTP")]
    })
}

fn read_code(given: Option<PathBuf>) -> Result<Vec<u8>> {
    const HOW: &str =
        "run `cargo site-code` in the checkout that this program was built from, or name its tb2048.wasm with --code";
    let built = [".", env!("CARGO_MANIFEST_DIR")].map(|checkout| Path::new(checkout).join(BUILT_CODE));
    let usual = std::env::var_os(CODE_VARIABLE).map(PathBuf::from).into_iter().chain(built);
    let paths = given.map_or_else(|| usual.filter(|path| path.exists()).collect(), |path| vec![path]);
    let mut problem = "this program came without the site's code".to_owned();
    for path in paths {
        let code = read_small_file(&path)?;
        let Some(flaw) = folder::flaw_of_code(&code) else { return Ok(code) };
        problem = format!("{} {flaw}", path.display());
    }
    Err(invalid!("{problem}; {HOW}"))
}
