//! One solve on several ranks. The leader does all that a solve by itself does, and the others join it for the pass.

use super::{Choice, Request, focus::advise_focus, run_engine};
use crate::engine::run::{purpose::Purpose, session::Session};
use crate::rules::game::Game;
use crate::storage::{Engine, Folder, Method, Outcome};
use crate::sys::control::Job;
use crate::sys::error::{Result, ensure};
use crate::sys::team::Team;
use std::path::Path;

impl Request<'_> {
    /// As [`Request::solve`], on each rank of the job's team. Only the leader gets the outcome.
    pub fn solve_in_team(&self, game: &Game, path: &Path) -> Result<Option<Outcome>> {
        self.options.control.run(|job| {
            let team = job.team;
            let request = team.agree(self.checked_for(game, team))?;
            if team.leads() {
                request.lead(game, path, job).map(Some)
            } else {
                request.follow(game, path, job).map(|()| None)
            }
        })
    }

    /// Fails for what only one process can do.
    pub(super) fn for_ranks(&self, ranks: usize) -> Result<Self> {
        if ranks == 1 {
            return Ok(*self);
        }
        ensure!(self.choice != Choice::Only(Engine::Bitmap), "only the lane engine runs on several ranks");
        ensure!(
            self.thinning.played.is_none(),
            "a played table is made by one process; solve the whole one, and thin it"
        );
        ensure!(self.disk.is_none(), "several ranks cannot keep to a bound on the disk");
        Ok(Self { choice: Choice::Only(Engine::Lanes), ..*self })
    }

    fn checked_for(&self, game: &Game, team: Team) -> Result<Self> {
        ensure!(team.are_alike(game.fingerprint()), "the ranks of one solve were given different games");
        let request = self.for_ranks(team.ranks)?;
        request.check(game)?;
        Ok(request)
    }

    fn lead(&self, game: &Game, path: &Path, job: &Job) -> Result<Outcome> {
        let folder = Folder::new(path, game.clone());
        let mut begun = None;
        let begin = || {
            begun = self.begin(&Folder::for_build(path, game)?, job)?;
            Ok(begun.as_ref().map(|&(_, method)| method))
        };
        let order: Option<Method> = job.team.by_leader(begin).map_err(|error| advise_focus(error, &folder))?;
        if order.is_some() {
            // The others now look for the folder.
            job.team.agree(Ok(()))?;
        }
        self.carry_out(begun, &folder, job).map_err(|error| advise_focus(error, &folder))
    }

    fn follow(&self, game: &Game, path: &Path, job: &Job) -> Result<()> {
        let Some(method) = job.team.by_leader(|| Ok(None::<Method>))? else { return Ok(()) };
        let shared = || {
            let folder = Folder::for_build(path, game)?;
            let sees_leader = Folder::is_database(path) && Method::recorded(&folder)? == Some(method);
            let rank = job.team.rank;
            ensure!(
                sees_leader,
                "rank {rank} does not see the solve in {}; all ranks must share that folder",
                path.display()
            );
            Ok(folder)
        };
        let session = Session::follow(&job.team.agree(shared())?, self.options.checkpoint_interval, job);
        let purpose = if method.is_value_only { Purpose::Value } else { Purpose::Table };
        run_engine(&session, method.encoding, purpose).map(drop)
    }
}
