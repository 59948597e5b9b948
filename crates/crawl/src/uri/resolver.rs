//! Turns the links that a page wrote into stored URLs.

use std::cell::{OnceCell, RefCell};

use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use trawline_model::is_local;
use url::Url;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128_with_seed};

use super::{Parts, below, is_web, web_form};
use crate::limits;

const CACHED_LINKS: usize = 1 << 14;

thread_local! {
    /// Resolved links. The pages of one folder share most of their links, and a look-up here takes
    /// a sixth of the time of parsing a URL.
    static RESOLVED: RefCell<HashMap<u128, String>> = RefCell::default();
}

/// Resolves the links of one page.
pub struct Resolver<'a> {
    base: String,
    parsed: OnceCell<Option<Url>>,
    files_root: Option<&'a str>,
    seed: u64,
}

impl<'a> Resolver<'a> {
    /// A resolver for the page at `url`. URLs below `files_root` stand for files.
    #[must_use]
    pub fn new(url: &str, files_root: Option<&'a str>) -> Self {
        let root_hash = xxh3_64(files_root.unwrap_or_default().as_bytes());
        let seed = xxh3_64_with_seed(Parts::of(url).folder.as_bytes(), root_hash);
        Self { base: url.to_owned(), parsed: OnceCell::new(), files_root, seed }
    }

    /// The resolver for a page that has `<base href>`.
    #[must_use]
    pub fn rebased(self, href: Option<&str>) -> Self {
        match href.and_then(|href| self.resolve(href)) {
            Some(base) => Self::new(&base, self.files_root),
            None => self,
        }
    }

    /// Replaces `href` with its stored URL, or with nothing if it has none.
    pub fn rewrite(&self, href: &mut String) {
        let depends_on_page = href.trim_start().is_empty() || href.trim_start().starts_with('?');
        if depends_on_page || href.len() > limits::URL_BYTES {
            *href = self.resolve(href).unwrap_or_default();
            return;
        }
        let key = xxh3_128_with_seed(href.as_bytes(), self.seed);
        RESOLVED.with_borrow_mut(|cache| {
            if cache.len() >= CACHED_LINKS {
                cache.clear();
            }
            let url = cache.entry(key).or_insert_with(|| self.resolve(href).unwrap_or_default());
            href.clone_from(url);
        });
    }

    /// The stored URL that `href` leads to.
    pub fn resolve(&self, href: &str) -> Option<String> {
        let base = self.parsed.get_or_init(|| Url::parse(&self.base).ok()).as_ref()?;
        let mut url = base.join(href).ok()?;
        if !is_web(&url) {
            let stays_inside = is_local(&self.base) && !escapes_root(base.path(), href);
            return self.file_url(url.as_str()).filter(|_| stays_inside);
        }
        // Old links to a site's own plain-text address would cost a redirect each, or leave its scope.
        if base.scheme() == "https"
            && url.host() == base.host()
            && url.port().or(base.port()).is_none()
        {
            url.set_scheme("https").ok()?;
        }
        let url = web_form(&url);
        self.file_url(&url).or(Some(url))
    }

    /// A file has one URL, however a link escapes its name and whatever query it adds.
    fn file_url(&self, url: &str) -> Option<String> {
        let root = self.files_root?;
        let path = url.strip_prefix(root)?.split(['?', '#']).next()?;
        Some(below(root, &percent_decode_str(path).collect::<Vec<u8>>()))
    }
}

/// Whether a relative link goes above the root, which a URL parser would silently ignore.
fn escapes_root(base_path: &str, href: &str) -> bool {
    let folders = base_path.matches('/').count().saturating_sub(1);
    let mut segments = href.trim().split('?').next().unwrap_or_default().split('/');
    let depth = segments.try_fold(folders, |depth, segment| match segment {
        ".." => depth.checked_sub(1),
        "." => Some(depth),
        _ => Some(depth + 1),
    });
    depth.is_none()
}
