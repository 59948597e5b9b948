//! What became of a URL, and what the operator can do about it.

use serde::{Deserialize, Serialize};

/// How a [`Status`] counts in a crawl's summary, and what a recrawl does with the last good copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatusClass {
    /// The URL is a page, or leads to one.
    Stored,
    /// It was left out by a rule. An earlier copy is removed.
    Skipped,
    /// It is gone. An earlier copy is removed.
    Gone,
    /// It could not be read this time. An earlier copy stays, unless the site has refused it.
    Failed,
}

macro_rules! statuses {
    ($($variant:ident, $name:literal, $class:ident, $meaning:literal, $remedy:literal;)*) => {
        /// What became of a URL. The names are stored, and scripts depend on them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Status {
            $(#[doc = $meaning] #[serde(rename = $name)] $variant,)*
        }

        impl Status {
            /// The stable name.
            #[must_use]
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The status with this stable name.
            #[must_use]
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }

            /// How it counts.
            #[must_use]
            pub fn class(self) -> StatusClass {
                match self { $(Self::$variant => StatusClass::$class,)* }
            }

            /// What it means, as a phrase that can follow a count.
            #[must_use]
            pub fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning,)* }
            }

            /// How to change it; empty where there is nothing to change.
            #[must_use]
            pub fn remedy(self) -> &'static str {
                match self { $(Self::$variant => $remedy,)* }
            }
        }
    };
}

statuses! {
    Indexed, "indexed", Stored, "indexed", "";
    Redirect, "redirect", Stored, "redirected", "";
    Duplicate, "duplicate", Stored, "merged into a page with the same text", "";
    Listing, "listing", Stored, "read as a list of pages", "";
    OutOfScope, "out_of_scope", Skipped, "out of scope",
        "start from a folder higher up, or pass --follow-external";
    Robots, "robots", Skipped, "banned by robots.txt",
        "allow the user agent Trawline in the site's robots.txt";
    Excluded, "excluded", Skipped, "excluded by a glob", "change --exclude or --include";
    TooDeep, "too_deep", Skipped, "too deep", "raise --max-depth";
    OffTopic, "off_topic", Skipped, "pruned as off the topic",
        "add other names for it to --topic, after commas, or drop it with --reset-options";
    NoFollow, "nofollow", Skipped, "linked only as nofollow",
        "link to it without nofollow, or list it in a sitemap";
    NoIndex, "noindex", Skipped, "marked noindex",
        "remove noindex from the robots meta tag or X-Robots-Tag header";
    Unsupported, "unsupported", Skipped, "in a format that can't be read",
        "publish it as HTML, Markdown, text, PDF, docx or odt";
    NeedsJavaScript, "needs_javascript", Skipped, "empty without JavaScript",
        "crawl the site with --render, which runs its scripts in Chromium or Chrome";
    Empty, "empty", Skipped, "without text",
        "check --root-selector and --ignore-selector";
    Trap, "trap", Skipped, "cut off as a crawler trap",
        "list the real pages among them in a sitemap";
    PrivateAddress, "private_address", Skipped, "on a private address",
        "name that host with --allow-host";
    SoftNotFound, "soft_404", Gone, "served as \"not found\" with status 200",
        "mend or remove the links to it";
    NotFound, "not_found", Gone, "not found", "mend or remove the links to it";
    Denied, "denied", Failed, "refused or sent to a login page",
        "pass credentials with --header, --cookie or --basic-auth";
    ServerError, "server_error", Failed, "answered with an error",
        "crawl again later, or slow down with --delay";
    Timeout, "timeout", Failed, "timed out", "crawl again later, or raise --timeout";
    Unreachable, "unreachable", Failed, "unreachable",
        "check the address, the network, --proxy and --ca-cert";
    RedirectLoop, "redirect_loop", Failed, "redirected without end", "mend the redirects";
    TooLarge, "too_large", Failed, "past a limit of size or nesting",
        "split the page, or leave it out with --exclude";
    Unrendered, "unrendered", Failed, "not rendered by the browser",
        "check it in a browser, raise --timeout, or leave it out with --exclude";
    Unreadable, "unreadable", Failed, "unreadable",
        "mend the file or its permissions, or leave it out with --exclude";
    Unpublished, "unpublished", Skipped, "not part of the published site",
        "to read it too, pass --include '*' and another --include that names it";
    ByProduct, "by_product", Skipped, "a by-product of the site's build",
        "to read it too, pass --include '*' and another --include that names it";
}

impl Status {
    /// Whether it counts as a failure in a crawl's progress.
    #[must_use]
    pub fn is_problem(self) -> bool {
        matches!(self.class(), StatusClass::Failed | StatusClass::Gone)
    }

    /// Whether it says nothing against an earlier copy of the page, which therefore stays. A
    /// refusal does say something: the site has withdrawn the page.
    #[must_use]
    pub fn keeps_copy(self) -> bool {
        (self.class() == StatusClass::Failed && self != Self::Denied)
            || matches!(self, Self::TooDeep | Self::OffTopic)
    }
}

/// A status with its details.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FetchStatus {
    /// What became of the URL.
    pub status: Status,
    /// The rule, glob or error behind it. For a redirect or duplicate, the URL that it leads to.
    pub detail: String,
}

impl FetchStatus {
    /// A status with details.
    pub fn new(status: Status, detail: impl Into<String>) -> Self {
        Self { status, detail: detail.into() }
    }
}

impl From<Status> for FetchStatus {
    fn from(status: Status) -> Self {
        Self::new(status, "")
    }
}
