//! Reading the pages of a selection that are about a topic.

use std::sync::Arc;

use rayon::prelude::*;
use trawline_insights::WordsError;
use trawline_model::{CrawlOptions, Strategy, is_web_address};
use trawline_phrases::{Corpus, Options};
use trawline_topic::Topic;

use super::selection::Batch;
use super::{Selection, Stored};
use crate::{CrawlEvent, CrawlRequest, Engine, Error};

/// The topic that pages are chosen and weighted by.
#[derive(Clone, Debug, Default)]
pub struct Focus {
    /// Without one, all pages count alike. With one, a URL is crawled for it, and not stored.
    pub topic: Option<String>,
    /// The text of FCL rules that weigh words and pages, in place of the built-in ones.
    pub rules: Option<String>,
}

impl Focus {
    /// The most pages of a topic crawl whose request sets no limit.
    pub const MAX_PAGES: u64 = 100;

    /// The crawl that finds the pages on the topic from a start URL.
    fn crawl_from(&self, start: &CrawlRequest) -> CrawlRequest {
        let (Self { topic, rules }, own) = (self.clone(), Arc::clone(&start.tuning));
        let tuning = Arc::new(move |options: &mut CrawlOptions| {
            (options.strategy, options.max_pages) = (Strategy::Best, Some(Self::MAX_PAGES));
            (options.topic, options.rules) = (topic.clone(), rules.clone());
            own(options);
        });
        CrawlRequest { tuning, ..start.clone() }
    }
}

impl Engine {
    /// Crawls a source into a temporary folder, for the time that `read` takes.
    pub(crate) fn with_temporary_crawl<T, E: From<Error>>(
        request: &CrawlRequest,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
        read: impl FnOnce(&Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let folder = tempfile::tempdir().map_err(Error::Scratch)?;
        let engine = Self::new(folder.path());
        engine.crawl(request, observe)?;
        read(&engine)
    }

    /// The pages of a selection as a corpus, each weighted by its relevance, and a name for them.
    pub(super) fn corpus(
        &self,
        selection: &Selection,
        focus: &Focus,
        options: &Options,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
    ) -> Result<(String, Corpus), Error> {
        let (mut corpus, mut relevances) = (Corpus::new(options.clone()), Vec::new());
        let name =
            self.read_on_topic::<Error>(selection, focus, observe, &mut |batch, of_batch| {
                corpus.add_pages(&batch.pages);
                relevances.extend(of_batch);
                Ok(())
            })?;
        let best = relevances.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        // Squaring keeps the many pages that mention the topic once from outweighing those on it.
        #[expect(clippy::cast_possible_truncation, reason = "it is from 0 to 1")]
        corpus.set_weights(relevances.iter().map(|it| (it / best).powi(2) as f32).collect());
        Ok((name, corpus))
    }

    /// Passes on the pages of a selection, or with a topic the relevant ones and their relevances.
    pub(super) fn read_on_topic<E: From<Error>>(
        &self,
        selection: &Selection,
        focus: &Focus,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
        each: &mut dyn FnMut(Batch, Vec<f64>) -> Result<(), E>,
    ) -> Result<String, E> {
        let Some(text) = &focus.topic else {
            return self.read_selection(selection, observe, &mut |batch| each(batch, Vec::new()));
        };
        let topic = Topic::new(text, focus.rules.as_deref()).map_err(Error::from)?;
        let mut has_found = false;
        let mut keep_relevant = |Batch { ids, pages }| {
            let all: Vec<_> = pages.par_iter().map(|page| topic.relevance(page)).collect();
            let relevant = ids.into_iter().zip(pages).zip(all).filter(|(_, it)| *it > 0.0);
            let ((ids, pages), relevances): ((_, _), Vec<_>) = relevant.unzip();
            has_found |= !relevances.is_empty();
            each(Batch { ids, pages }, relevances)
        };
        let mut names = Vec::new();
        if let Selection::Sources(sources) = selection {
            for source in sources {
                names.push(if is_web_address(&source.source) {
                    Self::with_temporary_crawl(&focus.crawl_from(source), observe, |crawled| {
                        let all = Selection::Stored(Stored::default());
                        crawled.read_selection(&all, &mut |_| {}, &mut keep_relevant)
                    })?
                } else {
                    let one = Selection::Sources(vec![source.clone()]);
                    self.read_selection(&one, observe, &mut keep_relevant)?
                });
            }
        } else {
            names.push(self.read_selection(selection, observe, &mut keep_relevant)?);
        }
        if !has_found {
            return Err(Error::from(WordsError::OffTopic(text.clone())).into());
        }
        Ok(names.join(", "))
    }
}
