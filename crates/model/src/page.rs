//! A page, in the two halves that are stored and read apart.

use serde::{Deserialize, Serialize};

use crate::{Body, Links};

/// A document that has been read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Page {
    /// What a publish must know about every page of a site.
    pub metadata: PageMetadata,
    /// The main content, which a publish reads only for the pages that changed.
    pub body: Body,
}

/// All of a page but its text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PageMetadata {
    /// The title; empty if the page has none.
    pub title: String,
    /// The page's own summary; empty if it has none.
    pub description: String,
    /// The primary language subtag in lower case, declared or detected; empty if unknown.
    pub language: String,
    /// Whether the language was detected, and so may be wrong.
    pub is_language_guessed: bool,
    /// The version of the product that the page describes; empty if it names none.
    pub version: String,
    /// The URL that the page calls canonical: as written after extraction, absolute after a crawl.
    pub canonical: Option<String>,
    /// The id of a document that came with its own. Such documents are never merged.
    pub own_id: Option<String>,
    /// The web address of a document that came with its own.
    pub own_url: Option<String>,
    /// Its links.
    pub links: Links,
    /// The blocks that are left out if the whole site turns out to repeat them.
    pub marks: Vec<Mark>,
    /// The least of the URLs that it lists by `hreflang`, which is the same for its translations.
    pub first_translation: Option<String>,
    /// Its `docsearch:pagerank`, from -100 to 100; 0 if it has none.
    pub priority: i8,
    /// The distinct pictures, scripts, style sheets and other files that it loads: as written after
    /// extraction, absolute after a crawl.
    pub resources: Vec<String>,
}

/// The fingerprint of a block that might be site boilerplate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    /// The block's position in [`Body::blocks`].
    pub block: u32,
    /// A hash of its text.
    #[serde(with = "postcard::fixint::le")]
    pub hash: u64,
    /// Why it is marked.
    pub kind: MarkKind,
    /// Whether it reads as part of a text, rather than as a caption or a copyright line.
    pub is_prose: bool,
}

/// Why a block has a [`Mark`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MarkKind {
    /// It stands near the start of the page.
    Leading,
    /// It stands near the end of the page.
    Trailing,
    /// It holds nothing but links.
    LinksOnly,
    /// It is never left out, but tells whether the page is a near copy of others.
    Sample,
}

/// A page as a store holds it. Packing is apart from storing so that it runs on every core.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackedPage {
    /// The packed [`PageMetadata`].
    pub metadata: Vec<u8>,
    /// The packed [`Body`].
    pub body: Vec<u8>,
}
