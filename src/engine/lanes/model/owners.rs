//! Which rank owns the groups with each multiset of big tiles. A spawn keeps them, so only merges and births cross.
//!
//! Ranks wait for each other at every step. So the largest multisets choose first, and each goes to the rank that has
//! least to do in its layers, unless one that has little more holds the groups that it trades with.

use super::{Geometry, LayerMaps, Multiset, multiset::kind_of};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// What it is worth to a group that a rank holds all its kin, as a share of a rank's even load.
const KINSHIP: f64 = 0.25;

/// It depends on the game and the number of ranks alone.
#[derive(Default)]
pub struct Owners(FxHashMap<Multiset, usize>);

/// The groups of one multiset.
#[derive(Default)]
struct Career {
    values: u64,
    /// Each layer that has one, with the group's values.
    layers: Vec<(usize, f64)>,
}

impl Owners {
    pub fn new(geometry: &Geometry, maps: &LayerMaps, ranks: usize) -> Self {
        let mut owners = Self::default();
        if ranks == 1 {
            return owners;
        }
        let mut careers: FxHashMap<Multiset, Career> = FxHashMap::default();
        let mut even_loads = Vec::new();
        for layer in maps.0.values().map(|map| &map.groups) {
            for group in layer {
                let career = careers.entry(group.tiles).or_default();
                career.values += group.load();
                career.layers.push((even_loads.len(), group.load() as f64));
            }
            even_loads.push(layer.iter().map(|group| group.load() as f64).sum::<f64>() / ranks as f64);
        }

        let mut by_size: Vec<(&Multiset, &Career)> = careers.iter().collect();
        by_size.sort_unstable_by_key(|&(&tiles, career)| (Reverse(career.values), tiles));
        let mut loads = vec![vec![0.0; ranks]; even_loads.len()];
        for (&tiles, career) in by_size {
            let mut costs = vec![0.0; ranks];
            for &(layer, values) in &career.layers {
                let weight = values / career.values as f64 / even_loads[layer];
                costs.iter_mut().zip(&loads[layer]).for_each(|(cost, load)| *cost += weight * load);
            }
            let placed = |kin: Multiset| Some((*owners.0.get(&kin)?, careers[&kin].values as f64));
            let kin: Vec<(usize, f64)> = kin_of(tiles, geometry).into_iter().filter_map(placed).collect();
            let kin_values: f64 = kin.iter().map(|(_, values)| values).sum();
            kin.iter().for_each(|&(rank, values)| costs[rank] -= KINSHIP * values / kin_values);

            let owner = (0..ranks).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0);
            career.layers.iter().for_each(|&(layer, values)| loads[layer][owner] += values);
            owners.0.insert(tiles, owner);
        }
        owners
    }

    pub fn of(&self, tiles: Multiset) -> usize {
        self.0.get(&tiles).copied().unwrap_or(0)
    }
}

/// The multisets that one merge or one birth parts from this one, either way.
fn kin_of(tiles: Multiset, geometry: &Geometry) -> Vec<Multiset> {
    let born = kind_of(geometry.threshold);
    let mut kin: Vec<Multiset> = tiles.mergeable_kinds().map(|kind| tiles.without(kind, 2).with(kind + 1, 1)).collect();
    if tiles.len() + 1 < geometry.room() {
        kin.push(tiles.with(born, 1));
        let halved = |kind| tiles.without(kind, 1).with(kind - 1, 2);
        kin.extend(tiles.kinds().filter(|&kind| kind > born).map(halved));
    }
    kin.extend((tiles.count(born) > 0).then(|| tiles.without(born, 1)));
    kin
}
