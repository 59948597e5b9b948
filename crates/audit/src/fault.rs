//! What an audit reports.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

struct KindText {
    name: &'static str,
    title: &'static str,
    meaning: &'static str,
    remedy: &'static str,
}

macro_rules! kinds {
    ($($variant:ident, $name:literal, $title:literal, $meaning:literal, $remedy:literal;)*) => {
        /// A kind of fault, the gravest first. Scripts depend on the names.
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema,
        )]
        #[serde(rename_all = "snake_case")]
        pub enum FaultKind {
            $(#[doc = $meaning] $variant,)*
        }

        impl FaultKind {
            /// Every kind, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            fn texts(self) -> KindText {
                match self {
                    $(Self::$variant => KindText {
                        name: $name, title: $title, meaning: $meaning, remedy: $remedy,
                    },)*
                }
            }
        }
    };
}

kinds! {
    BrokenLink, "broken_link", "Broken links",
        "Links to a page or file that does not exist.",
        "Mend or remove them, or redirect the old address.";
    BrokenAnchor, "broken_anchor", "Broken anchors",
        "Links to a place that their page does not have.",
        "Mend the part after the #, or give the page that id.";
    RedirectLoop, "redirect_loop", "Redirect loops",
        "Links whose redirects never end.",
        "Point one of the redirects at a page.";
    Unanswered, "unanswered", "Unanswered links",
        "Links that met a time-out, a server error or no server, and may work another time.",
        "Crawl again, and look at the server if they stay.";
    RedirectChain, "redirect_chain", "Redirect chains",
        "Links that take two redirects or more.",
        "Link to the last address.";
    Orphan, "orphan", "Orphans",
        "Pages that no other page links to.",
        "Link to them, or remove them.";
    Duplicate, "duplicate", "Duplicates",
        "Pages with the same main text, and no canonical URL to choose among them.",
        "Redirect the copies, or name one of them as canonical.";
    NearDuplicate, "near_duplicate", "Near duplicates",
        "Pages that have most of their main text in common.",
        "Merge them, or name one of them as canonical.";
    DuplicateTitle, "duplicate_title", "Duplicate titles",
        "Different pages under one title.",
        "Give each a title that tells it from the others.";
    Thin, "thin", "Thin pages",
        "Pages with hardly any main text.",
        "Write more, or merge them into other pages.";
    Competing, "competing", "Competing pages",
        "Pages whose text and title lead with the same keyphrase.",
        "Choose one page for the phrase, and link to it from the others.";
}

impl FaultKind {
    /// The stable name.
    #[must_use]
    pub fn name(self) -> &'static str {
        self.texts().name
    }

    /// A heading for faults of this kind.
    #[must_use]
    pub fn title(self) -> &'static str {
        self.texts().title
    }

    /// What they are, as a sentence.
    #[must_use]
    pub fn meaning(self) -> &'static str {
        self.texts().meaning
    }

    /// What to do about them, as a sentence.
    #[must_use]
    pub fn remedy(self) -> &'static str {
        self.texts().remedy
    }

    /// The kinds with these names, or all if there are no names.
    ///
    /// # Errors
    /// If no kind has one of the names.
    pub fn named(names: impl IntoIterator<Item: AsRef<str>>) -> Result<Vec<Self>, UnknownKind> {
        let kinds: Vec<Self> =
            names.into_iter().map(|name| name.as_ref().parse()).collect::<Result<_, _>>()?;
        Ok(if kinds.is_empty() { Self::ALL.to_vec() } else { kinds })
    }

    /// Whether [`Fault::pages`] are those that hold a link, rather than others like the page.
    #[must_use]
    pub fn is_about_links(self) -> bool {
        self <= Self::RedirectChain
    }
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that no [`FaultKind`] has.
#[derive(Debug, thiserror::Error)]
#[error("no kind of fault has that name; choose among {}", names().join(", "))]
pub struct UnknownKind;

fn names() -> Vec<&'static str> {
    FaultKind::ALL.iter().map(|kind| kind.name()).collect()
}

impl FromStr for FaultKind {
    type Err = UnknownKind;

    /// Takes the name or the heading, in any case and with any separator.
    fn from_str(typed: &str) -> Result<Self, UnknownKind> {
        let plain = |name: &str| name.trim().to_lowercase().replace(['-', ' '], "_");
        let typed = plain(typed);
        let is_meant = |kind: &Self| typed == kind.name() || typed == plain(kind.title());
        Self::ALL.iter().copied().find(is_meant).ok_or(UnknownKind)
    }
}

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
    /// The pages that hold the link, or the other pages of the group.
    pub pages: Vec<String>,
    /// The text of the first such link.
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

impl Fault {
    /// The headings of [`Fault::table_rows`].
    pub const COLUMNS: [&str; 6] = ["kind", "url", "detail", "site", "page", "text"];

    /// A row for each of its [`Fault::pages`], so that a sheet can be sorted by the page to mend.
    pub fn table_rows(&self) -> impl Iterator<Item = [&str; 6]> {
        let pages =
            self.pages.iter().map(String::as_str).chain(self.pages.is_empty().then_some(""));
        let text = self.text.as_deref().or(self.shared.as_deref()).unwrap_or_default();
        pages.map(move |page| [self.kind.name(), &self.url, &self.detail, &self.site, page, text])
    }

    /// A fault whose site is still to be named.
    pub(crate) fn new(kind: FaultKind, url: String, cause: String) -> Self {
        Self {
            kind,
            url,
            detail: cause.clone(),
            cause,
            site: String::new(),
            pages: Vec::new(),
            text: None,
            status: None,
            redirects: Vec::new(),
            shared: None,
            similarity: None,
            words: None,
        }
    }

    /// The same fault with its pages, which `joint` leads up to from the cause.
    pub(crate) fn with_pages(mut self, joint: &str, pages: Vec<String>) -> Self {
        if let [first, others @ ..] = &*pages {
            self.detail.extend([joint, first]);
            if !others.is_empty() {
                self.detail.extend([" and ", &counted(others.len(), "other page")]);
            }
        }
        Self { pages, ..self }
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
    /// What could not be audited, and why.
    pub notes: Vec<String>,
    /// By kind, then those that touch most pages first.
    pub faults: Vec<Fault>,
}

impl Audit {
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
