//! The addresses that a folder's site generator gives to its Markdown files.

use trawline_extract::Format;
use trawline_model::SiteSpec;

use super::items::layout_of;
use crate::parse::page::{PageParser, RawDocument};
use crate::source::location::Source;

/// Works out the addresses that a crawl stores only if it has a `--base-url`.
pub struct PublishedUrls(PageParser);

impl PublishedUrls {
    /// Those of the site of `spec`, below `root`. `None` unless it is the folder of a generator.
    #[must_use]
    pub fn of(spec: &SiteSpec, root: &str) -> Option<Self> {
        let layout = layout_of(&Source::parse(&spec.source).ok()?, &spec.options)?;
        Some(Self(PageParser::new(&spec.options, Some(root.to_owned())).ok()?.with_layout(layout)))
    }

    /// That of the Markdown file at `url`, whose front matter in `text` may change it.
    #[must_use]
    pub fn of_file(&self, url: &str, text: &str) -> Option<String> {
        self.0.published_url(&RawDocument::file(url, text.as_bytes(), Format::Markdown))
    }
}
