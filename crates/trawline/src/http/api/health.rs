//! The health check, which reads no store or index and so answers at once.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::Serialize;
use trawline_engine::SearchStatus;
use utoipa::ToSchema;

use super::Reply;
use crate::http::problem::Problem;
use crate::http::{Access, App};

#[derive(Serialize, ToSchema)]
pub(super) struct Health {
    /// Always `ok`.
    status: &'static str,
    /// Whether searches are answered. It is false while nothing is stored.
    searchable: bool,
}

/// Whether search works
///
/// The status is 503 until the sources named at the start are first published, while the index is
/// rebuilt, and while the store or the index is down.
#[utoipa::path(
    get, path = "/api/health",
    responses((status = OK, description = "It does, or nothing is stored yet", body = Health))
)]
pub(super) async fn health(State(app): State<Arc<App>>, access: Access) -> Reply<Health> {
    match app.engine.search_status() {
        SearchStatus::Rebuilding => Err(Problem::rebuilding()),
        // The cause may name paths and hosts.
        SearchStatus::Failed(cause) if access.is_operator() => {
            Err(Problem::try_again(&format!("search is down: {cause}")))
        }
        SearchStatus::Failed(_) => {
            Err(Problem::try_again("search is down; the server's log has the cause"))
        }
        _ if !app.is_ready() => {
            Err(Problem::try_again("the first crawl is still running; try again shortly"))
        }
        status => Ok(Json(Health { status: "ok", searchable: status == SearchStatus::Ready })),
    }
}
