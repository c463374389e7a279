//! Routes about whole databases.

use super::{App, Call, Place};
use crate::Info;
use crate::analysis::{
    self, Analysis,
    charts::{self, Chart},
};
use crate::catalog::{Catalog, Run, Shard};
use crate::control::{Control, lock};
use crate::error::{Result, invalid};
use crate::game::{Board, mask_text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{collections::HashMap, sync::Mutex};

/// The most patches that the map gives one run of shards.
const PATCHES: u128 = 128;

#[derive(Deserialize, JsonSchema)]
pub struct Nothing {}

#[derive(Serialize, JsonSchema)]
pub struct Served {
    /// What the `database` parameter calls it.
    name: String,
    game: String,
    size: String,
    /// One character a cell, `1` for a wall.
    walls: String,
    solved: bool,
}

pub async fn databases(Call { app, .. }: Call<Nothing>) -> Result<Vec<Served>> {
    let served = |(database, name): (&crate::Database, &String)| {
        let (size, walls) = (database.game().size(), database.game().options().walls);
        Served {
            name: name.clone(),
            game: database.game_name().into(),
            size: size.to_string(),
            walls: mask_text(size, walls),
            solved: database.table().is_some(),
        }
    };
    Ok(app.shelf.databases.iter().zip(&app.names).map(served).collect())
}

impl App {
    /// With one database served, its name may be left out.
    fn required_index(&self, place: &Place) -> Result<usize> {
        self.index(place)?
            .or((self.names.len() == 1).then_some(0))
            .ok_or_else(|| invalid!("name a database with the parameter `database`"))
    }
}

pub async fn info(Call { app, parameters, .. }: Call<Place>) -> Result<Info> {
    app.search(move |app, _| app.shelf.databases[app.required_index(&parameters)?].info()).await
}

/// An analysis takes seconds or hours, so it runs once, behind the requests, and one at a time.
#[derive(Default)]
pub struct Analyses {
    results: Mutex<HashMap<usize, Result<Analysed>>>,
    running: Mutex<()>,
}

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Analysed {
    /// False while the analysis runs.
    ready: bool,
    #[serde(flatten)]
    analysis: Option<Analysis>,
    charts: Vec<Chart>,
}

pub async fn analysis(Call { app, parameters, .. }: Call<Place>) -> Result<Analysed> {
    let (index, behind) = (app.required_index(&parameters)?, app.clone());
    app.shelf.databases[index].finished_table()?;
    let begin = || {
        std::thread::spawn(move || {
            let _running = lock(&behind.analyses.running);
            let threads = std::thread::available_parallelism().map_or(1, |cores| (cores.get() / 2).max(1));
            let result = Control { threads: Some(threads), ..Control::default() }
                .run(|job| analysis::analyze(&behind.shelf.databases[index], job));
            let result = result.map(|analysis| Analysed {
                ready: true,
                charts: charts::of_analysis(&analysis),
                analysis: Some(analysis),
            });
            lock(&behind.analyses.results).insert(index, result);
        });
        Ok(Analysed::default())
    };
    lock(&app.analyses.results).entry(index).or_insert_with(begin).clone()
}

#[derive(Serialize, JsonSchema)]
pub struct MapRow {
    /// What the catalog holds.
    catalog: String,
    t: usize,
    patches: Vec<Patch>,
}

/// One shard, or several neighbours.
#[derive(Serialize, JsonSchema)]
pub struct Patch {
    /// Its first board.
    board: Option<Board>,
    shards: u64,
    built: u64,
    /// The boards of the built shards, and the reachable ones among them.
    boards: u64,
    reachable: u64,
}

fn map_row(catalog: &Catalog, run: &Run, built: &[Shard]) -> Result<MapRow> {
    let (count, each) = (run.shard_count(), run.shard_count().div_ceil(PATCHES));
    let patch = |first: u128| {
        let board = catalog
            .plan
            .segments(&run.shard(first))
            .next()
            .map(|segment| catalog.plan.ranking.join(segment.mask, segment.locals.start));
        Patch { board, shards: each.min(count - first) as u64, built: 0, boards: 0, reachable: 0 }
    };
    let mut patches: Vec<Patch> = (0..count.div_ceil(each)).map(|number| patch(number * each)).collect();
    for (shard, number) in built.iter().filter_map(|shard| Some((shard, run.number_of_shard(shard)?))) {
        let (patch, counts) = (
            &mut patches[(number / each) as usize],
            catalog.open_shard(shard)?.map(|open| open.description.counts).unwrap_or_default(),
        );
        (patch.built, patch.boards, patch.reachable) =
            (patch.built + 1, patch.boards + counts.boards, patch.reachable + counts.reachable);
    }
    Ok(MapRow { catalog: catalog.kind().to_string(), t: run.whole.tiles, patches })
}

pub async fn map(Call { app, parameters, .. }: Call<Place>) -> Result<Vec<MapRow>> {
    app.search(move |app, _| {
        let (database, mut rows) = (&app.shelf.databases[app.required_index(&parameters)?], Vec::new());
        for catalog in database.catalogs() {
            let built = catalog.built_shards()?;
            for run in (2..=database.game().size().cells()).flat_map(|tiles| catalog.runs(tiles)) {
                rows.push(map_row(catalog, run, &built)?);
            }
        }
        Ok(rows)
    })
    .await
}
