//! Which file has each group of a layer, and where. The files of several ranks read as one layer.

use super::pairs::{self, END_OF_GROUPS, Pair};
use crate::engine::lanes::model::{Geometry, Multiset};
use crate::storage::container::Container;
use crate::sys::error::Result;

/// The groups that one file has of a layer. Their values lie end to end.
pub struct FileGroups {
    groups: Vec<Pair>,
    pub values: u64,
}

impl FileGroups {
    /// Checks all that lookups and listings take for granted, since a forged file can pass its checksums.
    /// `layer_values` are those of all files.
    pub fn read(file: &Container, geometry: &Geometry, sum: u32, layer_values: u64) -> Result<Self> {
        let mut groups = pairs::read_all_pairs(file, pairs::groups_group(sum))?;
        // In version 2 a layer has one file, which does not say where it ends.
        let values = groups.pop_if(|last| last.key == END_OF_GROUPS).map_or(layer_values, |end| end.value);
        let ascend = groups.is_sorted_by(|a, b| a.key < b.key && a.value < b.value);
        let cover_values = groups.first().map_or(values == 0, |first| first.value == 0);
        let fits = |group: &Pair| group.value < values && geometry.could_hold(Multiset(group.key), sum);
        if values <= layer_values && ascend && cover_values && groups.iter().all(fits) {
            return Ok(Self { groups, values });
        }
        Err(file.damaged(format_args!("layer {sum} is malformed")))
    }
}

#[derive(Clone, Copy)]
pub struct StoredGroup {
    pub tiles: Multiset,
    pub values: u64,
    /// The place of its first value, were the whole layer in one file.
    pub first: u64,
    /// The number of its file among the layer's, and that place there.
    pub file: usize,
    pub first_in_file: u64,
}

pub struct LayerGroups {
    /// In ascending order of their tiles.
    pub groups: Vec<StoredGroup>,
    /// For each file.
    pub file_values: Vec<u64>,
}

impl LayerGroups {
    /// `None` unless the files have each group once, and these values in all.
    pub fn join(files: &[FileGroups], layer_values: u64) -> Option<Self> {
        let mut groups = Vec::new();
        for (file, own) in files.iter().enumerate() {
            let ends = own.groups.iter().skip(1).map(|next| next.value).chain([own.values]);
            groups.extend(own.groups.iter().zip(ends).map(|(&Pair { key, value }, end)| StoredGroup {
                tiles: Multiset(key),
                values: end - value,
                first: 0,
                file,
                first_in_file: value,
            }));
        }
        groups.sort_unstable_by_key(|group| group.tiles);
        let mut first: u64 = 0;
        for group in &mut groups {
            group.first = first;
            first = first.checked_add(group.values)?;
        }
        let is_whole = first == layer_values && groups.is_sorted_by(|a, b| a.tiles < b.tiles);
        is_whole.then(|| Self { groups, file_values: files.iter().map(|file| file.values).collect() })
    }

    pub fn find(&self, tiles: Multiset) -> Option<&StoredGroup> {
        self.groups.binary_search_by_key(&tiles, |group| group.tiles).ok().map(|number| &self.groups[number])
    }
}
