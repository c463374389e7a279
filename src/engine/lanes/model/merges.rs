//! The lanes in which big tiles merge or are born, and where each lands.
//!
//! An outcome is some pairs of slots, each with a kind of tile. It lists *every* lane that has those tiles there,
//! whatever else that lane could merge. So the lists do not depend on which other slots touch, and there are few of
//! them. A slide applies, in order, those whose pairs all touch. The last to name a lane is the one that really
//! happens, because the order puts merges nearer the side later.

use super::{
    Atlas, Multiset,
    multiset::{Kind, kind_of},
    passage::{Passage, Slots},
    skeleton::{Births, Pairs},
};
use crate::rules::kernel::landing::Landing;
use crate::storage::Decoded;
use std::sync::OnceLock;

pub struct Merging {
    /// The first slot of each pair that merges, and the kind of its tiles.
    pairs: Vec<(u8, Kind)>,
    mask: Pairs,
    /// The big tiles afterwards.
    pub result: Multiset,
    /// Many outcomes never occur, so each is mapped when first needed.
    landing: OnceLock<Landing>,
}

/// Every outcome of a slide with these tiles and births, but for the one that leaves the lanes as they are.
pub struct Merges {
    tiles: Multiset,
    births: Births,
    born_kind: Kind,
    /// In the order in which they are applied.
    outcomes: Vec<Merging>,
}

impl Decoded for Merges {
    /// The memory that it holds once every outcome is mapped.
    fn bytes(&self) -> usize {
        let of_outcome = |outcome: &Merging| self.unmerged(outcome).width() as usize * 2 + size_of::<Merging>();
        self.outcomes.iter().map(of_outcome).sum()
    }
}

impl Merges {
    pub fn new(tiles: Multiset, births: Births, threshold: u8) -> Self {
        let mut merges = Self { tiles, births, born_kind: kind_of(threshold), outcomes: Vec::new() };
        merges.add_outcomes(&mut Vec::new(), tiles, 0);
        merges.outcomes.sort_by_key(|outcome| Self::turn_of(outcome.mask));
        merges
    }

    /// Merges nearer the side come later.
    pub fn turn_of(pairs: Pairs) -> Pairs {
        pairs.reverse_bits()
    }

    pub fn all_pairs(&self) -> impl Iterator<Item = Pairs> {
        self.outcomes.chunk_by(|a, b| a.mask == b.mask).map(|same| same[0].mask)
    }

    /// The outcomes in which just these pairs merge.
    pub fn outcomes_of(&self, pairs: Pairs) -> impl Iterator<Item = &Merging> {
        let first = self.outcomes.partition_point(|outcome| Self::turn_of(outcome.mask) < Self::turn_of(pairs));
        self.outcomes[first..].iter().take_while(move |outcome| outcome.mask == pairs)
    }

    /// Adds the outcome of these pairs, and those with more pairs of the `rest` from `first_slot` on.
    fn add_outcomes(&mut self, pairs: &mut Vec<(u8, Kind)>, rest: Multiset, first_slot: usize) {
        if !pairs.is_empty() || self.births != Births::NONE {
            let merged = pairs.iter().fold(rest, |result, &(_, kind)| result.with(kind + 1, 1));
            let result = merged.with(self.born_kind, self.births.count());
            let mask = pairs.iter().map(|&(slot, _)| 1 << slot).sum();
            self.outcomes.push(Merging { pairs: pairs.clone(), mask, result, landing: OnceLock::new() });
        }
        // Slots with a new tile between them do not touch.
        let births = self.births;
        for slot in (first_slot..self.tiles.len().saturating_sub(1)).filter(|&slot| births.before(slot + 1) == 0) {
            for kind in rest.mergeable_kinds() {
                pairs.push((slot as u8, kind));
                self.add_outcomes(pairs, rest.without(kind, 2), slot + 2);
                pairs.pop();
            }
        }
    }

    fn unmerged(&self, outcome: &Merging) -> Multiset {
        outcome.pairs.iter().fold(self.tiles, |rest, &(_, kind)| rest.without(kind, 2))
    }

    /// Fills the lanes of a position that have this outcome from the row of their afterstates.
    pub fn landing<'a>(&self, outcome: &'a Merging, atlas: &Atlas) -> &'a Landing {
        outcome.landing.get_or_init(|| atlas.landing(self.passage(outcome)))
    }

    fn passage(&self, outcome: &Merging) -> Passage {
        let mut before = Slots::default();
        let mut after = Slots::default();
        let slots = self.tiles.len();
        loop {
            let slot = before.len();
            for _ in 0..self.births.before(slot) {
                after.push(Some(self.born_kind));
            }
            if slot == slots {
                break;
            }
            match outcome.pairs.iter().find(|&&(first, _)| usize::from(first) == slot) {
                Some(&(_, kind)) => {
                    before.push(Some(kind));
                    before.push(Some(kind));
                    after.push(Some(kind + 1));
                }
                None => {
                    before.push(None);
                    after.push(None);
                }
            }
        }
        let [tiles, result] = [self.tiles, outcome.result].map(Atlas::bundling);
        Passage::new(self.unmerged(outcome), (&tiles, &before), (&result, &after))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merges_nearer_the_side_come_later() {
        let merges = Merges::new(Multiset::of(&[0, 0, 0, 0]), Births::NONE, 3);
        let order: Vec<Pairs> = merges.all_pairs().collect();
        assert_eq!(order, [0b100, 0b010, 0b001, 0b101]);
        assert_eq!(merges.outcomes[3].result, Multiset::of(&[1, 1]));
    }
}
