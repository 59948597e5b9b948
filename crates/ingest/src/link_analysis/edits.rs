//! Whether an edit of a page leaves the link analysis of its site as it is, as most do.

use std::collections::BTreeSet;

use foldhash::HashMap;
use trawline_model::{MarkKind, PageMetadata};

/// Whether [`analyse`](super::analyse) takes the same from both versions of a page, provided that
/// no block of the new one becomes `boilerplate` through it.
pub(crate) fn is_analysed_alike(
    old: &PageMetadata,
    new: &PageMetadata,
    boilerplate: &[u64],
) -> bool {
    let repeated = |page: &PageMetadata| -> BTreeSet<u64> {
        let hashes = page.marks.iter().map(|mark| mark.hash);
        hashes.filter(|hash| boilerplate.binary_search(hash).is_ok()).collect()
    };
    let fields = |page: &PageMetadata| PageMetadata {
        description: String::new(),
        links: trawline_model::Links::default(),
        marks: Vec::new(),
        resources: Vec::new(),
        ..page.clone()
    };
    fields(old) == fields(new)
        && repeated(old).is_subset(&repeated(new))
        && links(old, boilerplate) == links(new, boilerplate)
}

/// Whether the new version of a page has a marked block that the old one lacks.
pub(crate) fn gains_block(old: &PageMetadata, new: &PageMetadata) -> bool {
    new.marks.iter().any(|mark| old.marks.iter().all(|it| it.hash != mark.hash))
}

/// The target of a link and, if it stands in the main content, its fragment and text, and the hash
/// of its block where that matters.
type LinkFacts<'a> = (&'a str, Option<(&'a str, &'a str)>, Option<u64>);

/// The distinct followed links of a page, in order.
fn links<'a>(page: &'a PageMetadata, boilerplate: &[u64]) -> Vec<LinkFacts<'a>> {
    let marks = page.marks.iter().filter(|mark| mark.kind != MarkKind::Sample);
    let hashes: HashMap<u32, u64> = marks.map(|mark| (mark.block, mark.hash)).collect();
    let followed = page.links.items.iter().filter(|link| link.follow).map(|link| {
        let strings = &page.links.strings;
        let text = link.block.map(|_| (link.fragment.of(strings), link.text.of(strings)));
        (page.links.target(link), text, link.block.and_then(|it| hashes.get(&it).copied()))
    });
    let mut links: Vec<LinkFacts<'a>> = followed.collect::<BTreeSet<_>>().into_iter().collect();
    for to_one_page in links.chunk_by_mut(|a, b| a.0 == b.0) {
        let is_repeated = |hash: u64| boilerplate.binary_search(&hash).is_ok();
        if !to_one_page.iter().any(|link| link.2.is_some_and(is_repeated)) {
            for link in to_one_page {
                link.2 = None;
            }
        }
    }
    links
}
