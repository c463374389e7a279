//! What stands before every route: the Host check, the security headers, and errors as JSON.

use crate::error::{Error, ErrorKind};
use axum::{
    Json,
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use schemars::JsonSchema;
use serde::Serialize;
use std::{net::IpAddr, sync::Arc};

#[derive(Serialize, JsonSchema)]
pub struct Problem {
    error: String,
}

pub fn problem(status: StatusCode, error: impl Into<String>) -> Response {
    (status, Json(Problem { error: error.into() })).into_response()
}

pub fn response_of(error: &Error) -> Response {
    let status = match error.kind() {
        ErrorKind::Invalid => StatusCode::BAD_REQUEST,
        ErrorKind::NotCovered => StatusCode::NOT_FOUND,
        ErrorKind::DoesNotFit => StatusCode::UNPROCESSABLE_ENTITY,
        ErrorKind::Stopped => StatusCode::TOO_MANY_REQUESTS,
        ErrorKind::Io | ErrorKind::Damaged | ErrorKind::Unsupported => StatusCode::INTERNAL_SERVER_ERROR,
    };
    problem(status, error.to_string())
}

/// The names by which the server may be asked for. A page elsewhere cannot read it through a name of its own.
pub struct Hosts {
    pub is_public: bool,
    pub names: Vec<String>,
}

impl Hosts {
    fn allow(&self, request: &Request) -> bool {
        let authority = request.headers().get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        authority.is_some_and(|authority| match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) if address.is_loopback() || self.is_public => true,
            _ => self
                .names
                .iter()
                .map(String::as_str)
                .chain(["localhost"])
                .any(|name| name.eq_ignore_ascii_case(authority.host())),
        })
    }
}

pub async fn guard(State(hosts): State<Arc<Hosts>>, request: Request, next: Next) -> Response {
    if !hosts.allow(&request) {
        return problem(
            StatusCode::FORBIDDEN,
            "this Host is not allowed; start the server with --allow-host to add a name",
        );
    }
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    headers.insert(
        header::CONTENT_SECURITY_POLICY,
        HeaderValue::from_static("default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"),
    );
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
