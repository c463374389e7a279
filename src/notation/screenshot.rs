//! Reads a board from a picture of the original game, by its colours.
//!
//! It finds the frame, the gutters that cross it, and the colour of each cell between them. It reads no digits, and a
//! cell of an unknown colour is an error.

use crate::error::{Advice, Error, Result, ensure, invalid};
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
/// The exponent that stands for every tile above 2048.
const BIG: u8 = 12;

/// The most by which a channel of the frame, or of a cell's background, may be off.
const FRAME_TOLERANCE: u8 = 9;
const CELL_TOLERANCE: u8 = 12;

/// A patch that is narrower than this, in pixels, is no frame.
const LEAST_FRAME_SIDE: u32 = 24;
const FRAMES_TRIED: usize = 8;

pub fn is_picture(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"\xff\xd8\xff")
}

fn distance(a: Colour, b: Colour) -> u8 {
    (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap_or(0)
}

/// `big` gives the tiles above 2048, in reading order.
pub fn read(bytes: &[u8], big: &[u32]) -> Result<Board> {
    Screenshot::read(bytes)?.with_big_tiles(big)
}

/// A board as far as its colours tell it.
pub struct Screenshot {
    size: Size,
    exponents: Vec<u8>,
}

impl Screenshot {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let picture = decode(bytes)?;
        let Some(Cells { size, colours }) = frames(&picture).into_iter().find_map(|frame| read_frame(&picture, frame))
        else {
            return Err(invalid!("the picture shows no board in the original game's colours, whole and uncovered"));
        };
        if let Some(cell) = colours.iter().position(Option::is_none) {
            let place = size.place(cell);
            return Err(invalid!("{place} of the picture has no colour of the original game; is a tile still moving?"));
        }
        Ok(Self { size, exponents: colours.into_iter().flatten().collect() })
    }

    /// The cells of the tiles above 2048.
    pub fn big_cells(&self) -> Vec<usize> {
        (0..self.size.cells()).filter(|&cell| self.exponents[cell] == BIG).collect()
    }

    pub fn with_big_tiles(mut self, big: &[u32]) -> Result<Board> {
        let cells = self.big_cells();
        let places: Vec<String> = cells.iter().map(|&cell| self.size.place(cell)).collect();
        ensure!(
            cells.is_empty() || cells.len() == big.len(),
            advice = Advice::NameBigTiles,
            "tiles above 2048 share one colour, and the picture has {} ({})",
            cells.len(),
            places.join("; ")
        );
        for (&cell, &tile) in cells.iter().zip(big) {
            ensure!(tile > 2048, "a big tile is one above 2048, and {tile} is not");
            self.exponents[cell] = exponent_of(tile.into())?;
        }
        Board::new(self.size, &self.exponents)
    }
}

fn unreadable(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    invalid!("the picture is no PNG or JPEG that can be read: {error}").caused_by(error)
}

fn decode(bytes: &[u8]) -> Result<RgbImage> {
    let open = || ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(unreadable);
    let (width, height) = open()?.into_dimensions().map_err(unreadable)?;
    ensure!(
        u64::from(width) * u64::from(height) <= MAX_PIXELS,
        "the picture is {width} by {height}, over the limit of 50 megapixels"
    );
    Ok(open()?.decode().map_err(unreadable)?.into_rgb8())
}

/// A stretch of pixels along one axis, with both ends included.
#[derive(Clone, Copy)]
struct Span {
    first: u32,
    last: u32,
}

impl Span {
    const EMPTY: Self = Self { first: u32::MAX, last: 0 };

    fn include(&mut self, at: u32) {
        self.first = self.first.min(at);
        self.last = self.last.max(at);
    }

    fn length(self) -> u32 {
        self.last - self.first
    }
}

#[derive(Clone, Copy)]
struct Area {
    across: Span,
    down: Span,
}

/// The bounds of the largest patches of the frame's colour. The score boxes share it, so there may be several.
fn frames(picture: &RgbImage) -> Vec<Area> {
    let mut unvisited: Vec<bool> = picture.pixels().map(|pixel| is_frame(pixel.0)).collect();
    let mut frames = Vec::new();
    for start in 0..picture.width() * picture.height() {
        if std::mem::take(&mut unvisited[start as usize]) {
            let patch = flood(picture, start, &mut unvisited);
            if patch.across.length().min(patch.down.length()) >= LEAST_FRAME_SIDE {
                frames.push(patch);
            }
        }
    }
    frames.sort_by_key(|frame| std::cmp::Reverse(frame.across.length() * frame.down.length()));
    frames.truncate(FRAMES_TRIED);
    frames
}

/// Visits the pixels that are joined to `start`, and returns their bounds.
fn flood(picture: &RgbImage, start: u32, unvisited: &mut [bool]) -> Area {
    let (width, height) = picture.dimensions();
    let mut bounds = Area { across: Span::EMPTY, down: Span::EMPTY };
    let mut stack = vec![start];
    while let Some(pixel) = stack.pop() {
        let x = pixel % width;
        let y = pixel / width;
        bounds.across.include(x);
        bounds.down.include(y);
        let neighbours = [
            (x > 0).then(|| pixel - 1),
            (x + 1 < width).then(|| pixel + 1),
            (y > 0).then(|| pixel - width),
            (y + 1 < height).then(|| pixel + width),
        ];
        for next in neighbours.into_iter().flatten() {
            if std::mem::take(&mut unvisited[next as usize]) {
                stack.push(next);
            }
        }
    }
    bounds
}

/// The frame's own colour, or that colour under the glow of a tile from 128 up.
fn is_frame(pixel: Colour) -> bool {
    const GLOW: [f32; 3] = [243.0, 215.0, 116.0];
    let glow = ((f32::from(pixel[0]) - f32::from(FRAME[0])) / (GLOW[0] - f32::from(FRAME[0]))).clamp(0.0, 0.5);
    let expected =
        std::array::from_fn(|channel| (f32::from(FRAME[channel]) * (1.0 - glow) + GLOW[channel] * glow) as u8);
    distance(pixel, expected) <= FRAME_TOLERANCE
}

/// The stretches of `span` between the gutters, if they are alike and have frame on both sides. Each gutter runs the
/// length of `other`. `colour` takes a place in `span`, and then one in `other`.
fn cell_spans(span: Span, other: Span, colour: impl Fn(u32, u32) -> Colour) -> Option<Vec<Span>> {
    // Six tenths of a gutter, at least, have the frame's colour.
    let is_gutter = |at: u32| {
        let frame_pixels = (other.first..=other.last).filter(|&along| is_frame(colour(at, along))).count();
        frame_pixels as u32 * 10 > other.length() * 6
    };
    let gutters: Vec<bool> = (span.first..=span.last).map(is_gutter).collect();

    let mut cells = Vec::new();
    let mut first = span.first;
    for run in gutters.chunk_by(|a, b| a == b) {
        let end = first + run.len() as u32;
        // A cell takes over a 24th of the frame, even in a row of sixteen.
        if !run[0] && run.len() * 24 > gutters.len() {
            cells.push(Span { first, last: end - 1 });
        }
        first = end;
    }

    let shortest = cells.iter().map(|cell| cell.length()).min()?;
    let longest = cells.iter().map(|cell| cell.length()).max()?;
    let are_alike = shortest * 10 >= longest * 8;
    // A picture that cuts through the board leaves cells with no frame beyond them.
    let is_framed = cells.first()?.first > span.first && cells.last()?.last < span.last;
    (are_alike && is_framed).then_some(cells)
}

struct Cells {
    size: Size,
    /// The exponent that each cell's colour stands for, if any.
    colours: Vec<Option<u8>>,
}

/// `None` unless the frame holds a grid, most of whose cells have a colour of the game.
fn read_frame(picture: &RgbImage, frame: Area) -> Option<Cells> {
    let columns = cell_spans(frame.across, frame.down, |x, y| picture.get_pixel(x, y).0)?;
    let rows = cell_spans(frame.down, frame.across, |y, x| picture.get_pixel(x, y).0)?;
    let size = Size::new(rows.len(), columns.len()).ok()?;
    let mut colours = Vec::new();
    for &down in &rows {
        colours.extend(columns.iter().map(|&across| read_cell(picture, Area { across, down })));
    }
    let known = colours.iter().flatten().count();
    (known * 2 > colours.len()).then_some(Cells { size, colours })
}

/// By the median colour above and below the number.
fn read_cell(picture: &RgbImage, Area { across, down }: Area) -> Option<u8> {
    let margin = across.length() / 5;
    let height = down.length();
    let above = down.first + height / 8..=down.first + height / 4;
    let below = down.last - height / 4..=down.last - height / 8;
    let mut pixels = Vec::new();
    for y in above.chain(below) {
        pixels.extend((across.first + margin..=across.last - margin).map(|x| picture.get_pixel(x, y).0));
    }
    let median = std::array::from_fn(|channel| {
        let mut levels: Vec<u8> = pixels.iter().map(|pixel| pixel[channel]).collect();
        let (_, middle, _) = levels.select_nth_unstable(pixels.len() / 2);
        *middle
    });
    let nearest = (0..BACKGROUNDS.len()).min_by_key(|&exponent| distance(median, BACKGROUNDS[exponent]))?;
    (distance(median, BACKGROUNDS[nearest]) <= CELL_TOLERANCE).then_some(nearest as u8)
}
