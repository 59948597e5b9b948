//! The options of a topic crawl.

use std::path::Path;

use trawline_engine::{CrawlOptions, SearchApi, Strategy, is_web_address, read_relevance_rules};

use super::crawl::set;

#[derive(Clone, clap::Args)]
pub struct TopicOptions {
    /// Follow the links that promise this topic; commas separate other names for it
    #[arg(long, value_name = "TEXT", help_heading = "Topic")]
    topic: Option<String>,
    /// Fuzzy rules that score a page's relevance, in place of the built-in ones
    #[arg(long, value_name = "FILE.fcl", value_parser = rules, help_heading = "Topic")]
    rules: Option<String>,
    /// Start from the stored pages that this query finds, too
    #[arg(long, value_name = "QUERY", help_heading = "Topic")]
    from_hits: Option<String>,
    /// List the relevant pages, with the rules that fired for each
    #[arg(long, help_heading = "Topic")]
    pub explain: bool,
}

impl TopicOptions {
    pub fn tune(&self, site: &mut CrawlOptions) {
        if site.topic.is_none() && self.topic.is_some() {
            site.strategy = Strategy::Best;
        }
        set(&mut site.topic, self.topic.clone());
        set(&mut site.rules, self.rules.clone());
        set(&mut site.from_hits, self.from_hits.clone());
    }
}

/// Splits a source such as `mediawiki:URL` into its API and its URL. Others stay whole.
pub fn split_endpoint(source: &str) -> (Option<SearchApi>, &str) {
    let (name, url) = source.split_once(':').unwrap_or_default();
    match name.to_ascii_lowercase().as_str() {
        "searxng" if is_web_address(url) => (Some(SearchApi::Searxng), url),
        "mediawiki" if is_web_address(url) => (Some(SearchApi::MediaWiki), url),
        _ => (None, source),
    }
}

fn rules(path: &str) -> Result<String, trawline_engine::Error> {
    read_relevance_rules(Path::new(path))
}
