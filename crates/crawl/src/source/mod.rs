//! The kinds of source, each with its own crawl loop.

pub(crate) mod extract_pages;
pub(crate) mod folder;
pub(crate) mod gaps;
pub(crate) mod location;
pub(crate) mod warc;
pub(crate) mod web;
