//! Tells whether two lane tables put every value in the same place.
//!
//! A table's files hold no boards, and its rows are numbered by the census of the release that wrote it. A file or a
//! checkpoint of another census would pass its checksums and give other boards' values.

use crate::engine::lanes::model::{Atlas, Family, LayerMaps};
use crate::storage::Scale;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

/// Any reader of JSON holds a whole number of this many bits exactly.
const HASH_BITS: u32 = 53;

/// A hash of a lane table's rows, groups and scale.
pub fn layout_hash(atlas: &Atlas, families: &[Family], maps: &LayerMaps, computed: Scale) -> u64 {
    let of_family = |&family: &Family| {
        let mut numbers = vec![family.slots as u64, family.small_sum.into()];
        let rows = atlas.rows(family);
        // A row is its source as one view shows it.
        numbers.extend(rows.sources.iter().flat_map(|source| [source.skeleton.0, source.spare_rows.end.into()]));
        numbers.push(xxh3_64(&rows.views));
        hash(numbers)
    };
    let mut numbers = vec![atlas.geometry.threshold.into(), computed.step().to_bits()];
    numbers.extend(atlas.geometry.course_cells().iter().map(|cells| xxh3_64(cells)));
    numbers.extend(atlas.geometry.views.iter().map(|view| hash([view.course as u64, xxh3_64(&view.to_frame)])));
    numbers.par_extend(families.par_iter().map(of_family));
    for (&sum, map) in &maps.0 {
        numbers.push(hash([sum.into()].into_iter().chain(map.groups.iter().map(|group| group.tiles.0))));
    }
    hash(numbers) >> (u64::BITS - HASH_BITS)
}

fn hash(numbers: impl IntoIterator<Item = u64>) -> u64 {
    xxh3_64(&numbers.into_iter().flat_map(u64::to_le_bytes).collect::<Vec<u8>>())
}
