//! Parses one file or document. This runs on rayon's pool.

use trawline_model::{CrawlRecord, FetchStatus, LinkScorer, Status, StoreError};

use super::items::Body;
use crate::parse::page::{Outcome, PageParser, ParsedPage, RawDocument};

/// What became of a file or document.
pub(crate) struct ParsedItem {
    pub outcome: Outcome,
    /// What it adds to the score of each URL that it links to.
    pub gains: Vec<(String, f64)>,
    /// The URL of the page that a site generator builds from it.
    pub published_url: Option<String>,
}

pub(crate) struct ItemParser<'a> {
    pub parser: &'a PageParser,
    pub scorer: Option<&'a dyn LinkScorer>,
    pub url: &'a str,
    pub known: Option<&'a CrawlRecord>,
}

impl ItemParser<'_> {
    pub fn read(&self, body: Body) -> Result<ParsedItem, StoreError> {
        match body {
            Body::Page(bytes, format) => match bytes.load() {
                Ok(bytes) => {
                    let raw = RawDocument::file(self.url, &bytes, format);
                    let parsed = self.store(raw.hash(), || self.parser.parse(&raw))?;
                    Ok(ParsedItem { published_url: self.parser.published_url(&raw), ..parsed })
                }
                Err(fetch_status) => Ok(without_links(fetch_status)),
            },
            Body::Document(document, _) => {
                self.store(document.source_hash, || Ok(ParsedPage::of_document(document.page())))
            }
            Body::Captured(capture) => {
                let read = capture.unpack(self.url).and_then(|page| {
                    let raw = page.raw(self.url)?;
                    Ok(self.store(raw.hash(), || page.read(self.parser, &raw, self.known)))
                });
                read.unwrap_or_else(|fetch_status| Ok(without_links(fetch_status)))
            }
            Body::Skipped(fetch_status)
            | Body::Failed(fetch_status)
            | Body::BadLine(fetch_status, _) => Ok(without_links(fetch_status)),
        }
    }

    fn store(
        &self,
        hash: u64,
        read: impl FnOnce() -> Result<ParsedPage, FetchStatus>,
    ) -> Result<ParsedItem, StoreError> {
        let unchanged = match self.parser.unchanged(self.known, hash) {
            Some(outcome) if self.scorer.is_none() => return Ok(without_links(outcome)),
            unchanged => unchanged,
        };
        let parsed = match read() {
            Ok(parsed) => parsed,
            Err(fetch_status) => return Ok(without_links(fetch_status)),
        };
        let store = || self.parser.store(&parsed, hash, self.known);
        let Some(scorer) = self.scorer else { return store().map(without_links) };

        let page_scores = scorer.score_page(self.url, &parsed.page);
        let targets = parsed.page.metadata.links.targets.iter().zip(&page_scores.links);
        let gains = targets.filter(|(_, link_score)| link_score.gain > 0.0);
        let gains = gains.map(|(url, link_score)| (url.clone(), link_score.gain)).collect();
        // An earlier copy stays whatever the topic, so it must not be left out of date.
        let is_outdated = self.known.is_some() && unchanged.is_none();
        let outcome = if page_scores.is_relevant
            || is_outdated
            || parsed.fetch_status.status != Status::Indexed
        {
            store()?
        } else {
            FetchStatus::new(Status::OffTopic, "its text is not about the topic").into()
        };
        Ok(ParsedItem { gains, ..without_links(outcome) })
    }
}

fn without_links(outcome: impl Into<Outcome>) -> ParsedItem {
    ParsedItem { outcome: outcome.into(), gains: Vec::new(), published_url: None }
}
