//! Opens a database's solution as the kind of table that it is.

use crate::engine::bitmap::table::BitmapTable;
use crate::engine::focus::table::FocusTable;
use crate::engine::lanes::table::{LaneForm, LaneTable};
use crate::storage::{FileKind, Folder, Table};
use crate::sys::error::Result;

/// `None` if the database has no finished solution.
pub fn open_table(folder: &Folder) -> Result<Option<Box<dyn Table>>> {
    let path = folder.summary_path();
    if !folder.has(&path)? {
        return Ok(None);
    }
    let kinds = [
        FileKind::Summary,
        FileKind::CompactSummary,
        FileKind::LaneSummary,
        FileKind::BundledSummary,
        FileKind::PlayedSummary,
        FileKind::FocusSummary,
    ];
    Ok(Some(match FileKind::open_one_of(&kinds, folder, &path)? {
        (FileKind::LaneSummary, summary) => Box::new(LaneTable::open(folder, summary, LaneForm::PLAIN)?.with_reach()?),
        (FileKind::BundledSummary, summary) => {
            Box::new(LaneTable::open(folder, summary, LaneForm::BUNDLED)?.with_reach()?)
        }
        (FileKind::FocusSummary, summary) => Box::new(FocusTable::open(folder, &summary)?),
        (FileKind::PlayedSummary, summary) => Box::new(BitmapTable::open_played(folder, &summary)?),
        (FileKind::Summary, summary) => Box::new(BitmapTable::open(folder, &summary, FileKind::Layers)?),
        (_, summary) => Box::new(BitmapTable::open(folder, &summary, FileKind::CompactLayers)?),
    }))
}
