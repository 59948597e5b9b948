//! The result of extraction.

use trawline_model::Page;

/// What a document holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extracted {
    /// Its content, links and metadata.
    pub page: Page,
    /// What it tells a crawler.
    pub directives: Directives,
}

/// What a document tells a crawler. URLs are as the document wrote them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Directives {
    /// The URL that its links are relative to.
    pub base: Option<String>,
    /// The target of a meta refresh that acts as a redirect.
    pub refresh: Option<String>,
    /// Whether it asks not to be indexed.
    pub noindex: bool,
    /// The rules of its robots meta tag, if they give a date after which it is not to be indexed.
    pub expiry_rules: Option<String>,
    /// The field of its front matter that keeps it off its site, or out of that site's search.
    pub withheld_by: Option<&'static str>,
    /// The `publishDate` and `expiryDate` of its front matter; empty where it has none.
    pub schedule: [String; 2],
    /// Whether it is an empty shell that a script would fill.
    pub needs_javascript: bool,
    /// Whether it holds a password field and little else.
    pub login_form: bool,
    /// The sitemaps and feeds that it names.
    pub listings: Vec<String>,
}
