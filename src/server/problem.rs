//! Error replies. Every one is a status and `{"error": "…"}`, with any advice in the API's own terms.

use crate::error::{Adviser, Error, ErrorKind};
use aide::OperationOutput;
use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct Problem {
    error: String,
}

pub struct Refusal {
    status: StatusCode,
    problem: Problem,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, problem: Problem { error: message.into() } }
    }

    pub fn of(error: &Error, adviser: Adviser) -> Self {
        let status = match error.kind() {
            ErrorKind::Invalid => StatusCode::BAD_REQUEST,
            ErrorKind::NotCovered => StatusCode::NOT_FOUND,
            ErrorKind::DoesNotFit => StatusCode::UNPROCESSABLE_ENTITY,
            ErrorKind::Stopped => StatusCode::TOO_MANY_REQUESTS,
            ErrorKind::Io | ErrorKind::Damaged | ErrorKind::Unsupported => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, error.explain(adviser))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, Json(self.problem)).into_response()
    }
}

impl OperationOutput for Refusal {
    type Inner = Problem;
}
