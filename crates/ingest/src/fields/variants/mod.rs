//! Variants: the pages of a site that are one page in several versions or languages.
//!
//! Pages are variants if their paths differ only in a folder of a version or a language, or if
//! they name each other by `canonical` or `hreflang`. A duplicate in another version or language
//! is a variant too, whose text is indexed once, with the page that it is merged into.

mod folders;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use trawline_corpus::folder_names::{self, VersionOrder};
use trawline_model::StoreError;

/// Gives the main text of the page with a number.
pub(crate) type ReadText<'a> = &'a dyn Fn(usize) -> Result<String, StoreError>;

/// A page of a site, or a duplicate of one.
#[derive(Clone, Copy, Default)]
pub(super) struct Candidate<'a> {
    /// The number of the page that holds its text.
    pub page: usize,
    pub is_duplicate: bool,
    pub id: &'a str,
    pub url: &'a str,
    /// Declared or detected; empty if unknown.
    pub language: &'a str,
    pub is_language_declared: bool,
    /// Declared; empty if there is none.
    pub version: &'a str,
    pub canonical: Option<&'a str>,
    /// As in `PageMetadata::first_translation`.
    pub first_translation: Option<&'a str>,
}

/// What was found out about a candidate that is a variant, or has a version or language by its path.
#[derive(Debug, PartialEq)]
pub(super) struct Found<'a> {
    /// Its index among the candidates.
    pub candidate: usize,
    pub version: &'a str,
    /// Set if its folder decides its language.
    pub language: Option<&'a str>,
    pub is_current: bool,
}

struct Document<'a> {
    page: usize,
    own_language: &'a str,
    is_language_declared: bool,
    version: &'a str,
    canonical: Option<&'a str>,
    /// The part of its path that the walk has not passed yet.
    rest: &'a str,
    /// The name of the last folder of a version or language that it was found to be in.
    found_in: &'a str,
    /// Empty unless it is in the folder of a language.
    folder_language: &'a str,
    /// Whether the folder of another language has the same text.
    is_shared: bool,
    order: VersionOrder,
    /// `None` unless it is in the folder of a version.
    is_current: Option<bool>,
    /// The index of a document that stands for its group.
    group: usize,
}

impl<'a> Document<'a> {
    fn language(&self) -> &'a str {
        // A translation that falls back to the original may declare the original's language.
        let is_own =
            self.folder_language.is_empty() || self.is_language_declared && !self.is_shared;
        if is_own { self.own_language } else { self.folder_language }
    }
}

/// The groups of variants, each with the most preferred first. A group of one is a page that only
/// one version or language has.
pub(super) fn find<'a>(
    candidates: &[Candidate<'a>],
    default_version: Option<&str>,
    read_text: ReadText<'_>,
) -> Result<Vec<Vec<Found<'a>>>, StoreError> {
    let document = |(group, it): (usize, &Candidate<'a>)| Document {
        page: it.page,
        own_language: it.language,
        is_language_declared: it.is_language_declared,
        version: it.version,
        canonical: it.canonical,
        rest: it.id,
        found_in: "",
        folder_language: "",
        is_shared: false,
        order: match it.version {
            version if Some(version) == default_version => VersionOrder::Chosen,
            "" => VersionOrder::Unversioned,
            version => VersionOrder::of(version).unwrap_or(VersionOrder::Named),
        },
        is_current: None,
        group,
    };
    let mut documents: Vec<_> = candidates.iter().enumerate().map(document).collect();
    folders::Walk { documents: &mut documents, default_version, read_text }.run()?;
    let mut folder_of_page = HashMap::default();
    let mut is_elsewhere = |it: &&Document<'a>| {
        *folder_of_page.entry(it.page).or_insert(it.folder_language) != it.folder_language
    };
    let shared: HashSet<_> = documents.iter().filter(&mut is_elsewhere).map(|it| it.page).collect();
    for document in &mut documents {
        document.is_shared = shared.contains(&document.page);
    }
    let mut site = Site { candidates, documents };
    site.link(|it| Some(it.canonical.unwrap_or(it.url)));
    site.link(|it| it.first_translation);
    Ok(site.groups())
}

struct Site<'c, 'a> {
    candidates: &'c [Candidate<'a>],
    documents: Vec<Document<'a>>,
}

impl<'a> Site<'_, 'a> {
    /// The version and the language of a document.
    fn labels(&self, at: usize) -> (&'a str, &'a str) {
        let document = &self.documents[at];
        (document.version, document.language())
    }

    /// What the duplicates of a page must differ in to be its variants. A folder that only looks
    /// like a version counts too, so that a filter on its path finds all that it holds.
    fn copy_key(&self, at: usize) -> (usize, (&'a str, &'a str), &'a str, Vec<&'a str>) {
        // In `page/2/`, the last folder is the page's own name.
        let path = self.candidates[at].id.trim_end_matches("index.html").trim_end_matches('/');
        let folders = path.split('/').rev().skip(1).filter(|it| folder_names::is_candidate(it));
        (self.documents[at].page, self.labels(at), self.documents[at].found_in, folders.collect())
    }

    fn members(&self) -> BTreeMap<usize, Vec<usize>> {
        let mut members = BTreeMap::<_, Vec<_>>::new();
        for (at, document) in self.documents.iter().enumerate() {
            members.entry(document.group).or_default().push(at);
        }
        members
    }

    /// Joins the groups of the documents that name the same URL, unless two of them have the same
    /// version and language. Sites also use `canonical` for pages of a list, or wrongly for all.
    fn link(&mut self, named_url: impl Fn(&Candidate<'a>) -> Option<&'a str>) {
        let mut by_url = BTreeMap::<_, Vec<_>>::new();
        for (at, candidate) in self.candidates.iter().enumerate() {
            if let Some(url) = named_url(candidate) {
                by_url.entry(url).or_default().push(at);
            }
        }
        let mut members = self.members();
        for linked in by_url.values().filter(|linked| linked.len() > 1) {
            let mut groups: Vec<_> = linked.iter().map(|&at| self.documents[at].group).collect();
            groups.sort_unstable();
            groups.dedup();
            let mut texts = HashMap::default();
            let mut is_alone = |&at: &usize| {
                let page = self.documents[at].page;
                *texts.entry(self.labels(at)).or_insert(page) == page
            };
            if groups.len() == 1 || !groups.iter().flat_map(|it| &members[it]).all(&mut is_alone) {
                continue;
            }
            let joined: Vec<_> =
                groups.iter().filter_map(|it| members.remove(it)).flatten().collect();
            for &at in &joined {
                self.documents[at].group = groups[0];
            }
            members.insert(groups[0], joined);
        }
    }

    fn groups(self) -> Vec<Vec<Found<'a>>> {
        let mut pages_by_language = HashMap::<_, usize>::default();
        for at in 0..self.documents.len() {
            *pages_by_language.entry(self.labels(at).1).or_default() += 1;
        }
        let mut preferred: Vec<usize> = (0..self.documents.len()).collect();
        preferred.sort_by_cached_key(|&at| {
            let (document, candidate, language) =
                (&self.documents[at], &self.candidates[at], self.labels(at).1);
            let names_another = document.is_current.is_none()
                && document.order != VersionOrder::Chosen
                && candidate.canonical.is_some_and(|url| url != candidate.url);
            let version = (document.is_current == Some(false), names_another, document.order);
            let is_translation = !document.folder_language.is_empty();
            (
                version,
                is_translation,
                // Of the copies of one text, the original comes first.
                language != document.own_language && document.is_language_declared,
                language != "en",
                Reverse(pages_by_language[language]),
                candidate.is_duplicate,
            )
        });

        // All copies of a text go to the group of the most preferred, as a page is in one group.
        let (mut group_of_page, mut groups) = (HashMap::default(), BTreeMap::<_, Vec<_>>::new());
        let mut seen: HashSet<_> = (0..self.documents.len())
            .filter(|&at| !self.candidates[at].is_duplicate)
            .map(|at| self.copy_key(at))
            .collect();
        for at in preferred {
            let Document { page, group, .. } = self.documents[at];
            // A duplicate within one version and language is no variant.
            if !self.candidates[at].is_duplicate || seen.insert(self.copy_key(at)) {
                let group = *group_of_page.entry(page).or_insert(group);
                groups.entry(group).or_default().push(at);
            }
        }

        let is_labelled = |at: usize| {
            self.documents[at].is_current.is_some()
                || !self.documents[at].folder_language.is_empty()
        };
        let describe = |group: Vec<usize>| {
            let found = |&at: &usize| {
                let (document, (version, language)) = (&self.documents[at], self.labels(at));
                let is_newest = version == self.documents[group[0]].version;
                Found {
                    candidate: at,
                    version,
                    language: (language == document.folder_language && !language.is_empty())
                        .then_some(language),
                    is_current: document.is_current.unwrap_or(is_newest || version.is_empty()),
                }
            };
            group.iter().map(found).collect()
        };
        groups.into_values().filter(|it| it.len() > 1 || is_labelled(it[0])).map(describe).collect()
    }
}

#[cfg(test)]
mod tests;
