//! Hits: ranked candidates, described for the caller.

use serde::Serialize;
use trawline_model::index::{
    Candidate, Facets, FieldSet, PageCandidate, SectionAddress, StoredPage, StoredSection,
};
use trawline_model::{is_page_anchor, with_fragment};

use crate::rank::RankedPage;
use crate::searcher::{Retrieved, Search, check_deadline};
use crate::snippet::Highlighter;
use crate::{Explanation, SearchError, Snippet};

/// The most sections that a hit shows.
const MAX_SECTIONS: usize = 3;
/// A further section is shown only if it scores this share of its page's best.
const FURTHER_SECTION_SHARE: f32 = 0.75;

/// The answer to a search.
#[derive(Clone, Debug, Default, PartialEq, Serialize, utoipa::ToSchema)]
pub struct SearchResults {
    /// The query as it was given.
    pub query: String,
    /// What was searched instead, if the query had typos.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub corrected: Option<String>,
    /// The number of pages that match.
    pub total: usize,
    /// Whether more pages match than `total`, as running text was not searched for stop words.
    pub at_least: bool,
    /// Whether `total` includes pages that lack some word of the query.
    pub partial: bool,
    /// Whether meaning ranked the hits as well as words, so that some may hold no word of the query.
    pub semantic: bool,
    /// The number of hits before these.
    pub offset: usize,
    /// One for each page, in order.
    pub hits: Vec<Hit>,
    /// How the matching pages divide by site, path, language and version.
    pub facets: Facets,
}

/// A page that matches.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Hit {
    /// Its own id, else its path below the site.
    pub id: String,
    /// The name of its site.
    pub site: String,
    /// Its title.
    pub title: String,
    /// Its best section.
    #[serde(flatten)]
    pub best: SectionHit,
    /// Whether it has no web address, so that `url` is its id.
    pub local: bool,
    /// Whether it lacks some word of the query.
    pub partial: bool,
    /// Its next best sections.
    pub sections: Vec<SectionHit>,
    /// Each signal's part in the score, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
}

/// A section that matches.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct SectionHit {
    /// The page's web address or else its id, with the section's anchor.
    pub url: String,
    /// The fragment that leads to it.
    pub anchor: Option<String>,
    /// Its heading, or the page's title where it has none.
    pub heading: String,
    /// The headings above it, outermost first.
    pub trail: Vec<String>,
    /// The passage that matches best.
    #[serde(flatten)]
    pub snippet: Snippet,
    /// Higher is better. Scores of different queries can't be compared.
    pub score: f32,
}

impl SectionHit {
    /// Whether it is from the section with this anchor, heading and trail. In a PDF, a section
    /// has a further anchor on each page that it runs on to.
    #[must_use]
    pub fn is_in(&self, anchor: Option<&str>, heading: &str, trail: &[String]) -> bool {
        let own = self.anchor.as_deref();
        self.heading == heading
            && (own == anchor || own.is_some_and(is_page_anchor) && self.trail == trail)
    }
}

impl Hit {
    /// The hit of a page with one section.
    pub(crate) fn new(stored: StoredPage, best: SectionHit) -> Self {
        let StoredPage { site, id, address, title } = stored;
        let (local, sections) = (address.is_none(), Vec::new());
        Self { id, site, title, best, local, partial: false, sections, explanation: None }
    }
}

impl SectionHit {
    /// The hit in a page, which is given with the number of its language.
    pub(crate) fn new(
        (page, language): (&StoredPage, u32),
        StoredSection { heading, trail, anchor, text }: StoredSection,
        highlighter: &Highlighter<'_>,
        score: f32,
    ) -> Self {
        let heading = if heading.is_empty() { page.title.clone() } else { heading };
        let url = with_fragment(page.address.as_ref().unwrap_or(&page.id), anchor.as_deref());
        Self { url, anchor, heading, trail, snippet: highlighter.snippet(&text, language), score }
    }
}

impl Search<'_> {
    /// The requested page of the ranking.
    pub fn results(&self, retrieved: &Retrieved<'_>) -> Result<SearchResults, SearchError> {
        let (Retrieved { plan, candidates, similarities, .. }, ranker) =
            (retrieved, retrieved.ranker());
        let ranking = ranker.rank(self.request.order);
        let highlighter = Highlighter::new(plan, |clause| ranker.importance(clause));
        let mut hits = Vec::new();
        let shown = ranking.iter().skip(self.request.offset).take(self.request.limit);
        self.searcher.index.prefetch(&mut shown.clone().flat_map(|ranked| {
            let page = &candidates.pages[ranked.page];
            page.sections.iter().map(|it| SectionAddress { page: page.handle, section: it.handle })
        }))?;
        for ranked in shown {
            check_deadline(self.request.deadline)?;
            let page = &candidates.pages[ranked.page];
            let stored = self.searcher.index.page(page.handle)?;
            let mut sections = self.sections(&stored, page, ranked, &highlighter)?.into_iter();
            let Some(best) = sections.next() else { continue };
            hits.push(Hit {
                partial: page.matched_terms & plan.all_terms != plan.all_terms,
                sections: sections.collect(),
                explanation: self.request.explain.then(|| ranker.explain(ranked)),
                ..Hit::new(stored, best)
            });
        }
        Ok(SearchResults {
            query: self.request.query.clone(),
            corrected: None,
            total: candidates.total,
            at_least: plan.is_headings_only,
            partial: candidates.total > candidates.complete,
            semantic: similarities.is_some(),
            offset: self.request.offset,
            hits,
            facets: candidates.facets.clone(),
        })
    }

    /// A page's best section, then those that are nearly as good and match in their own text.
    fn sections(
        &self,
        stored: &StoredPage,
        page: &PageCandidate,
        ranked: &RankedPage,
        highlighter: &Highlighter<'_>,
    ) -> Result<Vec<SectionHit>, SearchError> {
        let mut sections: Vec<SectionHit> = Vec::new();
        for &(at, share) in ranked.sections.iter().take(MAX_SECTIONS) {
            let section = &page.sections[at];
            let is_worthy = share >= FURTHER_SECTION_SHARE && matches_itself(section);
            if !sections.is_empty() && !is_worthy {
                continue;
            }
            let section = self.searcher.index.section(section.handle)?;
            let hit = SectionHit::new(
                (stored, page.language),
                section,
                highlighter,
                share * ranked.score,
            );
            // A long section is indexed as several passages.
            if !sections
                .iter()
                .any(|shown| hit.is_in(shown.anchor.as_deref(), &shown.heading, &shown.trail))
            {
                sections.push(hit);
            }
        }
        Ok(sections)
    }
}

fn matches_itself(section: &Candidate) -> bool {
    let own = FieldSet::OWN_TEXT.without(FieldSet::OF_PAGE);
    section.counts.iter().any(|counts| own.fields().any(|field| counts[field] > 0.0))
}
