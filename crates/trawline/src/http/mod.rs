//! The HTTP server and the JSON API. The `web` and `mcp` modules add their routes to it.
//!
//! | Question | Where |
//! |---|---|
//! | How is a route added, and for whom? | [`Routes`] |
//! | Who is asking, and which sites may they see? | `auth`, [`Access`] |
//! | What happens to every request? | `middleware` |
//! | How much may one client use? | `limits`, `socket` |
//! | Where does slow work run, and how is the data changed? | [`App::blocking`], [`App::costly`], [`App::jobs`] |
//! | How is a request read, and a failure reported? | [`query`], [`params`], [`problem`] |

mod access;
mod api;
mod app;
mod auth;
mod limits;
mod middleware;
mod openapi;
pub mod params;
pub mod priority;
pub mod problem;
pub mod query;
mod routes;
mod server;
mod sign_in;
mod socket;
mod stream;
mod telemetry;

use std::sync::Arc;

use axum::Router;
use axum::http::{StatusCode, Uri};

pub use access::{Access, Role};
pub use app::App;
pub use auth::{Policy, Token};
pub use middleware::ErrorPage;
use middleware::Middleware;
use problem::Problem;
pub use routes::Routes;
pub use server::Server;
pub use telemetry::RequestLog;
use telemetry::Telemetry;

/// The API's routes and `others`, all behind the middleware.
fn router(
    app: Arc<App>,
    others: Routes,
    error_page: ErrorPage,
    telemetry: Arc<Telemetry>,
) -> serde_json::Result<Router> {
    let routes = api::routes().merge(sign_in::routes()).merge(others);
    let Routes { router, levels } =
        routes.merge(Arc::clone(&telemetry).routes()).with_description(&app.policy)?;
    let state = Arc::new(Middleware::new(Arc::clone(&app), levels, error_page, telemetry));
    let layer = axum::middleware::from_fn_with_state(state, middleware::handle);
    Ok(Router::from(router).fallback(not_found).layer(layer).with_state(app))
}

async fn not_found(uri: Uri) -> Problem {
    if uri.path().starts_with("/api/") {
        let detail = "the API has no such endpoint; /api/openapi.json lists them";
        return Problem::new(StatusCode::NOT_FOUND, detail);
    }
    Problem::no_such_page()
}
