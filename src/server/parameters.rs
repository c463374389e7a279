//! A request's parameters, as axum takes them and as aide describes them.

use super::refusal::Refusal;
use crate::api::{advice, parameters};
use aide::{
    OperationInput,
    generate::GenContext,
    openapi::Operation,
    operation::{ParamLocation, add_parameters, parameters_from_schema},
};
use axum::{extract::FromRequestParts, http::request::Parts};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

pub struct Parameters<P>(pub P);

impl<P: DeserializeOwned + JsonSchema, S: Sync> FromRequestParts<S> for Parameters<P> {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Refusal> {
        let route = request.uri.path().trim_start_matches("/api/");
        let read = parameters::read(route, request.uri.query().unwrap_or_default());
        read.map(Self).map_err(|error| Refusal::of(&error, advice::advise))
    }
}

impl<P: JsonSchema> OperationInput for Parameters<P> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        let parameters = parameters_from_schema(context, parameters::schema_of::<P>(), ParamLocation::Query);
        add_parameters(context, operation, parameters);
    }
}
