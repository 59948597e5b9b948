//! Pages and retrievals, written briefly.

use std::sync::Arc;

use trawline_model::index::{
    Bm25Params, Candidates, Clause, Deadline, Field, FieldSet, Filter, Index, IndexReader,
    IndexedPage, IndexedSection, KeptSites, Matching, Order, PageFacts, PageKey, Pair, Pattern,
    PerField, Retrieval, SiteTerms, StoredPage, StoredSection, TermVariant,
};
use trawline_model::{Generation, StoreError};
use trawline_text::LanguageSet;

/// A page. Its text is `Title # section | section`, and a section is `Heading : body`, where the
/// title and the headings may be left out.
#[derive(Clone)]
pub struct Page {
    pub id: String,
    pub text: String,
    pub site: &'static str,
    pub language: &'static str,
    pub version: &'static str,
    pub authority: f32,
}

pub fn page(id: impl Into<String>, text: impl Into<String>) -> Page {
    Page {
        id: id.into(),
        text: text.into(),
        site: "s",
        language: "en",
        version: "",
        authority: 0.0,
    }
}

/// Pages of one site, given as an id and a text.
pub fn pages(pages: &[(&str, &str)]) -> Vec<Page> {
    pages.iter().map(|&(id, text)| page(id, text)).collect()
}

impl Page {
    pub fn facts(&self) -> PageFacts<'_> {
        let &Self { site, language, version, authority, ref id, ref text } = self;
        let (key, fingerprint) = (PageKey::of(site, id), PageKey::of(language, text).0);
        PageFacts {
            key,
            fingerprint,
            site,
            id,
            language,
            version,
            authority,
            citations: authority,
            boost: 1.0,
            is_secondary: false,
            variants: &[],
        }
    }

    pub fn indexed<'a>(&'a self) -> IndexedPage<'a> {
        let PageFacts { key, fingerprint, language, version, .. } = self.facts();
        let (title, sections) = self.text.split_once(" # ").unwrap_or(("", &self.text));
        let section = |text: &'a str| {
            let (heading, body) = text.split_once(" : ").unwrap_or(("", text));
            let name = (!heading.is_empty()).then_some((Field::Name, heading.into()));
            IndexedSection {
                stored: StoredSection { text: body.into(), ..StoredSection::default() },
                texts: [(Field::Heading, heading.into()), (Field::Body, body.into())]
                    .into_iter()
                    .chain(name)
                    .collect(),
                popularity: u8::from(!heading.is_empty()),
            }
        };
        let (site, id) = (self.site.into(), self.id.clone());
        IndexedPage {
            key,
            fingerprint,
            stored: StoredPage {
                site,
                id,
                address: None,
                title: title.into(),
                version: version.into(),
                language: language.into(),
            },
            is_secondary: false,
            texts: vec![
                (Field::Title, title.into()),
                (Field::PageAnchorText, self.id.as_str().into()),
            ],
            sections: sections.split(" | ").map(section).collect(),
        }
    }
}

pub fn facts(pages: &[Page]) -> Vec<PageFacts<'_>> {
    pages.iter().map(Page::facts).collect()
}

/// Builds and opens the generation after `base`.
pub fn build(index: &dyn Index, base: u32, pages: &[Page]) -> Arc<dyn IndexReader> {
    let builder = index.build(Generation(base)).unwrap();
    for page in pages {
        builder.put(&page.indexed()).unwrap();
    }
    builder.finish(facts(pages), &KeptSites::default()).unwrap();
    index.open(Generation(base + 1)).unwrap()
}

pub fn variant(term: &str) -> TermVariant<'static> {
    TermVariant {
        term: term.to_owned().into(),
        weight: 1.0,
        fields: FieldSet::ALL,
        unrelated_in: LanguageSet::default(),
    }
}

/// A word, or a phrase of words separated by spaces. Slashes separate a word's variants, and `_` is a gap.
pub fn pattern(text: &str) -> Pattern<'static> {
    let variants = |word: &str| {
        let weights = std::iter::once(1.0).chain(std::iter::repeat(0.5));
        word.split('/')
            .zip(weights)
            .map(|(term, weight)| TermVariant { weight, ..variant(term) })
            .collect()
    };
    if !text.contains(' ') {
        return Pattern::Word(variants(text));
    }
    let words = (0..).zip(text.split(' ')).filter(|&(_, word)| word != "_");
    Pattern::Phrase(words.map(|(offset, word)| (offset, variants(word))).collect())
}

/// A retrieval that owns its parts.
#[derive(Debug)]
pub struct Query {
    pub clauses: Vec<Clause<'static>>,
    pairs: Vec<Pair>,
    pub excluded: Vec<Pattern<'static>>,
    pub site_terms: Vec<SiteTerms<'static>>,
    pub required: u64,
    pub matching_fields: FieldSet,
    pub matching: Matching,
    pub filter: Filter,
    pub order: Order,
    pub pages: usize,
    pub deadline: Deadline,
    weights: Bm25Params,
}

/// The retrieval of the pages that match every [`pattern`].
pub fn query<S: AsRef<str>>(patterns: &[S]) -> Query {
    let clause = |(at, text): (u32, &S)| Clause {
        pattern: pattern(text.as_ref()),
        weight: 1.0,
        satisfies: 1 << at,
        skipped_fields: FieldSet::default(),
        min_frequency: 0,
    };
    Query {
        clauses: (0..).zip(patterns).map(clause).collect(),
        pairs: (1..patterns.len())
            .map(|it| Pair { first: it - 1, second: it, distance: 1 })
            .collect(),
        excluded: Vec::new(),
        site_terms: Vec::new(),
        required: 0,
        matching_fields: FieldSet::ALL,
        matching: Matching::Complete,
        filter: Filter::default(),
        order: Order::Relevance,
        pages: 10,
        deadline: Deadline::default(),
        weights: Bm25Params {
            field: PerField::from_fn(|field| if field == Field::Body { 1.0 } else { 3.0 }),
            b: PerField::from_fn(|_| 0.5),
            k1: 1.2,
            page: 0.2,
            page_b: 0.5,
        },
    }
}

impl Query {
    pub fn retrieval(&self) -> Retrieval<'_> {
        Retrieval {
            clauses: &self.clauses,
            excluded: &self.excluded,
            all_terms: self.clauses.iter().fold(0, |wanted, clause| wanted | clause.satisfies),
            site_terms: &self.site_terms,
            required_terms: self.required,
            matching_fields: self.matching_fields,
            matching: self.matching,
            filter: &self.filter,
            bm25: &self.weights,
            prior: 0.03,
            pairs: &self.pairs,
            order: self.order,
            pages: self.pages,
            pages_with_occurrences: 10,
            collapse: true,
            sections_per_page: 2,
            skipped: 0..0,
            deadline: self.deadline,
        }
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub fn try_on(&self, reader: &dyn IndexReader) -> Result<Candidates, StoreError> {
        reader.retrieve(&self.retrieval())
    }

    pub fn on(&self, reader: &dyn IndexReader) -> Candidates {
        self.try_on(reader).unwrap()
    }

    /// The ids of the pages that it finds.
    pub fn ids(&self, reader: &dyn IndexReader) -> Vec<String> {
        ids(reader, &self.on(reader))
    }

    /// The text of each page's best section.
    pub fn texts(&self, reader: &dyn IndexReader) -> Vec<String> {
        let best = self.on(reader).pages.into_iter().map(|page| page.sections[0].handle);
        best.map(|section| reader.section(section).unwrap().text).collect()
    }
}

pub fn ids(reader: &dyn IndexReader, found: &Candidates) -> Vec<String> {
    found.pages.iter().map(|page| reader.page(page.handle).unwrap().id).collect()
}
