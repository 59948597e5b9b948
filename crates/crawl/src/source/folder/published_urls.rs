//! The addresses that a folder's site generator gives to its Markdown files.

use trawline_extract::markdown::FrontMatter;
use trawline_model::SiteSpec;

use super::items::layout_of;
use crate::parse::generator::SiteLayout;
use crate::source::location::Source;
use crate::uri::resolver::Resolver;
use crate::uri::{below, decode};

/// Works out the addresses that a crawl stores only if it has a `--base-url`.
pub struct PublishedUrls {
    layout: SiteLayout,
    root: String,
}

impl PublishedUrls {
    /// Those of the site of `spec`, below `root`. `None` unless it is the folder of a generator.
    #[must_use]
    pub fn of(spec: &SiteSpec, root: &str) -> Option<Self> {
        let layout = layout_of(&Source::parse(&spec.source).ok()?, &spec.options)?;
        Some(Self { layout, root: root.to_owned() })
    }

    /// That of the Markdown file at `url`, whose front matter in `text` may change it.
    #[must_use]
    pub fn of_file(&self, url: &str, text: &str) -> Option<String> {
        let path = decode(url.strip_prefix(&self.root)?);
        let address = self.layout.address(&path, &FrontMatter::split(text).0)?;
        Resolver::new(&self.root, Some(&self.root)).resolve(&below("", address.as_bytes()))
    }
}
