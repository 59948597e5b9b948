//! A cloud of the words of some pages, or of a table of weights.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;
use serde::Serialize;
use trawline_cloud::{Cloud, Options, Word};
use trawline_fuzzy::{Explanation, Occurrences, Relevance};
use trawline_model::{Strategy, is_web_address};
use trawline_phrases::{Corpus, Places, Term};
use trawline_topic::{Topic, TopicError};

use super::phrases::emptiness;
use super::{Selection, Stored, WordWeights, WordsError};
use crate::{CrawlEvent, CrawlRequest, Engine, Error};

/// Longer phrases are hard to read in a cloud.
pub(crate) const CLOUD_PHRASE_WORDS: usize = 3;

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

/// What is drawn, wherever the words come from.
#[derive(Clone, Debug, Default)]
pub struct Picture {
    /// The most words: by default 150 of pages, and all of a table.
    pub top: Option<usize>,
    /// Words to leave out, parted by white space or punctuation.
    pub ignore: String,
    /// In an SVG, each word links to this address with the word appended.
    pub link: Option<String>,
    /// In place of the emphasis of `look`, which for pages is otherwise fitted to the weights.
    pub emphasis: Option<f32>,
    /// How it looks.
    pub look: Options,
}

/// A finished cloud.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct WordCloud {
    /// How many words there were to draw.
    pub requested: usize,
    /// How many were drawn.
    pub placed: usize,
    /// Those words, heaviest first.
    pub words: Vec<CloudTerm>,
    /// The layout, which draws itself as PNG or SVG.
    #[serde(skip)]
    pub layout: Cloud,
}

/// A word of a cloud.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct CloudTerm {
    /// The word or phrase.
    pub text: String,
    /// Its weight: for pages, its relevance from 0 to 1.
    pub weight: f64,
    /// The counts and rules behind the weight, if those were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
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
        let mut cloud = request.picture.draw_fitted(weighed(&terms, &relevance))?;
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
        let (corpus, weights) = self.weighed_pages(request, observe)?;
        if let Some(topic) = topic.as_ref().filter(|_| weights.iter().all(|&weight| weight == 0.0))
        {
            return Err(WordsError::OffTopic(topic.clone()).into());
        }
        let terms = corpus.terms(picture.top.unwrap_or(CloudRequest::TOP), &weights);
        if terms.is_empty() { Err(emptiness(&corpus).into()) } else { Ok(terms) }
    }

    /// The pages, and with a topic each one's relevance to it as a share of the greatest.
    fn weighed_pages(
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

fn occurrences(term: &Term) -> Occurrences {
    let Places { title, heading, body } = term.places;
    Occurrences { title, heading, body }
}

/// The terms that the rules find relevant at all, each weighing as much as they do.
pub(crate) fn weighed(terms: &[Term], relevance: &Relevance) -> Vec<Word> {
    let words = terms.iter().map(|term| Word::new(&term.text, relevance.score(occurrences(term))));
    words.filter(|word| word.weight > 0.0).collect()
}

/// Draws the words of a table of weights.
pub fn draw_table(table: WordWeights, picture: &Picture) -> Result<WordCloud, Error> {
    let WordWeights(mut words) = table;
    let ignored = trawline_phrases::words(&picture.ignore);
    if !ignored.is_empty() {
        words.retain(|word| trawline_phrases::words(&word.text).is_disjoint(&ignored));
    }
    words.truncate(picture.top.unwrap_or(usize::MAX));
    picture.draw(words, picture.look.clone())
}

impl Picture {
    /// Draws words of pages, whose weights are relevances.
    pub(crate) fn draw_fitted(&self, words: Vec<Word>) -> Result<WordCloud, Error> {
        let emphasis = fitted_emphasis(&words).ok_or(WordsError::NothingRelevant)?;
        self.draw(words, Options { emphasis, skip_undrawable: true, ..self.look.clone() })
    }

    fn draw(&self, mut words: Vec<Word>, mut look: Options) -> Result<WordCloud, Error> {
        look.emphasis = self.emphasis.unwrap_or(look.emphasis);
        for word in &mut words {
            let query = utf8_percent_encode(&word.text, NON_ALPHANUMERIC);
            word.link = self.link.as_ref().map(|link| format!("{link}{query}"));
        }
        let layout = Cloud::new(&words, &look).map_err(WordsError::from)?;
        let words = layout.words().iter().map(|placed| CloudTerm {
            text: placed.word.text.clone(),
            weight: placed.word.weight,
            explanation: None,
        });
        let words: Vec<_> = words.collect();
        Ok(WordCloud { requested: layout.requested(), placed: words.len(), words, layout })
    }
}

/// The power of weight that font size follows. Relevance levels off, so that on a large site it
/// would make all words much of a size; this spreads them more the more of them there are.
#[expect(clippy::cast_possible_truncation, clippy::cast_precision_loss, reason = "both are small")]
fn fitted_emphasis(words: &[Word]) -> Option<f32> {
    let mut weights: Vec<f64> = words.iter().map(|word| word.weight).collect();
    weights.sort_by(f64::total_cmp);
    let (median, heaviest) = (weights.get(weights.len() / 2)?, weights.last()?);
    // Of 150 words, the middle one is then about a quarter the size of the largest.
    let wanted = 0.3 * (words.len() as f64).ln();
    let emphasis = (wanted / (heaviest / median).ln().max(1e-6)) as f32;
    Some(emphasis.clamp(Options::default().emphasis, 4.0))
}
