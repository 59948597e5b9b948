//! Searching by meaning, for the queries that are written in natural language.

use trawline_model::index::{Order, PageCandidate, Retrieval};
use trawline_text::Language;

use super::Similarities;
use super::fusion::{FusedPage, Fusion, WINDOW};
use crate::plan::variants;
use crate::query::Query;
use crate::rank::Ranker;
use crate::searcher::{MAX_KEYWORDS, RankedPage, Search, check_deadline};
use crate::{SearchError, SearchRequest, SearchResults, Searcher};

/// Fewer words than this are keywords even with a stop word among them, as in "with statement".
const LEAST_WORDS: usize = 3;

impl Searcher<'_> {
    /// The text to embed for a request in natural language. There is none for keywords,
    /// identifiers and quoted phrases, where the very words are what is asked for.
    #[must_use]
    pub fn prose(&self, request: &SearchRequest) -> Option<String> {
        let may_be_prose = request.semantic && !request.all && request.order == Order::Relevance;
        if !may_be_prose || plain_words(&request.query) < LEAST_WORDS {
            return None;
        }
        let lexicon = self.index.lexicon();
        let query = Query::parse(&request.query, |flag| lexicon.spellings(flag).next().is_some());
        // The lexicon knows only the stop words that the site uses.
        let english = Language::from_code("en").stop_words();
        let is_stop_word = |term| variants::is_stop_word(lexicon, term) || english.contains(&term);
        let is_sentence = query.wanted_text.contains(['?', '？'])
            || query.words.iter().any(|word| is_stop_word(&word.term));
        let least = if is_sentence { LEAST_WORDS } else { MAX_KEYWORDS as usize + 1 };
        (query.phrases.is_empty() && plain_words(&query.wanted_text) >= least)
            .then_some(query.wanted_text)
    }

    /// Like [`Searcher::search`]; but a request that has [`Searcher::prose`] is ranked by meaning
    /// too, if `similarities` knows how near the sections are to that.
    ///
    /// # Errors
    /// As for [`Searcher::search`].
    pub fn search_with(
        &self,
        request: &SearchRequest,
        similarities: impl FnOnce(String) -> Option<Similarities>,
    ) -> Result<SearchResults, SearchError> {
        let search = self.begin(request)?;
        match self.prose(request).and_then(similarities) {
            Some(similarities) => search.by_words_and_meaning(&similarities),
            None => search.by_words(),
        }
    }
}

impl Search<'_> {
    fn by_words_and_meaning(
        &self,
        similarities: &Similarities,
    ) -> Result<SearchResults, SearchError> {
        let (index, mut attempt) = (self.searcher.index, self.forgiving()?);
        let retrieval = self.retrieval(&attempt.plan);
        let retrieval =
            Retrieval { pages: retrieval.pages.max(WINDOW), skipped: 0..0, ..retrieval };
        attempt.candidates = self.searcher.retrieve(&retrieval)?;
        let fusion = Fusion::widen(similarities, index, &retrieval, &mut attempt.candidates)?;

        check_deadline(self.request.deadline)?;
        let pages = &attempt.candidates.pages;
        let ranker = Ranker::new(&attempt.plan.clauses, &attempt.candidates.statistics, &self.bm25);
        let trust = trust(pages, attempt.plan.all_terms);
        let fused = fusion.rank(pages, trust, |page| {
            page.sections.iter().map(|section| ranker.score(page, section)).collect()
        });
        let scored = |fused: &FusedPage| RankedPage {
            page: fused.page,
            sections: fused.sections.iter().map(|(at, blend)| (*at, blend.score())).collect(),
        };
        attempt.ranking = fused.iter().map(scored).collect();

        let mut results = self.results(attempt)?;
        for (hit, fused) in results.hits.iter_mut().zip(fused.iter().skip(self.request.offset)) {
            if let Some(explanation) = &mut hit.explanation {
                explanation.blend = fused.sections.first().map(|&(_, blend)| blend);
            }
        }
        Ok(SearchResults { semantic: true, ..results })
    }
}

/// How far the best match by words can be trusted: fully once a page meets half of the demands.
/// Where the site puts things in other words, that match is an accident.
#[expect(clippy::cast_precision_loss, reason = "there are at most 64 demands")]
fn trust(pages: &[PageCandidate], wanted: u64) -> f32 {
    let met =
        pages.iter().take(WINDOW).map(|page| (page.matched_terms & wanted).count_ones()).max();
    (2.0 * met.unwrap_or(0) as f32 / wanted.count_ones().max(1) as f32).min(1.0)
}

/// The number of words that are not identifiers, flags or numbers.
fn plain_words(text: &str) -> usize {
    // Thai, Lao and the scripts of East Asia but Hangul put no spaces between words.
    let is_unspaced = |c: &char| matches!(c, '\u{E00}'..='\u{EFF}' | '\u{3040}'..='\u{9FFF}');
    let is_plain = |word: &&str| {
        let word = word.trim_end_matches(['.', ',', ';', ':', '!', '?']);
        let is_code = |c: char| c.is_ascii() && !c.is_ascii_alphabetic() && !"'-".contains(c);
        let is_camel_case =
            word.contains(char::is_lowercase) && word.chars().skip(1).any(char::is_uppercase);
        word.starts_with(char::is_alphabetic) && !word.contains(is_code) && !is_camel_case
    };
    text.split_whitespace().filter(is_plain).count() + text.chars().filter(is_unspaced).count() / 3
}
