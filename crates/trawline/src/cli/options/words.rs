//! The options that say which pages and words count, shared by `phrases` and `cloud`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::RangedU64ValueParser;
use trawline_engine::phrases::{Limits, MAX_WORDS, language_code};
use trawline_engine::{Focus, Selection, Strategy, is_web_address, read_relevance_rules};

use super::crawl::{seconds, set, strategies};
use super::topic::split_endpoint;
use crate::cli::Failure;
use crate::cli::progress::CrawlBar;
use crate::cli::signal::stop_on_signal;

#[derive(Clone, clap::Args)]
pub struct WordsArgs {
    /// Read only the sentences in this language, such as de
    #[arg(long, value_name = "CODE", value_parser = language_code)]
    language: Option<String>,
    /// The fewest words in a phrase
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_WORDS as u64))]
    min_words: usize,
    /// The fewest times that a phrase must occur
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_count: u64,
    /// Weigh pages by their relevance to this. A URL, searxng:URL or mediawiki:URL is then crawled,
    /// and not stored
    #[arg(long, value_name = "TEXT", help_heading = "Topic")]
    topic: Option<String>,
    /// Fuzzy rules that weigh words and pages, in place of the built-in ones
    #[arg(long, value_name = "FILE.fcl", help_heading = "Topic")]
    rules: Option<PathBuf>,
    /// The most pages to crawl
    #[arg(long, value_name = "N", default_value_t = Focus::MAX_PAGES, value_parser = clap::value_parser!(u64).range(1..), help_heading = "Topic")]
    max_pages: u64,
    /// The most links to follow from a start page
    #[arg(long, value_name = "N", help_heading = "Topic")]
    max_depth: Option<u32>,
    /// The order in which links are followed [default: best]
    #[arg(long, value_name = "ORDER", value_parser = strategies(), help_heading = "Topic")]
    strategy: Option<Strategy>,
    /// Follow links to other sites too
    #[arg(long, help_heading = "Topic")]
    follow_external: bool,
    /// The least time between two requests to a host
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Topic")]
    delay: Option<f64>,
}

impl WordsArgs {
    pub fn limits(&self) -> Limits {
        Limits {
            language: self.language.clone(),
            min_words: self.min_words,
            min_count: self.min_count,
        }
    }

    pub fn focus(&self) -> Result<Focus, Failure> {
        let rules = self.rules.as_deref().map(read_relevance_rules).transpose()?;
        Ok(Focus { topic: self.topic.clone(), rules })
    }

    /// Gives a selection's URLs the options of a topic crawl, and returns the bar that shows it.
    pub fn prepare_crawls(&self, selection: &mut Selection) -> Result<CrawlBar, Failure> {
        let Selection::Sources(sources) = selection else { return Ok(CrawlBar::idle()) };
        if self.topic.is_none() {
            if sources.iter().any(|it| split_endpoint(&it.source).0.is_some()) {
                return Err(Failure::Usage(
                    "a search endpoint needs a --topic to search for".into(),
                ));
            }
            return Ok(CrawlBar::idle());
        }
        // Ending the crawl rather than the process lets its temporary folder be removed.
        let stop = stop_on_signal()?;
        for source in sources {
            let ((search_api, url), args) = (split_endpoint(&source.source), self.clone());
            if !is_web_address(url) {
                continue;
            }
            let url = url.to_owned();
            *source = source.clone().tuned(move |options| {
                (options.search_api, options.max_pages) = (search_api, Some(args.max_pages));
                set(&mut options.max_depth, args.max_depth);
                set(&mut options.delay, args.delay);
                options.strategy = args.strategy.unwrap_or(options.strategy);
                options.follow_external |= args.follow_external;
            });
            (source.source, source.stop) = (url, Arc::clone(&stop));
        }
        Ok(CrawlBar::new())
    }
}
