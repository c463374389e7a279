//! All that a rank needs of the layers above: its own groups of the last layer, with their means for the next.
//!
//! Values are whole numbers, so a checkpoint of them is exact. It names its groups, so any rank can take up any of them.

use crate::engine::lanes::model::{Arrays, Blank, Group, GroupStore, LaneSweeper, Left, Multiset, Schedule, Shift};
use crate::engine::lanes::table::{Joined, Narrowing, append_values, read_values};
use crate::engine::run::{disk::Reservation, session::Session};
use crate::storage::container::{Container, Writer};
use crate::storage::scratch::{SAVING_GRACE, append_numbers, read_all_numbers};
use crate::storage::{Precision, Scale};
use crate::sys::control::Job;
use crate::sys::error::Result;
use crate::sys::platform::Arena;
use crate::sys::team::{Parcel, Team};
use rustc_hash::FxHashMap;

/// A checkpoint's first group of blocks lists the tiles of its groups. Each of those then has two.
const TILES: u32 = 0;

fn blocks_of(number: usize) -> Arrays<u32> {
    Arrays { values: 2 * number as u32 + 1, means: 2 * number as u32 + 2 }
}

pub struct Frontier<'a> {
    schedule: Schedule<'a>,
    /// The tile sum of the layer last finished.
    sum: u32,
    store: GroupStore,
    arena: Arena,
    _on_disk: Option<Reservation<'a>>,
}

impl<'a> Frontier<'a> {
    /// `numbers` are the most that the schedule holds.
    pub fn new(schedule: Schedule<'a>, numbers: usize, is_spilled: bool, session: &'a Session) -> Result<Self> {
        let on_disk = is_spilled.then(|| session.disk.reserve((numbers * size_of::<u32>()) as u64)).transpose()?;
        let arena = Arena::new(numbers.max(1), session.folder.path(), is_spilled)?;
        Ok(Self { schedule, sum: u32::MAX, store: GroupStore::default(), arena, _on_disk: on_disk })
    }

    /// This rank's groups of the layer last finished, in ascending order of their tiles.
    pub fn groups(&self) -> Vec<(Group, Arrays<&[u32]>)> {
        let mut groups: Vec<_> = self.store.layer(self.sum, self.arena.numbers()).collect();
        groups.sort_unstable_by_key(|(group, _)| group.tiles);
        groups
    }

    /// Finishes the next layer down. If that is not two below the last, nothing leads from it to the last.
    pub fn step_to(&mut self, sum: u32, sweeper: &LaneSweeper, team: Team) -> Result<()> {
        self.sum = sum;
        self.schedule.step(sum, &mut self.store, |shift, store| {
            let memory = self.arena.numbers_mut();
            match shift {
                Shift::Exchange { sent, received } => exchange(&sent, &received, store, memory, team),
                Shift::Work(groups) => work(groups, sum, store, memory, sweeper)?,
            }
            self.arena.release();
            Ok(())
        })
    }

    /// Lets go of what was read from or written to a nameless file.
    pub fn release(&self) {
        self.arena.release();
    }

    /// Of all ranks.
    pub fn checkpoint_bytes(&self) -> u64 {
        let groups = self.schedule.maps.0.get(&self.sum).map_or(&[][..], |map| &map.groups);
        groups.iter().map(|group| (group.room() * size_of::<u32>()) as u64).sum()
    }

    pub fn save(&self, writer: &mut Writer, computed: Scale, job: &Job) -> Result<()> {
        let groups = self.groups();
        append_numbers(writer, TILES, &groups.iter().map(|(group, _)| group.tiles.0).collect::<Vec<u64>>(), job)?;
        let mut append = |blocks: u32, numbers: &[u32]| {
            append_values(writer, blocks, &Joined::new([numbers]), Narrowing::none(computed), || {
                self.release();
                job.check_stop_after(SAVING_GRACE)
            })
        };
        for (number, (group, arrays)) in groups.iter().enumerate() {
            append(blocks_of(number).values, &arrays.values[..group.lengths.values])?;
            append(blocks_of(number).means, &arrays.means[..group.lengths.means])?;
        }
        Ok(())
    }

    /// `files` are those that all ranks saved.
    pub fn restore(&mut self, files: &[Container], sum: u32) -> Result<()> {
        let mut saved = FxHashMap::default();
        for file in files {
            let all_tiles = read_all_numbers::<u64>(file, TILES)?.into_iter().enumerate();
            saved.extend(all_tiles.map(|(number, tiles)| (Multiset(tiles), (file, blocks_of(number)))));
        }
        self.sum = sum;
        self.store = self.schedule.rehearse(sum);
        for group in self.groups().into_iter().map(|(group, _)| group).collect::<Vec<_>>() {
            let &(file, blocks) = saved.get(&group.tiles).ok_or_else(|| files[0].damaged("it lacks a group"))?;
            let own = self.store.all_mut(self.arena.numbers_mut()).find(|(stay, _)| stay.group.tiles == group.tiles);
            let (_, arrays) = own.expect("the store has listed this group");
            read_values(file, blocks.values, Precision::Bits32, &mut arrays.values[..group.lengths.values])?;
            read_values(file, blocks.means, Precision::Bits32, &mut arrays.means[..group.lengths.means])?;
            self.release();
        }
        Ok(())
    }
}

/// The store holds only the layer above.
fn exchange(
    sent: &[(usize, Multiset)],
    received: &[(usize, Multiset)],
    store: &GroupStore,
    memory: &mut [u32],
    team: Team,
) {
    let mut values: FxHashMap<Multiset, &mut [u32]> = store
        .all_mut(memory)
        .map(|(stay, arrays)| (stay.group.tiles, &mut arrays.values[..stay.group.lengths.values]))
        .collect();
    let blank = |&(rank, tiles): &(usize, Multiset)| Parcel {
        rank,
        numbers: values.remove(&tiles).expect("the store has made room for it"),
    };
    let received = received.iter().map(blank).collect();
    team.exchange(sent.iter().map(|&(rank, tiles)| Parcel { rank, numbers: &*values[&tiles] }).collect(), received);
}

fn work(groups: &[Group], sum: u32, store: &GroupStore, memory: &mut [u32], sweeper: &LaneSweeper) -> Result<()> {
    let mut above = Left::default();
    let mut own = FxHashMap::default();
    for (stay, arrays) in store.all_mut(memory) {
        if stay.sum == sum {
            own.insert(stay.group.tiles, arrays);
        } else if stay.sum == sum + 2 {
            above.insert(stay.group.tiles, Arrays { values: &*arrays.values, means: &*arrays.means });
        }
    }
    let with_arrays = |&group: &Group| (group, own.remove(&group.tiles).expect("the store has made room for it"));
    sweeper.work(sum, &above, groups.iter().map(with_arrays).collect::<Blank>())
}
