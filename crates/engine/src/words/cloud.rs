//! A cloud of the words of some pages, or of a table of weights.

use rayon::prelude::*;
use trawline_fuzzy::Relevance;
use trawline_insights::{
    CLOUD_PHRASE_WORDS, Picture, WordCloud, WordsError, occurrences, weighted_words,
};
use trawline_model::{Strategy, is_web_address};
use trawline_phrases::{Corpus, Term};
use trawline_topic::{Topic, TopicError};

use super::{Selection, Stored};
use crate::{CrawlEvent, CrawlRequest, Engine, Error};

/// A request for a cloud of the words of some pages.
#[derive(Clone)]
pub struct CloudRequest {
    /// The pages.
    pub selection: Selection,
    /// Weigh each page by its relevance to this. A URL is then crawled for it, and not stored.
    pub topic: Option<String>,
    /// The most pages of such a crawl.
    pub max_pages: u64,
    /// The text of FCL rules that weigh words and pages, in place of the built-in ones.
    pub rules: Option<String>,
    /// Give the rules behind each word's weight.
    pub explain: bool,
    /// What is drawn.
    pub picture: Picture,
}

impl CloudRequest {
    /// The most pages of a topic crawl that nobody has limited.
    pub const MAX_PAGES: u64 = 100;
    const TOP: usize = 150;

    /// The crawl that finds the pages on the topic from a start URL.
    fn crawl_from(&self, start: &CrawlRequest) -> CrawlRequest {
        let (topic, rules, max_pages) = (self.topic.clone(), self.rules.clone(), self.max_pages);
        start.clone().tuned(move |options| {
            (options.strategy, options.max_pages) = (Strategy::Best, Some(max_pages));
            options.topic.clone_from(&topic);
            options.rules.clone_from(&rules);
        })
    }
}

impl Engine {
    /// Draws the most telling words of some pages, each as large as the rules find it relevant.
    pub fn cloud(
        &self,
        request: &CloudRequest,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
    ) -> Result<WordCloud, Error> {
        let relevance = request.rules.as_deref().map(Relevance::parse).transpose();
        let relevance = relevance.map_err(TopicError::from)?.unwrap_or_default();
        let terms = self.cloud_terms(request, observe)?;
        let mut cloud = request.picture.draw_fitted(weighted_words(&terms, &relevance))?;
        for word in cloud.words.iter_mut().filter(|_| request.explain) {
            let term = terms.iter().find(|term| term.text == word.text);
            word.explanation = term.map(|term| relevance.explain(occurrences(term)));
        }
        Ok(cloud)
    }

    /// The most telling words of a cloud's pages, of which there is at least one.
    pub(crate) fn cloud_terms(
        &self,
        request: &CloudRequest,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
    ) -> Result<Vec<Term>, Error> {
        let CloudRequest { topic, picture, .. } = request;
        let (corpus, weights) = self.weighted_pages(request, observe)?;
        if let Some(topic) = topic.as_ref().filter(|_| weights.iter().all(|&weight| weight == 0.0))
        {
            return Err(WordsError::OffTopic(topic.clone()).into());
        }
        let terms = corpus.terms(picture.top.unwrap_or(CloudRequest::TOP), &weights);
        if terms.is_empty() { Err(WordsError::of_empty(&corpus).into()) } else { Ok(terms) }
    }

    /// The pages, and with a topic each one's relevance to it as a share of the greatest.
    fn weighted_pages(
        &self,
        request: &CloudRequest,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
    ) -> Result<(Corpus, Vec<f32>), Error> {
        let topic = request.topic.as_deref().map(|text| Topic::new(text, request.rules.as_deref()));
        let topic = topic.transpose()?;
        let ignore = request.picture.ignore.clone();
        let mut corpus = Corpus::new(trawline_phrases::Options {
            max_words: CLOUD_PHRASE_WORDS,
            ignore,
            ..Default::default()
        });
        let mut relevances = Vec::new();
        let mut add = |batch: super::selection::Batch| {
            corpus.add_pages(&batch.pages);
            if let Some(topic) = &topic {
                relevances.par_extend(batch.pages.par_iter().map(|page| topic.relevance(page)));
            }
            Ok::<_, Error>(())
        };
        match &request.selection {
            Selection::Sources(sources) if topic.is_some() => {
                let (starts, files): (Vec<_>, Vec<_>) =
                    sources.iter().cloned().partition(|request| is_web_address(&request.source));
                self.read_selection(&Selection::Sources(files), observe, &mut add)?;
                for start in &starts {
                    let folder = tempfile::tempdir().map_err(Error::Scratch)?;
                    let scratch = Self::new(folder.path());
                    scratch.crawl(&request.crawl_from(start), observe)?;
                    scratch.read_selection(
                        &Selection::Stored(Stored::default()),
                        observe,
                        &mut add,
                    )?;
                }
            }
            selection => drop(self.read_selection(selection, observe, &mut add)?),
        }
        let best = relevances.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        // Squaring keeps the many pages that mention the topic once from outweighing those on it.
        #[expect(clippy::cast_possible_truncation, reason = "it is from 0 to 1")]
        let weights = relevances.iter().map(|relevance| (relevance / best).powi(2) as f32);
        Ok((corpus, weights.collect()))
    }
}
