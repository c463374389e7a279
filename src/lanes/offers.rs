//! The values that each move of a position offers, in the lanes of its view.
//!
//! They come from rows all over a layer, each of which would be a wait for memory. So the moves of many positions are
//! listed first, and while one is worked, the rows of a later one are asked for.

use super::{
    arithmetic::{chunks, chunks_mut},
    edges::{EdgeBlock, NO_ROW, Position, Slide},
    merges::Landings,
    skeleton::{Pairs, Slid},
    work::{Destinations, GroupWork, Target},
};
use crate::kernel::{indices::CHUNK, machine::prefetch};
use std::ops::Range;

/// Rows are asked for about this many values ahead, which take longer to work than memory takes to answer.
const LEAD_VALUES: usize = 512;
const MOST_LEAD_OFFERS: usize = 8;

/// An outcome's lanes lie a few to a cache line. Past the first of them, the processor looks ahead by itself.
const PREFETCH_STRIDE: usize = 4;
const MOST_PREFETCHES: usize = 64;

/// Enough for most tasks, so that their lists need not grow.
const USUAL_FETCHES: usize = 256;

/// Where the lanes of one outcome get their values.
enum Source<'a> {
    Row(&'a [u32]),
    Same(u32),
}

struct Fetch<'a> {
    landings: &'a Landings,
    source: Source<'a>,
}

impl Fetch<'_> {
    #[inline(always)]
    fn prefetch(&self) {
        let Source::Row(values) = self.source else { return };
        for lanes in self.landings.to.as_slice().chunks(PREFETCH_STRIDE).take(MOST_PREFETCHES) {
            prefetch(values, lanes[0] as usize);
        }
    }

    /// Gives the lanes of the outcome the values of the afterstates that they land on.
    #[inline(always)]
    fn apply(&self, row: &mut [u32], width: usize) {
        let Landings { from, to } = self.landings;
        match (&self.source, from) {
            (&Source::Same(value), Some(from)) => from.scatter_one(value, row),
            (&Source::Same(value), None) => chunks_mut(row, 0, width).fill([value; CHUNK]),
            (Source::Row(values), Some(from)) => from.scatter_gathered(to, values, row),
            (Source::Row(values), None) => to.gather(values, chunks_mut(row, 0, width)),
        }
    }
}

/// A move that is legal in some lane.
struct Offer<'a> {
    /// Its position's place in the list.
    position: usize,
    view: u8,
    /// The row that it slides to where no big tile merges or is born.
    unmerged: Option<&'a [u32]>,
    /// Its outcomes, in the order in which they are applied.
    fetches: Range<usize>,
}

/// A move's value in each lane of its view, 0 where it is illegal.
pub struct Offered<'a> {
    pub view: u8,
    pub values: &'a [u32],
    /// A row that will soon be read, for the caller to prefetch as it goes along `values`.
    pub upcoming: &'a [u32],
}

pub struct Offers<'a> {
    work: &'a GroupWork<'a>,
    block: &'a EdgeBlock,
    offers: Vec<Offer<'a>>,
    fetches: Vec<Fetch<'a>>,
    next: usize,
    /// How many offers ahead the rows are asked for.
    lead: usize,
}

impl<'a> Offers<'a> {
    #[inline(always)]
    pub fn new(work: &'a GroupWork<'a>, block: &'a EdgeBlock) -> Self {
        let lead = (LEAD_VALUES / work.width).clamp(1, MOST_LEAD_OFFERS);
        Self { work, block, offers: Vec::new(), fetches: Vec::with_capacity(USUAL_FETCHES), next: 0, lead }
    }

    /// Lists the moves of some positions of the block, in place of those before.
    #[inline(always)]
    pub fn list(&mut self, positions: &[Position]) {
        self.offers.clear();
        self.offers.reserve(4 * positions.len());
        self.fetches.clear();
        self.next = 0;
        for (number, position) in positions.iter().enumerate() {
            for slide in &position.slides {
                let unmerged = self.unmerged_row(slide);
                let fetches = self.list_fetches(position, slide);
                if unmerged.is_some() || !fetches.is_empty() {
                    self.offers.push(Offer { position: number, view: slide.view, unmerged, fetches });
                }
            }
        }
    }

    #[inline(always)]
    fn unmerged_row(&self, slide: &Slide) -> Option<&'a [u32]> {
        let row = self.block.targets[slide.first_target as usize];
        match self.work.own_target {
            Target::Stored { first, width } if slide.births == 0 && row != NO_ROW => {
                Some(&self.work.inputs.afterstates[first + row as usize * width..])
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn list_fetches(&mut self, position: &Position, slide: &Slide) -> Range<usize> {
        let work = self.work;
        let first_fetch = self.fetches.len();
        if slide.births == 0 && slide.touching == 0 {
            return first_fetch..first_fetch;
        }
        let Destinations { merges, targets } = work.destinations(slide.births);
        let mut slid = None;
        for same in merges.by_pairs.iter().filter(|same| same.pairs & !slide.touching == 0) {
            let row = self.target_row(position, slide, same.pairs, &mut slid);
            for outcome in same.outcomes.clone() {
                let source = match targets[outcome] {
                    _ if row == NO_ROW => Source::Same(0),
                    Target::Same(value) => Source::Same(value),
                    Target::Stored { first, width } => {
                        Source::Row(&work.inputs.afterstates[first + row as usize * width..])
                    }
                };
                self.fetches.push(Fetch { landings: merges.landings(&merges.outcomes[outcome], work.atlas), source });
            }
        }
        first_fetch..self.fetches.len()
    }

    /// Several merges at once need the slide made again, which `slid` keeps for the others.
    #[inline(always)]
    fn target_row(&self, position: &Position, slide: &Slide, merging: Pairs, slid: &mut Option<Slid>) -> u32 {
        let targets = &self.block.targets[slide.first_target as usize..];
        match merging.count_ones() {
            0 => targets[0],
            1 => targets[1 + (slide.touching & (merging - 1)).count_ones() as usize],
            _ => {
                let atlas = self.work.atlas;
                let view = &atlas.geometry.views[usize::from(slide.view)];
                let slid = slid.get_or_insert_with(|| atlas.geometry.slide_in(view, position.skeleton));
                atlas.merged_row(self.work.family, view.course, slid, merging)
            }
        }
    }

    /// The next move of the listed position with this number. Ask for positions in order. `row` is for work in hand.
    #[inline(always)]
    pub fn next_of<'r>(&mut self, position: usize, row: &'r mut [u32]) -> Option<Offered<'r>>
    where
        'a: 'r,
    {
        let offer = self.offers.get(self.next).filter(|offer| offer.position == position)?;
        let later = self.offers.get(self.next + self.lead).unwrap_or(offer);
        self.next += 1;
        for fetch in &self.fetches[later.fetches.clone()] {
            fetch.prefetch();
        }
        let values = self.values_of(offer, row);
        Some(Offered { view: offer.view, values, upcoming: later.unmerged.unwrap_or(values) })
    }

    #[inline(always)]
    fn values_of<'r>(&self, offer: &Offer<'r>, row: &'r mut [u32]) -> &'r [u32] {
        let width = self.work.width;
        let fetches = &self.fetches[offer.fetches.clone()];
        match offer.unmerged {
            Some(values) if fetches.is_empty() => return values,
            Some(values) => chunks_mut(row, 0, width).copy_from_slice(chunks(values, 0, width)),
            // With a birth, the first outcome names every lane.
            None if fetches[0].landings.from.is_none() => {}
            None => chunks_mut(row, 0, width).fill([0; CHUNK]),
        }
        for fetch in fetches {
            fetch.apply(row, width);
        }
        row
    }
}
