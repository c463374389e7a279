//! The network behind a catalog of estimates. The database keeps a copy, so it answers, verifies and is repaired alone.

use super::Catalog;
use crate::container::atomic::AtomicFile;
use crate::error::{Advice, AtPath, Error, ErrorKind, Result};
use crate::ntuple::{Fingerprint, Network};
use std::{io::Write, path::PathBuf};

fn file_name(fingerprint: Fingerprint) -> String {
    format!("network-{fingerprint}.tbn")
}

impl Catalog {
    /// `None` unless the catalog holds estimates.
    pub fn leaves_path(&self) -> Option<PathBuf> {
        Some(self.folder.path().join(file_name(self.kind().leaves?)))
    }

    /// It is read when first needed. `None` unless the catalog holds estimates.
    pub fn leaves(&self) -> Result<Option<&Network>> {
        let Some(path) = self.leaves_path() else { return Ok(None) };
        if let Some(network) = self.network.get() {
            return Ok(Some(network));
        }
        let read = || {
            if !self.folder.has(&path)? {
                return Err(Error::damaged(&path, "the file is missing"));
            }
            let network = Network::read(self.folder.source(&path).at(&path)?, &path)?;
            if Some(network.fingerprint()) != self.kind().leaves || !network.fits(self.folder.game()) {
                return Err(Error::damaged(&path, "it is another network"));
            }
            Ok(network)
        };
        match read() {
            Ok(network) => Ok(Some(self.network.get_or_init(|| network))),
            Err(error) if error.kind() == ErrorKind::Damaged => Err(error.advise(Advice::RestoreNetwork)),
            Err(error) => Err(error),
        }
    }

    /// Writes the database's copy, unless a sound one is there.
    pub fn keep_leaves(&self, network: &Network) -> Result<()> {
        match self.leaves() {
            Err(error) if error.kind() == ErrorKind::Damaged => {}
            other => return other.map(drop),
        }
        let mut file = AtomicFile::create_in(self.folder.path())?;
        file.write_all(network.file_bytes()).at(self.folder.path())?;
        file.commit(file_name(network.fingerprint()))
    }
}
