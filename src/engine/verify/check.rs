//! One pass over a database's files, which notes each problem and what would put it right.

use super::{Checked, VerifyOptions, derive, repair::Remedy, shards};
use crate::engine::catalog::table::{Catalog, needs_solution, solve_task};
use crate::engine::open::open_table;
use crate::engine::solve::unfinished_repair;
use crate::play::ntuple::Network;
use crate::storage::{Folder, Method, Scope, Scratch, Table};
use crate::sys::control::Job;
use crate::sys::error::{Advice, Error, ErrorKind, Result};
use crate::sys::units::counted;

/// A repair builds this many missing shards of a request. More are a build that was never finished.
const MOST_MISSING_SHARDS: u128 = 64;

#[derive(Default)]
pub struct Findings {
    pub checked: Checked,
    pub problems: Vec<Error>,
    /// A problem that only the user should act on has none.
    pub remedies: Vec<Remedy>,
}

impl Findings {
    pub fn of(folder: &Folder, options: &VerifyOptions, job: &Job) -> Result<Self> {
        let catalogs = Catalog::all_in(folder)?;
        let mut check = Check { options, job, findings: Self::default() };
        let table = check.open_solution(folder, &catalogs)?;
        if let Some(table) = &table {
            check.solution(&**table)?;
        }
        let sound_table = table.as_deref().filter(|_| check.findings.problems.is_empty());
        for catalog in &catalogs {
            check.catalog(catalog, sound_table)?;
        }
        Ok(check.findings)
    }

    /// Records a problem with the database, and its remedy if it is damage. Other errors end the check.
    fn note(&mut self, error: Error, remedy: Remedy) -> Result<()> {
        match error.kind() {
            ErrorKind::Damaged => self.remedies.push(remedy),
            ErrorKind::Invalid | ErrorKind::Unsupported | ErrorKind::NotCovered => {}
            _ => return Err(error),
        }
        self.problems.push(error);
        Ok(())
    }
}

struct Check<'a> {
    options: &'a VerifyOptions,
    job: &'a Job,
    findings: Findings,
}

impl Check<'_> {
    fn open_solution(&mut self, folder: &Folder, catalogs: &[Catalog]) -> Result<Option<Box<dyn Table>>> {
        match open_table(folder) {
            Ok(None) if needs_solution(folder, catalogs) => {
                self.findings.note(no_summary(folder, catalogs), Remedy::Solution)?
            }
            Ok(table) => return Ok(table),
            Err(error) => self.findings.note(error, Remedy::Solution)?,
        }
        Ok(None)
    }

    fn solution(&mut self, table: &dyn Table) -> Result<()> {
        self.findings.checked.files +=
            (1 + table.parts().len() + table.other_files().map_or(0, |files| files.len())) as u64;
        table.fit_into(self.job)?;
        if Method::recorded(table.folder())?.is_some_and(|method| method.repair == Some(Scope::Everything)) {
            // What it had found may show in no checksum.
            self.findings.note(unfinished_repair(table.folder()), Remedy::Solution)?;
        }
        let total = table.stored_values();
        let mut done = 0;
        let mut advance = |values: u64| {
            done += values;
            self.job.progress("checksums", done, total);
            self.job.check_stop()
        };
        if let Err(error) = table.check_index() {
            self.findings.note(error, Remedy::Solution)?;
        }
        for part in table.parts() {
            if let Err(error) = table.check_file(part, &mut advance) {
                self.findings.note(error, Remedy::Part(*part))?;
            }
        }
        if self.options.deep && self.findings.problems.is_empty() {
            match derive::check_solution(table, self.options, self.job) {
                Ok(counts) => {
                    self.findings.checked.afterstates = counts.derived;
                    self.findings.checked.underived = counts.underived;
                    let is_complete = self.options.sample.is_none_or(|size| size >= total);
                    self.findings.checked.bounds = table.proven().filter(|_| is_complete).map(|proven| proven.bounds);
                }
                // A wrong value shows in its own layer and in those below it, so no single file can be blamed.
                Err(error) => self.findings.note(error, Remedy::Solution)?,
            }
        }
        Ok(())
    }

    fn catalog(&mut self, catalog: &Catalog, table: Option<&dyn Table>) -> Result<()> {
        let kind = catalog.kind();
        self.findings.checked.files += u64::from(kind.leaves.is_some());
        let leaves = match Network::of_catalog(catalog) {
            Ok(leaves) => leaves,
            Err(error) if error.kind() == ErrorKind::Io => return Err(error),
            // No repair can make the network again, and without it no shard can be derived or built.
            Err(error) => {
                self.findings.problems.push(error);
                return Ok(());
            }
        };
        let built = catalog.built_shards()?;
        for request in &catalog.requests {
            self.findings.checked.files += 1;
            if let Err(error) = catalog.read_request(request) {
                self.findings.note(error, Remedy::Request(kind, request.clone()))?;
            }
            let (count, missing) = catalog.missing(request, &built);
            let build_them = Advice::Run("to finish the catalog, run".into(), catalog.task(request));
            if count > MOST_MISSING_SHARDS {
                let error =
                    Error::not_covered(format!("{} lacks {}", catalog.path().display(), counted(count, "shard")));
                self.findings.problems.push(error.advise(build_them));
                continue;
            }
            for shard in missing {
                // Nothing tells a shard that was lost from one that is still to come.
                let error = format!("{} is not built", catalog.shard_path(&shard).display());
                self.findings.problems.push(Error::not_covered(error).advise(build_them.clone()));
                self.findings.remedies.push(Remedy::Shard(kind, shard));
            }
        }
        for request in catalog.lost_requests(&built)? {
            let path = catalog.requests_path().join(request.file_name());
            let error = Error::damaged(&path, "the file is missing, though its shards are there");
            self.findings.note(error, Remedy::Request(kind, request))?;
        }

        let checker = shards::Checker::new(catalog, table, leaves, &built, self.options, self.job);
        let total = built.iter().map(|shard| shard.len() as u64).sum();
        let mut done = 0;
        for shard in built {
            self.findings.checked.files += 1;
            done += shard.len() as u64;
            match checker.check(&shard) {
                Ok(boards) => self.findings.checked.boards += boards,
                Err(error) => self.findings.note(error, Remedy::Shard(kind, shard))?,
            }
            self.job.progress("shards", done, total);
        }
        Ok(())
    }
}

/// A solve that the user stopped is theirs to take up again. A repair's own, or a lost summary, is damage.
fn no_summary(folder: &Folder, catalogs: &[Catalog]) -> Error {
    let is_rebuilding = matches!(Method::recorded(folder), Ok(Some(Method { repair: Some(_), .. })));
    let was_never_begun = !folder.solution_path().exists() && catalogs.is_empty();
    let was_stopped = Scratch::of(folder).exists() && !is_rebuilding;
    let kind = if was_stopped || was_never_begun { ErrorKind::NotCovered } else { ErrorKind::Damaged };
    let problem = format!("{} has no summary.tbl, so it is unfinished or damaged", folder.solution_path().display());
    Error::new(kind, problem).advise(Advice::Run("run".into(), solve_task(folder, catalogs)))
}
