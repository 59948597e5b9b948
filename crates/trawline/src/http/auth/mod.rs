//! The one middleware, which every request passes: who sent it, whether they may, and for how long.

mod cookie;
mod origin;
mod policy;
mod rate;
pub(super) mod session;
mod token;

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, HttpBody};
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

pub use policy::Policy;
pub use token::Token;

use super::problem::Problem;
use super::routes::Audience;
use super::telemetry::Telemetry;
use super::{Access, App};

/// For the body to arrive, the turn to come, and the reply to begin.
const REQUEST_TIME: Duration = Duration::from_mins(2);
const VISITOR_REQUEST_TIME: Duration = Duration::from_secs(15);
const VISITOR_BODY_BYTES: usize = 64 << 10;

/// For a reply that sets none of its own: whatever it holds, a browser runs nothing of it.
const POLICY: &str = "default-src 'none'; frame-ancestors 'none'";

/// The other end of a request's connection, until the gate finds the client behind any proxies.
#[derive(Clone, Copy)]
pub(super) struct ClientAddress(pub IpAddr);

pub(super) struct Middleware {
    app: Arc<App>,
    /// The paths are leaked, once, so that metrics and logs copy none.
    audiences: HashMap<&'static str, Audience>,
    telemetry: Arc<Telemetry>,
}

impl Middleware {
    pub fn new(
        app: Arc<App>,
        audiences: HashMap<String, Audience>,
        telemetry: Arc<Telemetry>,
    ) -> Self {
        let audiences = audiences.into_iter().map(|(path, who)| (&*path.leak(), who)).collect();
        Self { app, audiences, telemetry }
    }

    /// A path that nobody registered is the operator's.
    fn route(&self, request: &Request) -> (&'static str, Audience) {
        let path = request.extensions().get::<MatchedPath>();
        let route = path.and_then(|path| self.audiences.get_key_value(path.as_str()));
        route.map_or(("other", Audience::Operator), |(&path, &audience)| (path, audience))
    }

    async fn answer(
        &self,
        audience: Audience,
        client: IpAddr,
        request: Request,
        next: Next,
    ) -> Response {
        let App { policy, engine, .. } = &*self.app;
        let Err(refusal) = policy.check_operator(&request, client) else {
            return serve(Ok(Access::Operator), request, next).await;
        };
        let is_public = audience == Audience::Visitors && !policy.public_sites().is_empty();
        let mut response = match audience {
            Audience::Anyone => serve(Ok(Access::Visitor(Arc::default())), request, next).await,
            _ if is_public && is_preflight(&request) => preflight(),
            // Whoever sends a wrong token should hear so, and not quietly see less.
            _ if is_public && token::bearer(request.headers()).is_none() => {
                serve(policy.admit(engine, client), request, next).await
            }
            _ => return refuse(refusal, &request),
        };
        // What a visitor may see, any page may. Without public sites, none learns of the server.
        if !policy.public_sites().is_empty() {
            let headers = response.headers_mut();
            headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
            let exposed = HeaderValue::from_static("retry-after");
            headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
        }
        response
    }
}

pub(super) async fn pass(
    State(auth): State<Arc<Middleware>>,
    mut request: Request,
    next: Next,
) -> Response {
    let began = Instant::now();
    let (route, audience) = auth.route(&request);
    let Some(&ClientAddress(peer)) = request.extensions().get() else {
        return Problem::internal("a request has no peer").into_response();
    };
    let client = auth.app.policy.client(peer, request.headers());
    request.extensions_mut().insert(ClientAddress(client));
    let record = auth.telemetry.begin(route, client, &request);

    let mut response = auth.answer(audience, client, request, next).await;
    if route.starts_with("/api/") {
        response = Problem::in_place_of(response);
    }
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    // With `no-referrer`, browsers would send our own forms with a null origin.
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    headers.entry(header::CONTENT_SECURITY_POLICY).or_insert(HeaderValue::from_static(POLICY));
    // A cache in front must not show one client what was meant for another.
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("private, no-cache"));
    auth.telemetry.end(record, response.status(), began.elapsed());
    response
}

async fn serve(access: Result<Access, Problem>, mut request: Request, next: Next) -> Response {
    let is_operator = access.as_ref().is_ok_and(Access::is_operator);
    let limit = if is_operator { REQUEST_TIME } else { VISITOR_REQUEST_TIME };
    let wants_page = wants_page(&request);
    let work = async {
        request.extensions_mut().insert(access?);
        if !is_operator && !request.body().is_end_stream() {
            request = with_small_body(request).await?;
        }
        Ok::<_, Problem>(next.run(request).await)
    };
    let late = |_| {
        let detail = format!("the request took over {} s; ask for less at a time", limit.as_secs());
        Problem::new(StatusCode::SERVICE_UNAVAILABLE, detail)
    };
    let response = tokio::time::timeout(limit, work).await.map_err(late).into_response();
    if wants_page { crate::web::with_failure_page(response, is_operator) } else { response }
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

/// A browser that lacks the token is led to the sign-in page.
fn refuse(refusal: Problem, request: &Request) -> Response {
    let may_return = request.method() == Method::GET && refusal.status == StatusCode::UNAUTHORIZED;
    match request.uri().path_and_query() {
        _ if !wants_page(request) => refusal.into_response(),
        Some(here) if may_return => session::to_sign_in(here.as_str(), None),
        _ => crate::web::with_failure_page(refusal.into_response(), false),
    }
}

fn wants_page(request: &Request) -> bool {
    !request.uri().path().starts_with("/api/")
        && origin::text(request.headers(), "accept").is_some_and(|it| it.contains("text/html"))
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
