//! Runs the scripts of pages that are empty without them, in the user's Chromium or Chrome.
//!
//! The `browser` has no network. The `interceptor` passes each request of a `tab` to a `loader`,
//! which answers from the web under the crawl's rules, or from a folder. Once the page has settled
//! (`page_load`), its `rendering` is parsed like any other page.

pub(crate) mod browser;
pub(crate) mod cache;
pub(crate) mod folder_loader;
pub(crate) mod interceptor;
pub(crate) mod loader;
pub(crate) mod locate;
pub(crate) mod page_load;
pub(crate) mod process;
pub(crate) mod renderer;
pub(crate) mod rendering;
pub(crate) mod routes;
pub(crate) mod tab;
pub(crate) mod web_loader;
