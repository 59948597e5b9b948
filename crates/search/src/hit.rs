//! Hits: ranked candidates, described for the caller.

use serde::Serialize;
use trawline_model::index::{
    Candidate, Facets, FieldSet, Filter, Handle, IndexReader, PageCandidate, SectionAddress,
    StoredPage, StoredSection,
};
use trawline_model::{is_page_anchor, is_route, with_fragment};

use crate::document::names;
use crate::rank::RankedPage;
use crate::searcher::{Retrieved, Search, check_deadline};
use crate::snippet::Highlighter;
use crate::text_fragment::with_text_fragment;
use crate::{Explanation, SearchError, Snippet};

/// The most sections that a hit shows.
const MAX_SECTIONS: usize = 3;
/// A further section is shown only if it scores this share of its page's best.
const FURTHER_SECTION_SHARE: f32 = 0.75;
/// A match that is this many bytes below its anchor may be out of sight when the page opens.
const SCREEN_BYTES: usize = 1000;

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
    /// The version that it describes, if it has one.
    pub version: Option<String>,
    /// Its language code, if that is known.
    pub language: Option<String>,
    /// The same page in other versions and languages, the current version first.
    pub variants: Vec<PageVariant>,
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

/// A hit's page in another version or language.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct PageVariant {
    /// Its own id, else its path below the site.
    pub id: String,
    /// Its web address, or else its id.
    pub url: String,
    /// The version that it describes, if it has one.
    pub version: Option<String>,
    /// Its language code, if that is known.
    pub language: Option<String>,
}

/// A section that matches.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct SectionHit {
    /// The page's web address or else its id, with the section's anchor.
    pub url: String,
    /// The fragment that leads to it.
    pub anchor: Option<String>,
    /// `url` with a text fragment that opens the match, if that is a screen or more below the anchor.
    pub passage_url: Option<String>,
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
    /// The address that opens closest to the match.
    #[must_use]
    pub fn link(&self) -> &str {
        self.passage_url.as_ref().unwrap_or(&self.url)
    }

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
    pub(crate) fn new(
        (stored, variants): (StoredPage, Vec<PageVariant>),
        best: SectionHit,
    ) -> Self {
        let StoredPage { site, id, address, title, version, language } = stored;
        let (version, language) = (non_empty(version), non_empty(language));
        let (local, sections, explanation) = (address.is_none(), Vec::new(), None);
        Self {
            id,
            site,
            title,
            version,
            language,
            variants,
            best,
            local,
            partial: false,
            sections,
            explanation,
        }
    }

    /// Whether it is the page with this id, or a variant of that page.
    #[must_use]
    pub fn is_page(&self, site: &str, id: &str) -> bool {
        self.site == site && (self.id == id || self.variants.iter().any(|it| it.id == id))
    }

    /// Its version and its language, as far as they tell it from its variants.
    #[must_use]
    pub fn label(&self) -> String {
        self.label_for(self.version.as_deref(), self.language.as_deref())
    }

    /// The version and the language of one of its variants, as far as they tell it from the hit.
    #[must_use]
    pub fn label_of(&self, variant: &PageVariant) -> String {
        let label = self.label_for(variant.version.as_deref(), variant.language.as_deref());
        let is_alike = |it: &&PageVariant| {
            (&it.version, &it.language) == (&variant.version, &variant.language)
        };
        let is_shared = label == self.label() || self.variants.iter().filter(is_alike).count() > 1;
        if label.is_empty() || is_shared { variant.id.clone() } else { label }
    }

    fn label_for(&self, version: Option<&str>, language: Option<&str>) -> String {
        let is_translated = self.variants.iter().any(|it| it.language != self.language);
        let parts: Vec<_> = version.into_iter().chain(language.filter(|_| is_translated)).collect();
        parts.join(" ")
    }
}

/// The stored fields of a matching page, and its other variants. Several variants may have the
/// page's text: this gives the `nth` of those that pass `filter`.
pub(crate) fn shown_variant(
    index: &dyn IndexReader,
    page: Handle,
    (filter, nth): (&Filter, usize),
) -> Result<(StoredPage, Vec<PageVariant>), SearchError> {
    let mut variants = index.variants(page, filter);
    let shown = variants.iter().enumerate().filter(|(_, (_, is_match))| *is_match).nth(nth);
    let stored = match shown {
        Some((at, _)) => variants.remove(at).0,
        None => index.page(page)?,
    };
    let describe = |(StoredPage { id, address, version, language, .. }, _)| PageVariant {
        url: address.unwrap_or_else(|| id.clone()),
        id,
        version: non_empty(version),
        language: non_empty(language),
    };
    Ok((stored, variants.into_iter().map(describe).collect()))
}

fn non_empty(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}

impl SectionHit {
    /// The hit in a page, which is given with the number of its language.
    pub(crate) fn new(
        (page, language): (&StoredPage, u32),
        StoredSection { heading, trail, anchor, offset, text }: StoredSection,
        highlighter: &Highlighter<'_>,
        score: f32,
    ) -> Self {
        let heading = if heading.is_empty() { page.title.clone() } else { heading };
        let url = with_fragment(page.address.as_ref().unwrap_or(&page.id), anchor.as_deref());
        let (snippet, at) = highlighter.snippet(&text, language);
        // The viewer of a PDF and the router of an application read the fragment themselves.
        let is_read_by_browser =
            url.split_once('#').is_none_or(|(_, it)| !is_page_anchor(it) && !is_route(it));
        let quoted = if text.is_empty() { &heading } else { &text };
        let passage_url = (offset as usize + at >= SCREEN_BYTES && is_read_by_browser)
            .then(|| with_text_fragment(&url, quoted, at))
            .flatten();
        Self { url, anchor, passage_url, heading, trail, snippet, score }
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
        let hits_of = |ranked: &RankedPage| {
            let page = candidates.pages[ranked.page].handle;
            let variants =
                self.request.all.then(|| self.searcher.index.variants(page, &self.filter));
            variants.iter().flatten().filter(|(_, is_match)| *is_match).count().max(1)
        };
        let shown =
            ranking.iter().flat_map(|ranked| (0..hits_of(ranked)).map(move |nth| (ranked, nth)));
        let shown: Vec<_> = shown.skip(self.request.offset).take(self.request.limit).collect();
        self.searcher.index.prefetch(&mut shown.iter().flat_map(|(ranked, _)| {
            let page = &candidates.pages[ranked.page];
            page.sections.iter().map(|it| SectionAddress { page: page.handle, section: it.handle })
        }))?;
        for (ranked, nth) in shown {
            check_deadline(self.request.deadline)?;
            let page = &candidates.pages[ranked.page];
            let variant = shown_variant(self.searcher.index, page.handle, (&self.filter, nth))?;
            let mut sections = self.sections(&variant.0, page, ranked, &highlighter)?.into_iter();
            let Some(best) = sections.next() else { continue };
            hits.push(Hit {
                partial: page.matched_terms & plan.all_terms != plan.all_terms,
                sections: sections.collect(),
                explanation: self.request.explain.then(|| ranker.explain(ranked)),
                ..Hit::new(variant, best)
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
            let section = self.shown_section(page, section.handle)?;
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

    /// A section as a hit shows it. A page that is one definition under its own name, as generated
    /// references have them, opens at its top.
    fn shown_section(
        &self,
        page: &PageCandidate,
        at: Handle,
    ) -> Result<StoredSection, SearchError> {
        let section = self.searcher.index.section(at)?;
        if matches!(section.trail.as_slice(), [title] if names::defines(&section.heading, title)) {
            // A top with no text of its own is stored with the text that follows it.
            let top = self.searcher.index.section(page.first_section)?;
            return Ok(if top.text == section.text { top } else { section });
        }
        Ok(section)
    }
}

fn matches_itself(section: &Candidate) -> bool {
    let own = FieldSet::OWN_TEXT.without(FieldSet::OF_PAGE);
    section.counts.iter().any(|counts| own.fields().any(|field| counts[field] > 0.0))
}
