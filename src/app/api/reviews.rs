//! Routes that review games.

use super::{
    Upload,
    advice::advise_on_upload,
    app::App,
    parameters::{Nothing, Place},
    queues::IsOver,
};
use crate::query::analysis::review::{Lapse, Recurring, Review, Reviewer};
use crate::query::database::Question;
use crate::rules::notation::BoardReader;
use crate::sys::error::{Result, invalid};
use schemars::JsonSchema;
use serde::Deserialize;
use std::sync::Arc;

#[derive(Deserialize, JsonSchema)]
pub struct Reviewing {
    /// The share of the best move's value above which a loss is notable, such as `0.001` or `0.1%`.
    tolerance: Option<String>,
    /// `true` reads separated numbers as exponents.
    #[serde(default)]
    exponents: bool,
    #[serde(flatten)]
    place: Place,
}

pub async fn review(
    app: Arc<App>,
    Reviewing { tolerance, exponents, place }: Reviewing,
    upload: Upload,
) -> Result<Review> {
    let tolerance = tolerance.as_deref().map(str::parse).transpose()?.unwrap_or_default();
    let shared = app.clone();
    let review = move |is_over: IsOver| {
        let databases = shared.databases(&place)?;
        let reader = BoardReader { size: shared.size(&place)?, exponents, ..BoardReader::default() };
        let estimator = shared.estimator.as_ref();
        let replay = databases.read_replay(upload.bytes(), "the replay", reader, estimator)?;
        let question = Question { is_over, ..Question::POSITION };
        shared.one_core.run(|job| {
            let progress = &|done, total| job.progress("moves", done, total);
            databases.review(&replay, &Reviewer { question, estimator, tolerance, adviser: advise_on_upload, progress })
        })
    };
    app.queues.search_if_needed(&app.queues.surveys, review).await
}

pub async fn recurring(app: Arc<App>, _: Nothing, upload: Upload) -> Result<Recurring> {
    let gather = move || {
        let lapses: Vec<Lapse> = serde_json::from_slice(upload.bytes())
            .map_err(|error| invalid!("the body is no JSON array of mistakes: {error}"))?;
        Ok(Recurring::among(&lapses))
    };
    app.queues.surveys.run(gather).await
}
