//! Checks a database, and rebuilds what is damaged.

mod derive;
mod shards;

use crate::catalog::{self, Catalog, Request, Shard};
use crate::control::{Control, Job};
use crate::error::{Error, ErrorKind, Result};
use crate::reach::DEFAULT_EFFORT;
use crate::solve::{self, Repair};
use crate::store::{Folder, Part, Precision, Solution, Table, TableKind, atomic};
use schemars::JsonSchema;
use serde::Serialize;
use std::path::Path;

/// A repair builds this many missing shards of a request. More are a build that was never finished.
const MOST_MISSING_SHARDS: u128 = 64;

/// How to run [`verify`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// Also derive every value and verdict again, by code other than the solver's kernel.
    pub deep: bool,
    /// Derive only about this many afterstates, and as many boards of each catalog.
    pub sample: Option<u64>,
    /// Chooses the sample.
    pub seed: u64,
    /// Restore the original bytes of whatever is damaged, and clear stale temporary files.
    pub repair: bool,
    /// Threads, memory, stopping and progress.
    pub control: Control,
}

/// What [`verify`] found.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Verified {
    /// The files whose every block was checked.
    pub files: u64,
    /// The afterstates whose values were derived again.
    pub afterstates: u64,
    /// The catalogs' boards that were derived again.
    pub boards: u64,
    /// What is wrong. The database is sound if this is empty.
    pub problems: Vec<String>,
    /// What was wrong before the repair.
    pub repaired: Vec<String>,
    /// The stale temporary files that the repair removed.
    pub cleared: usize,
}

/// What would put a problem right.
enum Remedy {
    Solution,
    Part(Part),
    Shard(usize, Shard),
    Request(usize, Request),
    /// Something that only the user should do.
    Manual,
}

struct Check<'a> {
    folder: &'a Folder,
    catalogs: Vec<Catalog>,
    options: &'a VerifyOptions,
    job: &'a Job,
    report: Verified,
    remedies: Vec<Remedy>,
}

/// Checks every file of a database. Damage is listed in the result, and is no error.
pub fn verify(folder: impl AsRef<Path>, options: &VerifyOptions) -> Result<Verified> {
    let folder = Folder::open(folder.as_ref())?;
    options.control.run(|job| {
        let mut check = Check::run(&folder, options, job)?;
        let (mut repaired, cleared) = (Vec::new(), if options.repair { check.clear_stale()? } else { 0 });
        // A sound solution can bring to light damage in a catalog, and a restored request a missing shard.
        for _ in 0..3 {
            if !options.repair || check.remedies.iter().all(|remedy| matches!(remedy, Remedy::Manual)) {
                break;
            }
            check.repair()?;
            let before = std::mem::replace(&mut check, Check::run(&folder, options, job)?).report.problems;
            repaired.extend(before.into_iter().filter(|problem| !check.report.problems.contains(problem)));
        }
        Ok(Verified { repaired, cleared, ..check.report })
    })
}

impl<'a> Check<'a> {
    fn run(folder: &'a Folder, options: &'a VerifyOptions, job: &'a Job) -> Result<Self> {
        let mut check = Self {
            folder,
            catalogs: Catalog::all_in(folder)?,
            options,
            job,
            report: Verified::default(),
            remedies: Vec::new(),
        };
        let solution = check.solution()?;
        let sound = solution.as_ref().filter(|_| check.remedies.is_empty());
        for index in 0..check.catalogs.len() {
            check.catalog(index, sound)?;
        }
        Ok(check)
    }

    /// Records damage with its remedy. Other errors end the check.
    fn note<T>(&mut self, result: Result<T>, remedy: impl FnOnce() -> Remedy) -> Result<Option<T>> {
        let error = match result {
            Ok(value) => return Ok(Some(value)),
            Err(error) => error,
        };
        self.remedies.push(match error.kind() {
            ErrorKind::Damaged => remedy(),
            ErrorKind::Invalid | ErrorKind::Unsupported | ErrorKind::NotCovered => Remedy::Manual,
            _ => return Err(error),
        });
        self.report.problems.push(error.to_string());
        Ok(None)
    }

    fn solution(&mut self) -> Result<Option<Solution>> {
        let folder = self.folder;
        let opened = Solution::open(folder).and_then(|solution| match solution {
            None if folder.needs_solution(&self.catalogs) => {
                // Scratch files mean a solve that was stopped, which is for the user to take up again.
                let was_stopped = solve::scratch_path(folder).exists()
                    || !folder.solution_path().exists() && self.catalogs.is_empty();
                let message = format!(
                    "{} has no summary.tbl, so it is unfinished or damaged; run: {}",
                    folder.solution_path().display(),
                    folder.solve_command()
                );
                Err(Error::new(if was_stopped { ErrorKind::NotCovered } else { ErrorKind::Damaged }, message))
            }
            solution => Ok(solution),
        });
        let Some(solution) = self.note(opened, || Remedy::Solution)?.flatten() else { return Ok(None) };
        self.report.files += 1;
        let (summary, mut done) = (&solution.summary, 0);
        for part in &summary.parts {
            let read = solution.open_part(part).and_then(|table| {
                summary.layers_of(part).try_for_each(|layer| {
                    done += layer.afterstates;
                    self.job.progress("checksums", done, summary.solved.afterstates);
                    self.job.check_stop().and_then(|()| solution.read_layer_from(&table, layer).map(drop))
                })
            });
            self.report.files += 1;
            self.note(read, || Remedy::Part(*part))?;
        }
        if self.options.deep && self.remedies.is_empty() {
            let derived = derive::check_solution(&solution, self.options, self.job);
            // A wrong value shows in its own layer and in those below it, so no single file can be blamed.
            self.report.afterstates = self.note(derived, || Remedy::Solution)?.unwrap_or(0);
        }
        Ok(Some(solution))
    }

    fn catalog(&mut self, index: usize, solution: Option<&Solution>) -> Result<()> {
        let catalog = Catalog::new(self.folder, self.catalogs[index].kind())?;
        let built = catalog.built_shards()?;
        for request in &catalog.requests {
            self.report.files += 1;
            self.note(catalog.read_request(request), || Remedy::Request(index, request.clone()))?;
            let (count, shards) = catalog.missing(request, &built);
            if count > MOST_MISSING_SHARDS {
                let message = format!(
                    "{} lacks {count} shards; to build them, run: {}",
                    catalog.path().display(),
                    catalog.command(request)
                );
                self.note::<()>(Err(Error::new(ErrorKind::NotCovered, message)), || Remedy::Manual)?;
                continue;
            }
            for shard in shards {
                self.note::<()>(
                    Err(Error::damaged(&catalog.path().join(shard.file_name()), "the file is missing")),
                    || Remedy::Shard(index, shard),
                )?;
            }
        }
        for request in catalog.lost_requests(&built)? {
            let path = catalog.requests_path().join(request.file_name());
            self.note::<()>(Err(Error::damaged(&path, "the file is missing, though its shards are there")), || {
                Remedy::Request(index, request)
            })?;
        }
        let checker = shards::Checker::new(&catalog, solution, &built, self.options, self.job);
        let (mut done, total) = (0, built.iter().map(|shard| shard.len() as u64).sum());
        for shard in built {
            self.report.files += 1;
            done += shard.len() as u64;
            let checked = checker.check(&shard);
            self.report.boards += self.note(checked, || Remedy::Shard(index, shard))?.unwrap_or(0);
            self.job.progress("shards", done, total);
        }
        Ok(())
    }

    fn clear_stale(&self) -> Result<usize> {
        let own = [self.folder.path.clone(), self.folder.solution_path(), solve::scratch_path(self.folder)];
        let catalogs = self.catalogs.iter().flat_map(|catalog| [catalog.path(), catalog.requests_path()]);
        own.into_iter().chain(catalogs).map(|folder| atomic::clear_stale(&folder)).sum()
    }

    fn repair(&self) -> Result<()> {
        let (folder, job) = (self.folder, self.job);
        let parts: Vec<Part> = self
            .remedies
            .iter()
            .filter_map(|remedy| if let Remedy::Part(part) = remedy { Some(*part) } else { None })
            .collect();
        if self.remedies.iter().any(|remedy| matches!(remedy, Remedy::Solution)) {
            solve::rebuild(folder, self.former_precision()?, None, job)?;
        } else if !parts.is_empty()
            && let Some(solution) = &Solution::open(folder)?
        {
            solve::rebuild(folder, solution.scale().precision, Some(Repair { solution, parts: &parts }), job)?;
        }
        let solution = Solution::open(folder).ok().flatten();
        for (index, catalog) in self.catalogs.iter().enumerate() {
            let mut by_effort = std::collections::BTreeMap::<u64, Vec<Shard>>::new();
            for remedy in &self.remedies {
                match remedy {
                    Remedy::Request(of, request) if *of == index => {
                        catalog.write_request(request, catalog.kind().depth.map(|_| catalog.effort_seen(request)))?
                    }
                    Remedy::Shard(of, shard) if *of == index => by_effort
                        .entry(catalog.effort_for(shard).unwrap_or(DEFAULT_EFFORT))
                        .or_default()
                        .push(shard.clone()),
                    _ => {}
                }
            }
            for (effort, shards) in by_effort {
                catalog::rebuild(catalog, solution.as_ref(), &shards, effort, job)?;
            }
        }
        Ok(())
    }

    /// The precision of a solution whose summary may be gone.
    fn former_precision(&self) -> Result<Precision> {
        let path = self.folder.solution_path();
        let part = |name: &String| {
            Table::open(&path.join(name), TableKind::Layers, self.folder.fingerprint).ok()?.description::<Part>().ok()
        };
        let of_parts = atomic::list(&path)?.iter().find_map(part).map(|part| part.scale.precision);
        let of_catalogs =
            self.catalogs.iter().map(Catalog::kind).find(|kind| kind.depth.is_none()).map(|kind| kind.precision);
        Ok(of_parts.or(of_catalogs).unwrap_or_default())
    }
}

/// A well-mixed number that depends only on its arguments.
fn random(seed: u64, draw: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(&draw.to_le_bytes(), seed)
}
