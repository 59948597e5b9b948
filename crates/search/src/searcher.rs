//! Running a search.

use trawline_model::index::{
    Bm25Params, Candidates, Deadline, FieldSet, Filter, Handle, IndexReader, Matching, Order,
    Retrieval, TermVariant,
};
use trawline_text::Lexicon;

use crate::budget::Budget;
use crate::plan::{Plan, variants};
use crate::query::Query;
use crate::rank::{Ranker, bm25_params};
use crate::request::MAX_FILTER_VALUES;
use crate::{SearchError, SearchRequest, SearchResults, Synonyms};

/// The pages whose nearness is measured. It only ever adds to a score, and their number is fixed,
/// so pages of results agree with each other however deep they go.
const MEASURED_PAGES: usize = 16;
/// Where titles and headings give fewer pages than this, running text is searched after all.
const ENOUGH_SKIMMED: usize = 30;
/// The sections of each page that are ranked, and at most shown.
const SECTIONS_PER_PAGE: usize = 3;
/// A query that demands more words than this is prose, whose best answer may well lack one.
pub(crate) const MAX_KEYWORDS: u32 = 4;

/// Searches one generation of an index.
#[derive(Clone, Copy)]
pub struct Searcher<'a> {
    pub(crate) index: &'a dyn IndexReader,
    pub(crate) synonyms: &'a Synonyms,
}

/// One search, under way.
pub(crate) struct Search<'a> {
    pub searcher: Searcher<'a>,
    pub request: &'a SearchRequest,
    pub filter: Filter,
    pub bm25: Bm25Params,
    /// For the phrases that corrections and completions try out.
    pub budget: Budget<'a>,
}

/// What one wording of the query finds.
pub(crate) struct Attempt<'a> {
    pub text: String,
    pub plan: Plan<'a>,
    pub candidates: Candidates,
    /// Best first.
    pub ranking: Vec<RankedPage>,
    /// The best score, as a share of what the wording could score at all.
    pub fit: f32,
}

pub(crate) struct RankedPage {
    /// Its place in [`Candidates::pages`].
    pub page: usize,
    /// The places of its sections and their scores, best first.
    pub sections: Vec<(usize, f32)>,
}

impl<'a> Searcher<'a> {
    /// A searcher of `index`.
    pub fn new(index: &'a dyn IndexReader, synonyms: &'a Synonyms) -> Self {
        Self { index, synonyms }
    }

    /// Finds, ranks and describes the pages that answer a request, by its words alone.
    ///
    /// # Errors
    /// If the request is past a limit or names an unknown site, or the index fails.
    pub fn search(&self, request: &SearchRequest) -> Result<SearchResults, SearchError> {
        self.begin(request)?.by_words()
    }

    /// Every page that a request matches as it stands, neither ranked nor described.
    ///
    /// # Errors
    /// As for [`Searcher::search`].
    pub fn matching_pages(&self, request: &SearchRequest) -> Result<Vec<Handle>, SearchError> {
        let search = self.begin(request)?;
        let query = search.parse(&request.query);
        let plan = search.plan(&query)?;
        let retrieval =
            Retrieval { pages: usize::MAX, skipped: 0..usize::MAX, ..search.retrieval(&plan) };
        Ok(self.retrieve(&retrieval)?.pages.iter().map(|page| page.handle).collect())
    }

    /// The candidates of `retrieval`, unless its deadline passes first.
    pub(crate) fn retrieve(&self, retrieval: &Retrieval<'_>) -> Result<Candidates, SearchError> {
        check_deadline(retrieval.deadline)?;
        let candidates = self.index.retrieve(retrieval)?;
        check_deadline(retrieval.deadline).map(|()| candidates)
    }

    pub(crate) fn begin<'r>(&self, request: &'r SearchRequest) -> Result<Search<'r>, SearchError>
    where
        'a: 'r,
    {
        request.check()?;
        let filter = self.checked(&request.filter)?;
        let budget = Budget::new(self.index.lexicon());
        Ok(Search { searcher: *self, request, filter, bm25: bm25_params(), budget })
    }

    /// A filter of known sites, spelled as pages are labelled: paths without a leading slash, and
    /// bare language codes.
    pub(crate) fn checked(&self, filter: &Filter) -> Result<Filter, SearchError> {
        let known = self.index.sites();
        if let Some(name) = filter.sites.iter().find(|name| !known.contains(name)) {
            return Err(SearchError::UnknownSite { name: name.clone(), known: known.to_vec() });
        }
        let lists = [&filter.paths, &filter.languages, &filter.versions, &filter.categories.wanted];
        if let Some(list) = lists.into_iter().find(|list| list.len() > MAX_FILTER_VALUES) {
            return Err(SearchError::TooManyFilterValues(list.len()));
        }
        let mut filter = filter.clone();
        filter.sites.sort_unstable();
        filter.sites.dedup();
        for path in &mut filter.paths {
            *path = path.trim_start_matches('/').to_owned();
        }
        for language in &mut filter.languages {
            *language = language.split(['-', '_']).next().unwrap_or_default().to_lowercase();
        }
        Ok(filter)
    }
}

impl<'a> Search<'a> {
    pub fn by_words(&self) -> Result<SearchResults, SearchError> {
        let SearchRequest { query, all, .. } = self.request;
        self.results(if *all { self.attempt(query)? } else { self.forgiving()? })
    }

    /// `-word` is a flag, not an exclusion, where the searched pages mostly use the word as one.
    pub fn parse(&self, text: &str) -> Query {
        Query::parse(text, |flag| {
            let lexicon = self.lexicon();
            variants::frequency(lexicon, flag) > variants::frequency(lexicon, &flag[1..]) / 2
                && self.any_occurs(&variants::spelled(lexicon, flag)).unwrap_or_default()
        })
    }

    /// Plans a query, unless it would cost too much.
    pub fn plan(&self, query: &Query) -> Result<Plan<'a>, SearchError> {
        let plan = Plan::new(query, self.lexicon(), self.searcher.synonyms, self.request.all)?;
        let is_affordable = Budget::new(self.lexicon()).try_spend(plan.costly_patterns());
        if is_affordable { Ok(plan) } else { Err(SearchError::TooCostly) }
    }

    /// Searches for `text` as it stands.
    pub fn attempt(&self, text: &str) -> Result<Attempt<'a>, SearchError> {
        let (index, query) = (self.searcher.index, self.parse(text));
        let plan = self.plan(&query)?;
        let may_skim = !self.request.all && self.request.order == Order::Relevance;
        let skimmed = may_skim.then(|| plan.skimmed(&query, index.lexicon())).flatten();
        let skimmed = skimmed.map(|plan| self.candidates(plan)).transpose()?;
        let (plan, candidates) = match skimmed {
            Some((plan, found)) if found.complete >= ENOUGH_SKIMMED => (plan, found),
            _ => self.candidates(plan)?,
        };
        let ranker = Ranker::new(&plan.clauses, &candidates.statistics, &self.bm25);
        let ranking = rank(&ranker, &candidates, self.request.order);
        let best = ranking.iter().map(RankedPage::score).fold(0.0, f32::max);
        let fit = best / ranker.ideal().max(1.0);
        Ok(Attempt { text: text.to_owned(), plan, candidates, ranking, fit })
    }

    fn candidates(&self, plan: Plan<'a>) -> Result<(Plan<'a>, Candidates), SearchError> {
        let mut retrieval = self.retrieval(&plan);
        let mut candidates = self.searcher.retrieve(&retrieval)?;
        let has_other_words = plan.phrases != 0 && plan.phrases != plan.all_terms;
        if candidates.total == 0 && has_other_words && !self.request.all {
            // A pasted message quotes the user's own names, which no page holds.
            retrieval.required_terms = 0;
            candidates = self.searcher.retrieve(&retrieval)?;
        }
        Ok((plan, candidates))
    }

    pub fn lexicon(&self) -> &'a Lexicon {
        self.searcher.index.lexicon()
    }

    /// Whether a searched page holds any of these terms of the lexicon.
    pub fn any_occurs(&self, variants: &[TermVariant<'_>]) -> Result<bool, SearchError> {
        for variant in variants {
            check_deadline(self.request.deadline)?;
            if self.filter.is_empty() || self.searcher.index.occurs(variant, &self.filter)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn retrieval<'p>(&'p self, plan: &'p Plan<'p>) -> Retrieval<'p> {
        let request = self.request;
        Retrieval {
            clauses: &plan.clauses,
            excluded: &plan.excluded,
            all_terms: plan.all_terms,
            required_terms: plan.phrases,
            matching_fields: if request.all { FieldSet::OWN_TEXT } else { FieldSet::ALL },
            matching: match plan.all_terms.count_ones() {
                _ if request.all => Matching::Complete,
                ..=MAX_KEYWORDS => Matching::CompleteElsePartial,
                _ => Matching::Partial,
            },
            filter: &self.filter,
            bm25: &self.bm25,
            order: request.order,
            pages: MEASURED_PAGES.max(request.offset + request.limit),
            pages_with_occurrences: MEASURED_PAGES,
            sections_per_page: SECTIONS_PER_PAGE,
            skipped: MEASURED_PAGES..request.offset,
            deadline: request.deadline,
        }
    }
}

pub(crate) fn check_deadline(deadline: Deadline) -> Result<(), SearchError> {
    if deadline.has_passed() { Err(SearchError::TimedOut) } else { Ok(()) }
}

impl RankedPage {
    pub fn score(&self) -> f32 {
        self.sections.first().map_or(0.0, |&(_, score)| score)
    }
}

fn rank(ranker: &Ranker<'_>, candidates: &Candidates, order: Order) -> Vec<RankedPage> {
    let mut ranking = Vec::with_capacity(candidates.pages.len());
    for (place, page) in candidates.pages.iter().enumerate() {
        let scores = page.sections.iter().map(|section| ranker.score(page, section));
        let mut sections: Vec<_> = scores.enumerate().collect();
        sections.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranking.push(RankedPage { page: place, sections });
    }
    if order == Order::Relevance {
        // Past the pages whose nearness was measured, the index's order is already the right one.
        let measured = candidates.pages.len().min(MEASURED_PAGES);
        ranking[..measured].sort_by(|a, b| b.score().total_cmp(&a.score()));
    }
    ranking
}
