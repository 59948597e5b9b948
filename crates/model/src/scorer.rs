//! What steers a topic crawl.

use crate::Page;

/// Judges pages for a topic, and guesses from their links which unread ones are worth reading.
///
/// A score has no unit or upper bound. The URL with the highest score is fetched next.
pub trait LinkScorer: Send + Sync {
    /// Judges a page that was read at `url`, and its resolved links.
    fn score_page(&self, url: &str, page: &Page) -> PageScores;

    /// The score of a URL's own words, given its decoded path below the site's root. It is
    /// above 0 only if they name the topic.
    fn score_path(&self, path: &str) -> f64;
}

/// Whether a page is on the topic, and the scores of its outlinks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PageScores {
    /// Whether the page is about the topic at all.
    pub is_relevant: bool,
    /// One for each of [`Links::targets`](crate::Links::targets).
    pub links: Vec<LinkScore>,
}

/// The score of one page's links to one target.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LinkScore {
    /// What it adds to the target's score. The gains from all linking pages add up.
    pub gain: f64,
    /// Whether a link to the target, or the text around one, names the topic.
    pub names_topic: bool,
    /// Whether the target seems to list the whole site, and so to lead to any topic.
    pub is_directory: bool,
}
