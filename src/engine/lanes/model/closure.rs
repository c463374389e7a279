//! Narrows the census to the skeletons that a game can get to, with the order of its big tiles ignored.
//!
//! Any slots that touch are taken to merge, or not, so whatever follows any lane of a row that is kept is kept too.

use super::{
    Atlas, Family, Multiset, Plan, Skeleton,
    edges::NO_ROW,
    skeleton::{Pairs, Slid},
};
use crate::rules::game::{Move, tile_of};
use crate::sys::control::Job;
use crate::sys::error::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// For each family of a plan, whether each of its sources is met.
pub struct Closure(FxHashMap<Family, Vec<AtomicBool>>);

/// A source of a family.
type MetSource = (Family, u32);

impl Closure {
    pub fn new(atlas: &Atlas, plan: &Plan, job: &Job) -> Result<Self> {
        let unmet = |family: Family| (family, atlas.rows(family).sources.iter().map(|_| false.into()).collect());
        let closure = Self(plan.families().into_par_iter().with_max_len(1).map(unmet).collect());
        let geometry = &atlas.geometry;
        let mut met = Vec::new();
        for (position, _) in geometry.game.first_positions() {
            let Some(split) = geometry.split(&position, &geometry.views[0]) else { continue };
            closure.slide(atlas, Family::of(Multiset::of(&split.order), position.tile_sum()), split.skeleton, &mut met);
        }
        while !met.is_empty() {
            job.check_stop()?;
            let follow = |mut found: Vec<MetSource>, &(family, source): &MetSource| {
                closure.spawn(atlas, family, atlas.rows(family).sources[source as usize].skeleton, &mut found);
                found
            };
            met = met.par_iter().fold(Vec::new, follow).flatten_iter().collect();
        }
        Ok(closure)
    }

    pub fn of(&self, family: Family) -> Option<&[AtomicBool]> {
        self.0.get(&family).map(Vec::as_slice)
    }

    fn spawn(&self, atlas: &Atlas, family: Family, afterstate: Skeleton, found: &mut Vec<MetSource>) {
        for exponent in atlas.geometry.game.new_exponents() {
            let family = Family { small_sum: family.small_sum + tile_of(exponent), ..family };
            for place in afterstate.places_of(0, atlas.geometry.places()) {
                self.slide(atlas, family, afterstate.with(place, exponent), found);
            }
        }
    }

    fn slide(&self, atlas: &Atlas, family: Family, position: Skeleton, found: &mut Vec<MetSource>) {
        for direction in Move::ALL {
            let (view, slid) = atlas.geometry.slide(position, direction);
            let view = &atlas.geometry.views[view];
            let has_moved = slid.skeleton != position.reordered(&view.from_frame);
            for merging in ways_to_merge(&slid).filter(|&merging| has_moved || merging != 0) {
                let after = atlas.family_after(family, slid.births, merging);
                let Some(met) = self.0.get(&after) else { continue };
                let row = atlas.merged_row(family, view.course, &slid, merging);
                if row == NO_ROW {
                    continue;
                }
                let source = atlas.rows(after).source_of(row);
                if !met[source as usize].swap(true, Relaxed) {
                    found.push((after, source));
                }
            }
        }
    }
}

/// Each set of touching pairs that do not overlap.
fn ways_to_merge(slid: &Slid) -> impl Iterator<Item = Pairs> {
    let touching = slid.touching;
    let subsets = std::iter::successors(Some(touching), move |pairs| Some(pairs.checked_sub(1)? & touching));
    subsets.filter(|pairs| pairs & pairs >> 1 == 0)
}
