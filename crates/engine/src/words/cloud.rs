//! A cloud of the words of some pages.

use trawline_fuzzy::Relevance;
use trawline_insights::{
    CLOUD_PHRASE_WORDS, CLOUD_WORDS, Picture, WordCloud, WordsError, occurrences, weighted_words,
};
use trawline_phrases::{Limits, Options, Term};
use trawline_topic::TopicError;

use super::{Focus, Selection};
use crate::{CrawlEvent, Engine, Error};

/// A request for a cloud of the words of some pages.
#[derive(Clone)]
pub struct CloudRequest {
    /// The pages.
    pub selection: Selection,
    /// What pages and words are weighted by.
    pub focus: Focus,
    /// Which words may be drawn.
    pub limits: Limits,
    /// Give the rules behind each word's weight.
    pub explain: bool,
    /// What is drawn.
    pub picture: Picture,
}

impl CloudRequest {
    const TOP: usize = 150;
}

impl Engine {
    /// Draws the most telling words of some pages, each as large as the rules find it relevant.
    pub fn cloud(
        &self,
        request: &CloudRequest,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
    ) -> Result<WordCloud, Error> {
        let relevance = request.focus.rules.as_deref().map(Relevance::parse).transpose();
        let relevance = relevance.map_err(TopicError::from)?.unwrap_or_default();
        let terms = self.cloud_terms(request, observe)?;
        let mut words = weighted_words(&terms, &relevance);
        words.truncate(request.picture.top.unwrap_or(CloudRequest::TOP));
        let mut cloud = request.picture.draw_fitted(words)?;
        for word in cloud.words.iter_mut().filter(|_| request.explain) {
            let term = terms.iter().find(|term| term.text == word.text);
            word.explanation = term.map(|term| relevance.explain(occurrences(term)));
        }
        Ok(cloud)
    }

    /// The most telling words of a cloud's pages, of which there is at least one. Clouds of all
    /// usual sizes choose among the same words, so that a small one is the top of a large one.
    pub(crate) fn cloud_terms(
        &self,
        request: &CloudRequest,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
    ) -> Result<Vec<Term>, Error> {
        let CloudRequest { selection, focus, limits, picture, .. } = request;
        let options = Options {
            max_words: CLOUD_PHRASE_WORDS.max(limits.min_words),
            limits: limits.clone(),
            ignore: picture.ignore.clone(),
            ..Options::default()
        };
        let (_, corpus) = self.corpus(selection, focus, &options, observe)?;
        let terms = corpus.terms(picture.top.unwrap_or_default().max(CLOUD_WORDS));
        if terms.is_empty() { Err(WordsError::of_empty(&corpus).into()) } else { Ok(terms) }
    }
}
