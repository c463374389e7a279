//! A round's layers on disk, in the files of a finished table. So memory holds only a few layers at a time, and the
//! best draft becomes the table by being moved.

use crate::engine::focus::model::{Entries, LayerRecord};
use crate::engine::focus::table::{Coding, FocusPartDescription, append_layer, read_layer};
use crate::engine::run::session::Session;
use crate::storage::container::{Container, Writer};
use crate::storage::{FileKind, Part, Scale, Thinning};
use crate::sys::error::Result;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// A file is ended once it has this many afterstates.
const PART_AFTERSTATES: u64 = 1 << 22;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Draft {
    /// That of its folder, in the scratch folder.
    pub name: String,
    /// These two are in ascending order.
    pub layers: Vec<LayerRecord>,
    pub parts: Vec<Part>,
}

impl Draft {
    pub fn folder(&self, session: &Session) -> PathBuf {
        session.scratch.path().join(&self.name)
    }

    pub fn paths(&self, session: &Session) -> Vec<PathBuf> {
        self.parts.iter().map(|part| self.folder(session).join(part.file_name())).collect()
    }

    pub fn afterstates(&self) -> u64 {
        self.layers.iter().map(|layer| layer.afterstates).sum()
    }

    pub fn reader<'a>(&'a self, session: &'a Session) -> DraftReader<'a> {
        DraftReader { draft: self, session, open: None }
    }
}

pub struct DraftReader<'a> {
    draft: &'a Draft,
    session: &'a Session<'a>,
    open: Option<(Part, Container)>,
}

impl DraftReader<'_> {
    /// A layer that the draft lacks is empty.
    pub fn read(&mut self, sum: u32) -> Result<Entries> {
        let Draft { layers, parts, .. } = self.draft;
        let Ok(layer) = layers.binary_search_by_key(&sum, |layer| layer.sum) else { return Ok(Entries::default()) };
        let part = parts[parts.partition_point(|part| part.last_sum < sum)];
        let file = match self.open.take() {
            Some((open, file)) if open == part => file,
            _ => FileKind::FocusLayers
                .open(&self.session.folder, &self.draft.folder(self.session).join(part.file_name()))?,
        };
        let entries = read_layer(&file, sum, layers[layer].afterstates)?;
        self.open = Some((part, file));
        Ok(entries)
    }
}

/// What every file of one draft has in common.
#[derive(Clone, Copy)]
pub struct DraftForm {
    pub scale: Scale,
    pub thinning: Thinning,
    pub rounds: u32,
    pub coding: Coding,
}

/// Takes layers in ascending order, or in descending.
pub struct DraftWriter<'a> {
    draft: Draft,
    session: &'a Session<'a>,
    form: DraftForm,
    /// The file in hand, with its layers and their afterstates so far.
    open: Option<(Writer, Part, u64)>,
}

impl<'a> DraftWriter<'a> {
    pub fn new(name: String, form: DraftForm, session: &'a Session) -> Self {
        Self { draft: Draft { name, ..Draft::default() }, session, form, open: None }
    }

    pub fn append(&mut self, record: LayerRecord, layer: &Entries) -> Result<()> {
        let sum = record.sum;
        let (mut writer, mut part, filled) = match self.open.take() {
            Some(open) => open,
            None => {
                let writer = FileKind::FocusLayers.create(&self.session.folder, &self.draft.folder(self.session))?;
                (writer, Part::new(sum, sum, self.form.scale), 0)
            }
        };
        append_layer(&mut writer, sum, layer, self.form.coding)?;
        part.first_sum = part.first_sum.min(sum);
        part.last_sum = part.last_sum.max(sum);
        self.draft.layers.push(record);
        self.open = Some((writer, part, filled + record.afterstates));
        if filled + record.afterstates >= PART_AFTERSTATES { self.end_part() } else { Ok(()) }
    }

    /// Most drafts are gone before the next checkpoint, which syncs those that are not.
    fn end_part(&mut self) -> Result<()> {
        let Some((writer, part, _)) = self.open.take() else { return Ok(()) };
        let DraftForm { thinning, rounds, .. } = self.form;
        self.session.check_lock()?;
        writer.finish(&FocusPartDescription { part, thinning, rounds })?.commit_without_sync(part.file_name())?;
        self.draft.parts.push(part);
        Ok(())
    }

    pub fn finish(mut self) -> Result<Draft> {
        self.end_part()?;
        self.draft.layers.sort_by_key(|layer| layer.sum);
        self.draft.parts.sort_by_key(|part| part.first_sum);
        Ok(self.draft)
    }
}
