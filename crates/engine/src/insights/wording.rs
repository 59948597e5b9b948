//! The phrases of a site or page, and the words of its cloud.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use trawline_cloud::Word;
use trawline_fuzzy::Relevance;
use trawline_phrases::{Corpus, Options, Phrase};

use super::Insights;
use crate::cache::{CacheExt, key};
use crate::words::{CLOUD_PHRASE_WORDS, weighed};
use crate::{CloudRequest, Error, Picture, Selection, Stored, WordCloud, WordsError};

/// The keyphrases that are kept.
const PHRASES: usize = 500;

/// The best ranked pages are read, up to this many words, each of which takes eight bytes.
const MOST_WORDS: usize = 25_000_000;

/// The best hits of a topic, which its cloud is drawn from.
const TOPIC_PAGES: usize = 100;

/// What some pages say, cut down to what can be shown.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wording {
    /// The number of pages that were read: of a very large site, only the best ranked.
    pub pages: usize,
    /// The number of their words, stop words included.
    pub words: usize,
    /// Their keyphrases, best first.
    pub phrases: Vec<Phrase>,
    /// The words of their cloud, the most telling first, with their weights.
    terms: Vec<(String, f64)>,
}

/// Why reading pages ended early.
enum Halt {
    Enough,
    Failed(Box<Error>),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(error))
    }
}

impl Insights<'_> {
    /// The most words in a cloud.
    pub const CLOUD_WORDS: usize = 300;

    /// The phrases of the site or page.
    pub fn wording(&self) -> Result<Option<Arc<Wording>>, Error> {
        let findings = &self.engine.findings;
        match &self.page {
            Some(_) => {
                findings.pages.get_or_compute(self.key(None), || self.read_wording()).map(Some)
            }
            None => {
                self.shelved("wording", self.fingerprint(), &findings.sites, || self.read_wording())
            }
        }
    }

    /// The cloud of the site or page or, given a topic, of the site's pages that are most about it.
    /// Whatever `picture` is, no page is read again for it.
    pub fn cloud(
        &self,
        topic: Option<&str>,
        picture: &Picture,
    ) -> Result<Option<Arc<WordCloud>>, Error> {
        let (findings, topic) = (&self.engine.findings, topic.filter(|_| self.page.is_none()));
        let words = if let Some(topic) = topic {
            let read = || self.words_on(topic);
            let words = findings.on_topic.look_up(self.on_miss, self.key(Some(topic)), read)?;
            if words.as_ref().is_some_and(|words| words.is_empty()) {
                return Err(WordsError::OffTopic(topic.to_owned()).into());
            }
            words.map(|words| words.to_vec())
        } else {
            let word = |(text, weight): &(String, f64)| Word::new(text, *weight);
            self.wording()?.map(|wording| wording.terms.iter().map(word).collect())
        };
        let Some(mut words) = words else { return Ok(None) };
        if words.is_empty() {
            return Err(WordsError::OnlyStopWords.into());
        }
        words.truncate(picture.top.unwrap_or(usize::MAX));
        let key = key((self.key(topic), format!("{picture:?}")));
        findings.clouds.get_or_compute(key, || picture.draw_fitted(words)).map(Some)
    }

    fn key(&self, topic: Option<&str>) -> u64 {
        key((self.fingerprint(), self.page.as_ref().map(|page| &page.id), topic))
    }

    fn pages(&self) -> Stored {
        let pages = self.page.iter().map(|page| page.id.clone()).collect();
        Stored { site: Some(self.name().to_owned()), pages, query: None }
    }

    fn read_wording(&self) -> Result<Wording, Error> {
        let (mut corpus, pages) =
            (Corpus::new(Options::default()), Selection::Stored(self.pages()));
        let reading = self.engine.read_selection(&pages, &mut |_| {}, &mut |batch| {
            corpus.add_pages(&batch.pages);
            if corpus.words() < MOST_WORDS { Ok(()) } else { Err(Halt::Enough) }
        });
        if let Err(Halt::Failed(error)) = reading {
            return Err(*error);
        }
        let (phrases, terms) = corpus.summary(PHRASES, Self::CLOUD_WORDS, CLOUD_PHRASE_WORDS);
        let words = weighed(&terms, &Relevance::default());
        let terms = words.into_iter().map(|word| (word.text, word.weight)).collect();
        Ok(Wording { pages: corpus.pages(), words: corpus.words(), phrases, terms })
    }

    /// None if no page is about the topic.
    fn words_on(&self, topic: &str) -> Result<Vec<Word>, Error> {
        let hits = Stored { query: Some((topic.to_owned(), TOPIC_PAGES)), ..self.pages() };
        let request = CloudRequest {
            selection: Selection::Stored(hits),
            topic: Some(topic.to_owned()),
            max_pages: CloudRequest::MAX_PAGES,
            rules: None,
            explain: false,
            picture: Picture { top: Some(Self::CLOUD_WORDS), ..Picture::default() },
        };
        match self.engine.cloud_terms(&request, &mut |_| {}) {
            Err(Error::Words(WordsError::NoHits(_) | WordsError::OffTopic(_))) => Ok(Vec::new()),
            terms => Ok(weighed(&terms?, &Relevance::default())),
        }
    }
}
