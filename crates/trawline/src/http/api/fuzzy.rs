//! The endpoint of the command `fuzzy`.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use trawline_engine::{DEFAULT_RULES, RuleSummary, Rules};
use utoipa::{IntoParams, ToSchema};

use super::{Body, Reply};
use crate::http::App;
use crate::http::problem::Problem;
use crate::http::query::Query;

const MAX_INPUTS: usize = 1000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Counts {
    /// How often a word is in the title
    title: Option<f64>,
    /// How often it is in headings
    heading: Option<f64>,
    /// How often it is in the rest
    body: Option<f64>,
    /// Give the rules that fired
    #[serde(default)]
    explain: bool,
}

/// Evaluate the built-in relevance rules
#[utoipa::path(
    get, path = "/api/fuzzy", params(Counts),
    responses((status = OK, description = "A field for each output variable", body = Object))
)]
pub(super) async fn fuzzy(Query(counts): Query<Counts>) -> Reply<Value> {
    let inputs = [("title", counts.title), ("heading", counts.heading), ("body", counts.body)];
    let inputs = inputs.map(|(name, count)| (name.to_owned(), count.unwrap_or(0.0).to_string()));
    let mut rules = Rules::parse(DEFAULT_RULES, "the built-in rules", None)?;
    Ok(Json(rules.evaluate(&inputs, counts.explain, |result| json!(result))?))
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
struct RulesRequest {
    /// The text of an FCL file, in place of the built-in rules.
    rules: Option<String>,
    /// The function block to evaluate, if there are several.
    block: Option<String>,
    /// For each evaluation, a number for each input variable.
    #[schema(value_type = Vec<Object>, max_items = 1000)]
    inputs: Vec<Map<String, Value>>,
    /// Whether to give the rules that fired.
    explain: bool,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Inferences {
    /// The function blocks of the rules.
    blocks: Vec<RuleSummary>,
    /// For each input, a field for each output variable.
    #[schema(value_type = Vec<Object>)]
    outputs: Vec<Value>,
}

/// Check fuzzy rules, and evaluate them
#[utoipa::path(
    post, path = "/api/fuzzy", request_body = RulesRequest,
    responses((status = OK, description = "The rules are sound", body = Inferences))
)]
pub(super) async fn fuzzy_of_body(State(app): State<Arc<App>>, body: Body) -> Reply<Inferences> {
    app.costly(move |_| {
        let RulesRequest { rules, block, inputs, explain } =
            body.json(r#"{"rules": FCL, "inputs": [{name: number}]}"#)?;
        if inputs.len() > MAX_INPUTS {
            return Err(Problem::bad_request(format!(
                "send at most {MAX_INPUTS} inputs at a time"
            )));
        }
        let mut rules =
            Rules::parse(rules.as_deref().unwrap_or(DEFAULT_RULES), "rules", block.as_deref())?;
        let outputs = inputs.into_iter().map(|row| {
            let row: Vec<_> =
                row.into_iter().map(|(name, value)| (name, value.to_string())).collect();
            rules.evaluate(&row, explain, |result| json!(result))
        });
        let outputs = outputs.collect::<Result<_, _>>()?;
        Ok(Json(Inferences { blocks: rules.summaries(), outputs }))
    })
    .await
}
