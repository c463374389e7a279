//! The options that a solution's bytes depend on. They are recorded when a solve begins, so that it is resumed,
//! advised and repaired with the same ones.

use super::{Scratch, scratch::Stamped, session::Session};
use crate::error::{Advice, Result, Task, ensure};
use crate::store::{Folder, Precision, scale_of_any_part};
use serde::{Deserialize, Serialize};

const FILE_NAME: &str = "method.tbl";

/// How a solve was asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Method {
    pub precision: Precision,
    /// Whether a repair, and not the user, began it.
    pub is_rebuilding: bool,
}

impl Method {
    /// That of the folder's unfinished solve.
    pub fn recorded(folder: &Folder) -> Result<Option<Self>> {
        Ok(Scratch::of(folder).find(FILE_NAME, "")?.map(|saved| saved.state))
    }

    /// That of the work in a folder whose summary is missing or damaged, as far as anything there shows it.
    pub fn surviving(folder: &Folder) -> Result<Option<Self>> {
        let of_parts = scale_of_any_part(folder)?.map(|scale| Self { precision: scale.precision, ..Self::default() });
        Ok(Self::recorded(folder)?.or(of_parts))
    }

    pub(super) fn record(self, session: &Session) -> Result<()> {
        if Self::recorded(session.folder)? == Some(self) {
            return Ok(());
        }
        session.commit(session.scratch.create()?, FILE_NAME, &Stamped::new("", self))
    }

    pub(super) fn is_record(name: &str) -> bool {
        name == FILE_NAME
    }

    /// The solve of a folder's game by this method.
    pub fn task(self, folder: &Folder) -> Task {
        let task = folder.task("solve");
        if self.precision == Precision::default() { task } else { task.with("precision", self.precision) }
    }
}

/// Fails if the options ask for another precision than the folder's.
pub fn check_precision(folder: &Folder, found: Precision, wanted: Option<Precision>) -> Result<()> {
    let wanted = wanted.unwrap_or(found);
    let path = folder.path().display();
    ensure!(
        found == wanted,
        advice = Advice::OtherFolder,
        "{path} holds a solution with other options: precision is {found} there and {wanted} here"
    );
    Ok(())
}
