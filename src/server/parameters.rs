//! Query parameters: those that routes share, and how any are read.
//!
//! A route's parameters are one struct. Its schema both describes them and decides which names are refused, so the two
//! cannot drift apart. Every field is text, since that is how serde hands over the fields of a flattened struct.

use super::problem::Refusal;
use crate::error::{Result, invalid};
use aide::{
    OperationInput,
    generate::GenContext,
    openapi::Operation,
    operation::{ParamLocation, add_parameters, parameters_from_schema},
};
use axum::{
    extract::{FromRequestParts, Query},
    http::{StatusCode, Uri, request::Parts},
};
use schemars::{JsonSchema, Schema, generate::SchemaSettings};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use std::str::FromStr;

#[derive(Deserialize, JsonSchema)]
pub struct Nothing {}

/// The game that a request is about.
#[derive(Deserialize, JsonSchema)]
pub struct Place {
    /// The name of a database. Without it, the plain game, or for a query every database.
    pub database: Option<String>,
    /// ROWSxCOLUMNS, where neither the board nor the database shows it.
    pub size: Option<String>,
}

/// A board, and the game that it is in.
#[derive(Deserialize, JsonSchema)]
pub struct Asked {
    /// A board in any notation, or an ID.
    pub board: String,
    /// `true` reads separated numbers as exponents.
    pub exponents: Option<String>,
    /// How to read `0x…`: `hex` or `bitboard`.
    pub notation: Option<String>,
    #[serde(flatten)]
    pub place: Place,
}

pub fn parse<T: FromStr>(name: &str, text: &str) -> Result<T> {
    text.parse().map_err(|_| invalid!("the parameter {name} cannot be `{text}`"))
}

/// False if it is left out.
pub fn flag(name: &str, text: &Option<String>) -> Result<bool> {
    text.as_deref().map_or(Ok(false), |text| parse(name, text))
}

/// Extracts the query as a `P`, and refuses any parameter that `P` lacks.
pub struct Parameters<P>(pub P);

fn schema_of<P: JsonSchema>() -> Schema {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<P>()
}

fn read_query<T: DeserializeOwned>(uri: &Uri) -> Result<T, Refusal> {
    match Query::try_from_uri(uri) {
        Ok(Query(query)) => Ok(query),
        Err(rejection) => {
            let text = rejection.body_text();
            let cause = text.split_once(": ").map_or(text.as_str(), |(_, cause)| cause);
            let cause = cause.replace("field", "parameter").replace("variant", "choice");
            Err(Refusal::new(StatusCode::BAD_REQUEST, format!("the request is not right: {cause}")))
        }
    }
}

/// serde's `deny_unknown_fields` does not work with flattened structs.
fn check_names(uri: &Uri, schema: &Schema) -> Result<(), Refusal> {
    let properties = schema.get("properties").and_then(Value::as_object);
    let known: Vec<&String> = properties.iter().flat_map(|properties| properties.keys()).collect();
    for (name, _) in read_query::<Vec<(String, String)>>(uri)? {
        if !known.contains(&&name) {
            let route = uri.path().trim_start_matches("/api/");
            let problem = format!("{route} has no parameter {name:?}; it takes {known:?}");
            return Err(Refusal::new(StatusCode::BAD_REQUEST, problem));
        }
    }
    Ok(())
}

impl<P: DeserializeOwned + JsonSchema, S: Sync> FromRequestParts<S> for Parameters<P> {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Refusal> {
        check_names(&request.uri, &schema_of::<P>())?;
        read_query(&request.uri).map(Self)
    }
}

impl<P: JsonSchema> OperationInput for Parameters<P> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        let parameters = parameters_from_schema(context, schema_of::<P>(), ParamLocation::Query);
        add_parameters(context, operation, parameters);
    }
}
