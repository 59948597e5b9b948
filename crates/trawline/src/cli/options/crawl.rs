//! The options that say how a source is read, shared by the commands that read one.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use trawline_engine::{
    Boost, CrawlOptions, CrawlRequest, Credentials, Generator, JobError, Pin, Strategy,
    is_site_name, is_web_address, parse_boost, parse_pin,
};

use super::topic::{TopicOptions, split_endpoint};
use crate::cli::Failure;

/// What to read of a source, and how to get at it.
#[derive(Clone, clap::Args)]
pub struct ReadOptions {
    /// Index only the paths that match (repeatable)
    #[arg(long, value_name = "GLOB", help_heading = "Scope")]
    include: Vec<String>,
    /// Leave out the paths that match, and their links (repeatable)
    #[arg(long, value_name = "GLOB", help_heading = "Scope")]
    exclude: Vec<String>,
    /// The CSS selector of the main content
    #[arg(long, value_name = "CSS", help_heading = "Scope")]
    root_selector: Option<String>,
    /// A CSS selector of what to leave out of each page (repeatable)
    #[arg(long, value_name = "CSS", help_heading = "Scope")]
    ignore_selector: Vec<String>,
    #[command(flatten)]
    access: AccessOptions,
}

/// How to get at a server.
#[derive(Clone, clap::Args)]
pub struct AccessOptions {
    /// A header for the start URL's origin, as 'Name: value' (repeatable)
    #[arg(long, value_name = "HEADER", value_delimiter = '\n', help_heading = "Access")]
    header: Vec<String>,
    /// A cookie for the start URL's origin, as 'name=value' (repeatable)
    #[arg(long, value_name = "COOKIE", help_heading = "Access")]
    cookie: Vec<String>,
    /// Basic authentication for the start URL's origin
    #[arg(long, value_name = "USER:PASSWORD", help_heading = "Access")]
    basic_auth: Option<String>,
    /// What to call the crawler in requests, such as 'Docsbot (ops@example.com)' [default: Trawline/VERSION]
    #[arg(long, value_name = "TEXT", help_heading = "Access")]
    user_agent: Option<String>,
    /// A proxy, in place of those that the usual variables name
    #[arg(long, value_name = "URL", help_heading = "Access")]
    proxy: Option<String>,
    /// A PEM file of further certificate authorities to trust
    #[arg(long, value_name = "FILE", help_heading = "Access")]
    ca_cert: Option<PathBuf>,
    /// Another host, or a network like 10.0.0.0/8, that may be fetched though it is private (repeatable)
    #[arg(long, value_name = "HOST", help_heading = "Access")]
    allow_host: Vec<String>,
    /// The most time for one request [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Access")]
    timeout: Option<f64>,
}

/// How to crawl a source. A site remembers these, but for secrets, `--accept-loss`, `--resume` and `--restart`.
#[derive(Clone, clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct CrawlArgs {
    /// The site's name [default: made from the source]
    #[arg(long, value_name = "NAME", value_parser = site_name)]
    pub site: Option<String>,
    /// The web address at which a folder is published
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// What builds the pages at --base-url from Markdown [default: by its configuration file]
    #[arg(long, value_name = "NAME", value_parser = generators())]
    generator: Option<Generator>,
    /// The version that search shows when none is asked for [default: the current one]
    #[arg(long, value_name = "VERSION")]
    default_version: Option<String>,
    /// Publish even if much of the site is lost (for this run alone)
    #[arg(long)]
    pub accept_loss: bool,
    /// Carry on with a web crawl that was stopped [default: only a site's first]
    #[arg(long)]
    pub resume: bool,
    /// Read everything afresh, even if the site's first crawl was stopped
    #[arg(long, conflicts_with = "resume")]
    pub restart: bool,
    /// Forget the options that the site remembers
    #[arg(long)]
    pub reset_options: bool,
    /// Run the scripts of pages that are empty without them, in Chromium or Chrome
    #[arg(long)]
    render: bool,
    /// The browser for --render [default: the first Chromium or Chrome that is found]
    #[arg(long, value_name = "PROGRAM")]
    browser: Option<PathBuf>,
    /// Stop after this many pages
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..), help_heading = "Scope")]
    max_pages: Option<u64>,
    /// Follow at most this many links from the start page
    #[arg(long, value_name = "N", help_heading = "Scope")]
    max_depth: Option<u32>,
    /// Follow links that leave the start URL's scope
    #[arg(long, help_heading = "Scope")]
    follow_external: bool,
    /// The order of the crawl: breadth, depth or best first [default: bfs; with --topic, best]
    #[arg(long, value_name = "ORDER", value_parser = strategies(), help_heading = "Pace")]
    strategy: Option<Strategy>,
    /// Connections to each host [default: 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256), help_heading = "Pace")]
    concurrency: Option<u16>,
    /// The least time between two requests to a host
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Pace")]
    delay: Option<f64>,
    /// Multiply the scores of the pages that match; below 1 it demotes them (repeatable)
    #[arg(long, value_name = "GLOB=FACTOR", value_parser = parse_boost, help_heading = "Ranking")]
    boost: Vec<Boost>,
    /// Put a page first for a query (repeatable)
    #[arg(long, value_name = "QUERY=PAGE", value_parser = parse_pin, help_heading = "Ranking")]
    pin: Vec<Pin>,
    #[command(flatten)]
    topic: TopicOptions,
    #[command(flatten)]
    read: ReadOptions,
}

impl ReadOptions {
    pub fn request(&self, source: &str) -> CrawlRequest {
        let options = self.clone();
        CrawlRequest {
            credentials: self.access.credentials(),
            tuning: Arc::new(move |site| options.tune(site)),
            ..CrawlRequest::new(source)
        }
    }

    fn tune(&self, site: &mut CrawlOptions) {
        set_list(&mut site.include, &self.include);
        set_list(&mut site.exclude, &self.exclude);
        set_list(&mut site.ignore_selectors, &self.ignore_selector);
        set(&mut site.root_selector, self.root_selector.clone());
        self.access.tune(site);
    }
}

impl AccessOptions {
    pub fn credentials(&self) -> Credentials {
        Credentials {
            headers: self.header.clone(),
            cookies: self.cookie.clone(),
            basic_auth: self.basic_auth.clone(),
            proxy: self.proxy.clone(),
            ..Credentials::default()
        }
    }

    pub fn tune(&self, site: &mut CrawlOptions) {
        set_list(&mut site.allow_hosts, &self.allow_host);
        set(&mut site.timeout, self.timeout);
        set(&mut site.user_agent, self.user_agent.clone());
        // A recrawl may run in another folder.
        let ca_cert = self
            .ca_cert
            .as_ref()
            .map(|path| std::path::absolute(path).unwrap_or_else(|_| path.clone()));
        set(&mut site.ca_cert, ca_cert.map(|path| path.to_string_lossy().into_owned()));
    }
}

impl CrawlArgs {
    pub fn allowed_hosts(&self) -> &[String] {
        &self.read.access.allow_host
    }

    pub fn request(&self, source: &str) -> CrawlRequest {
        let options = self.clone();
        let names_source = !source.is_empty();
        let (search_api, source) = split_endpoint(source);
        CrawlRequest {
            site: self.site.clone(),
            tuning: Arc::new(move |site| {
                options.tune(site);
                if names_source {
                    (site.search_api, site.guard_start) = (search_api, false);
                }
            }),
            explain: self.topic.explain,
            browser: self.browser.clone(),
            accept_loss: self.accept_loss,
            resume: (self.resume || self.restart).then_some(self.resume),
            reset_options: self.reset_options,
            ..self.read.request(source)
        }
    }

    fn tune(&self, site: &mut CrawlOptions) {
        self.read.tune(site);
        self.topic.tune(site);
        set_list(&mut site.boosts, &self.boost);
        set_list(&mut site.pins, &self.pin);
        set(&mut site.base_url, self.base_url.clone());
        set(&mut site.generator, self.generator);
        set(&mut site.default_version, self.default_version.clone());
        set(&mut site.max_pages, self.max_pages);
        set(&mut site.max_depth, self.max_depth);
        set(&mut site.concurrency, self.concurrency.map(usize::from));
        set(&mut site.delay, self.delay);
        site.render |= self.render;
        site.follow_external |= self.follow_external;
        site.strategy = self.strategy.unwrap_or(site.strategy);
    }
}

/// Refuses credentials where the sources leave in doubt which origin they were given for.
pub fn one_origin_for_secrets(requests: Vec<CrawlRequest>) -> Result<Vec<CrawlRequest>, Failure> {
    let private = requests
        .iter()
        .filter(|request| request.credentials.is_secret() && is_web_address(&request.source));
    let origins: HashSet<Vec<_>> =
        private.map(|request| request.source.split('/').take(3).collect()).collect();
    if origins.len() > 1 {
        return Err(Failure::Usage(
            "credentials would go to several origins; name one origin at a time".into(),
        ));
    }
    Ok(requests)
}

pub(super) fn set<T>(remembered: &mut Option<T>, given: Option<T>) {
    *remembered = given.or(remembered.take());
}

fn set_list<T: Clone>(remembered: &mut Vec<T>, given: &[T]) {
    if !given.is_empty() {
        *remembered = given.to_vec();
    }
}

fn generators() -> impl TypedValueParser<Value = Generator> {
    PossibleValuesParser::new(Generator::NAMES.map(|(name, _)| name)).map(|typed| {
        Generator::NAMES.iter().find(|(name, _)| *name == typed).map_or(Generator::None, |it| it.1)
    })
}

pub(super) fn strategies() -> impl TypedValueParser<Value = Strategy> {
    PossibleValuesParser::new(["bfs", "dfs", "best"]).map(|name| match name.as_str() {
        "dfs" => Strategy::Dfs,
        "best" => Strategy::Best,
        _ => Strategy::Bfs,
    })
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=86_400.0).contains(seconds));
    seconds.ok_or("write a number of seconds from 0 to 86400, such as 0.5")
}

fn site_name(text: &str) -> Result<String, JobError> {
    is_site_name(text).then(|| text.to_owned()).ok_or(JobError::BadName)
}
