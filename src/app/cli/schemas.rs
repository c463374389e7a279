//! Generates the JSON files of schema/ from the types, so that they cannot drift from what is written.

use super::CommandResult;
use crate::engine::{bitmap, catalog, focus, lanes};
use crate::query::analysis;
use crate::query::database;
use crate::storage;
use crate::storage::container::output;
use crate::sys::error::Result;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::Value;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to write
    folder: PathBuf,
}

/// Describes a type as it is written, which is stricter than what can be read as one.
fn schema<T: JsonSchema>() -> Value {
    SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>().to_value()
}

/// A row, or the error that stands in its place.
#[derive(JsonSchema)]
#[serde(untagged)]
#[schemars(rename = "Line")]
#[allow(dead_code)]
enum RowOrError<T> {
    Row(T),
    Error(super::rows::ErrorRow<'static>),
}

/// A board, or with `--count-by` a count.
#[derive(JsonSchema)]
#[serde(untagged)]
#[schemars(rename = "Found")]
#[allow(dead_code)]
enum BoardOrCount {
    Board(Box<crate::query::find::ListedBoard>),
    Count(crate::query::find::Count),
}

pub fn run(arguments: Arguments) -> CommandResult {
    let schemas = [
        ("game", schemars::schema_for!(crate::rules::notation::GameFile).to_value()),
        ("manifest", schema::<crate::storage::Manifest>()),
        ("table-summary", schema::<bitmap::table::Summary>()),
        ("table-layers", schema::<bitmap::table::PartDescription>()),
        ("table-lane-summary", schema::<lanes::table::LaneSummary>()),
        ("table-lanes", schema::<lanes::table::LanePartDescription>()),
        ("table-reach-summary", schema::<lanes::table::ReachSummary>()),
        ("table-reach-layers", schema::<lanes::table::ReachPartDescription>()),
        ("table-played-summary", schema::<bitmap::table::PlayedSummary>()),
        ("table-focus-summary", schema::<focus::table::FocusSummary>()),
        ("table-focus-layers", schema::<focus::table::FocusPartDescription>()),
        ("table-pack", schema::<storage::PackList>()),
        ("table-shard", schema::<catalog::table::ShardDescription>()),
        ("table-request", schema::<catalog::table::RequestDescription>()),
        ("player", schema::<crate::play::players::model::Model>()),
        ("network", schema::<crate::play::ntuple::NetworkDescription>()),
        ("solve", schema::<super::solve::SolveReport>()),
        ("solve-dry-run", schema::<crate::engine::solve::Outlook>()),
        ("thin", schema::<super::thin::ThinReport>()),
        ("pack", schema::<super::pack::PackReport>()),
        ("site", schema::<super::site::SiteReport>()),
        ("enumerate", schema::<super::enumerate::EnumerateReport>()),
        ("enumerate-dry-run", schema::<catalog::builder::CatalogOutlook>()),
        ("query", schema::<RowOrError<database::QueryRow>>()),
        ("find", schema::<BoardOrCount>()),
        ("eval", schema::<RowOrError<database::EvalRow>>()),
        ("rank", schema::<RowOrError<database::Identity>>()),
        ("unrank", schema::<RowOrError<super::rank::Unranked<true>>>()),
        ("reach", schema::<RowOrError<database::ReachRow>>()),
        ("info", schema::<super::info::InfoReport>()),
        ("verify", schema::<super::verify::VerifyReport>()),
        ("export", schema::<super::export::Exported>()),
        ("analyze", schema::<analysis::Analysis>()),
        ("bounds", schema::<analysis::bounds::Bounds>()),
        ("review", schema::<analysis::review::Review>()),
        ("review-games", schema::<super::review_games::GamesReport>()),
        ("play", schema::<super::play::PlayReport>()),
        ("train", schema::<super::train::TrainReport>()),
        ("grade", schema::<super::grade::GradeReport>()),
        ("formations", schema::<super::formations::Listed>()),
    ];
    for (name, schema) in schemas {
        write_json(&arguments.folder.join(format!("{name}.schema.json")), &schema)?;
    }
    Ok(write_json(&arguments.folder.join("openapi.json"), &crate::app::server::openapi::describe())?)
}

fn write_json(path: &Path, json: &Value) -> Result<()> {
    output::write(path, format!("{json:#}\n").as_bytes())
}
