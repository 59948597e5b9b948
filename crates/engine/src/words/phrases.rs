//! The phrases of some pages.

use std::slice;

use rayon::prelude::*;
use serde::Serialize;
use trawline_insights::WordsError;
use trawline_phrases::{Contrast, Corpus, Options, Phrase};

use super::{Focus, Selection};
use crate::{CrawlEvent, Engine, Error};

/// A request for phrases.
#[derive(Clone)]
pub struct PhrasesRequest {
    /// The pages.
    pub selection: Selection,
    /// What the pages are chosen and weighted by.
    pub focus: Focus,
    /// Keep only what these other pages do not say.
    pub compare: Option<Selection>,
    /// Give a list for each page rather than one for all.
    pub each: bool,
    /// The most phrases in a list.
    pub top: usize,
    /// What counts as a phrase, and how phrases are ranked.
    pub options: Options,
}

/// The phrases of a page, or of several as a whole.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct PhraseList {
    /// The document's id or URL; for several, the names of their sites or sources.
    pub source: String,
    /// The number of pages.
    pub pages: usize,
    /// The number of words, stop words included.
    pub words: usize,
    /// The phrases, best first.
    pub phrases: Vec<Phrase>,
}

impl PhrasesRequest {
    /// The length of a list that nobody has chosen.
    pub const TOP: usize = 20;

    fn list(&self, source: String, corpus: &Corpus, other: Option<&Contrast>) -> PhraseList {
        let phrases = match other {
            Some(other) => corpus.top_unlike(other, self.top),
            None => corpus.top(self.top),
        };
        PhraseList { source, pages: corpus.pages(), words: corpus.words(), phrases }
    }
}

impl Engine {
    /// Passes on one list of phrases, or one for each page.
    pub fn phrases<E: From<Error>>(
        &self,
        request: &PhrasesRequest,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
        mut each: impl FnMut(PhraseList) -> Result<(), E>,
    ) -> Result<(), E> {
        let PhrasesRequest { selection, focus, compare, options, .. } = request;
        let other = compare
            .as_ref()
            .map(|other| self.corpus(other, &Focus::default(), options, observe))
            .transpose()?;
        let other = other.map(|(_, corpus)| corpus.contrast());
        if !request.each {
            let (source, corpus) = self.corpus(selection, focus, options, observe)?;
            let list = request.list(source, &corpus, other.as_ref());
            if list.phrases.is_empty() && corpus.terms(1).is_empty() {
                return Err(Error::from(WordsError::of_empty(&corpus)).into());
            }
            return each(list);
        }
        self.read_on_topic(selection, focus, observe, &mut |batch, _| {
            let pages = batch.ids.into_par_iter().zip(&batch.pages);
            let lists = pages.map_init(
                || Corpus::new(options.clone()),
                |corpus, (id, page)| {
                    corpus.clear();
                    corpus.add_pages(slice::from_ref(page));
                    request.list(id, corpus, other.as_ref())
                },
            );
            lists.collect::<Vec<_>>().into_iter().try_for_each(&mut each)
        })?;
        Ok(())
    }
}
