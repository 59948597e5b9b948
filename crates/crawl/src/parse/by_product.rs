//! What a site generator builds beside the pages: dumps of them, error pages, lists of tags.

use foldhash::HashSet;
use trawline_model::{Block, BlockKind, FetchStatus, Page, Status};

use super::soft_404::is_soft_404;
use super::words::{is_number, words};
use crate::uri::Parts;

/// The names of the folders that list a site's pages by subject.
const TAXONOMIES: [&str; 3] = ["tags", "tag", "categories"];

/// The fetch status of a file that its name shows to be a by-product.
pub(crate) fn by_name(name: &str) -> Option<FetchStatus> {
    let name = name.to_ascii_lowercase();
    let kind = match name.strip_suffix(".txt")? {
        "robots" | "sitemap" => "a file for crawlers",
        stem if stem == "llms" || stem.starts_with("llms-") => "a copy for language models",
        stem if stem.ends_with(".license") || stem == "3rdpartylicenses" => "licences of scripts",
        _ => return None,
    };
    Some(FetchStatus::new(Status::ByProduct, kind))
}

/// The fetch status of a page whose address and content both show it to be a by-product, and the
/// segment of its path that does so. A page that documents tags, or the error 404, is not one.
pub(crate) fn by_content<'a>(url: &'a str, page: &Page) -> Option<(&'a str, FetchStatus)> {
    let is_filler = |name: &&str| name.starts_with("index.") || name.is_empty();
    let segments = Parts::of(url).segments().rev().skip_while(is_filler);
    let name = segments.clone().next()?;
    if name.split('.').next() == Some("404") && is_soft_404(&url[..url.rfind(name)?], page) {
        return Some((name, FetchStatus::new(Status::ByProduct, "the page for unknown addresses")));
    }
    // Doxygen's search box shows such a frame for each first letter, and fills it by a script.
    let is_search_frame = segments.clone().nth(1) == Some("search")
        && name.rsplit_once('_').is_some_and(|(_, end)| end.len() <= "ff.html".len())
        && name.ends_with("html")
        && page.metadata.title.is_empty()
        && page.body.text.len() < 100;
    if is_search_frame {
        return Some((
            "search",
            FetchStatus::new(Status::ByProduct, "a part of the site's own search"),
        ));
    }
    let mut last_two = segments.skip_while(|name| is_number(name) || *name == "page").take(2);
    let taxonomy = last_two.find(|name| TAXONOMIES.contains(name))?;
    is_list_of_pages(page)
        .then(|| (taxonomy, FetchStatus::new(Status::ByProduct, "a list of pages by tag")))
}

/// Whether a page has no text of its own: no sentence, code or table but in excerpts of others.
fn is_list_of_pages(Page { metadata, body }: &Page) -> bool {
    let links = metadata.links.items.iter().filter(|link| link.fragment.len == 0);
    let linked: HashSet<u32> = links.filter_map(|link| link.block).collect();
    let mut in_excerpt = false;
    body.blocks.iter().zip(0..).all(|(block, at): (&Block, u32)| match block.kind {
        BlockKind::Heading { .. } => {
            in_excerpt = linked.contains(&at);
            true
        }
        _ if in_excerpt => true,
        BlockKind::Code { .. } | BlockKind::Cell { .. } | BlockKind::Term { .. } => false,
        _ => !block.text.of(&body.text).contains(['.', '。']),
    })
}

/// Whether `markdown` is the same page as `html`: three quarters of its words are in it.
pub(crate) fn is_markdown_twin(markdown: &str, html: &str) -> bool {
    let (built, source): (HashSet<_>, HashSet<_>) =
        (words(html).collect(), words(markdown).collect());
    !source.is_empty() && 4 * source.intersection(&built).count() >= 3 * source.len()
}

/// The addresses at which a generator may publish the page whose Markdown is at `path`.
pub(crate) fn twins_of(path: &str) -> Vec<String> {
    let Some(stem) = path.strip_suffix(".md").or_else(|| path.strip_suffix(".mdx")) else {
        return Vec::new();
    };
    let bare = stem.trim_end_matches(".html");
    let folder = bare.strip_suffix("/index").unwrap_or(bare);
    ["/index.html", "/", ""]
        .map(|end| format!("{folder}{end}"))
        .into_iter()
        .chain([format!("{bare}.html")])
        .collect()
}
