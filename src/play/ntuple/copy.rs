//! A database's copy of a network that it was made with. With that, it answers, verifies and is repaired alone.

use super::Network;
use crate::storage::Folder;
use crate::storage::container::{Fingerprint, output};
use crate::sys::error::{AtPath, Error, ErrorKind, Result};
use std::path::Path;

impl Network {
    pub(crate) fn read_copy(folder: &Folder, wanted: Fingerprint) -> Result<Self> {
        let path = &folder.network_path(wanted);
        if !folder.has(path)? {
            return Err(Error::damaged(path, "the file is missing"));
        }
        let network = Self::read(folder.source(path).at(path)?, path)?;
        if network.fingerprint() != wanted || network.check_knows_board(folder.game()).is_err() {
            return Err(Error::damaged(path, "it is another network"));
        }
        Ok(network)
    }

    pub(crate) fn write_to(&self, path: &Path) -> Result<()> {
        output::write_with(path, |sink| self.file().copy(|bytes| sink.write_all(bytes).at(path)))
    }

    /// Writes the copy, unless a sound one is there.
    pub(crate) fn keep_copy(&self, folder: &Folder) -> Result<()> {
        let fingerprint = self.fingerprint();
        match Self::read_copy(folder, fingerprint) {
            Err(error) if error.kind() == ErrorKind::Damaged => {
                self.write_to(&folder.network_path(fingerprint))?;
                // Its own file may have been overwritten since it was opened.
                Self::read_copy(folder, fingerprint).map(drop)
            }
            read => read.map(drop),
        }
    }
}
