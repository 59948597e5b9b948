//! Puts the text of Markdown partials into the pages that import or include them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use regex::bytes::Regex;
use trawline_extract::markdown::FrontMatter;
use trawline_model::FetchStatus;

use super::publish_rules::{PublishRules, is_hidden};
use crate::fetch::decompress;
use crate::limits;
use crate::uri::globs::GlobList;

/// The most partials of one page, those of its partials included. This also ends a cycle.
const MOST_PARTIALS: usize = 256;

/// An `import` of MDX with its name and path, or the path in an include of `VitePress` or mdBook.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r#"(?m-u)^import +(\w+) +from +['"]([^'"\n]+\.mdx?)['"];?"#,
        r"|<!-- *@include: *(\S+\.md) *-->|\{\{ *#include +(\S+\.md) *\}\}",
    );
    Regex::new(pattern).expect("the pattern is valid")
});

/// Loads the Markdown files of one folder.
pub(crate) struct MarkdownFolder {
    pub root: PathBuf,
    pub root_url: String,
    pub include: GlobList,
    pub exclude: GlobList,
    /// Set once a file refers to another.
    pub has_partials: AtomicBool,
}

impl MarkdownFolder {
    /// The bytes of the file at `path`, with each partial in the place where it is used.
    pub fn load(&self, path: &Path) -> Result<Vec<u8>, FetchStatus> {
        let bytes = decompress::read_file(path)?;
        if !REFERENCE.is_match(&bytes) {
            return Ok(bytes);
        }
        self.has_partials.store(true, Ordering::Relaxed);
        let rules = PublishRules::new(&self.root, &self.root_url, self.include.clone());
        self.expand(&bytes, path, &rules, &mut { MOST_PARTIALS })
    }

    fn expand(
        &self,
        source: &[u8],
        path: &Path,
        rules: &PublishRules,
        budget: &mut usize,
    ) -> Result<Vec<u8>, FetchStatus> {
        let mut page = source.to_vec();
        for found in REFERENCE.captures_iter(source) {
            let Some(left) = budget.checked_sub(1) else { break };
            *budget = left;
            let group = |at| found.get(at).map(|it| String::from_utf8_lossy(it.as_bytes()));
            let reference = (2..=4).find_map(group).unwrap_or_default();
            let Some((file, text)) = self.partial(path, &reference, rules) else { continue };
            let text = self.expand(text.as_bytes(), &file, rules, budget)?;
            let place = match group(1) {
                Some(name) => format!(r"(?-u)<{name}(\s[^<>]*)?(/>|>\s*</{name}>)"),
                None => regex::escape(&group(0).unwrap_or_default()),
            };
            let Ok(place) = Regex::new(&place) else { continue };
            if page.len() + place.find_iter(&page).count() * text.len() > limits::PAGE_BYTES {
                return Err(limits::too_large());
            }
            let text = [b"\n\n", text.as_slice(), b"\n\n"].concat();
            page = place.replace_all(&page, regex::bytes::NoExpand(&text)).into_owned();
        }
        Ok(page)
    }

    /// The real path and the text of the partial that the file at `from` refers to, unless the
    /// crawl may not read it.
    fn partial(
        &self,
        from: &Path,
        reference: &str,
        rules: &PublishRules,
    ) -> Option<(PathBuf, String)> {
        // An alias such as `@site/` stands for the top of the project, which may lie higher up.
        let file =
            match reference.split_once('/').filter(|(alias, _)| alias.starts_with(['@', '~'])) {
                Some((_, path)) => {
                    from.ancestors().map(|top| top.join(path)).find(|it| it.is_file())?
                }
                None => from.parent()?.join(reference),
            };
        let file = file.canonicalize().ok().filter(|file| file.is_file())?;
        let names: Vec<_> =
            file.strip_prefix(&self.root).ok()?.iter().map(|it| it.to_string_lossy()).collect();
        let relative = names.join("/");
        if names.iter().any(|name| is_hidden(name))
            || rules.refusal(&relative).is_some()
            || self.exclude.matching(&relative).is_some()
        {
            return None;
        }
        let bytes = decompress::read_file(&file).ok()?;
        let text = trawline_extract::decode(&bytes, None);
        let (matter, text) = FrontMatter::split(&text);
        // A partial is often kept out of search, as it is no page. Only a draft's text is secret.
        let is_draft = matches!(matter.withheld_by(), Some("draft" | "published" | "private"));
        (!is_draft).then(|| (file, text.to_owned()))
    }
}
