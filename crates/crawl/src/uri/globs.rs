//! The globs of `--include` and `--exclude`.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::decode;
use crate::error::CrawlError;

/// The globs of one option, which are matched against paths below a site.
#[derive(Clone)]
pub struct GlobList {
    pub(crate) typed: Vec<String>,
    /// Two globs for each typed one: itself, and all that lies below a folder of that name.
    set: GlobSet,
}

impl GlobList {
    /// The globs that were typed for `option`.
    ///
    /// # Errors
    /// If one is malformed.
    pub fn new(option: &'static str, typed: &[String]) -> Result<Self, CrawlError> {
        let mut set = GlobSetBuilder::new();
        for glob in typed {
            let bare = glob.trim_start_matches("./").trim_matches('/');
            for pattern in [bare, &format!("{bare}/*")] {
                let built = GlobBuilder::new(pattern).backslash_escape(true).build();
                set.add(built.map_err(|error| {
                    CrawlError::option(option, format!("{glob:?} is not a glob: {}", error.kind()))
                })?);
            }
        }
        let set = set.build().map_err(|error| CrawlError::option(option, error.to_string()))?;
        Ok(Self { typed: typed.to_vec(), set })
    }

    /// The first glob that matches `path`, with or without its query.
    #[must_use]
    pub fn matching(&self, path: &str) -> Option<&str> {
        if self.typed.is_empty() {
            return None;
        }
        let first = |path: &str| self.set.matches(&*decode(path)).first().copied();
        let index = first(path).or_else(|| first(path.split_once('?')?.0))?;
        self.typed.get(index / 2).map(String::as_str)
    }

    /// Whether a glob has `name` as one of its segments, stars and the name's ending aside. A
    /// broad glob such as `*.md` matches a file without naming it.
    pub(crate) fn names(&self, name: &str) -> bool {
        self.typed.iter().any(|glob| has_segment(glob, name))
    }

    /// Whether one and the same glob names `name` and matches the decoded `path`.
    pub(crate) fn names_within(&self, name: &str, path: &str) -> bool {
        self.set.matches(path).iter().any(|index| has_segment(&self.typed[index / 2], name))
    }
}

fn has_segment(glob: &str, name: &str) -> bool {
    let stem = name.split_once('.').map_or(name, |(stem, _)| stem);
    let segments = glob.split(['/', '{', ',', '}']).map(|it| it.trim_matches(['*', '.']));
    segments.filter(|it| !it.is_empty()).any(|it| it == name || it == stem)
}
