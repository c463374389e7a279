//! Work that goes through a whole solution: its statistics, or the grade of another table's policy in its game.

use super::{app::App, parameters::Place};
use crate::query::analysis::{self, Grade, GradeOptions};
use crate::query::database::{BorrowedPolicy, ValueKind};
use crate::sys::control::Control;
use crate::sys::error::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
#[cfg(feature = "cli")]
use {
    crate::query::analysis::{Analysis, charts},
    crate::query::database::Database,
    crate::sys::control::Job,
};

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Analysed {
    /// False until the analysis is done.
    pub(super) ready: bool,
    /// The share that is done, while it runs or waits to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) progress: Option<f64>,
    #[cfg(feature = "cli")]
    #[serde(flatten)]
    analysis: Option<Analysis>,
    #[cfg(feature = "cli")]
    charts: Vec<charts::Chart>,
    /// With `policy`, this stands in place of the statistics.
    #[serde(skip_serializing_if = "Option::is_none")]
    grade: Option<PolicyGrade>,
}

#[derive(Clone, Serialize, JsonSchema)]
struct PolicyGrade {
    #[serde(flatten)]
    grade: Grade,
    value_kind: ValueKind,
}

#[cfg(feature = "cli")]
impl Analysed {
    pub fn of(database: &Database, job: &Job) -> Result<Self> {
        let analysis = analysis::analyze(database, job)?;
        Ok(Self { ready: true, charts: charts::of_analysis(&analysis), analysis: Some(analysis), ..Self::default() })
    }

    pub(super) fn at(progress: f64) -> Self {
        Self { progress: Some(progress), ..Self::default() }
    }
}

/// What is analysed, by places on the shelf.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Subject {
    database: usize,
    policy: Option<usize>,
}

impl Subject {
    pub(super) fn analyse(self, app: &App, control: Control) -> Result<Analysed> {
        let database = &app.shelf.databases[self.database];
        let Some(policy) = self.policy else {
            #[cfg(feature = "cli")]
            return control.run(|job| Analysed::of(database, job));
            #[cfg(not(feature = "cli"))]
            return Err(crate::sys::error::Error::not_covered("this table came without its charts"));
        };
        let player = BorrowedPolicy::new(&app.shelf.databases[policy], database.game())?;
        let grade = analysis::grade(database, &player, &GradeOptions { control, ..GradeOptions::default() })?;
        let value_kind = ValueKind::of(database.finished_table()?.scale());
        Ok(Analysed { ready: true, grade: Some(PolicyGrade { grade, value_kind }), ..Analysed::default() })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Analysing {
    /// The name of another database, whose best moves are graded in this one's game.
    policy: Option<String>,
    /// `true` only looks, and does not begin the analysis.
    #[serde(default)]
    peek: bool,
    #[serde(flatten)]
    place: Place,
}

impl Analysing {
    fn subject(&self, app: &App) -> Result<Subject> {
        let database = app.required_index(&self.place)?;
        app.shelf.databases[database].finished_table()?;
        Ok(Subject { database, policy: app.index_of(&self.policy)? })
    }
}

#[cfg(feature = "cli")]
pub async fn analysis(app: Arc<App>, asked: Analysing) -> Result<Analysed> {
    super::background::so_far(&app, asked.subject(&app)?, asked.peek)
}

/// An analysis that is done stays.
#[cfg(feature = "cli")]
pub async fn cancel(app: Arc<App>, asked: Analysing, _: super::Upload) -> Result<Analysed> {
    Ok(super::background::cancel(&app, asked.subject(&app)?))
}

/// A browser's worker has nothing else to do meanwhile.
#[cfg(not(feature = "cli"))]
pub async fn analysis(app: Arc<App>, asked: Analysing) -> Result<Analysed> {
    let subject = asked.subject(&app)?;
    if asked.peek && subject.policy.is_some() {
        return Ok(Analysed::default());
    }
    subject.analyse(&app, app.one_core.clone())
}
