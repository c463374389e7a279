//! The matches in a solution. Only the layers whose tile sums can pass are read.

use super::{Consumer, Finder, Match, visits::BestPlay};
use crate::rules::game::Board;
use crate::storage::{Listing, Side, Table};
use crate::sys::error::Result;

const PLACES_PER_TASK: u64 = 1024;

impl Finder<'_> {
    pub(super) fn feed_from_solution<T: Send>(
        &self,
        table: &dyn Table,
        side: Side,
        consumer: &mut Consumer<T>,
    ) -> Result<()> {
        let mut sums = table.sums().to_vec();
        sums.retain(|&sum| self.sieve.may_admit_sum(sum));
        let total = sums.iter().map(|&sum| table.stored_values_in(sum)).sum();
        let mut done = 0;
        let mut best_play = self.follows_play.then(|| BestPlay::new(table, side, self.job));
        table.scan(side, &sums, self.job, &mut |layer| {
            if let Some(best_play) = &mut best_play {
                best_play.play_through(layer.sum(), || self.check_time())?;
            }
            let tasks = layer.places().div_ceil(PLACES_PER_TASK);
            self.run_tasks(tasks, &|task| self.matches_in_task(layer, task, best_play.as_ref()), consumer)?;
            done += table.stored_values_in(layer.sum());
            self.job.progress("boards", done, total);
            Ok(())
        })
    }

    fn matches_in_task(&self, layer: &dyn Listing, task: u64, best_play: Option<&BestPlay>) -> Result<Vec<Match>> {
        let start = task * PLACES_PER_TASK;
        let end = layer.places().min(start + PLACES_PER_TASK);
        let mut classes = layer.boards(start..end)?;
        classes.retain(|class| self.sieve.admits_class(class));
        let match_class = |class: Board| {
            if self.by_classes {
                self.match_alone(self.sieve.game.least_ranked_image(&class))
            } else {
                self.match_images(class, None)
            }
        };
        let mut matches = self.sift_by_verdict(classes.into_iter().filter_map(match_class).collect())?;
        if let Some(best_play) = best_play {
            for found in &mut matches {
                let sharers = if self.by_classes { 1 } else { self.class_size(&found.board) };
                found.visits = best_play.chance_of_class(&found.board) / sharers as f64;
            }
        }
        Ok(matches)
    }

    /// Those that pass among some boards of the solution, each by itself.
    #[cfg(feature = "cli")]
    pub fn matches_among(&self, boards: &[Board]) -> Result<Vec<Match>> {
        let game = self.sieve.game;
        let rows = boards.iter().map(|board| if self.by_classes { game.least_ranked_image(board) } else { *board });
        let rows = rows.filter(|board| self.sieve.admits_class(board));
        let matches = self.sift_by_verdict(rows.filter_map(|board| self.match_alone(board)).collect())?;
        self.sift_by_values(matches, None)
    }

    fn sift_by_verdict(&self, matches: Vec<Match>) -> Result<Vec<Match>> {
        if !self.sieve.has_verdicts() {
            return Ok(matches);
        }
        let mut passed = Vec::new();
        for found in matches {
            let verdict = self.reachability_of(&found)?;
            if self.sieve.admits_verdict(verdict) {
                passed.push(found.knowing(verdict, None));
            }
        }
        Ok(passed)
    }
}
