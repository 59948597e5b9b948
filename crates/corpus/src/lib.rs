//! The pages of a published generation, for whatever reads them: indexing, audits and insights.
//!
//! A [`Corpus`] numbers the pages, a [`LinkResolver`] says which page a link leads to, and
//! [`pipeline()`] works through them on all cores. What such a pass computes is kept in the
//! [`site_cache`].
#![expect(clippy::missing_errors_doc, reason = "every function fails only if the store does")]

mod aliases;
mod corpus;
pub mod folder_names;
mod names;
mod pages;
mod pipeline;
mod resolver;
pub mod site_cache;

pub use aliases::{file_aliases, without_own_folder};
pub use corpus::{Corpus, Node, SiteEntries};
pub use names::{
    as_variant, find_by_id, find_by_url, route_readings, shown_url, stored_urls, without_secrets,
};
pub use pages::{each_page, load, page_records, restore, strip_boilerplate};
pub use pipeline::pipeline;
pub use resolver::{LinkResolver, Visit};

/// Longer chains of redirects lead nowhere.
pub const MAX_HOPS: usize = 20;
