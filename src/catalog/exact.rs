//! Entries from a solution.

use super::{Entry, build::Source};
use crate::control::Job;
use crate::error::Result;
use crate::game::{Board, Mask, Reachability};
use crate::kernel::{BATCH, Batch, Kernel, machine::prefetch};
use crate::layer::{Finder, MISSING, Numbering, WordTable};
use crate::store::{Scale, Table, bitmap::Unpacked};

/// Looks each board up in the compressed solution: the better way for a few boards of a large game.
pub struct Direct<'a>(pub &'a dyn Table);

impl Source for Direct<'_> {
    fn scale(&self) -> Scale {
        self.0.scale()
    }

    fn greatest_sum(&self) -> u32 {
        self.0.sums().last().map_or(0, |sum| sum + 4)
    }

    fn is_exact(&self) -> bool {
        true
    }

    fn fill(&self, boards: &[Board], _: Mask, _: &mut Batch, entries: &mut [Entry]) -> Result<()> {
        boards
            .iter()
            .zip(entries)
            .try_for_each(|(board, entry)| Entry::from_solution(self.0, board).map(|found| *entry = found))
    }
}

impl Entry {
    /// What an exact catalog holds for a board, by the scalar rules.
    pub fn from_solution(solution: &dyn Table, position: &Board) -> Result<Self> {
        if solution.reaches(position)? != Reachability::Reachable {
            return Ok(Self::NOTHING);
        }
        let value = solution.position_value(position)?;
        Ok(Self { reachability: Reachability::Reachable, value: Some(value) })
    }
}

/// Looks boards up by the batch in the unpacked solution. Boards in ID order visit every layer all the time.
pub struct Batched<'a> {
    solution: &'a dyn Table,
    numbering: &'a Numbering,
    kernel: Kernel,
    unpacked: Unpacked,
}

impl<'a> Batched<'a> {
    /// Unpacks onto the heap if the bound allows, and else into a nameless file.
    pub fn new(solution: &'a dyn Table, job: &Job) -> Result<Self> {
        let reached = solution.require_reached("an exact catalog")?;
        let kernel = Kernel::new(solution.game(), reached.layout().clone());
        Ok(Self { solution, numbering: reached.numbering(), kernel, unpacked: Unpacked::within_bound(reached, job)? })
    }

    /// Hands `visit` the tag of each edge whose target is stored, its layer's values and its index there.
    #[inline(always)]
    fn find<'s>(
        &'s self,
        batch: &Batch,
        sum_of_lane: impl Fn(usize) -> Option<u32>,
        mut visit: impl FnMut(u16, &'s [u8], usize),
    ) {
        let mut started: Vec<(u16, WordTable, &[u8], Finder)> = Vec::with_capacity(batch.tags().len());
        for (&tag, &target) in batch.tags().iter().zip(batch.targets()) {
            if let Some((table, values)) = sum_of_lane(Batch::lane(tag)).and_then(|sum| self.unpacked.layer(sum)) {
                let finder = table.start(self.numbering, target);
                table.prefetch(finder);
                started.push((tag, table, values, finder));
            }
        }
        for (tag, table, values, finder) in started {
            match table.finish(finder) {
                MISSING => {}
                index => visit(tag, values, index),
            }
        }
    }

    #[inline(always)]
    fn fill_batch(&self, boards: &[Board], newest: Mask, batch: &mut Batch, entries: &mut [Entry]) -> Result<()> {
        let (kernel, game, scale) = (&self.kernel, &self.kernel.game, self.scale());
        // A board with a tile that has no nibble stays empty, and so has no edges.
        let packed: Vec<u64> = boards.iter().map(|board| kernel.layout.pack(board).unwrap_or(0)).collect();
        let sums: Vec<u32> = packed.iter().map(|&board| self.numbering.tile_sum(board)).collect();
        let mut reachable = [false; BATCH];
        for exponent in game.new_exponents() {
            kernel.find_tiles(&packed, newest, exponent, batch);
            kernel.toggle_tile(&packed, exponent, batch);
            let known = reachable;
            self.find(
                batch,
                |lane| (!known[lane]).then(|| sums[lane] - (1 << exponent)),
                |tag, _, _| reachable[Batch::lane(tag)] = true,
            );
        }
        if game.may_start_with(boards[0].tile_count()) {
            reachable.iter_mut().zip(boards).for_each(|(reachable, board)| *reachable |= game.is_start(board));
        }

        let mut playing = Vec::with_capacity(boards.len());
        for (lane, board) in boards.iter().enumerate().filter(|(lane, _)| reachable[*lane]) {
            entries[lane] = Entry { reachability: Reachability::Reachable, value: Some(game.final_value(board)) };
            playing.extend((!game.is_over(board)).then_some(lane));
        }
        kernel.slides(&playing.iter().map(|&lane| packed[lane]).collect::<Vec<_>>(), true, !game.has_goal(), batch);
        let mut found = Vec::with_capacity(batch.tags().len());
        self.find(
            batch,
            |lane| Some(sums[playing[lane]]),
            |tag, values, index| {
                prefetch(values, index * scale.precision.bytes());
                found.push((tag, values, index));
            },
        );
        if found.len() != batch.tags().len() {
            return Err(crate::error::Error::damaged(
                &self.solution.folder().solution_path(),
                "it lacks an afterstate that play reaches",
            ));
        }
        for (tag, values, index) in found {
            let value = scale.decode(values, index) + if game.has_goal() { 0.0 } else { batch.score(tag).into() };
            let best = &mut entries[playing[Batch::lane(tag)]].value;
            *best = best.map(|best| best.max(value));
        }
        Ok(())
    }
}

impl Source for Batched<'_> {
    fn scale(&self) -> Scale {
        self.solution.scale()
    }

    fn greatest_sum(&self) -> u32 {
        Direct(self.solution).greatest_sum()
    }

    fn is_exact(&self) -> bool {
        true
    }

    fn fill(&self, boards: &[Board], newest: Mask, batch: &mut Batch, entries: &mut [Entry]) -> Result<()> {
        self.kernel.isa.run(
            #[inline(always)]
            || self.fill_batch(boards, newest, batch, entries),
        )
    }
}
