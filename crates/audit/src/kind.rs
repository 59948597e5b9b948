//! The kinds of fault.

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
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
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
    Refused, "refused", "Refused links",
        "Links to other sites that turn robots away, and that may well work for people.",
        "Try them in a browser, or leave their host out with --exclude.";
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

    /// Whether [`Fault::pages`](crate::Fault::pages) are those that hold a link, rather than others like the page.
    #[must_use]
    pub fn is_about_links(self) -> bool {
        self <= Self::Refused
    }

    /// Whether a visitor is sure to meet an error.
    #[must_use]
    pub fn is_error(self) -> bool {
        self <= Self::RedirectLoop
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
