//! An error as an HTTP reply.

use crate::api::problem::{Problem, status_of};
use crate::error::{Adviser, Error};
use aide::OperationOutput;
use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};

pub struct Refusal {
    status: StatusCode,
    problem: Problem,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, problem: Problem { error: message.into() } }
    }

    pub fn of(error: &Error, adviser: Adviser) -> Self {
        let status = StatusCode::from_u16(status_of(error.kind())).expect("it has three digits");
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
