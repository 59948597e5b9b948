//! The HTTP server.
//!
//! | Question | Where |
//! |---|---|
//! | How is a route added, and for whom? | [`Routes`], named in [`routes()`] or in `api` |
//! | Who is asking, and which sites may they see? | [`Access`], as `auth` finds |
//! | Where does slow work run, and how is the data changed? | [`App::blocking`], [`App::costly`], [`App::jobs`] |
//! | How is a request read, and a failure told? | [`query`], [`params`], [`problem`] |
//! | How does a browser sign in? | `auth::session` |

mod access;
mod api;
mod app;
mod auth;
mod concurrency;
mod openapi;
pub mod params;
pub mod priority;
pub mod problem;
pub mod query;
mod routes;
mod server;
mod stream;
mod telemetry;

use std::sync::Arc;

use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Router, middleware};

pub use access::Access;
pub use app::App;
use auth::Middleware;
pub use auth::{Policy, Token};
use problem::Problem;
pub use routes::Routes;
pub use server::Server;
pub use telemetry::RequestLog;
use telemetry::Telemetry;

fn routes() -> Routes {
    api::routes()
        .merge(crate::web::routes())
        .merge(crate::mcp::routes())
        .merge(auth::session::routes())
}

/// Every route, behind the gate.
fn router(app: Arc<App>, telemetry: Arc<Telemetry>) -> serde_json::Result<Router> {
    let Routes { router, audiences } =
        routes().merge(Arc::clone(&telemetry).routes()).with_description(app.policy.has_token())?;
    let auth = Arc::new(Middleware::new(Arc::clone(&app), audiences, telemetry));
    let auth = middleware::from_fn_with_state(auth, auth::pass);
    Ok(Router::from(router).fallback(not_found).layer(auth).with_state(app))
}

async fn not_found(uri: Uri) -> Response {
    if uri.path().starts_with("/api/") {
        let detail = "the API has no such endpoint; /api/openapi.json lists them";
        return Problem::new(StatusCode::NOT_FOUND, detail).into_response();
    }
    crate::web::not_found()
}
