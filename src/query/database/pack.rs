//! Which of a database's files go into a pack: all that a reader uses, and no scratch or foreign file.

use super::{Database, uncovered};
use crate::engine::catalog::table::needs_solution;
use crate::storage::Pack;
use crate::sys::control::Job;
use crate::sys::error::Result;
use std::path::PathBuf;

impl Database {
    /// Writes the database as one file, and returns its size.
    #[cfg(feature = "cli")]
    pub(crate) fn pack(&self, target: &std::path::Path, job: &Job) -> Result<u64> {
        use crate::storage::container::output;
        use crate::sys::error::{AtPath, ensure};
        let files = self.files()?;
        let own = std::fs::canonicalize(self.path()).ok();
        let replaced = std::fs::canonicalize(target).ok().filter(|replaced| !Pack::is_at(replaced));
        let is_own = replaced.zip(own).is_some_and(|(replaced, own)| replaced.starts_with(own));
        ensure!(!is_own, "{} is a file of the database itself; name another", target.display());
        output::write_with(target, |sink| {
            Pack::write(&self.folder, &files, job, &mut |bytes| sink.write_all(bytes).at(target))
        })
    }

    /// As `pack`, but hands the bytes to `write`.
    pub(crate) fn pack_into(&self, job: &Job, write: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<u64> {
        Pack::write(&self.folder, &self.files()?, job, write)
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        if self.table().is_none() && needs_solution(&self.folder, self.catalogs()) {
            return Err(uncovered::no_solution(self));
        }
        let mut files = Vec::new();
        if let Some(table) = self.table() {
            files.push(self.folder.summary_path());
            for part in table.parts() {
                // This checks that it belongs to the summary.
                table.file_bytes(part)?;
                files.push(part.path_in(&self.folder));
            }
            files.extend(table.other_files()?.into_iter().map(|(path, _)| path));
        }
        for catalog in self.catalogs() {
            // Several catalogs may share a network.
            let network = catalog.leaves_path().filter(|path| !files.contains(path));
            files.extend(network);
            files.extend(catalog.requests.iter().map(|request| catalog.requests_path().join(request.file_name())));
            files.extend(catalog.built_shards()?.iter().map(|shard| catalog.shard_path(shard)));
        }
        Ok(files)
    }
}
