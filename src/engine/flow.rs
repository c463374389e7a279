//! The forward flow of chance: how likely a game is to meet each board, a layer at a time.
//!
//! A layer's positions come only from the starts and the two layers of afterstates below it, so nothing else is held.
//! Layers come in ascending order, and each takes three calls:
//!
//! 1. [`Flow::positions`] puts every new tile on the afterstates below.
//! 2. [`Flow::share_out`] divides each position's chance among its moves, by the caller's policy.
//! 3. [`Flow::pass`] goes on with the afterstates that result, or with as many of them as the caller keeps.
//!
//! Chances are added in an order that depends only on the boards, so the threads change nothing.

use crate::rules::game::{Board, Game, tile_of};
use crate::rules::kernel::{BATCH, Batch, Kernel};
use crate::sys::control::Job;
use crate::sys::error::Result;
use rayon::prelude::*;
use std::{collections::BTreeMap, ops::Range};

/// The room for each new tile that can follow a layer's afterstates, in visits: its own, a copy while they are sorted,
/// and its share of the moves.
const VISITS_PER_EDGE: usize = 3;

/// The empty cells of a usual afterstate.
const USUAL_EDGES: usize = 3;

/// What flows: one chance, or several side by side.
pub trait Chance: Clone + Send + Sync {
    fn times(&self, share: f64) -> Self;

    /// The part that goes on with one new tile.
    fn with_tile(&self, _exponent: u8, share: f64) -> Self {
        self.times(share)
    }

    /// The sum of what arrives at one board, in the order given. `None` if no game gets there.
    fn total<B>(visits: &[(B, Self)]) -> Option<Self>;

    fn heap_bytes(&self) -> usize {
        0
    }
}

impl Chance for f64 {
    fn times(&self, share: f64) -> Self {
        share * self
    }

    fn total<B>(visits: &[(B, Self)]) -> Option<Self> {
        Some(visits.iter().map(|(_, chance)| chance).sum()).filter(|&total| total > 0.0)
    }
}

/// How a flow holds its boards, and puts new tiles on them.
pub trait Spawner: Sync {
    type Held: Copy + Ord + Send + Sync;

    fn game(&self) -> &Game;

    /// What stands for a start.
    fn hold(&self, board: &Board) -> Self::Held;

    fn empty_cells(&self, held: Self::Held) -> u32;

    /// Tells `visit` of each way to put this tile on up to [`BATCH`] afterstates: the afterstate's index, its number
    /// of empty cells, and the position.
    fn spawn(
        &self,
        afterstates: &[Self::Held],
        exponent: u8,
        batch: &mut Batch,
        visit: impl FnMut(usize, u32, Self::Held),
    );
}

/// Packed canonical boards. A won afterstate gets no new tile.
impl Spawner for Kernel {
    type Held = u64;

    fn game(&self) -> &Game {
        &self.game
    }

    fn hold(&self, board: &Board) -> u64 {
        self.layout.pack_canonical(board).expect("the starts were checked")
    }

    fn empty_cells(&self, packed: u64) -> u32 {
        let pairs = packed | packed >> 2;
        let tiles = ((pairs | pairs >> 1) & 0x1111_1111_1111_1111).count_ones();
        self.game.options().open_cells().count_ones() - tiles
    }

    fn spawn(&self, afterstates: &[u64], exponent: u8, batch: &mut Batch, mut visit: impl FnMut(usize, u32, u64)) {
        self.find_empty_cells(afterstates, batch);
        self.toggle_tile(afterstates, exponent, batch);
        for (&tag, &position) in batch.tags().iter().zip(batch.targets()) {
            let lane = Batch::lane(tag);
            visit(lane, batch.empty_cells()[lane].into(), position);
        }
    }
}

/// Boards of one layer in ascending order, each with its chance.
pub struct Crowd<B, C> {
    pub boards: Vec<B>,
    pub chances: Vec<C>,
}

impl<B, C: Chance> Crowd<B, C> {
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.boards) + size_of_val(&*self.chances) + self.chances.iter().map(C::heap_bytes).sum::<usize>()
    }
}

/// Boards with the chances that arrive at them. A board may come many times.
pub type Visits<S, C> = Vec<(<S as Spawner>::Held, C)>;

pub struct Flow<'a, S: Spawner, C> {
    pub spawner: S,
    job: &'a Job,
    /// These three are by tile sum.
    start_positions: BTreeMap<u32, Visits<S, C>>,
    start_afterstates: BTreeMap<u32, Visits<S, C>>,
    /// Those that games met in the last two layers. A flow can be taken up again from them.
    pub afterstates: BTreeMap<u32, Crowd<S::Held, C>>,
}

impl<'a, S: Spawner, C: Chance> Flow<'a, S, C> {
    /// Play starts from some positions, or some afterstates.
    pub fn new(
        spawner: S,
        positions: impl IntoIterator<Item = (Board, C)>,
        afterstates: impl IntoIterator<Item = (Board, C)>,
        job: &'a Job,
    ) -> Self {
        let start_positions = Self::by_sum(&spawner, positions);
        let start_afterstates = Self::by_sum(&spawner, afterstates);
        Self { spawner, job, start_positions, start_afterstates, afterstates: BTreeMap::new() }
    }

    fn by_sum(spawner: &S, starts: impl IntoIterator<Item = (Board, C)>) -> BTreeMap<u32, Visits<S, C>> {
        let mut by_sum = BTreeMap::<u32, Visits<S, C>>::new();
        for (start, chance) in starts {
            by_sum.entry(start.tile_sum()).or_default().push((spawner.hold(&start), chance));
        }
        by_sum
    }

    /// The next layer that games may meet. `None` once all have ended.
    pub fn next_sum(&self) -> Option<u32> {
        if self.afterstates.values().any(|crowd| !crowd.boards.is_empty()) {
            return self.afterstates.keys().last().map(|sum| sum + 2);
        }
        self.start_positions.keys().chain(self.start_afterstates.keys()).min().copied()
    }

    /// The positions that games meet in a layer.
    pub fn positions(&mut self, sum: u32) -> Result<Crowd<S::Held, C>> {
        let mut visits = self.start_positions.remove(&sum).unwrap_or_default();
        for &(exponent, chance) in self.spawner.game().new_tile_chances() {
            let Some(below) = sum.checked_sub(tile_of(exponent)).and_then(|sum| self.afterstates.get(&sum)) else {
                continue;
            };
            self.check_memory(self.bytes_after(below, visits.len()), sum)?;
            let spawn = |batch: &mut Box<Batch>, (boards, chances): (&[S::Held], &[C])| {
                let mut visits = Vec::with_capacity(USUAL_EDGES * boards.len());
                self.spawner.spawn(boards, exponent, batch, |from, empty_cells, position| {
                    visits.push((position, chances[from].with_tile(exponent, chance / f64::from(empty_cells))));
                });
                visits
            };
            let batches = below.boards.par_chunks(BATCH).zip(below.chances.par_chunks(BATCH));
            let spawned: Vec<Visits<S, C>> = batches.map_init(Batch::new, spawn).collect();
            append_all(&mut visits, spawned);
        }
        Ok(Self::gather(visits))
    }

    /// The afterstates that games meet in a layer, and what `policy` returns for each batch of its positions.
    ///
    /// `policy` gets the indices of up to [`BATCH`] positions. It adds a visit for each move that it gives some chance.
    pub fn share_out<T: Send>(
        &self,
        sum: u32,
        positions: &Crowd<S::Held, C>,
        policy: impl Fn(Range<usize>, &mut Batch, &mut Visits<S, C>) -> T + Sync,
    ) -> (Crowd<S::Held, C>, Vec<T>) {
        let count = positions.boards.len();
        let choose = |batch: &mut Box<Batch>, first: usize| {
            let mut visits = Vec::with_capacity(BATCH + BATCH / 4);
            let returned = policy(first..count.min(first + BATCH), batch, &mut visits);
            (visits, returned)
        };
        let (moves, returned): (Vec<_>, Vec<T>) =
            (0..count).into_par_iter().step_by(BATCH).map_init(Batch::new, choose).unzip();
        let mut visits = self.start_afterstates(sum).to_vec();
        append_all(&mut visits, moves);
        (Self::gather(visits), returned)
    }

    /// Ends a layer. Games go on only from these afterstates.
    pub fn pass(&mut self, sum: u32, afterstates: Crowd<S::Held, C>) {
        self.start_afterstates.remove(&sum);
        self.afterstates.retain(|&earlier, _| earlier + 2 >= sum);
        self.afterstates.insert(sum, afterstates);
    }

    pub fn start_afterstates(&self, sum: u32) -> &[(S::Held, C)] {
        self.start_afterstates.get(&sum).map_or(&[], Vec::as_slice)
    }

    /// Fails unless these bytes fit beside the layers below.
    pub fn check_memory(&self, bytes: usize, sum: u32) -> Result<()> {
        let held: usize = self.afterstates.values().map(Crowd::bytes).sum();
        self.job.check_memory(held as u64 + bytes as u64, format_args!("following play through layer {sum}"))
    }

    /// What the positions take that follow these afterstates, and some `earlier` visits.
    fn bytes_after(&self, afterstates: &Crowd<S::Held, C>, earlier: usize) -> usize {
        let visit_bytes = VISITS_PER_EDGE * size_of::<(S::Held, C)>();
        let bytes = |(&afterstate, chance): (&S::Held, &C)| {
            self.spawner.empty_cells(afterstate) as usize * (visit_bytes + chance.heap_bytes())
        };
        earlier * visit_bytes + afterstates.boards.par_iter().zip(&afterstates.chances).map(bytes).sum::<usize>()
    }

    /// Adds up the visits of each board.
    fn gather(mut visits: Visits<S, C>) -> Crowd<S::Held, C> {
        // The sorts are stable, which fixes the order of every sum. The standard one is the faster, so rayon's only merges.
        let board_of = |&(board, _): &(S::Held, C)| board;
        let share = visits.len().div_ceil(rayon::current_num_threads()).max(BATCH);
        visits.par_chunks_mut(share).for_each(|visits| visits.sort_by_key(board_of));
        visits.par_sort_by_key(board_of);
        let meetings = visits.par_chunk_by(|(one, _), (other, _)| one == other);
        let (boards, chances) = meetings.filter_map(|visits| Some((visits[0].0, C::total(visits)?))).unzip();
        Crowd { boards, chances }
    }
}

fn append_all<T>(all: &mut Vec<T>, lists: Vec<Vec<T>>) {
    all.reserve_exact(lists.iter().map(Vec::len).sum());
    for list in lists {
        all.extend(list);
    }
}
