//! The options that a site remembers between crawls.

use serde::{Deserialize, Serialize};

/// How a site is crawled. These are stored with the site, so they never hold a secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[expect(clippy::struct_excessive_bools, reason = "each is an option of its own")]
pub struct CrawlOptions {
    /// If any are given, only paths that match one of these globs are indexed.
    pub include: Vec<String>,
    /// Paths that match one of these globs are not read, and give no links.
    pub exclude: Vec<String>,
    /// The web address at which a folder is published.
    pub base_url: Option<String>,
    /// What builds the site from a folder's Markdown, in place of the one that its configuration
    /// file shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generator: Option<Generator>,
    /// The version that search shows when none is asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_version: Option<String>,
    /// The most pages to read in one crawl.
    pub max_pages: Option<u64>,
    /// The most links to follow from the start page, or folders to descend.
    pub max_depth: Option<u32>,
    /// Connections to each host.
    pub concurrency: Option<usize>,
    /// The least time between two requests to a host, in seconds.
    pub delay: Option<f64>,
    /// The most time for one request, in seconds.
    pub timeout: Option<f64>,
    /// The order in which links are followed.
    pub strategy: Strategy,
    /// What the crawl looks for. It gives up on paths that stay irrelevant to this.
    pub topic: Option<String>,
    /// The text of the FCL rules that score pages for the topic, in place of the built-in ones.
    pub rules: Option<String>,
    /// A query whose hits among the stored pages are further start pages.
    pub from_hits: Option<String>,
    /// Set if the source is a search endpoint, whose results for the topic are the start pages.
    pub search_api: Option<SearchApi>,
    /// Whether links that leave the start URL's scope are followed.
    pub follow_external: bool,
    /// Whether pages that are empty without JavaScript are rendered in a browser.
    pub render: bool,
    /// Hosts beside the start URL's that may be fetched from a private address, and networks.
    pub allow_hosts: Vec<String>,
    /// Set if a server's client named the start URL, whose host then gets no more trust than others.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub guard_start: bool,
    /// The origin of the proxy that the site is fetched through.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proxy: Option<String>,
    /// Whether that proxy was given a user name or password, which are never stored.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub proxy_needs_login: bool,
    /// A PEM file of further certificate authorities to trust.
    pub ca_cert: Option<String>,
    /// The `User-Agent` header, in place of Trawline's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_agent: Option<String>,
    /// A CSS selector for the main content.
    pub root_selector: Option<String>,
    /// CSS selectors for what to leave out.
    pub ignore_selectors: Vec<String>,
    /// Factors on the scores of the pages whose ids match globs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub boosts: Vec<Boost>,
    /// Pages that come first for certain queries.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pins: Vec<Pin>,
}

impl CrawlOptions {
    /// Whether links are followed by their score for a topic.
    #[must_use]
    pub fn is_best_first(&self) -> bool {
        self.strategy == Strategy::Best && self.topic.is_some()
    }
}

/// A factor on the scores of some pages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Boost {
    /// Which pages, as in [`CrawlOptions::include`].
    pub glob: String,
    /// Above 1 it promotes them, and below 1 it demotes them.
    pub factor: f32,
}

/// A page that comes first for a query.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    /// The query, in any inflection and order of its words.
    pub query: String,
    /// The page's id or web address.
    pub page: String,
}

/// The API of a search endpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SearchApi {
    /// The JSON format of a `SearXNG` instance.
    Searxng,
    /// The `api.php` of a `MediaWiki` site.
    MediaWiki,
}

/// The order in which links are followed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// Breadth first: the pages nearest the start come first.
    #[default]
    Bfs,
    /// Depth first: the links of the latest page come first.
    Dfs,
    /// Best first: the links that score highest for the topic come first.
    Best,
}

/// A static site generator, which decides the addresses and anchors of Markdown files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Generator {
    /// Docusaurus.
    Docusaurus,
    /// `VitePress`.
    VitePress,
    /// Astro's Starlight.
    Starlight,
    /// `MkDocs`.
    MkDocs,
    /// Hugo.
    Hugo,
    /// Jekyll.
    Jekyll,
    /// mdBook.
    MdBook,
    /// Any other that publishes `guide.md` as `guide.html`.
    Html,
    /// Any other that publishes it as `guide/`.
    Folders,
    /// Any other that publishes it as `guide`.
    Bare,
    /// The files are published as they are, as on GitHub.
    None,
}

impl Generator {
    /// Each, after the name that users type.
    pub const NAMES: [(&str, Self); 11] = [
        ("docusaurus", Self::Docusaurus),
        ("vitepress", Self::VitePress),
        ("starlight", Self::Starlight),
        ("mkdocs", Self::MkDocs),
        ("hugo", Self::Hugo),
        ("jekyll", Self::Jekyll),
        ("mdbook", Self::MdBook),
        ("html", Self::Html),
        ("folders", Self::Folders),
        ("bare", Self::Bare),
        ("none", Self::None),
    ];
}
