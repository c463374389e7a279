//! Routes about whole databases. None of them waits for a search.

use super::{
    app::App,
    parameters::{Nothing, Place},
};
use crate::engine::catalog::table::{Catalog, Shard, ShardRun};
use crate::query::database::{Database, Info};
use crate::rules::game::{Board, mask_text};
use crate::sys::error::Result;
use schemars::JsonSchema;
use serde::Serialize;
use std::sync::Arc;

/// The most patches that the map gives one run of shards.
const MAX_PATCHES: u128 = 128;

#[derive(Serialize, JsonSchema)]
pub struct Served {
    /// What the `database` parameter calls it.
    name: String,
    game: String,
    size: String,
    /// One character a cell, `1` for a wall.
    walls: String,
    solved: bool,
    /// Whether the solution has every value.
    whole: bool,
    /// Whether the game is the usual one of its size.
    usual: bool,
    /// The tile to make, in a game that has one.
    goal: Option<u32>,
    /// The number of large tiles.
    large: usize,
    /// As `walls`, for cells that the large tiles must keep. A formation may allow others too.
    formation: Option<String>,
    /// The least and the greatest tile sum in the solution, large tiles aside.
    sums: Option<[u32; 2]>,
}

pub async fn databases(app: Arc<App>, _: Nothing) -> Result<Vec<Served>> {
    let mut served = Vec::new();
    for (database, name) in app.shelf.databases.iter().zip(&app.names) {
        let game = database.game();
        let sums = database.table().map(|table| table.sums()).unwrap_or_default();
        served.push(Served {
            name: name.clone(),
            game: database.game_name().into(),
            size: game.size().to_string(),
            walls: mask_text(game.size(), game.options().walls),
            solved: database.table().is_some(),
            whole: database.table().is_some_and(|table| table.is_whole()),
            usual: game == app.plain_game(game.size()),
            goal: game.options().goal,
            large: game.options().large_count(),
            formation: game.options().keep.first().map(|&mask| mask_text(game.size(), mask)),
            sums: sums.first().zip(sums.last()).map(|(&first, &last)| [first, last]),
        });
    }
    Ok(served)
}

/// Runs work that opens every file of the database named.
async fn survey<T: Send + 'static>(app: Arc<App>, place: Place, work: fn(&Database) -> Result<T>) -> Result<T> {
    let index = app.required_index(&place)?;
    let shared = app.clone();
    app.queues.surveys.run(move || work(&shared.shelf.databases[index])).await
}

pub async fn info(app: Arc<App>, place: Place) -> Result<Info> {
    survey(app, place, Database::info).await
}

#[derive(Serialize, JsonSchema)]
pub struct MapRow {
    /// What the catalog holds.
    catalog: String,
    t: usize,
    patches: Vec<MapPatch>,
}

/// One shard, or several neighbours.
#[derive(Serialize, JsonSchema)]
pub struct MapPatch {
    /// Its first board.
    board: Option<Board>,
    shards: u64,
    built: u64,
    /// The boards of the built shards, and the reachable ones among them.
    boards: u64,
    reachable: u64,
}

pub async fn map(app: Arc<App>, place: Place) -> Result<Vec<MapRow>> {
    survey(app, place, map_rows).await
}

fn map_rows(database: &Database) -> Result<Vec<MapRow>> {
    let mut rows = Vec::new();
    for catalog in database.catalogs() {
        let built = catalog.built_shards()?;
        for tiles in 2..=database.game().size().cells() {
            for run in catalog.runs(tiles) {
                let patches = patches(catalog, run, &built)?;
                rows.push(MapRow { catalog: catalog.kind().to_string(), t: tiles, patches });
            }
        }
    }
    Ok(rows)
}

fn patches(catalog: &Catalog, run: &ShardRun, built: &[Shard]) -> Result<Vec<MapPatch>> {
    let shard_count = run.shard_count();
    let shards_per_patch = shard_count.div_ceil(MAX_PATCHES);
    let mut patches = Vec::new();
    for number in 0..shard_count.div_ceil(shards_per_patch) {
        let first_shard = number * shards_per_patch;
        let board = first_board(catalog, &run.shard(first_shard));
        let shards = shards_per_patch.min(shard_count - first_shard) as u64;
        patches.push(MapPatch { board, shards, built: 0, boards: 0, reachable: 0 });
    }
    for shard in built {
        // The shard may be another run's, or have gone since the folder was listed.
        let Some(number) = run.number_of_shard(shard) else { continue };
        let Some(open) = catalog.open_shard(shard)? else { continue };
        debug_assert!(number < shard_count);
        let patch = &mut patches[(number / shards_per_patch) as usize];
        patch.built += 1;
        patch.boards += open.description.counts.boards;
        patch.reachable += open.description.counts.reachable;
    }
    Ok(patches)
}

fn first_board(catalog: &Catalog, shard: &Shard) -> Option<Board> {
    let segment = catalog.plan.segments(shard).next()?;
    Some(catalog.plan.ranking.join(segment.mask, segment.locals.start))
}
