//! The relevance of a stored page to the topic of its crawl.

use serde::Serialize;
use trawline_corpus::shown_url;
use trawline_model::{ContentId, Published};
use trawline_topic::{Explanation, Topic};

use crate::IngestError;

/// How much a stored page has to do with its site's topic, and why.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct PageRelevance {
    /// Its web address, else its id.
    pub url: String,
    /// From 0 to 1.
    pub relevance: f64,
    /// The topic's occurrences in it, and the rules that they fired.
    #[serde(flatten)]
    #[schema(value_type = Object)]
    pub explanation: Explanation,
}

impl PageRelevance {
    /// Scores a stored page as the crawl did.
    pub fn of(
        store: &dyn Published,
        topic: &Topic,
        url: &str,
        content: ContentId,
    ) -> Result<Self, IngestError> {
        let found = topic.occurrences(&store.content(content)?.unpack()?);
        let (relevance, explanation) = (topic.score(found), topic.rules().explain(found));
        Ok(Self { url: shown_url(url), relevance, explanation })
    }
}
