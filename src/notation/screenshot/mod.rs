//! Reads a board from a picture.
//!
//! `lattice.rs` finds the cells by their geometry. Each then has two witnesses: its colour, where the picture has a
//! palette of the original game (`palette.rs`), and its digits (`ink.rs`, `glyphs.rs`). A cell that neither settles is
//! named, as unsure or in an error.

mod glyphs;
mod ink;
mod lattice;
mod palette;
mod pixels;

use crate::error::{Advice, Error, Result, ensure, invalid};
use crate::game::{Board, MAX_EXPONENT, Size, exponent_of, tile_of};
use glyphs::Glyphs;
use image::{ImageReader, RgbImage};
use ink::{Ink, Likeness};
use lattice::Lattice;
use palette::{BIG, Palette};
use pixels::{Colour, distance};
use std::io::Cursor;

const MAX_PIXELS: u64 = 50_000_000;

/// The most by which the empty cells of one picture differ.
const EMPTY_TOLERANCE: u8 = 20;

pub fn is_picture(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"\xff\xd8\xff")
}

pub struct Screenshot {
    pub board: Board,
    /// The cells whose tiles are only likely.
    pub unsure: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Seen {
    Sure(u8),
    Unsure(u8),
    /// It has the colour that all tiles above 2048 share, and no number that can be read.
    SomeBigTile,
    Unreadable,
}

impl Seen {
    fn is_big(self) -> bool {
        matches!(self, Self::SomeBigTile | Self::Sure(BIG..) | Self::Unsure(BIG..))
    }
}

impl Screenshot {
    /// `big` may give the tiles above 2048 in reading order, and then overrules their digits.
    pub fn read(bytes: &[u8], big: &[u32]) -> Result<Self> {
        let picture = decode(bytes)?;
        let lattice = Lattice::find(&picture)?;
        let size = lattice.size;
        let mut cells = look_at(&picture, &lattice);
        name_big_tiles(&mut cells, big, size)?;

        let unreadable = cells_where(&cells, |seen| seen == Seen::Unreadable);
        ensure!(
            unreadable.is_empty(),
            "the picture shows no tile that can be read at {}; is one covered, or still moving?",
            places(size, &unreadable)
        );
        let exponent =
            |seen: &Seen| if let Seen::Sure(exponent) | Seen::Unsure(exponent) = *seen { exponent } else { 0 };
        let exponents: Vec<u8> = cells.iter().map(exponent).collect();
        Ok(Self {
            board: Board::new(size, &exponents)?,
            unsure: cells_where(&cells, |seen| matches!(seen, Seen::Unsure(_))),
        })
    }

    pub fn warning(&self) -> Option<String> {
        let size = self.board.size();
        let doubt = |&cell: &usize| format!("{} at {}", tile_of(self.board.cells[cell]), size.place(cell));
        let doubts: Vec<String> = self.unsure.iter().map(doubt).collect();
        (!doubts.is_empty()).then(|| format!("these tiles of the picture are unsure: {}", doubts.join("; ")))
    }
}

fn cells_where(cells: &[Seen], test: impl Fn(Seen) -> bool) -> Vec<usize> {
    (0..cells.len()).filter(|&cell| test(cells[cell])).collect()
}

fn places(size: Size, cells: &[usize]) -> String {
    cells.iter().map(|&cell| size.place(cell)).collect::<Vec<_>>().join("; ")
}

fn name_big_tiles(cells: &mut [Seen], big: &[u32], size: Size) -> Result<()> {
    let big_cells = cells_where(cells, Seen::is_big);
    let is_needed = cells.contains(&Seen::SomeBigTile);
    if big_cells.is_empty() || big.is_empty() && !is_needed {
        return Ok(());
    }
    ensure!(
        big_cells.len() == big.len(),
        advice = Advice::NameBigTiles,
        "{}the picture has {} above 2048 ({})",
        if is_needed { "not every number can be read, and " } else { "" },
        crate::units::counted(big_cells.len(), "tile"),
        places(size, &big_cells)
    );
    for (&cell, &tile) in big_cells.iter().zip(big) {
        ensure!(tile > 2048, "a big tile is one above 2048, and {tile} is not");
        cells[cell] = Seen::Sure(exponent_of(tile.into())?);
    }
    Ok(())
}

fn look_at(picture: &RgbImage, lattice: &Lattice) -> Vec<Seen> {
    let areas = lattice.cells();
    let backgrounds: Vec<Colour> = areas.iter().map(|area| area.background(picture)).collect();
    let inks: Vec<Option<Ink>> =
        areas.iter().zip(&backgrounds).map(|(area, &paper)| Ink::of(picture, *area, paper)).collect();
    let palette = Palette::of(lattice.frame_colour(picture), &backgrounds);
    let bare: Vec<Colour> =
        backgrounds.iter().zip(&inks).filter(|(_, ink)| ink.is_none()).map(|(&paper, _)| paper).collect();
    // Tiles that differ only in colour would otherwise pass for empty cells.
    let are_bare_cells_empty =
        bare.len() < areas.len() && bare.iter().all(|&paper| distance(paper, pixels::median(&bare)) <= EMPTY_TOLERANCE);

    let is_veiled = palette.as_ref().is_some_and(|palette| palette.is_veiled);
    let glyphs = Glyphs::new();
    let seen = |(ink, &paper): (&Option<Ink>, &Colour)| {
        let by_colour = palette.as_ref().and_then(|palette| palette.exponent_of(paper));
        match (ink, by_colour) {
            (Some(ink), _) => weigh(&ink.likeness(&glyphs), by_colour, is_veiled),
            (None, Some(BIG)) => Seen::SomeBigTile,
            (None, Some(exponent)) => Seen::Sure(exponent),
            (None, None) if are_bare_cells_empty => Seen::Sure(0),
            (None, None) => Seen::Unreadable,
        }
    };
    inks.iter().zip(&backgrounds).map(seen).collect()
}

/// A known colour stands unless the digits clearly say otherwise.
fn weigh(likeness: &Likeness, by_colour: Option<u8>, is_veiled: bool) -> Seen {
    let anything = likeness.best_of(1..=MAX_EXPONENT);
    match (by_colour, anything) {
        (None, _) => anything,
        (Some(BIG), Seen::Sure(exponent @ ..BIG)) if !is_veiled => Seen::Unsure(exponent),
        (Some(BIG), _) => match likeness.best_of(BIG..=MAX_EXPONENT) {
            Seen::Unreadable => Seen::SomeBigTile,
            seen => seen,
        },
        (Some(coloured), Seen::Sure(written)) if written != coloured => {
            Seen::Unsure(if is_veiled { coloured } else { written })
        }
        (Some(coloured), _) => Seen::Sure(coloured),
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
