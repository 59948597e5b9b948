//! Crawls of folders, files and standard input.
//!
//! The `walk` finds the files that the `publish_rules` allow.
//! `items` turns them into a stream of pages, documents and archived
//! responses, and the crawl loop (`run`) has the `item_parser` read each on another thread.

pub(crate) mod focus_order;
pub(crate) mod item_parser;
pub(crate) mod items;
pub(crate) mod json_fields;
pub(crate) mod json_lines;
pub(crate) mod partials;
pub(crate) mod pipeline;
pub(crate) mod publish_rules;
pub(crate) mod published_urls;
pub(crate) mod run;
pub(crate) mod shells;
pub(crate) mod walk;
