//! The phrases of a site or page, and the words of its cloud.

use std::sync::Arc;

use trawline_cloud::Word;
use trawline_fuzzy::Relevance;
use trawline_insights::{CLOUD_WORDS, PhraseSummary, weighted_words};
use trawline_phrases::{Corpus, Options};

use super::Insights;
use crate::cache::{CacheExt, key};
use crate::{CloudRequest, Error, Picture, Selection, Stored, WordCloud, WordsError};

/// The best ranked pages are read, up to this many words, each of which takes eight bytes.
const MAX_WORDS: usize = 25_000_000;

/// The best hits of a topic, which its cloud is drawn from.
const TOPIC_PAGES: usize = 100;

/// Why reading pages ended early.
enum EarlyEnd {
    Enough,
    Failed(Box<Error>),
}

impl From<Error> for EarlyEnd {
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(error))
    }
}

impl Insights<'_> {
    /// The most words in a cloud.
    pub const CLOUD_WORDS: usize = CLOUD_WORDS;

    /// The phrases of the site or page.
    pub fn phrase_summary(&self) -> Result<Option<Arc<PhraseSummary>>, Error> {
        let insight_caches = &self.engine.insight_caches;
        match &self.page {
            Some(_) => {
                insight_caches.pages.get_or_compute(self.key(None), || self.summarise()).map(Some)
            }
            None => self
                .cached("wording", self.fingerprint(), &insight_caches.sites, || self.summarise()),
        }
    }

    /// The cloud of the site or page or, given a topic, of the site's pages that are most about it.
    /// Whatever `picture` is, no page is read again for it.
    pub fn cloud(
        &self,
        topic: Option<&str>,
        picture: &Picture,
    ) -> Result<Option<Arc<WordCloud>>, Error> {
        let (insight_caches, topic) =
            (&self.engine.insight_caches, topic.filter(|_| self.page.is_none()));
        let words = if let Some(topic) = topic {
            let read = || self.words_on(topic);
            let words =
                insight_caches.on_topic.look_up(self.on_miss, self.key(Some(topic)), read)?;
            if words.as_ref().is_some_and(|words| words.is_empty()) {
                return Err(WordsError::OffTopic(topic.to_owned()).into());
            }
            words.map(|words| words.to_vec())
        } else {
            self.phrase_summary()?.map(|summary| summary.cloud_words())
        };
        let Some(mut words) = words else { return Ok(None) };
        if words.is_empty() {
            return Err(WordsError::OnlyStopWords.into());
        }
        words.truncate(picture.top.unwrap_or(usize::MAX));
        let key = key((self.key(topic), format!("{picture:?}")));
        insight_caches.clouds.get_or_compute(key, || Ok(picture.draw_fitted(words)?)).map(Some)
    }

    fn key(&self, topic: Option<&str>) -> u64 {
        key((self.fingerprint(), self.page.as_ref().map(|page| &page.id), topic))
    }

    fn pages(&self) -> Stored {
        let pages = self.page.iter().map(|page| page.id.clone()).collect();
        Stored { site: Some(self.name().to_owned()), pages, query: None }
    }

    fn summarise(&self) -> Result<PhraseSummary, Error> {
        let (mut corpus, pages) =
            (Corpus::new(Options::default()), Selection::Stored(self.pages()));
        let reading = self.engine.read_selection(&pages, &mut |_| {}, &mut |batch| {
            corpus.add_pages(&batch.pages);
            if corpus.words() < MAX_WORDS { Ok(()) } else { Err(EarlyEnd::Enough) }
        });
        if let Err(EarlyEnd::Failed(error)) = reading {
            return Err(*error);
        }
        Ok(PhraseSummary::of(&corpus))
    }

    /// None if no page is about the topic.
    fn words_on(&self, topic: &str) -> Result<Vec<Word>, Error> {
        let hits = Stored { query: Some((topic.to_owned(), TOPIC_PAGES)), ..self.pages() };
        let request = CloudRequest {
            selection: Selection::Stored(hits),
            focus: crate::Focus { topic: Some(topic.to_owned()), rules: None },
            limits: trawline_phrases::Limits::default(),
            explain: false,
            picture: Picture { top: Some(Self::CLOUD_WORDS), ..Picture::default() },
        };
        match self.engine.cloud_terms(&request, &mut |_| {}) {
            Err(Error::Words(WordsError::NoHits(_) | WordsError::OffTopic(_))) => Ok(Vec::new()),
            terms => Ok(weighted_words(&terms?, &Relevance::default())),
        }
    }
}
