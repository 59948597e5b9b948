//! The fields of a page beside its text: its id, address, title, language, version and boost.

mod languages;
mod steering;
mod variants;

use foldhash::HashMap;
use trawline_corpus::{SiteEntries, Visit, folder_names};
use trawline_crawl::page_id;
use trawline_model::index::{IndexedVariant, StoredPage};
use trawline_model::{Extent, Site, StoreError, is_local, narrow};

use languages::Languages;
use steering::Steering;
pub use steering::{SteeringError, parse_boost, parse_pin};
use variants::{Candidate, ReadText};

/// The fields of one site's pages, numbered in the order that they were added.
#[derive(Default)]
pub(crate) struct PageFields {
    pages: Vec<Fields>,
    /// The duplicates that are merged into them, until variants are found.
    duplicates: Vec<Fields>,
    /// By the number of the page that has their text, the most preferred first.
    variants: HashMap<usize, Vec<IndexedVariant>>,
    /// The strings of all pages, in one allocation.
    strings: String,
    languages: Languages,
    steering: Steering,
}

struct Fields {
    /// The number of the page that it is, or is merged into.
    page: u32,
    /// Its index among the entries of the site.
    entry: u32,
    id: Extent,
    own_url: Option<Extent>,
    title: Extent,
    language: Extent,
    is_language_guessed: bool,
    version: Extent,
    priority: i8,
    /// Empty unless it names another URL than its own.
    canonical: Extent,
    first_translation: Extent,
    is_secondary: bool,
}

impl PageFields {
    pub fn new(site: &Site) -> Self {
        Self { steering: Steering::new(&site.spec.options), ..Self::default() }
    }

    /// Adds a page of a site, or a duplicate of one.
    pub fn push(&mut self, SiteEntries { site, entries }: &SiteEntries, visit: &Visit) {
        let (metadata, url) = (&visit.metadata, &entries[visit.entry].url);
        let id = metadata.own_id.clone().unwrap_or_else(|| page_id(&site.notes.root, url));
        let mut keep = |text: &str| Extent::append(&mut self.strings, text);
        let id = keep(&id);
        let fields = Fields {
            page: visit.page,
            entry: narrow(visit.entry),
            id,
            own_url: metadata.own_url.as_deref().map(&mut keep),
            title: if metadata.title.is_empty() { id } else { keep(&metadata.title) },
            language: keep(&metadata.language),
            is_language_guessed: metadata.is_language_guessed,
            version: keep(&metadata.version),
            priority: metadata.priority,
            canonical: keep(
                metadata.canonical.as_deref().filter(|it| it != url).unwrap_or_default(),
            ),
            first_translation: keep(metadata.first_translation.as_deref().unwrap_or_default()),
            is_secondary: false,
        };
        if visit.is_duplicate {
            self.duplicates.push(fields);
        } else {
            self.languages.add(&metadata.language);
            self.pages.push(fields);
        }
    }

    /// Finds the versions and translations among the pages, once all are added.
    pub fn find_variants(
        &mut self,
        SiteEntries { site, entries }: &SiteEntries,
        read_text: ReadText<'_>,
    ) -> Result<(), StoreError> {
        let duplicates = std::mem::take(&mut self.duplicates);
        let (all, text) = (self.pages.iter().chain(&duplicates), |it: Extent| it.of(&self.strings));
        let may_be_variant = |it: &Fields| {
            let mut folders = text(it.id).split('/').rev().skip(1);
            folders.any(folder_names::is_candidate)
                || text(it.version) != self.version(0)
                || self.own_language(it) != self.language(0)
        };
        if !all.clone().any(may_be_variant) {
            return Ok(());
        }
        let all: Vec<&Fields> = all.collect();
        let candidate = |(at, it): (usize, &&Fields)| Candidate {
            page: it.page as usize,
            is_duplicate: at >= self.pages.len(),
            id: text(it.id),
            url: &entries[it.entry as usize].url,
            language: text(it.language),
            is_language_declared: !it.is_language_guessed && !text(it.language).is_empty(),
            version: text(it.version),
            canonical: Some(text(it.canonical)).filter(|it| !it.is_empty()),
            first_translation: Some(text(it.first_translation)).filter(|it| !it.is_empty()),
        };
        let candidates: Vec<_> = all.iter().enumerate().map(candidate).collect();
        let groups =
            variants::find(&candidates, site.spec.options.default_version.as_deref(), read_text)?;

        let (mut variants, mut secondary) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        for (group, members) in (0..).zip(groups) {
            let mut languages = Vec::new();
            for (preference, found) in (0..).zip(members) {
                let (fields, url) = (all[found.candidate], candidates[found.candidate].url);
                let language = found.language.unwrap_or(self.own_language(fields));
                let of_page = variants.entry(fields.page as usize).or_default();
                if of_page.is_empty() && languages.contains(&language) {
                    secondary.push(fields.page as usize);
                }
                languages.push(language);
                let stored = self.describe(fields, site, url, (found.version, language));
                of_page.push(IndexedVariant {
                    stored,
                    group,
                    preference,
                    is_current: found.is_current,
                });
            }
        }
        self.variants = variants;
        for page in secondary {
            self.pages[page].is_secondary = true;
        }
        Ok(())
    }

    /// The bytes of all their strings.
    pub fn byte_len(&self) -> usize {
        self.strings.len()
    }

    pub fn id(&self, page: usize) -> &str {
        self.pages[page].id.of(&self.strings)
    }

    /// The language to analyse a page in. Of several that share its text, it is the original's.
    pub fn language(&self, page: usize) -> &str {
        let first = self.variants(page).first();
        first.map_or_else(|| self.own_language(&self.pages[page]), |it| &it.stored.language)
    }

    pub fn version(&self, page: usize) -> &str {
        let first = self.variants(page).first();
        first.map_or(self.pages[page].version.of(&self.strings), |it| &it.stored.version)
    }

    /// The variants that have a page's text.
    pub fn variants(&self, page: usize) -> &[IndexedVariant] {
        self.variants.get(&page).map_or(&[], Vec::as_slice)
    }

    /// Whether another page has a more preferred version of it in the same language.
    pub fn is_secondary(&self, page: usize) -> bool {
        self.pages[page].is_secondary
    }

    /// The factor on the page's score.
    pub fn boost(&self, page: usize) -> f32 {
        let Fields { title, priority, .. } = self.pages[page];
        self.steering.boost(self.id(page), title.of(&self.strings), priority)
    }

    /// The queries that the page stored at `url` is pinned for.
    pub fn pins(&self, page: usize, url: &str) -> Vec<&str> {
        self.steering.pins(self.id(page), url)
    }

    /// The stored fields of the page of `site` that is stored at `url`.
    pub fn stored(&self, page: usize, site: &Site, url: &str) -> StoredPage {
        self.describe(&self.pages[page], site, url, (self.version(page), self.language(page)))
    }

    /// A page's own language, unless that is missing or a rare guess.
    fn own_language(&self, fields: &Fields) -> &str {
        self.languages.of(fields.language.of(&self.strings), fields.is_language_guessed)
    }

    fn describe(
        &self,
        fields: &Fields,
        site: &Site,
        url: &str,
        (version, language): (&str, &str),
    ) -> StoredPage {
        let own_url = fields.own_url.map(|url| url.of(&self.strings));
        StoredPage {
            site: site.spec.name.clone(),
            id: fields.id.of(&self.strings).to_owned(),
            address: own_url.or((!is_local(url)).then_some(url)).map(str::to_owned),
            title: fields.title.of(&self.strings).to_owned(),
            version: version.to_owned(),
            language: language.to_owned(),
        }
    }
}
