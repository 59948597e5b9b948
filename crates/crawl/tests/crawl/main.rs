//! Crawls of mock sites on loopback and of temporary folders, into a real SQLite store.

mod addresses;
mod documents;
mod folders;
mod harness;
mod limits;
mod politeness;
mod private;
mod recrawl;
mod redirects;
mod robots;
mod scope;
mod sitemaps;
mod traps;

use trawline_mock as mock;
