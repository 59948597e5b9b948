//! Metrics for Prometheus, and the request log.

mod log;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::extract::{Request, State};
use axum::http::{Method, StatusCode, header};
use axum::routing::get;
use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use trawline_engine::JobState;

pub use log::RequestLog;
use log::{Details, Line};

use super::access::Access;
use super::app::App;
use super::params::Params;
use super::problem::Problem;
use super::routes::Routes;

const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// No label takes its value from a request, so a client can't add series.
#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Outcome {
    route: &'static str,
    method: &'static str,
    status: u16,
}

type Label<T> = [(&'static str, T); 1];

pub(super) struct Telemetry {
    requests: Family<Outcome, Counter>,
    durations: Family<Label<&'static str>, Histogram>,
    dropped_lines: Counter,
    log: Option<RequestLog>,
}

/// What is noted of a request before it is answered.
pub(super) struct RequestRecord {
    route: &'static str,
    method: &'static str,
    details: Option<Details>,
}

impl Telemetry {
    pub fn new(log: Option<RequestLog>) -> Self {
        let histogram: fn() -> _ = || Histogram::new(exponential_buckets(0.000_25, 4.0, 10));
        let durations = Family::new_with_constructor(histogram);
        Self { requests: Family::default(), durations, dropped_lines: Counter::default(), log }
    }

    pub fn routes(self: Arc<Self>) -> Routes {
        let metrics = move |State(app): State<Arc<App>>, access: Access| async move {
            let text = Arc::clone(&app).blocking(move |_| self.encode(&app, &access)).await?;
            Ok::<_, Problem>(([(header::CONTENT_TYPE, MEDIA_TYPE)], text))
        };
        Routes::default().local_route("/metrics", get(metrics))
    }

    pub fn begin(&self, route: &'static str, client: IpAddr, request: &Request) -> RequestRecord {
        let method = match *request.method() {
            Method::GET => "GET",
            Method::HEAD => "HEAD",
            Method::POST => "POST",
            Method::DELETE => "DELETE",
            Method::OPTIONS => "OPTIONS",
            _ => "other",
        };
        let details = self.log.as_ref().filter(|log| log.has_details).map(|_| {
            let uri = request.uri();
            let params = Params::from_form(uri.query().unwrap_or_default().as_bytes());
            // A URL may have a password before its host, or a token in its query.
            let may_hold_secret =
                params.has("token") || params.all("url").any(|url| url.contains(['@', '?']));
            let target = if may_hold_secret { uri.path().to_owned() } else { uri.to_string() };
            // A target may hold any text, and JSON leaves some control characters as they are.
            Details { client, target: target.escape_default().collect() }
        });
        RequestRecord { route, method, details }
    }

    pub fn end(
        &self,
        RequestRecord { route, method, details }: RequestRecord,
        status: StatusCode,
        time: Duration,
    ) {
        let (status, seconds) = (status.as_u16(), time.as_secs_f64());
        tracing::debug!(method, route, status, seconds, "request answered");
        self.requests.get_or_create(&Outcome { route, method, status }).inc();
        self.durations.get_or_create(&[("route", route)]).observe(seconds);
        if let Some(log) = &self.log
            && !log.add(Line { time: SystemTime::now(), method, route, status, seconds, details })
        {
            self.dropped_lines.inc();
        }
    }

    pub fn close(&self) {
        self.log.iter().for_each(RequestLog::close);
    }

    fn encode(&self, app: &App, access: &Access) -> Result<String, Problem> {
        let [pages, crawled, content, kept, unfinished, jobs] =
            [(); 6].map(|()| Family::<Label<String>, Gauge>::default());
        for site in access.sites(&app.engine)? {
            let label = [("site", site.name)];
            pages.get_or_create(&label).set(site.pages.cast_signed());
            crawled.get_or_create(&label).set(site.crawled_at.as_second());
            content.get_or_create(&label).set(site.oldest_content_at.as_second());
            kept.get_or_create(&label).set(site.kept_pages.cast_signed());
            unfinished.get_or_create(&label).set(0);
        }
        for crawl in app.engine.unfinished_crawls()? {
            // A first crawl has no published site yet, and may have credentials.
            if access.may_see(&crawl.site)
                && (access.is_operator() || !crawl.spec.needs_credentials)
            {
                unfinished.get_or_create(&[("site", crawl.site)]).set(1);
            }
        }
        let listed = app.jobs.own();
        for state in JobState::ALL {
            let count = listed.iter().map(|job| i64::from(job.state == state)).sum();
            jobs.get_or_create(&[("state", state.name().to_owned())]).set(count);
        }
        let mut registry = Registry::with_prefix("trawline");
        registry.register("http_requests", "Requests answered", self.requests.clone());
        registry.register(
            "http_request_seconds",
            "Time until a reply began",
            self.durations.clone(),
        );
        registry.register(
            "log_lines_dropped",
            "Requests left unlogged",
            self.dropped_lines.clone(),
        );
        registry.register("site_pages", "Pages of each site", pages);
        registry.register("site_crawled_timestamp_seconds", "Its last published crawl", crawled);
        registry.register(
            "site_content_timestamp_seconds",
            "When its oldest page was read",
            content,
        );
        registry.register("site_kept_pages", "Pages that keep a copy from an earlier crawl", kept);
        registry.register(
            "site_crawl_unfinished",
            "1 if its latest crawl is not published",
            unfinished,
        );
        registry.register("jobs", "Jobs of this server that /api/jobs lists", jobs);
        let mut out = String::new();
        text::encode(&mut out, &registry).map_err(Problem::internal)?;
        Ok(out)
    }
}
