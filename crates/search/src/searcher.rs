//! Running a search.

use trawline_model::index::{
    Candidates, Deadline, FieldSet, Filter, Handle, IndexReader, Matching, Order, Retrieval,
};
use trawline_text::{Lexicon, without_invisibles};

use crate::budget::Budget;
use crate::plan::{Mode, Plan, term_variants};
use crate::query::Query;
use crate::rank::{self, Ranker};
use crate::request::MAX_FILTER_VALUES;
use crate::semantic::Similarities;
use crate::{SearchError, SearchRequest, SearchResults, Synonyms, TrainingSample};

/// Where titles and headings give fewer pages than this, running text is searched after all.
const ENOUGH_FROM_HEADINGS: usize = 30;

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
    /// For the phrases that corrections and completions try out.
    pub budget: Budget<'a>,
}

/// The candidates of a query or a post, ready to be ranked.
pub(crate) struct Retrieved<'a> {
    pub plan: Plan<'a>,
    pub candidates: Candidates,
    /// The candidates that are to be reranked come first, and are this many.
    pub reranked: usize,
    pub similarities: Option<Similarities>,
}

impl Retrieved<'_> {
    pub fn ranker(&self) -> Ranker<'_> {
        Ranker::new(&self.plan, &self.candidates, self.reranked, self.similarities.as_ref())
    }
}

impl<'a> Searcher<'a> {
    /// A searcher of `index`.
    pub fn new(index: &'a dyn IndexReader, synonyms: &'a Synonyms) -> Self {
        Self { index, synonyms }
    }

    /// Finds, ranks and describes the pages that answer a request, by its words alone.
    ///
    /// # Errors
    /// If the request is past a limit or its deadline, names an unknown site, or the index fails.
    pub fn search(&self, request: &SearchRequest) -> Result<SearchResults, SearchError> {
        self.search_with(request, |_| None)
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
        let (corrected, retrieved) = search.run(similarities)?;
        Ok(SearchResults { corrected, ..search.results(&retrieved)? })
    }

    /// The signals of the pages that [`Searcher::search_with`] would rerank.
    ///
    /// # Errors
    /// As for [`Searcher::search`].
    pub fn training_sample(
        &self,
        request: &SearchRequest,
        similarities: impl FnOnce(String) -> Option<Similarities>,
    ) -> Result<TrainingSample, SearchError> {
        TrainingSample::of(self.index, &self.begin(request)?.run(similarities)?.1)
    }

    /// Every page that a request matches as it stands, neither ranked nor described.
    ///
    /// # Errors
    /// As for [`Searcher::search`].
    pub fn matching_pages(&self, request: &SearchRequest) -> Result<Vec<Handle>, SearchError> {
        let search = self.begin(request)?;
        let plan = search.plan(&search.parse(&request.query))?;
        let all =
            Retrieval { pages: usize::MAX, skipped: 0..usize::MAX, ..search.retrieval(&plan) };
        Ok(self.retrieve(&all)?.pages.iter().map(|page| page.handle).collect())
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
        let (filter, budget) = (self.checked(&request.filter)?, Budget::new(self.index.lexicon()));
        Ok(Search { searcher: *self, request, filter, budget })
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
        self.index.resolve_variants(&mut filter);
        Ok(filter)
    }
}

impl<'a> Search<'a> {
    /// The query's correction, if it has one, and the candidates of what is searched.
    fn run(
        &self,
        similarities: impl FnOnce(String) -> Option<Similarities>,
    ) -> Result<(Option<String>, Retrieved<'a>), SearchError> {
        let (request, text) = (self.request, without_invisibles(&self.request.query));
        let typed = self.parse(&text);
        let typed_plan = self.plan(&typed)?;
        let may_correct = request.correct && !request.all;
        let corrected =
            if may_correct { self.correction(&text, &typed, &typed_plan)? } else { None };
        let (query, plan) = match corrected.as_deref().map(|text| self.parse(text)) {
            Some(query) => self.plan(&query).map(|plan| (query, plan))?,
            None => (typed, typed_plan),
        };
        let similarities = self.searcher.prose(request).and_then(similarities);
        let may_narrow = !request.all && request.order == Order::Relevance;
        if let Some(plan) = may_narrow.then(|| plan.headings_only(&query, self.lexicon())).flatten()
        {
            let retrieved = self.candidates(plan, None)?;
            if retrieved.candidates.complete >= ENOUGH_FROM_HEADINGS {
                return Ok((corrected, retrieved));
            }
        }
        Ok((corrected, self.candidates(plan, similarities)?))
    }

    /// `-word` is a flag, not an exclusion, where the sites mostly use the word as one.
    pub fn parse(&self, text: &str) -> Query {
        let frequency = |term: &str| term_variants::frequency(self.lexicon(), term);
        Query::parse(text, |flag| frequency(flag) > frequency(&flag[1..]) / 2)
    }

    /// Plans a query, unless it would cost too much.
    pub fn plan(&self, query: &Query) -> Result<Plan<'a>, SearchError> {
        self.plan_within(query, &self.filter)
    }

    /// The same, for the sites of another filter than the request's.
    pub fn plan_within(&self, query: &Query, filter: &Filter) -> Result<Plan<'a>, SearchError> {
        let mode = if self.request.all { Mode::AllWords } else { Mode::Search };
        let plan = Plan::new(query, self.searcher, filter, mode)?;
        let is_affordable = Budget::new(self.lexicon()).try_spend(plan.costly_patterns());
        if is_affordable { Ok(plan) } else { Err(SearchError::TooCostly) }
    }

    fn candidates(
        &self,
        plan: Plan<'a>,
        similarities: Option<Similarities>,
    ) -> Result<Retrieved<'a>, SearchError> {
        let mut retrieval = self.retrieval(&plan);
        let mut candidates = self.searcher.retrieve(&retrieval)?;
        let has_other_words = plan.phrases != 0 && plan.phrases != plan.all_terms;
        if candidates.total == 0 && has_other_words && !self.request.all {
            // A pasted message quotes the user's own names, which no page holds.
            retrieval.required_terms = 0;
            candidates = self.searcher.retrieve(&retrieval)?;
        }
        let reranked = match &similarities {
            Some(all) => self.searcher.add_nearest(all, &retrieval, &mut candidates)?,
            None => retrieval.pages_with_occurrences,
        };
        Ok(Retrieved { plan, candidates, reranked, similarities })
    }

    pub fn lexicon(&self) -> &'a Lexicon {
        self.searcher.index.lexicon()
    }

    pub fn retrieval<'p>(&'p self, plan: &'p Plan<'p>) -> Retrieval<'p> {
        let SearchRequest { all, order, offset, limit, deadline, .. } = *self.request;
        let usual = plan.retrieval(&self.filter, deadline);
        // The nearest pages by meaning move up from among the rest, which shifts those by a few.
        let unshown = usual.pages..offset.saturating_sub(crate::semantic::NEAREST_PAGES);
        Retrieval {
            matching_fields: if all { FieldSet::OWN_TEXT } else { FieldSet::ALL },
            matching: if all { Matching::Complete } else { plan.matching() },
            order,
            pages: usual.pages.max(offset + limit),
            // With `all`, a page is a hit for each of its variants, so its rank is not yet known.
            skipped: if all { 0..0 } else { unshown },
            collapse: !all,
            ..usual
        }
    }
}

impl<'a> Plan<'a> {
    /// The retrieval of the pages that are to be reranked, among all that hold any query term.
    pub fn retrieval(&'a self, filter: &'a Filter, deadline: Deadline) -> Retrieval<'a> {
        Retrieval {
            clauses: &self.clauses,
            pairs: &self.pairs,
            excluded: &self.excluded,
            all_terms: self.all_terms,
            site_terms: &self.site_terms,
            required_terms: self.phrases,
            matching_fields: FieldSet::ALL,
            matching: Matching::Partial,
            filter,
            bm25: &rank::BM25,
            prior: rank::retrieval_prior(self),
            order: Order::Relevance,
            pages: rank::window(self),
            pages_with_occurrences: rank::window(self),
            collapse: true,
            sections_per_page: rank::SECTIONS_PER_PAGE,
            skipped: 0..0,
            deadline,
        }
    }
}

pub(crate) fn check_deadline(deadline: Deadline) -> Result<(), SearchError> {
    if deadline.has_passed() { Err(SearchError::TimedOut) } else { Ok(()) }
}
