//! The route that searches a database. It takes a deep search's turn, and so one core.

use super::{app::App, parameters::Place, queues::IsOver};
use crate::query::find::{Count, CountKey, Filter, FindOptions, Finder, ListedBoard, Measure, Pick, Preference};
use crate::sys::control::{Control, Event, lock};
use crate::sys::error::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::sync::{Arc, Mutex};

const DEFAULT_ROWS: u64 = 100;
const MAX_ROWS: u64 = 1000;

#[derive(Deserialize, JsonSchema)]
pub struct Find {
    /// Only this many boards of the greatest value, or of the greatest measure `by`.
    top: Option<u64>,
    /// Only this many boards of the least.
    bottom: Option<u64>,
    /// What `top` and `bottom` go by.
    by: Option<Measure>,
    /// Only this many of the first boards: 100 by default. None of the three may pass 1,000.
    limit: Option<u64>,
    /// Counts the boards, and lists none.
    count_by: Option<CountKey>,
    /// `true` takes one board of each symmetry class.
    #[serde(default)]
    classes: bool,
    /// `true` adds the chance that best play visits each board.
    #[serde(default)]
    visits: bool,
    /// Only the boards where the solution in this database plays another move.
    differs_from: Option<String>,
    #[serde(flatten)]
    filter: Filter,
    #[serde(flatten)]
    place: Place,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct FoundBoards {
    rows: Vec<ListedBoard>,
    counts: Vec<Count>,
    /// Such as that the catalog lacks some of the boards.
    notes: Vec<String>,
}

impl Find {
    fn pick(&self) -> Result<Pick> {
        let Self { top, bottom, limit, by, .. } = *self;
        let is_unlimited = top.or(bottom).or(limit).is_none();
        ensure!(is_unlimited || self.count_by.is_none(), "count_by takes no top, bottom or limit");
        let pick = Pick::of(top, bottom, if is_unlimited { Some(DEFAULT_ROWS) } else { limit }, by)?;
        ensure!(pick.count() <= MAX_ROWS, "a reply holds at most {MAX_ROWS} boards; `tb2048 find` lists any number");
        Ok(pick)
    }
}

pub async fn find(app: Arc<App>, asked: Find) -> Result<FoundBoards> {
    let index = app.required_index(&asked.place)?;
    let pick = asked.pick()?;
    let shared = app.clone();
    let search = move |is_over: IsOver| {
        let notes = Arc::<Mutex<Vec<String>>>::default();
        let options = FindOptions {
            preference: Preference::Catalog,
            pick,
            by_classes: asked.classes,
            with_visits: asked.visits,
            differs_from: shared.index_of(&asked.differs_from)?.map(|other| &shared.shelf.databases[other]),
        };
        let mut findings = noting(&shared.one_core, notes.clone()).run(|job| {
            let mut finder = Finder::new(&shared.shelf.databases[index], &asked.filter, options, job)?;
            finder.is_over = is_over;
            if let Some(key) = asked.count_by {
                return Ok(FoundBoards { counts: finder.count_by(key)?, ..FoundBoards::default() });
            }
            let mut findings = FoundBoards::default();
            finder.list(&mut |rows| {
                findings.rows.extend(rows.iter().map(|row| finder.listed(row)));
                Ok(())
            })?;
            Ok(findings)
        })?;
        findings.notes = std::mem::take(&mut lock(&notes));
        Ok(findings)
    };
    app.queues.search(search).await
}

/// The same control, whose notes are kept.
fn noting(control: &Control, notes: Arc<Mutex<Vec<String>>>) -> Control {
    let others = control.observer.clone();
    let observer = Arc::new(move |event: Event| match (event, &others) {
        (Event::Note(text), _) => lock(&notes).push(text),
        (event, Some(observer)) => observer(event),
        (_, None) => {}
    });
    Control { observer: Some(observer), ..control.clone() }
}
