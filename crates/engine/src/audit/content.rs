//! Pages that say too little, or the same as others.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use trawline_model::Site;

use super::fault::counted;
use super::profile::{Profile, is_same_page};
use super::sketch::near_duplicates;
use super::{Fault, FaultKind};

/// A page with fewer words is thin, and too short to be called a near duplicate.
const THIN_WORDS: u32 = 30;
/// A short page with this many links is a table of contents, whose job is to be short.
const HUB_LINKS: usize = 2;
/// A phrase in more titles than this names the site or a series, which no page competes for.
const MAX_RIVALS: usize = 5;

type Page<'a> = &'a Profile<'a>;

/// The faults of all kinds that the profiles have the facts for.
pub(super) fn faults<'a>(site: &Site, profiles: &'a [Profile<'a>]) -> Vec<Fault> {
    let mut pages: Vec<Page<'a>> =
        profiles.iter().filter(|page| page.is_indexed() && !page.defers).collect();
    pages.sort_by(|a, b| b.rank.total_cmp(&a.rank));

    let mut faults = duplicates(profiles);
    faults.extend(pages.iter().filter_map(|page| thin(site, page)));
    faults.extend(same_titles(&pages));
    let near = nearly_the_same(&pages);
    let copies: HashSet<&String> = near.iter().flat_map(|fault| &fault.pages).collect();
    pages.retain(|page| !copies.contains(&page.name));
    faults.extend(competing(&pages));
    faults.extend(near);
    faults
}

/// The fault of a group, whose first page stands for it.
fn of_group(kind: FaultKind, group: &[Page<'_>], cause: &str) -> Fault {
    let others = group[1..].iter().map(|page| page.name.clone()).collect();
    Fault::new(kind, group[0].name.clone(), cause.to_owned()).with_pages(" as ", others)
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
    let text = |page: Page<'a>| Some(page.entry.text()?.stamp.text_hash);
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
    let words = page.sketch.as_ref()?.words;
    (words < THIN_WORDS && page.onward_links < HUB_LINKS && !page.is_fixture(site)).then(|| {
        let detail = format!("{} of main text", counted(words as usize, "word"));
        Fault { words: Some(words), ..Fault::new(FaultKind::Thin, page.name.clone(), detail) }
    })
}

fn same_titles<'a>(pages: &[Page<'a>]) -> Vec<Fault> {
    let title = |page: Page<'a>| {
        (!page.title.is_empty()).then(|| (page.title.to_lowercase(), &page.edition))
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
    let mut editions: BTreeMap<_, (Vec<Page<'a>>, Vec<_>)> = BTreeMap::new();
    for &page in pages {
        if let Some(sketch) = page.sketch.as_deref().filter(|it| it.words >= THIN_WORDS) {
            let (pages, sketches) = editions.entry(&page.edition).or_default();
            pages.push(page);
            sketches.push(sketch);
        }
    }
    let mut faults = Vec::new();
    for (pages, sketches) in editions.into_values() {
        let mut groups: BTreeMap<usize, (Vec<Page<'a>>, f64)> = BTreeMap::new();
        for (&page, found) in pages.iter().zip(near_duplicates(&sketches)) {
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

fn competing<'a>(pages: &[Page<'a>]) -> Vec<Fault> {
    let phrase = |page: Page<'a>| {
        // One word is a subject, which many pages may rightly share.
        Some((page.keyphrase.as_ref().filter(|phrase| phrase.words > 1)?.key, &page.edition))
    };
    let titles = titles_by_word_pair(pages);
    let fault = |mut group: Vec<Page<'a>>| {
        let phrase = group[0].keyphrase.as_ref()?.text.clone();
        let is_common = |pair| titles.get(&pair).is_some_and(|&count| count > MAX_RIVALS);
        if group.len() > MAX_RIVALS || word_pairs(&phrase).into_iter().all(is_common) {
            return None;
        }
        // Pages of one title are reported as that.
        let mut seen = HashSet::default();
        group.retain(|page| seen.insert(page.title.to_lowercase()));
        let what = format!("the same keyphrase (“{phrase}”)");
        let fault = (group.len() > 1).then(|| of_group(FaultKind::Competing, &group, &what))?;
        Some(Fault { shared: Some(phrase), ..fault })
    };
    groups(pages.iter().copied(), phrase).filter_map(fault).collect()
}

/// How many titles hold each pair of neighbouring words.
fn titles_by_word_pair(pages: &[Page<'_>]) -> HashMap<(String, String), usize> {
    let mut counts = HashMap::default();
    let titles = pages.iter().filter(|page| page.sketch.is_some()).map(|page| &page.title);
    for pair in titles.flat_map(|title| word_pairs(title)) {
        *counts.entry(pair).or_default() += 1;
    }
    counts
}

fn word_pairs(text: &str) -> HashSet<(String, String)> {
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.clone().zip(words.skip(1)).map(|(a, b)| (a.to_owned(), b.to_owned())).collect()
}
