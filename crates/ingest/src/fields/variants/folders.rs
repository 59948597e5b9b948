//! Finding the folders that hold a site's versions and translations.
//!
//! A name such as `2.1` or `de` only makes a folder a candidate. It counts if a sibling folder, or
//! the parent without it, holds largely the same paths, and if the pages bear the name out. That
//! tells versions from chapters, release notes and pages of a list, and `it` from an IT department.

use std::collections::BTreeMap;

use foldhash::HashSet;
use trawline_corpus::folder_names::{self, VersionOrder};
use trawline_model::StoreError;
use trawline_model::index::is_same_version;

use super::{Document, ReadText};

/// The pairs of pages that are read to compare two folders.
const SAMPLE_PAIRS: usize = 5;
/// The letters in a shingle.
const SHINGLE: usize = 8;
/// The letters at the start of a page that are compared.
const COMPARED_LETTERS: usize = 20_000;

/// The documents of one folder, by their path below it and by the folder of a version or language
/// that they were already found to be in.
type Folder<'a> = BTreeMap<(&'a str, &'a str), usize>;

pub(super) struct Walk<'a, 'd> {
    pub documents: &'d mut [Document<'a>],
    pub default_version: Option<&'d str>,
    pub read_text: ReadText<'d>,
}

impl<'a> Walk<'a, '_> {
    /// Labels the documents in folders of versions and languages. Those whose paths differ only in
    /// such folders get the same `group`.
    pub fn run(&mut self) -> Result<(), StoreError> {
        let mut pending = vec![((0..self.documents.len()).collect::<Vec<_>>(), false)];
        while let Some((members, is_in_year)) = pending.pop() {
            // Sites have both `de/2.0/` and `2.0/de/`.
            self.find_languages(&members);
            if !is_in_year && self.find_versions(&members)? {
                self.find_languages(&members);
            }
            let (mut files, mut folders) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
            for at in members {
                let document = &mut self.documents[at];
                match first_folder(document.rest) {
                    Some((folder, rest)) => {
                        document.rest = rest;
                        folders.entry(folder).or_default().push(at);
                    }
                    None => {
                        document.group = *files
                            .entry(file_name(document.rest, document.own_language))
                            .or_insert(at);
                    }
                }
            }
            pending.extend(folders.into_iter().map(|(name, members)| {
                (members, is_in_year || name.len() == 4 && is_number(name))
            }));
        }
        Ok(())
    }

    fn find_languages(&mut self, members: &[usize]) {
        let is_candidate = |_: &Document<'_>, name: &str| folder_names::language(name).is_some();
        let folders = self.folders(members, |it| it.folder_language.is_empty(), is_candidate);
        for (name, folder) in &folders {
            let Some(code) = folder_names::language(name) else { continue };
            let others = folders.iter().filter(|(other, _)| other != &name);
            let own = || folder.values().map(|&at| &self.documents[at]);
            let is_unambiguous = folder_names::is_unambiguous_language(code);
            let is_in_language = own().any(|it| it.own_language == code)
                || is_unambiguous && own().all(|it| !it.is_language_declared);
            // An untranslated page is a copy of the original, in the original's language.
            let is_copy =
                |&(a, b): &(usize, usize)| self.documents[a].page == self.documents[b].page;
            let is_translation = |pairs: Vec<_>| {
                !pairs.is_empty() && (is_in_language || is_unambiguous && pairs.iter().any(is_copy))
            };
            if !others.map(|(_, other)| shared_paths(folder, other)).any(is_translation) {
                continue;
            }
            for (&(rest, _), &at) in folder {
                let document = &mut self.documents[at];
                (document.rest, document.found_in, document.folder_language) = (rest, name, code);
            }
        }
    }

    /// Returns whether it found any.
    fn find_versions(&mut self, members: &[usize]) -> Result<bool, StoreError> {
        let is_candidate = |document: &Document<'_>, name: &str| {
            VersionOrder::of(name).is_some() || document.version.eq_ignore_ascii_case(name)
        };
        let mut folders = self.folders(members, |it| it.is_current.is_none(), is_candidate);
        let unversioned = folders.remove("").unwrap_or_default();
        let order = |name| VersionOrder::of(name).unwrap_or(VersionOrder::Named);
        let mut folders: Vec<_> =
            folders.into_iter().map(|(name, it)| (order(name), name, it)).collect();
        folders.sort_by_key(|&(order, name, _)| (order, name));

        // Versions drift apart, so each is compared with its neighbours and not with the newest.
        let (mut is_version, mut has_unversioned) = (vec![false; folders.len()], false);
        for (at, (_, name, folder)) in folders.iter().enumerate() {
            if (!has_unversioned || at + 1 == folders.len())
                && self.are_versions(name, folder, &unversioned)?
            {
                (is_version[at], has_unversioned) = (true, true);
            }
            for before in (at.saturating_sub(2)..at).rev() {
                if self.are_versions(name, folder, &folders[before].2)? {
                    (is_version[at], is_version[before]) = (true, true);
                    break;
                }
            }
        }
        // Among many numbered folders, a few are alike by chance.
        let alike = is_version.iter().filter(|&&it| it).count();
        if alike == 0 || 3 * alike < folders.len() {
            return Ok(false);
        }
        // Beside them, `2.0` is a version too, however much of it has been reorganised.
        let mut is_version = is_version.into_iter();
        folders.retain(|(order, name, _)| {
            is_version.next() == Some(true)
                || matches!(order, VersionOrder::Release(_)) && !is_number(name)
        });
        if has_unversioned {
            // The rest of the parent folder, such as a blog, belongs to no version.
            let is_versioned = |(path, at): &(_, usize)| {
                !self.documents[*at].version.is_empty()
                    || folders.iter().any(|it| it.2.contains_key(path))
            };
            let folder = unversioned.into_iter().filter(is_versioned).collect();
            folders.push((VersionOrder::Unversioned, "", folder));
        }
        self.label_versions(folders);
        Ok(true)
    }

    fn label_versions(&mut self, mut folders: Vec<(VersionOrder, &'a str, Folder<'a>)>) {
        let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
        for (_, own, folder) in &folders {
            let canonicals = folder.values().filter_map(|&at| self.documents[at].canonical);
            let foreign =
                canonicals.filter(|url| !url.split('/').any(|it| it == *own) || own.is_empty());
            for segment in foreign.flat_map(|url| url.split('/')).filter(|it| !it.is_empty()) {
                *votes.entry(segment).or_default() += 1;
            }
        }
        let released = folders.iter().filter(|it| it.0 != VersionOrder::Development);
        let canonical =
            released.filter_map(|it| Some((votes.get(it.1)?, it.1))).max().map(|it| it.1);
        for (order, name, folder) in &mut folders {
            let is_named = |wanted| {
                is_same_version(wanted, name)
                    || folder.values().any(|&at| self.documents[at].version == wanted)
            };
            if self.default_version.is_some_and(is_named) {
                *order = VersionOrder::Chosen;
            } else if canonical == Some(*name) {
                *order = VersionOrder::Canonical;
            }
        }
        let current = folders.iter().map(|it| it.0).min();
        for (order, name, folder) in folders {
            for ((rest, _), at) in folder {
                let document = &mut self.documents[at];
                (document.rest, document.found_in, document.order) = (rest, name, order);
                document.is_current = Some(Some(order) == current);
                // Docusaurus declares `current` for what it publishes as `next`.
                if document.version.is_empty() || document.version == "current" && !name.is_empty()
                {
                    document.version = name;
                }
            }
        }
    }

    /// The candidate folders among the `members` that are `unlabelled`. If there is one, the name
    /// `""` holds the members that are in none.
    fn folders(
        &self,
        members: &[usize],
        unlabelled: impl Fn(&Document<'a>) -> bool,
        is_candidate: impl Fn(&Document<'a>, &str) -> bool,
    ) -> BTreeMap<&'a str, Folder<'a>> {
        let documents =
            members.iter().map(|&at| (at, &self.documents[at])).filter(|it| unlabelled(it.1));
        let candidate = |it: &Document<'a>| {
            Some(first_folder(it.rest)?.0).filter(|name| is_candidate(it, name))
        };
        let names: HashSet<&str> = documents.clone().filter_map(|it| candidate(it.1)).collect();
        let mut folders = BTreeMap::<_, Folder<'a>>::new();
        for (at, document) in documents.filter(|_| !names.is_empty()) {
            let inside = first_folder(document.rest).filter(|(name, _)| names.contains(name));
            let (name, rest) = inside.unwrap_or(("", document.rest));
            folders
                .entry(name)
                .or_default()
                .insert((file_name(rest, document.own_language), document.found_in), at);
        }
        folders
    }

    /// Whether two folders hold largely the same pages. `name` is the first one's.
    fn are_versions(&self, name: &str, a: &Folder<'_>, b: &Folder<'_>) -> Result<bool, StoreError> {
        let pairs = shared_paths(a, b);
        let declared = |at: usize| self.documents[at].version;
        let is_declared = |&(a, b): &(usize, usize)| {
            declared(a) != declared(b) && !declared(a).is_empty() && !declared(b).is_empty()
        };
        if pairs.iter().any(is_declared) {
            return Ok(true);
        }
        // A folder that holds only its index is one page, such as the notes of a release.
        let is_page = || a.keys().all(|(path, _)| path.is_empty() || path.starts_with("index."));
        if pairs.is_empty() || pairs.len() == 1 && (is_number(name) || is_page()) {
            return Ok(false);
        }
        // A single pair is weak evidence, so it must be more alike.
        let least_percent = if pairs.len() == 1 { 75 } else { 50 };
        let (mut sampled, mut alike) = (0, 0);
        for &(a, b) in pairs.iter().step_by(pairs.len().div_ceil(SAMPLE_PAIRS)) {
            let (a, b) = (self.documents[a].page, self.documents[b].page);
            let is_alike = a == b
                || containment_percent(&(self.read_text)(a)?, &(self.read_text)(b)?)
                    >= least_percent;
            (sampled, alike) = (sampled + 1, alike + usize::from(is_alike));
        }
        Ok(2 * alike >= sampled)
    }
}

/// The pairs of documents with the same path, if they are at least half of the smaller folder.
fn shared_paths(a: &Folder<'_>, b: &Folder<'_>) -> Vec<(usize, usize)> {
    let pairs: Vec<_> = a.iter().filter_map(|(path, &at)| Some((at, *b.get(path)?))).collect();
    if 2 * pairs.len() >= a.len().min(b.len()) { pairs } else { Vec::new() }
}

fn is_number(folder: &str) -> bool {
    folder.bytes().all(|it| it.is_ascii_digit())
}

/// Splits a path after its first folder.
fn first_folder(path: &str) -> Option<(&str, &str)> {
    path.split_once('/').filter(|(folder, _)| !folder.is_empty() && !folder.contains('?'))
}

/// A site's start page has the id `/`, and the start page of a folder has nothing after the folder.
/// A file such as `faq.de.html`, in the page's own `language`, goes by what comes before that.
fn file_name<'a>(rest: &'a str, language: &str) -> &'a str {
    let stem = rest.rsplit_once('.').and_then(|(stem, _)| stem.rsplit_once('.'));
    match stem.filter(|(_, tag)| folder_names::language(tag) == Some(language)) {
        Some((stem, _)) => stem,
        None if rest == "/" => "",
        None => rest,
    }
}

/// The share of the shorter text's shingles that the other has too. Only letters count.
fn containment_percent(a: &str, b: &str) -> usize {
    let letters = |text: &str| -> Vec<char> {
        text.chars().filter(|it| it.is_alphabetic()).take(COMPARED_LETTERS).collect()
    };
    let texts = [letters(a), letters(b)];
    let [a, b] = texts.each_ref().map(|it| it.windows(SHINGLE).collect::<HashSet<_>>());
    100 * a.intersection(&b).count() / a.len().min(b.len()).max(1)
}
