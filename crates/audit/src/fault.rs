//! What an audit reports.

use std::path::Path;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::FaultKind;

/// One thing to mend. A page is named by its web address, else by its id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Fault {
    /// What is wrong.
    pub kind: FaultKind,
    /// The address that is linked to, or the page at fault. Of a group, its highest-ranked page.
    pub url: String,
    /// The cause, and the first of the pages, for people.
    pub detail: String,
    /// The cause alone.
    pub cause: String,
    /// The name of the site.
    pub site: String,
    /// The address that the site's pages lie below; `/` for a folder that has none.
    pub root: String,
    /// In a folder, the file to mend: that of the first page with the link, or of the page at fault.
    pub file: Option<String>,
    /// The line of the link in that file, from 1.
    pub line: Option<u32>,
    /// The link in each of `pages`.
    pub occurrences: Vec<Occurrence>,
    /// The pages that hold the link, or the other pages of the group.
    pub pages: Vec<String>,
    /// The first text that any of them gives the link.
    pub text: Option<String>,
    /// What became of the address, as `explain` names it.
    pub status: Option<String>,
    /// The addresses that it redirects to, in order.
    pub redirects: Vec<String>,
    /// The title or keyphrase that the group shares.
    pub shared: Option<String>,
    /// The estimated share of text that the page has in common with the least like of the others.
    pub similarity: Option<f64>,
    /// The words of its main text.
    pub words: Option<u32>,
}

/// A faulty link in one page.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Occurrence {
    /// The page.
    pub page: String,
    /// Its file, if it is in a folder.
    pub file: Option<String>,
    /// The first line of that file that has the link, from 1.
    pub line: Option<u32>,
    /// The text that the page gives the link.
    pub text: Option<String>,
    /// The stored URL that the page wrote, and the fragment if that is at fault, to find the line by.
    #[serde(skip)]
    pub(crate) target: String,
    #[serde(skip)]
    pub(crate) fragment: String,
}

impl Occurrence {
    /// Its file and line as an editor takes them, else its page.
    #[must_use]
    pub fn place(&self) -> String {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => format!("{file}:{line}"),
            (file, _) => file.as_ref().unwrap_or(&self.page).clone(),
        }
    }
}

impl Fault {
    /// The headings of [`Fault::table_rows`].
    pub const COLUMNS: [&str; 8] =
        ["kind", "url", "detail", "site", "page", "text", "file", "line"];

    /// A row for each of its [`Fault::pages`], so that a sheet can be sorted by the page to mend.
    /// The last column stands apart, as it is a number.
    pub fn table_rows(&self) -> impl Iterator<Item = ([&str; 7], Option<u32>)> {
        let pages =
            self.pages.iter().map(String::as_str).chain(self.pages.is_empty().then_some(""));
        pages.enumerate().map(|(at, page)| {
            let (text, file, line) = match self.occurrences.get(at) {
                Some(link) => (&link.text, &link.file, link.line),
                None => (&self.shared, &self.file, None),
            };
            let [text, file] = [text, file].map(|cell| cell.as_deref().unwrap_or_default());
            ([self.kind.name(), &self.url, &self.detail, &self.site, page, text, file], line)
        })
    }

    /// Makes these the links at fault, and sets all that follows from them.
    pub(crate) fn set_occurrences(&mut self, occurrences: Vec<Occurrence>) {
        self.text = occurrences.iter().find_map(|link| link.text.clone());
        self.set_pages("; linked from ", occurrences.iter().map(|it| it.page.clone()).collect());
        self.occurrences = occurrences;
        self.take_place_of_first();
    }

    /// Takes the file and line of its first link, if it has one.
    pub(crate) fn take_place_of_first(&mut self) {
        if let Some(first) = self.occurrences.first() {
            (self.file, self.line) = (first.file.clone(), first.line);
        }
    }

    /// A fault whose site is still to be named.
    pub(crate) fn new(kind: FaultKind, url: String, cause: String) -> Self {
        Self {
            kind,
            url,
            detail: cause.clone(),
            cause,
            site: String::new(),
            root: String::new(),
            file: None,
            line: None,
            occurrences: Vec::new(),
            pages: Vec::new(),
            text: None,
            status: None,
            redirects: Vec::new(),
            shared: None,
            similarity: None,
            words: None,
        }
    }

    /// Sets its pages, which `joint` leads up to from the cause.
    pub(crate) fn set_pages(&mut self, joint: &str, pages: Vec<String>) {
        self.detail.clone_from(&self.cause);
        if let [first, others @ ..] = &*pages {
            self.detail.extend([joint, first]);
            if !others.is_empty() {
                self.detail.extend([" and ", &counted(others.len(), "other page")]);
            }
        }
        self.pages = pages;
    }
}

/// All that is wrong with one site.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    /// The name of the site.
    pub site: String,
    /// The address that its pages lie below.
    pub root: String,
    /// The number of its pages.
    pub pages: u64,
    /// The distinct addresses that its pages link to, and whose fate is known.
    pub checked: u64,
    /// The others: on other sites, or kept from the crawl by a rule or a cap.
    pub unchecked: u64,
    /// The faults that a baseline has, and that are left out.
    pub known: u64,
    /// What could not be audited, and why.
    pub notes: Vec<String>,
    /// By kind, then those that touch most pages first.
    pub faults: Vec<Fault>,
}

impl Audit {
    /// Names its files from `folder`, and not from the top of the site.
    pub fn place_files_in(&mut self, folder: &Path) {
        for fault in &mut self.faults {
            let files = fault.occurrences.iter_mut().map(|link| &mut link.file);
            for file in files.chain([&mut fault.file]).flatten() {
                *file = folder.join(&*file).to_string_lossy().into_owned();
            }
        }
    }

    /// The faults of some kinds.
    pub fn of_kinds<'a>(&'a self, kinds: &'a [FaultKind]) -> impl Iterator<Item = &'a Fault> {
        self.faults.iter().filter(|fault| kinds.contains(&fault.kind))
    }

    /// The faults of one kind.
    #[must_use]
    pub fn of_kind(&self, kind: FaultKind) -> &[Fault] {
        let first = self.faults.partition_point(|fault| fault.kind < kind);
        &self.faults[first..self.faults.partition_point(|fault| fault.kind <= kind)]
    }
}

/// A count with its noun: "1 page", "2 pages".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
