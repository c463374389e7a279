//! Charts as SVG, in colours that read on a light page and on a dark one.

use super::{Analysis, perfect::Distribution};
use crate::players::Played;
use plotters::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

const INK: RGBColor = RGBColor(0x8a, 0x81, 0x76);
const BARS: RGBColor = RGBColor(0xe8, 0x83, 0x4a);
const DISTRIBUTION_BARS: i64 = 80;

#[derive(Clone, Serialize, JsonSchema)]
pub struct Chart {
    pub title: String,
    pub svg: String,
}

/// A colour for each top tile. Neighbouring tiles differ clearly.
pub fn tile_colour(tile: u32) -> (u8, u8, u8) {
    const PALETTE: [(u8, u8, u8); 6] = [
        (0x4e, 0x8f, 0xc9),
        (0xe8, 0x83, 0x4a),
        (0x57, 0xa7, 0x73),
        (0xc9, 0x55, 0x6b),
        (0x94, 0x74, 0xc4),
        (0xd4, 0xb0, 0x2f),
    ];
    PALETTE[tile.max(1).ilog2() as usize % PALETTE.len()]
}

struct Bar {
    across: [f64; 2],
    up: [f64; 2],
    colour: RGBColor,
}

fn bar(at: f64, width: f64, height: f64) -> Bar {
    Bar { across: [at - width / 2.0, at + width / 2.0], up: [0.0, height], colour: BARS }
}

type Label<'a> = &'a dyn Fn(&f64) -> String;

fn count(value: &f64) -> String {
    match value.abs() {
        1e6.. => format!("{}M", value / 1e6),
        1e4.. => format!("{}k", value / 1e3),
        _ if value.fract() == 0.0 => value.to_string(),
        _ => String::new(),
    }
}

fn percent(share: &f64) -> String {
    format!("{}%", (share * 1e4).round() / 100.0)
}

fn tile(exponent: &f64) -> String {
    if exponent.fract() == 0.0 { exponent.exp2().to_string() } else { String::new() }
}

fn draw(title: &str, axis: &str, labels: [Label; 2], bars: Vec<Bar>) -> Chart {
    let extreme =
        |value: fn(&Bar) -> f64, pick: fn(f64, f64) -> f64| bars.iter().map(value).reduce(pick).unwrap_or(0.0);
    let (left, right, top) = (
        extreme(|bar| bar.across[0], f64::min),
        extreme(|bar| bar.across[1], f64::max),
        extreme(|bar| bar.up[1], f64::max),
    );
    let mut svg = String::new();
    let mut render = || -> Result<(), Box<dyn std::error::Error>> {
        let (area, text) = (
            SVGBackend::with_string(&mut svg, (520, 280)).into_drawing_area(),
            ("sans-serif", 20).into_font().color(&INK),
        );
        let mut chart = ChartBuilder::on(&area)
            .margin(12)
            .x_label_area_size(48)
            .y_label_area_size(58)
            .build_cartesian_2d(left..right.max(left + 1.0), 0.0..top.max(1e-9) * 1.04)?;
        (chart
            .configure_mesh()
            .disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(INK.mix(0.25))
            .axis_style(INK)
            .label_style(text.clone())
            .axis_desc_style(text))
        .x_desc(axis)
        .x_labels(10)
        .y_labels(6)
        .x_label_formatter(labels[0])
        .y_label_formatter(labels[1])
        .draw()?;
        chart.draw_series(bars.iter().map(|bar| {
            Rectangle::new([(bar.across[0], bar.up[0]), (bar.across[1], bar.up[1])], bar.colour.filled())
        }))?;
        Ok(area.present()?)
    };
    render().expect("drawing into a string cannot fail");
    Chart { title: title.into(), svg }
}

fn binned(distribution: &Distribution, unit: i64) -> Vec<Bar> {
    let shown = || distribution.chances.iter().filter(|&&(_, chance)| chance > 1e-8);
    let width = (shown().next_back().map_or(0, |&(last, _)| last) / unit / DISTRIBUTION_BARS + 1) * unit;
    let bins: Vec<(i64, f64)> = shown().map(|&(value, chance)| (value / width, chance)).collect();
    bins.chunk_by(|a, b| a.0 == b.0)
        .map(|bin| {
            bar((bin[0].0 as f64 + 0.5) * width as f64, width as f64, bin.iter().map(|(_, chance)| chance).sum())
        })
        .collect()
}

pub fn of_analysis(Analysis { survey, perfect, .. }: &Analysis) -> Vec<Chart> {
    let exponent = |tile: u32| f64::from(tile.max(1).ilog2());
    let layers = survey.positions_by_layer.chunks(survey.positions_by_layer.len().div_ceil(220).max(1)).map(|layers| {
        let mean = layers.iter().map(|&(_, positions)| positions as f64).sum::<f64>() / layers.len() as f64;
        Bar {
            across: [f64::from(layers[0].0) - 1.0, f64::from(layers[layers.len() - 1].0) + 1.0],
            up: [0.0, mean],
            colour: BARS,
        }
    });
    let ranges = survey.score_ranges.iter().map(|range| Bar {
        up: [range.min_score.into(), range.max_score.into()],
        ..bar(exponent(range.top_tile), 0.7, 0.0)
    });
    vec![
        draw("Final score under optimal play", "score", [&count, &percent], binned(&perfect.score, 4)),
        draw("Length of a game under optimal play", "moves", [&count, &percent], binned(&perfect.length, 1)),
        draw(
            "Chance of each tile under optimal play",
            "tile",
            [&tile, &percent],
            perfect.tile_chances.iter().map(|(&tile, &chance)| bar(exponent(tile), 0.7, chance)).collect(),
        ),
        draw("Scores possible with each top tile", "top tile", [&tile, &count], ranges.collect()),
        draw("Positions in each layer", "tile sum", [&count, &count], layers.collect()),
        draw(
            "Positions by number of tiles",
            "tiles",
            [&count, &count],
            survey.positions_by_t.iter().map(|&(t, positions)| bar(t as f64, 0.7, positions as f64)).collect(),
        ),
    ]
}

pub fn of_games(played: &Played) -> Chart {
    let stacked = played.histogram.iter().flat_map(|bin| {
        bin.top_tiles.iter().scan(0.0, |below, (&tile, &games)| {
            let ((red, green, blue), up) = (tile_colour(tile), [*below, *below + games as f64]);
            *below = up[1];
            Some(Bar { across: [bin.from as f64, bin.to as f64], up, colour: RGBColor(red, green, blue) })
        })
    });
    draw("Games by score, coloured by top tile", "score", [&count, &count], stacked.collect())
}
