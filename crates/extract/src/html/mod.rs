//! Reads HTML in one pass, with no document tree.
//!
//! [`tokens`] hands tags and text to the [`reader`], which follows their [`nesting`] and writes
//! every visible block, noting the [`regions`] that hold them. [`content`] then decides, from the
//! regions and their [`hints`], which blocks are the page's own.

mod accordions;
mod charset;
mod content;
mod flow;
mod hints;
mod links;
mod metadata;
mod names;
mod nesting;
mod reader;
mod regions;
mod shell;
mod tokens;

pub(crate) use charset::{decode, escape_query};
pub use metadata::prompt_refresh;
pub(crate) use names::is_markup;
pub(crate) use reader::read;

/// How much of a document counts as its text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    /// What is left without the site's navigation and other boilerplate.
    MainContent,
    /// All that is visible.
    Everything,
}
