//! The two ways to reach the tools: standard input and output, and HTTP.

use std::io;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::response::Response;
use axum::routing::post;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService, stdio};
use trawline_engine::Engine;

use super::Tools;
use crate::http::{Access, App, Routes};

/// Room for the longest post that `recommend` reads.
const MAX_REQUEST_BYTES: usize = 1 << 20;

/// Answers on standard output until standard input ends.
pub fn serve_stdio(engine: Engine) -> io::Result<()> {
    trawline_runtime::block_on(async {
        match Tools::Alone(Arc::new(engine)).serve(stdio()).await {
            Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    })
}

pub fn routes() -> Routes {
    Routes::default().public_route("/mcp", post(answer))
}

/// Each request stands alone, so any of several servers can answer it.
async fn answer(State(app): State<Arc<App>>, access: Access, request: Request) -> Response {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_REQUEST_BYTES)
        // The middleware has checked Host and Origin.
        .disable_allowed_hosts();
    let tools = move || Ok(Tools::InServer(Arc::clone(&app), access.clone()));
    let service =
        StreamableHttpService::new(tools, Arc::new(NeverSessionManager::default()), config);
    service.handle(request).await.map(Body::new)
}
