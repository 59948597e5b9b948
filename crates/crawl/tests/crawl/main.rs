//! Crawls of mock sites on loopback and of temporary folders, into a real SQLite store.

mod addresses;
mod documents;
mod folders;
mod generators;
mod harness;
mod limits;
mod politeness;
mod private;
mod publishing;
mod recrawl;
mod redirects;
mod robots;
mod scope;
mod sitemaps;
mod start_urls;
mod traps;

use trawline_mock as mock;
