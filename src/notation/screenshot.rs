//! Reads a board from a picture of the original game, by its colours.

use crate::error::{Result, ensure, invalid};
use crate::game::{Board, Size, exponent_of};
use image::{ImageReader, RgbImage};
use std::io::Cursor;

const MAX_PIXELS: u64 = 50_000_000;

type Colour = [u8; 3];

const FRAME: Colour = [0xbb, 0xad, 0xa0];

/// The backgrounds of an empty cell, of 2 to 2048, and of every greater tile.
const BACKGROUNDS: [Colour; 13] = [
    [0xcd, 0xc1, 0xb4],
    [0xee, 0xe4, 0xda],
    [0xed, 0xe0, 0xc8],
    [0xf2, 0xb1, 0x79],
    [0xf5, 0x95, 0x63],
    [0xf6, 0x7c, 0x5f],
    [0xf6, 0x5e, 0x3b],
    [0xed, 0xcf, 0x72],
    [0xed, 0xcc, 0x61],
    [0xed, 0xc8, 0x50],
    [0xed, 0xc5, 0x3f],
    [0xed, 0xc2, 0x2e],
    [0x3c, 0x3a, 0x32],
];
const BIG: u8 = 12;

/// The most by which a channel of the frame, or of a cell's background, may be off.
const TOLERANCE: u8 = 9;

pub fn is_picture(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"\xff\xd8\xff")
}

fn distance(a: Colour, b: Colour) -> u8 {
    (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap_or(0)
}

/// `big` gives the tiles above 2048, in reading order.
pub fn read(bytes: &[u8], big: &[u32]) -> Result<Board> {
    let unreadable =
        |error: &dyn std::fmt::Display| invalid!("the picture is no PNG or JPEG that can be read: {error}");
    let open = || ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| unreadable(&error));
    let (width, height) = open()?.into_dimensions().map_err(|error| unreadable(&error))?;
    ensure!(
        u64::from(width) * u64::from(height) <= MAX_PIXELS,
        "the picture is {width} by {height}, over the limit of 50 megapixels"
    );
    let picture = open()?.decode().map_err(|error| unreadable(&error))?.into_rgb8();

    let found = frames(&picture).into_iter().find_map(|frame| read_frame(&picture, frame));
    let (size, cells) = found
        .ok_or_else(|| invalid!("the picture shows no board in the original game's colours, whole and uncovered"))?;
    let mut exponents = Vec::new();
    for (cell, exponent) in cells.into_iter().enumerate() {
        exponents.push(exponent.ok_or_else(|| {
            invalid!("{} of the picture has no colour of the original game; is a tile still moving?", size.place(cell))
        })?);
    }
    let big_cells: Vec<usize> = (0..size.cells()).filter(|&cell| exponents[cell] == BIG).collect();
    if !big_cells.is_empty() && big_cells.len() != big.len() {
        let places = big_cells.iter().map(|&cell| size.place(cell)).collect::<Vec<_>>().join("; ");
        return Err(invalid!(
            "tiles above 2048 share one colour, and the picture has {} ({places}); give their values in that order, as in --big 16384,8192",
            big_cells.len()
        ));
    }
    for (&cell, &tile) in big_cells.iter().zip(big) {
        ensure!(tile > 2048, "--big is for tiles above 2048, and {tile} is not");
        exponents[cell] = exponent_of(tile.into())?;
    }
    Board::new(size, &exponents)
}

/// The first and the last pixel, across and down.
type Frame = [[u32; 2]; 2];

/// The bounds of the largest patches of the frame's colour. The score boxes share it, so there may be several.
fn frames(picture: &RgbImage) -> Vec<Frame> {
    let (width, height) = picture.dimensions();
    let mut unvisited: Vec<bool> = picture.pixels().map(|pixel| is_frame(pixel.0)).collect();
    let mut frames = Vec::new();
    for start in 0..width * height {
        if !std::mem::take(&mut unvisited[start as usize]) {
            continue;
        }
        let (mut frame, mut stack) = ([[u32::MAX, 0]; 2], vec![start]);
        while let Some(pixel) = stack.pop() {
            let (x, y) = (pixel % width, pixel / width);
            for ([first, last], at) in frame.iter_mut().zip([x, y]) {
                (*first, *last) = (at.min(*first), at.max(*last));
            }
            let neighbours = [
                (x > 0).then(|| pixel - 1),
                (x + 1 < width).then(|| pixel + 1),
                (y > 0).then(|| pixel - width),
                (y + 1 < height).then(|| pixel + width),
            ];
            stack
                .extend(neighbours.into_iter().flatten().filter(|&next| std::mem::take(&mut unvisited[next as usize])));
        }
        frames.extend(frame.iter().all(|[first, last]| last - first >= 24).then_some(frame));
    }
    frames.sort_by_key(|[[left, right], [top, bottom]]| std::cmp::Reverse((right - left) * (bottom - top)));
    frames.truncate(8);
    frames
}

/// The frame's own colour, or that colour under the glow of a tile from 128 up.
fn is_frame(pixel: Colour) -> bool {
    const GLOW: [f32; 3] = [243.0, 215.0, 116.0];
    let glow = ((f32::from(pixel[0]) - f32::from(FRAME[0])) / (GLOW[0] - f32::from(FRAME[0]))).clamp(0.0, 0.5);
    let expected =
        std::array::from_fn(|channel| (f32::from(FRAME[channel]) * (1.0 - glow) + GLOW[channel] * glow) as u8);
    distance(pixel, expected) <= TOLERANCE
}

/// The stretches between the gutters that cross the frame along one axis, if they are alike.
fn cell_spans(picture: &RgbImage, frame: Frame, axis: usize) -> Option<Vec<[u32; 2]>> {
    let ([first, last], [start, end]) = (frame[axis], frame[1 - axis]);
    let is_gutter = |at: u32| {
        let pixel = |along: u32| if axis == 0 { picture.get_pixel(at, along) } else { picture.get_pixel(along, at) };
        (start..=end).filter(|&along| is_frame(pixel(along).0)).count() as u32 * 10 > (end - start) * 6
    };
    let lines: Vec<(u32, bool)> = (first..=last).map(|at| (at, is_gutter(at))).collect();
    let runs = lines.chunk_by(|a, b| a.1 == b.1).filter(|run| !run[0].1 && run.len() * 24 > lines.len());
    let spans: Vec<[u32; 2]> = runs.map(|run| [run[0].0, run[run.len() - 1].0]).collect();
    let lengths = || spans.iter().map(|[first, last]| last - first);
    (lengths().min()? * 10 >= lengths().max()? * 8).then_some(spans)
}

fn read_frame(picture: &RgbImage, frame: Frame) -> Option<(Size, Vec<Option<u8>>)> {
    let (columns, rows) = (cell_spans(picture, frame, 0)?, cell_spans(picture, frame, 1)?);
    let size = Size::new(rows.len(), columns.len()).ok()?;
    // A picture that cuts through the board leaves cells with no frame beyond them.
    let framed = [&columns, &rows]
        .iter()
        .zip(frame)
        .all(|(spans, [first, last])| spans[0][0] > first && spans[spans.len() - 1][1] < last);
    let cells: Vec<Option<u8>> =
        rows.iter().flat_map(|&row| columns.iter().map(move |&column| read_cell(picture, column, row))).collect();
    (framed && cells.iter().flatten().count() * 2 > cells.len()).then_some((size, cells))
}

/// By the median colour above and below the number.
fn read_cell(picture: &RgbImage, [left, right]: [u32; 2], [top, bottom]: [u32; 2]) -> Option<u8> {
    let (width, height) = (right - left, bottom - top);
    let rows = (top + height / 8..=top + height / 4).chain(bottom - height / 4..=bottom - height / 8);
    let pixels: Vec<Colour> =
        rows.flat_map(|y| (left + width / 5..=right - width / 5).map(move |x| picture.get_pixel(x, y).0)).collect();
    let median = std::array::from_fn(|channel| {
        *pixels.iter().map(|pixel| pixel[channel]).collect::<Vec<u8>>().select_nth_unstable(pixels.len() / 2).1
    });
    let (exponent, &nearest) =
        BACKGROUNDS.iter().enumerate().min_by_key(|&(_, &background)| distance(median, background))?;
    (distance(median, nearest) <= TOLERANCE + 3).then_some(exponent as u8)
}
