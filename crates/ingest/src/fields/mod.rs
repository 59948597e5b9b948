//! The fields of a page beside its text: its id, address, title, language and version.

mod languages;

use trawline_crawl::page_id;
use trawline_model::index::StoredPage;
use trawline_model::{Extent, PageMetadata, Site, is_local};

use languages::Languages;

/// The fields of one site's pages, numbered in the order that they were added.
#[derive(Default)]
pub(crate) struct PageFields {
    pages: Vec<Fields>,
    /// The strings of all pages, in one allocation.
    strings: String,
    languages: Languages,
}

struct Fields {
    id: Extent,
    own_url: Option<Extent>,
    title: Extent,
    language: Extent,
    is_language_guessed: bool,
    version: Extent,
}

impl PageFields {
    /// Adds the page of `site` that is stored at `url`.
    pub fn push(&mut self, site: &Site, url: &str, metadata: &PageMetadata) {
        self.languages.add(&metadata.language);
        let id = metadata.own_id.clone().unwrap_or_else(|| page_id(&site.notes.root, url));
        let mut keep = |text: &str| Extent::append(&mut self.strings, text);
        let id = keep(&id);
        self.pages.push(Fields {
            id,
            own_url: metadata.own_url.as_deref().map(&mut keep),
            title: if metadata.title.is_empty() { id } else { keep(&metadata.title) },
            language: keep(&metadata.language),
            is_language_guessed: metadata.is_language_guessed,
            version: keep(&metadata.version),
        });
    }

    /// The bytes of all their strings.
    pub fn byte_len(&self) -> usize {
        self.strings.len()
    }

    pub fn id(&self, page: usize) -> &str {
        self.pages[page].id.of(&self.strings)
    }

    /// The page's own language, unless that is missing or a rare guess.
    pub fn language(&self, page: usize) -> &str {
        let Fields { language, is_language_guessed, .. } = &self.pages[page];
        self.languages.of(language.of(&self.strings), *is_language_guessed)
    }

    pub fn version(&self, page: usize) -> &str {
        self.pages[page].version.of(&self.strings)
    }

    /// The stored fields of the page of `site` that is stored at `url`.
    pub fn stored(&self, page: usize, site: &Site, url: &str) -> StoredPage {
        let fields = &self.pages[page];
        let own_url = fields.own_url.map(|url| url.of(&self.strings));
        StoredPage {
            site: site.spec.name.clone(),
            id: self.id(page).to_owned(),
            address: own_url.or((!is_local(url)).then_some(url)).map(str::to_owned),
            title: fields.title.of(&self.strings).to_owned(),
        }
    }
}
