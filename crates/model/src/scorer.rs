//! What steers a topic crawl.

use crate::Page;

/// Judges pages for a topic, and guesses from their links which unread ones are worth reading.
///
/// Promise has no unit or upper bound: the crawl reads the URL with the most next.
pub trait LinkScorer: Send + Sync {
    /// Judges a page that was read at `url`, and its resolved links.
    fn appraise(&self, url: &str, page: &Page) -> Appraisal;

    /// The promise of a URL's own words, given its decoded path below the site's root. It is
    /// above 0 only if they name the topic.
    fn appraise_path(&self, path: &str) -> f64;
}

/// What a page has to do with the topic, and what it says of the pages that it links to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Appraisal {
    /// Whether the page is about the topic at all.
    pub is_relevant: bool,
    /// One for each of [`Links::targets`](crate::Links::targets).
    pub links: Vec<Promise>,
}

/// What one page says of another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Promise {
    /// What it adds to the target's promise. The gains from all linking pages add up.
    pub gain: f64,
    /// Whether a link to the target, or the text around one, names the topic.
    pub names_topic: bool,
    /// Whether the target seems to list the whole site, and so to lead to any topic.
    pub is_directory: bool,
}
