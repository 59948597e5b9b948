//! The one middleware. It authenticates and authorises each request, applies the client's limits,
//! and adds the security headers to the reply.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, HttpBody};
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::access::{Access, Role};
use super::app::App;
use super::auth::{ClientAddress, header_text};
use super::limits::{ConcurrencyLimit, VisitorLimits};
use super::problem::Problem;
use super::routes::AccessLevel;
use super::sign_in;
use super::telemetry::Telemetry;

const VISITOR_BODY_BYTES: usize = 64 << 10;
/// How many large request bodies from local readers may be buffered, and how many may queue.
const LARGE_BODIES: usize = 16;
const LARGE_BODIES_WAITING: usize = 256;

/// The content security policy of a reply that sets none: a browser runs nothing in it.
const DEFAULT_CSP: &str = "default-src 'none'; frame-ancestors 'none'";

/// Turns a reply that holds a [`Problem`] into a page for a browser, and leaves others as they are.
pub type ErrorPage = fn(Response, Role) -> Response;

pub(super) struct Middleware {
    app: Arc<App>,
    /// The paths are leaked, once, so that metrics and logs copy none.
    levels: HashMap<&'static str, AccessLevel>,
    visitors: VisitorLimits,
    large_bodies: ConcurrencyLimit,
    error_page: ErrorPage,
    telemetry: Arc<Telemetry>,
}

pub(super) async fn handle(
    State(state): State<Arc<Middleware>>,
    mut request: Request,
    next: Next,
) -> Response {
    let began = Instant::now();
    let (route, level) = state.route(&request);
    let Some(&ClientAddress(peer)) = request.extensions().get() else {
        return Problem::internal("a request has no peer").into_response();
    };
    let client = state.app.policy.client(peer, request.headers());
    request.extensions_mut().insert(ClientAddress(client));
    let record = state.telemetry.begin(route, client, &request);

    let role = state.app.policy.authenticate(&state.app.engine, &request, client);
    let is_operator = matches!(role, Ok(Role::Operator));
    if !matches!(role, Ok(Role::Operator | Role::LocalReader)) {
        state.visitors.slow_down_flood(client).await;
    }
    let mut response = state.respond(role, level, client, request, next).await;
    if route.starts_with("/api/") {
        response = Problem::in_place_of(response);
    }
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    // With `no-referrer`, browsers would send our own forms with a null origin.
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    headers.entry(header::CONTENT_SECURITY_POLICY).or_insert(HeaderValue::from_static(DEFAULT_CSP));
    // A shared cache keeps no reply, and a browser keeps none of the operator's, not even for Back.
    let caching = if is_operator { "no-store" } else { "private, no-cache" };
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static(caching));
    state.telemetry.end(record, response.status(), began.elapsed());
    response
}

impl Middleware {
    pub fn new(
        app: Arc<App>,
        levels: HashMap<String, AccessLevel>,
        error_page: ErrorPage,
        telemetry: Arc<Telemetry>,
    ) -> Self {
        let levels = levels.into_iter().map(|(path, who)| (&*path.leak(), who)).collect();
        let visitors = VisitorLimits::new(app.policy.rate_limit);
        let large_bodies = ConcurrencyLimit::new(LARGE_BODIES, LARGE_BODIES_WAITING);
        Self { app, levels, visitors, large_bodies, error_page, telemetry }
    }

    /// The pattern of the request's route, and who may use it.
    fn route(&self, request: &Request) -> (&'static str, AccessLevel) {
        let Some(path) = request.extensions().get::<MatchedPath>() else {
            return ("other", AccessLevel::LocalReaders);
        };
        let route = self.levels.get_key_value(path.as_str());
        route.map_or(("other", AccessLevel::Operator), |(&path, &level)| (path, level))
    }

    /// A browser is shown a refusal as a page or, if it lacks the token, led to the sign-in page.
    async fn respond(
        &self,
        role: Result<Role, Problem>,
        level: AccessLevel,
        client: IpAddr,
        request: Request,
        next: Next,
    ) -> Response {
        let page = wants_page(&request).then(|| sign_in::return_path(&request));
        let (role, response) = match role {
            Ok(role) if level.admits(role) => {
                (role, self.serve(role, level, client, request, next).await)
            }
            Ok(role) => (role, Problem::unauthorized().into_response()),
            Err(_) if level == AccessLevel::Anyone => {
                (Role::Visitor, self.serve(Role::Visitor, level, client, request, next).await)
            }
            Err(refusal) => (Role::Visitor, refusal.into_response()),
        };
        match page {
            Some(page) if response.status() == StatusCode::UNAUTHORIZED => {
                sign_in::to_sign_in(&page, None)
            }
            Some(_) => (self.error_page)(response, role),
            None => response,
        }
    }

    /// Answers a client that may use the route, within its time limit.
    async fn serve(
        &self,
        role: Role,
        level: AccessLevel,
        client: IpAddr,
        request: Request,
        next: Next,
    ) -> Response {
        // Pages of any origin may read what a visitor may.
        let allows_cors = role == Role::Visitor && self.app.policy.has_public_sites();
        let mut response = if allows_cors && is_preflight(&request) {
            preflight()
        } else {
            let limit = role.timeout();
            let work = self.run(role, level, client, request, next);
            tokio::time::timeout(limit, work).await.map_err(|_| too_slow(limit)).into_response()
        };
        if allows_cors {
            let headers = response.headers_mut();
            headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
            let exposed = HeaderValue::from_static("retry-after");
            headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
        }
        response
    }

    /// Runs the route's handler with the client's [`Access`].
    async fn run(
        &self,
        role: Role,
        level: AccessLevel,
        client: IpAddr,
        mut request: Request,
        next: Next,
    ) -> Result<Response, Problem> {
        if role == Role::Visitor && !request.body().is_end_stream() {
            request = with_small_body(request).await?;
        }
        let access = match role {
            Role::Operator => Access::OPERATOR,
            _ if level == AccessLevel::Anyone => Access::without_sites(role),
            Role::LocalReader => {
                let size = request.body().size_hint().upper();
                let is_large = size.is_none_or(|size| size > VISITOR_BODY_BYTES as u64);
                let _permit =
                    if is_large { Some(self.large_bodies.acquire().await?) } else { None };
                return run_confined(&self.app, role, request, next).await;
            }
            Role::Visitor => {
                let app = Arc::clone(&self.app);
                let work = async move { run_confined(&app, role, request, next).await };
                return self.visitors.run(client, work).await?;
            }
        };
        request.extensions_mut().insert(access);
        Ok(next.run(request).await)
    }
}

/// Runs a handler with the sites that `role` may see. A crawl may make one of them private while
/// the handler reads it, so they are looked up again before the reply is let out.
async fn run_confined(
    app: &Arc<App>,
    role: Role,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let access = app.access(role).await?;
    request.extensions_mut().insert(access.clone());
    let response = next.run(request).await;
    if !app.access(role).await?.includes(&access) {
        return Err(Problem::try_again("the sites changed during the request; send it again"));
    }
    Ok(response)
}

/// Reads a visitor's body, so that no route's own limit lets one fill the memory.
async fn with_small_body(request: Request) -> Result<Request, Problem> {
    let (parts, body) = request.into_parts();
    let bytes = axum::body::to_bytes(body, VISITOR_BODY_BYTES).await.map_err(|_| {
        let detail = format!("without the token, send up to {} kB", VISITOR_BODY_BYTES >> 10);
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
    })?;
    Ok(Request::from_parts(parts, Body::from(bytes)))
}

fn too_slow(limit: Duration) -> Problem {
    let detail = format!("the request took over {} s; ask for less at a time", limit.as_secs());
    Problem::new(StatusCode::SERVICE_UNAVAILABLE, detail)
}

fn wants_page(request: &Request) -> bool {
    !request.uri().path().starts_with("/api/")
        && header_text(request.headers(), "accept").is_some_and(|it| it.contains("text/html"))
}

fn is_preflight(request: &Request) -> bool {
    request.method() == Method::OPTIONS
        && request.headers().contains_key(header::ACCESS_CONTROL_REQUEST_METHOD)
}

fn preflight() -> Response {
    let headers = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST"),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "*"),
        (header::ACCESS_CONTROL_MAX_AGE, "86400"),
    ];
    (StatusCode::NO_CONTENT, headers).into_response()
}
