//! Pages that say too little, or the same as others.

use std::collections::BTreeMap;

use foldhash::HashSet;
use trawline_model::{Published, Site, StoreError};

use crate::fault::counted;
use crate::minhash::near_duplicates;
use crate::profile::{Profile, is_same_page};
use crate::{Fault, FaultKind, competing};

/// A page with fewer words is thin, and too short to be called a near duplicate.
const THIN_WORDS: u32 = 30;
/// A short page with this many links is a table of contents, whose job is to be short.
const HUB_LINKS: usize = 2;

type Page<'a> = &'a Profile<'a>;

/// The faults of `kinds`, and of any others that the profiles have the facts for.
pub(crate) fn faults<'a>(
    store: &dyn Published,
    site: &Site,
    profiles: &'a [Profile<'a>],
    kinds: &[FaultKind],
) -> Result<Vec<Fault>, StoreError> {
    let mut pages: Vec<Page<'a>> =
        profiles.iter().filter(|page| page.is_indexed() && !page.defers).collect();
    pages.sort_by(|a, b| b.rank.total_cmp(&a.rank));

    let mut faults = duplicates(profiles);
    faults.extend(pages.iter().filter_map(|page| thin(site, page)));
    faults.extend(same_titles(&pages));
    let near = nearly_the_same(&pages);
    if kinds.contains(&FaultKind::Competing) {
        let copies: HashSet<&String> = near.iter().flat_map(|fault| &fault.pages).collect();
        pages.retain(|page| !copies.contains(&page.name));
        faults.extend(competing::find(store, site, &pages)?);
    }
    faults.extend(near);
    Ok(faults)
}

/// The fault of a group, whose first page stands for it.
pub(crate) fn of_group(kind: FaultKind, group: &[Page<'_>], cause: &str) -> Fault {
    let others = group[1..].iter().map(|page| page.name.clone()).collect();
    let mut fault = Fault::new(kind, group[0].name.clone(), cause.to_owned());
    fault.set_pages(" as ", others);
    fault
}

/// The pages that share a key with others, in their order.
fn groups<'a, K: Ord>(
    pages: impl IntoIterator<Item = Page<'a>>,
    key: impl Fn(Page<'a>) -> Option<K>,
) -> impl Iterator<Item = Vec<Page<'a>>> {
    let mut groups: BTreeMap<K, Vec<Page<'a>>> = BTreeMap::new();
    for (key, page) in pages.into_iter().filter_map(|page| Some((key(page)?, page))) {
        groups.entry(key).or_default().push(page);
    }
    groups.into_values().filter(|group| group.len() > 1)
}

fn duplicates<'a>(profiles: &'a [Profile<'a>]) -> Vec<Fault> {
    let text = |page: Page<'a>| Some(page.entry.text()?.validators.text_hash);
    let pages = profiles.iter().filter(|page| page.is_own && !page.defers);
    let fault = |mut group: Vec<Page<'a>>| {
        group.sort_by_key(|page| page.entry.merged_into.is_some());
        // Every server gives the same page for `guide/` and `guide/index.html`.
        let first = group[0].entry;
        group.retain(|page| {
            page.entry.url == first.url
                || page.is_record
                || !is_same_page(&page.entry.url, &first.url)
        });
        (group.len() > 1).then(|| of_group(FaultKind::Duplicate, &group, "the same text"))
    };
    groups(pages, text).filter_map(fault).collect()
}

fn thin(site: &Site, page: Page<'_>) -> Option<Fault> {
    let words = page.signature.as_ref()?.words;
    (words < THIN_WORDS && page.onward_links < HUB_LINKS && !page.is_utility_page(site)).then(
        || {
            let detail = format!("{} of main text", counted(words as usize, "word"));
            Fault { words: Some(words), ..Fault::new(FaultKind::Thin, page.name.clone(), detail) }
        },
    )
}

fn same_titles<'a>(pages: &[Page<'a>]) -> Vec<Fault> {
    let title = |page: Page<'a>| {
        (!page.title.is_empty()).then(|| (page.title.to_lowercase(), &page.variant))
    };
    let fault = |group: Vec<Page<'a>>| {
        let title = &group[0].title;
        let fault =
            of_group(FaultKind::DuplicateTitle, &group, &format!("the same title (“{title}”)"));
        Fault { shared: Some(title.clone()), ..fault }
    };
    groups(pages.iter().copied(), title).map(fault).collect()
}

fn nearly_the_same<'a>(pages: &[Page<'a>]) -> Vec<Fault> {
    let mut variants: BTreeMap<_, (Vec<Page<'a>>, Vec<_>)> = BTreeMap::new();
    for &page in pages {
        if let Some(signature) = page.signature.as_deref().filter(|it| it.words >= THIN_WORDS) {
            let (pages, signatures) = variants.entry(&page.variant).or_default();
            pages.push(page);
            signatures.push(signature);
        }
    }
    let mut faults = Vec::new();
    for (pages, signatures) in variants.into_values() {
        let mut groups: BTreeMap<usize, (Vec<Page<'a>>, f64)> = BTreeMap::new();
        for (&page, found) in pages.iter().zip(near_duplicates(&signatures)) {
            let Some((first, similarity)) = found else { continue };
            let (group, least) = groups.entry(first).or_insert_with(|| (vec![pages[first]], 1.0));
            group.push(page);
            *least = similarity.min(*least);
        }
        faults.extend(groups.into_values().map(|(group, least)| {
            // Pages that were not merged differ somewhere, even if no sample of them does.
            let percent = (least * 100.0).floor().min(99.0);
            let what = format!("about {percent}% the same text");
            let fault = of_group(FaultKind::NearDuplicate, &group, &what);
            Fault { similarity: Some(percent / 100.0), ..fault }
        }));
    }
    faults
}
