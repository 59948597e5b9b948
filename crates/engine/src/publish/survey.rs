//! The first pass of a publish: what the outlines of all pages say together.

use std::ops::ControlFlow;

use trawline_corpus::{Corpus, LinkResolver, SiteEntries, Visit};
use trawline_crawl::page_id;
use trawline_extract::boilerplate::Tally;
use trawline_graph::{Graph, GraphBuilder};
use trawline_model::index::{PageFacts, PageKey, StoredPage};
use trawline_model::{Extent, PageMetadata, PageRecord, Published, StoreError, is_local};

use super::inbound::{InboundLinks, InboundTally, Mention, mentions};
use super::languages::Languages;

/// An [`Extent`] reaches no further.
const TOO_MANY_PAGES: &str =
    "the ids and titles of all pages come to over 4 GB; divide the sites among several stores";

/// What is known about each page of a [`Corpus`] before any is indexed.
pub(super) struct Survey {
    pages: Vec<Surveyed>,
    /// The strings of `pages`, in one allocation for a million pages' sake.
    strings: String,
    ranks: Vec<f64>,
    /// For each page, its [`PageFacts::citations`].
    citations: Vec<f32>,
    /// For each site.
    languages: Vec<Languages>,
    /// For each site, the sorted hashes of the blocks that it repeats.
    pub boilerplate: Vec<Vec<u64>>,
}

struct Surveyed {
    id: Extent,
    own_url: Option<Extent>,
    title: Extent,
    language: Extent,
    is_language_guessed: bool,
    version: Extent,
    inlinks: u32,
    depth: u32,
}

impl Survey {
    pub fn take(
        store: &dyn Published,
        corpus: &Corpus<'_>,
    ) -> Result<(Self, InboundLinks), StoreError> {
        let count = corpus.pages.len();
        let mut survey = Self {
            pages: Vec::with_capacity(count),
            strings: String::new(),
            ranks: Vec::new(),
            citations: Vec::new(),
            languages: corpus.sites.iter().map(|_| Languages::default()).collect(),
            boilerplate: Vec::new(),
        };
        let mut graph = GraphBuilder::new(count);
        let mut inbound = InboundTally::new(count);
        let mut repeats: Vec<Tally> = corpus.sites.iter().map(|_| Tally::default()).collect();
        let digest = |visit: Visit| {
            let mut targets: Vec<u32> = visit.links().map(|(to, _)| to).collect();
            targets.sort_unstable();
            targets.dedup();
            (targets, mentions(corpus, &visit), visit)
        };

        let mut linked = Ok(());
        let resolver = LinkResolver::new(corpus);
        resolver.visit(
            store,
            digest,
            |(targets, mentions, visit): (Vec<u32>, Vec<Mention>, _)| {
                linked = targets.into_iter().try_for_each(|to| graph.link(visit.page, to));
                if !visit.is_duplicate {
                    let page = visit.page as usize;
                    inbound.add(corpus.pages[page].site, &visit.metadata.links, &mentions);
                    repeats[corpus.pages[page].site].add(&visit.metadata.marks);
                    survey.add(corpus, page, &visit.metadata);
                }
                if linked.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            },
        )?;

        if u32::try_from(survey.strings.len()).is_err() {
            return Err(StoreError::Refused(TOO_MANY_PAGES.into()));
        }
        survey.boilerplate = repeats.into_iter().map(Tally::finish).collect();
        let inbound = inbound.finish(&survey.boilerplate);
        survey.citations = beside_mean(&inbound.citations(count));
        linked
            .and_then(|()| survey.rank(corpus, &resolver, &graph.build()?))
            .map_err(StoreError::Scratch)?;
        Ok((survey, inbound))
    }

    fn rank(
        &mut self,
        corpus: &Corpus<'_>,
        resolver: &LinkResolver<'_>,
        graph: &Graph,
    ) -> std::io::Result<()> {
        let start = |(place, site): (usize, &SiteEntries)| {
            resolver.resolve(place, site.site.notes.start.as_ref()?)
        };
        let starts: Vec<u32> = corpus.sites.iter().enumerate().filter_map(start).collect();
        for ((number, page), depth) in (0..).zip(&mut self.pages).zip(graph.depths(&starts)?) {
            page.inlinks = graph.inlinks(number);
            page.depth = depth.unwrap_or(page.depth);
        }
        self.ranks = graph.pagerank()?;
        Ok(())
    }

    fn add(&mut self, corpus: &Corpus<'_>, page: usize, metadata: &PageMetadata) {
        let entry = corpus.pages[page].entry;
        self.languages[corpus.pages[page].site].add(&metadata.language);
        let id = metadata
            .own_id
            .clone()
            .unwrap_or_else(|| page_id(&corpus.site_of(page).notes.root, &entry.url));
        let mut keep = |text: &str| Extent::append(&mut self.strings, text);
        let id = keep(&id);
        self.pages.push(Surveyed {
            id,
            own_url: metadata.own_url.as_deref().map(&mut keep),
            title: if metadata.title.is_empty() { id } else { keep(&metadata.title) },
            language: keep(&metadata.language),
            is_language_guessed: metadata.is_language_guessed,
            version: keep(&metadata.version),
            inlinks: 0,
            depth: entry.depth,
        });
    }

    /// The pages by falling rank. Equal ranks stay in the corpus's order.
    pub fn order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.pages.len()).collect();
        order.sort_by(|&a, &b| self.ranks[b].total_cmp(&self.ranks[a]));
        order
    }

    pub fn id(&self, page: usize) -> &str {
        self.pages[page].id.of(&self.strings)
    }

    pub fn language(&self, corpus: &Corpus<'_>, page: usize) -> &str {
        let Surveyed { language, is_language_guessed, .. } = &self.pages[page];
        self.languages[corpus.pages[page].site].of(language.of(&self.strings), *is_language_guessed)
    }

    pub fn card(&self, corpus: &Corpus<'_>, page: usize) -> StoredPage {
        let (surveyed, url) = (&self.pages[page], &corpus.pages[page].entry.url);
        let own_url = surveyed.own_url.map(|url| url.of(&self.strings).to_owned());
        StoredPage {
            site: corpus.site_of(page).spec.name.clone(),
            id: self.id(page).to_owned(),
            address: own_url.or_else(|| (!is_local(url)).then(|| url.clone())),
            title: surveyed.title.of(&self.strings).to_owned(),
        }
    }

    #[expect(
        clippy::cast_precision_loss,
        clippy::cast_possible_truncation,
        reason = "a prior needs few digits"
    )]
    pub fn facts<'a>(
        &'a self,
        corpus: &Corpus<'a>,
        page: usize,
        fingerprint: u64,
    ) -> PageFacts<'a> {
        let (surveyed, site) = (&self.pages[page], &corpus.site_of(page).spec.name);
        PageFacts {
            key: PageKey::of(site, &corpus.pages[page].entry.url),
            fingerprint,
            site,
            id: self.id(page),
            language: self.language(corpus, page),
            version: surveyed.version.of(&self.strings),
            authority: (self.ranks[page] * self.pages.len() as f64).ln_1p() as f32,
            citations: self.citations[page],
        }
    }

    pub fn record(&self, corpus: &Corpus<'_>, page: usize) -> PageRecord {
        let StoredPage { site, id, address, title } = self.card(corpus, page);
        let (node, Surveyed { inlinks, depth, .. }) = (corpus.pages[page], &self.pages[page]);
        let (url, content, rank) = (node.entry.url.clone(), node.content, self.ranks[page]);
        PageRecord {
            site,
            id,
            url,
            address,
            title,
            rank,
            inlinks: *inlinks,
            depth: *depth,
            content,
        }
    }
}

/// `ln(1 + count / mean)` of each count.
#[expect(clippy::cast_precision_loss, reason = "a prior needs few digits")]
fn beside_mean(counts: &[u32]) -> Vec<f32> {
    let sum: u64 = counts.iter().copied().map(u64::from).sum();
    let mean = (sum as f32 / counts.len() as f32).max(1.0);
    counts.iter().map(|&count| (count as f32 / mean).ln_1p()).collect()
}
