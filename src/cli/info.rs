use super::{
    Outcome,
    output::{Output, field, meaning, table, value_text},
};
use crate::units::{bytes, grouped};
use crate::{Database, Info, Solved, TileCounts, ValueKind};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The database
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn solved_lines(solved: &Solved, is_chance: bool) -> Vec<String> {
    let kind = if is_chance { ValueKind::Chance } else { ValueKind::Score };
    vec![
        field("value", format_args!("{}  {}", value_text(solved.value, kind), meaning(kind, None))),
        field("positions", format_args!("{}, of which {} lost", grouped(solved.positions), grouped(solved.lost))),
        field("afterstates", grouped(solved.afterstates)),
        field("top tile", solved.top_tile),
    ]
}

pub fn counts_lines(tiles: &[TileCounts]) -> Vec<String> {
    let mut total = TileCounts::default();
    tiles.iter().for_each(|counts| total.add(counts));
    let row = |name: String, counts: &TileCounts| {
        [name]
            .into_iter()
            .chain(
                [counts.boards, counts.reachable, counts.unreachable, counts.open, counts.reachable_classes]
                    .map(grouped),
            )
            .collect()
    };
    let rows = tiles
        .iter()
        .map(|counts| row(counts.t.to_string(), counts))
        .chain((tiles.len() != 1).then(|| row("all".into(), &total)));
    table(&["t", "boards", "reachable", "unreachable", "open", "reachable classes"], rows)
}

fn lines(info: &Info) -> Vec<String> {
    let mut lines = vec![
        field("game", &info.game),
        field("fingerprint", &info.fingerprint),
        field("complete", if info.complete { "yes" } else { "no" }),
    ];
    lines.extend(
        info.unfinished_solve.iter().map(|command| field("solution", format_args!("unfinished; run: {command}"))),
    );
    if let Some(solution) = &info.solution {
        lines.extend(solved_lines(&solution.solved, solution.value_kind == ValueKind::Chance));
        lines.push(field("solution", format_args!("{} layers, {}", solution.layers, bytes(solution.bytes as f64))));
        lines.push(field(
            "precision",
            format_args!("{} bits, error at most {:.2e}", solution.precision, solution.error_bound),
        ));
    }
    for catalog in &info.catalogs {
        lines.extend([String::new(), field("catalog", catalog.kind)]);
        lines.push(field(
            "shards",
            format_args!(
                "{}, {}, error at most {:.2e}",
                grouped(catalog.shards),
                bytes(catalog.bytes as f64),
                catalog.error_bound
            ),
        ));
        for missing in &catalog.missing {
            let more = if missing.shards > missing.first.len() as u64 { ", …" } else { "" };
            lines.push(field(
                "missing",
                format_args!("{}: {}{more}", grouped(missing.shards), missing.first.join(", ")),
            ));
            lines.push(field("", format_args!("run: {}", missing.command)));
        }
        lines.extend(counts_lines(&catalog.tiles));
    }
    lines
}

pub fn run(arguments: Arguments, out: &mut Output) -> Outcome {
    out.result(&Database::open(arguments.folder)?.info()?, lines)
}
