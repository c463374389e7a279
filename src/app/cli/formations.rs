//! `tb2048 formations`: the named 4x4 subproblems, with a picture and a forecast of their cost.

use super::{
    CommandResult,
    output::{Output, table},
};
use crate::engine::solve::{Prospects, Request, focused_task};
use crate::rules::game::{Game, GameOptions, formation, has_cell};
use crate::rules::notation::GameFile;
use crate::storage::{Folder, Precision};
use crate::sys::error::ErrorKind;
use crate::sys::units;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use std::path::PathBuf;

const GOALS: [u32; 4] = [128, 256, 512, 1024];

#[derive(Serialize, JsonSchema)]
pub struct Listed {
    name: &'static str,
    /// Rows of `x` for a large tile, `*` for a cell where the goal counts if not all do, and `.` for the rest.
    picture: Vec<String>,
    /// The options, at the first goal.
    game: GameFile,
    /// The goal at which its values were compared with 2048EndgameTablebase. Null if they have not been.
    checked_at: Option<u32>,
    costs: Vec<Cost>,
    /// Its large tables that players use.
    tables: Vec<TableOffer>,
}

/// What this machine can have of a table, in the current folder.
#[derive(Serialize, JsonSchema)]
struct TableOffer {
    /// As players write it, and as `solve` takes it.
    name: String,
    /// Whether the whole table is forecast to fit. If not, it can be focused.
    whole: bool,
    command: String,
}

fn offer(name: &str, game: &Game) -> crate::Result<TableOffer> {
    let path = PathBuf::from(game.folder_name());
    let whole = match Request::new(&crate::SolveOptions::default()).forecast(game, &path, 1) {
        Ok(outlook) => outlook.fits,
        // The folder of that name holds something else, or the game is beyond any forecast.
        Err(error) if matches!(error.kind(), ErrorKind::Invalid | ErrorKind::DoesNotFit) => false,
        Err(error) => return Err(error),
    };
    let folder = Folder::new(&path, game.clone());
    let task = if whole { folder.task("solve") } else { focused_task(&folder) };
    let goal = game.options().goal.expect("a formation has a goal");
    Ok(TableOffer { name: format!("{name}_{goal}"), whole, command: task.command_line() })
}

/// The forecast of `solve --dry-run`, for one core.
#[derive(Serialize, JsonSchema)]
struct Cost {
    goal: u32,
    /// With the bitmap engine.
    core_seconds: f64,
    disk_bytes: f64,
    /// With the lane engine. Null if the game is too large for it.
    lane_core_seconds: Option<f64>,
    lane_disk_bytes: Option<f64>,
}

fn listed(name: &'static str) -> crate::Result<Listed> {
    let options = formation::named(name).expect("every name has a formation");
    let game = |goal: u32| Game::new(GameOptions { goal: Some(goal), ..options.clone() });
    let cost = |goal: u32| {
        let game = game(goal)?;
        let prospects = Prospects::of(&game, None);
        let precision = Some(Precision::default());
        let bitmap = prospects.bitmap(precision, 1);
        let (lane_core_seconds, lane_disk_bytes) = prospects.lane_cost(precision).ok().unzip();
        Ok(Cost {
            goal,
            core_seconds: bitmap.seconds,
            disk_bytes: bitmap.disk_bytes,
            lane_core_seconds,
            lane_disk_bytes,
        })
    };
    let first = game(GOALS[0])?;
    let large = options.given_starts().next().map_or(0, |start| start.large_cells());
    let counting = first.options().goal_cells.unwrap_or(0);
    let mark = |cell: usize| {
        if has_cell(large, cell) {
            "x"
        } else if has_cell(counting, cell) {
            "*"
        } else {
            "."
        }
    };
    let picture = (0..4).map(|row| (4 * row..4 * row + 4).map(mark).collect::<Vec<_>>().join(" ")).collect();
    let used = formation::PLAYERS_TABLES.into_iter().filter(|&(used, _)| used == name);
    let used_goals: Vec<u32> = used.flat_map(|(_, goals)| goals).collect();
    Ok(Listed {
        tables: used_goals.into_par_iter().map(|goal| offer(name, &game(goal)?)).collect::<crate::Result<_>>()?,
        name,
        picture,
        game: GameFile::from(&first),
        checked_at: formation::checked_at(name),
        costs: GOALS.into_par_iter().map(cost).collect::<crate::Result<_>>()?,
    })
}

fn offer_line(TableOffer { name, whole, command }: &TableOffer) -> String {
    format!("{name}: {} here, with `{command}`", if *whole { "whole" } else { "focused" })
}

fn lines(listed: &Listed) -> Vec<String> {
    let check = listed.checked_at.map_or("not compared with 2048EndgameTablebase".into(), |goal| {
        format!("agrees with 2048EndgameTablebase at goal {goal}, given the same rules")
    });
    let row = |(picture, cost): (&String, &Cost)| {
        vec![
            picture.clone(),
            cost.goal.to_string(),
            units::duration(cost.core_seconds),
            units::bytes(cost.disk_bytes),
            cost.lane_core_seconds.map_or("-".into(), units::duration),
            cost.lane_disk_bytes.map_or("-".into(), units::bytes),
        ]
    };
    [
        vec![format!("{}: {check}", listed.name)],
        table(
            &["", "goal", "one core", "disk", "with lanes", "disk"],
            listed.picture.iter().zip(&listed.costs).map(row),
        ),
        listed.tables.iter().map(offer_line).collect(),
        vec![String::new()],
    ]
    .concat()
}

pub fn run(out: &mut Output) -> CommandResult {
    formation::NAMES.into_iter().try_for_each(|name| out.result(&listed(name)?, lines))
}
