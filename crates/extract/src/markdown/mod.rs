//! Markdown: read as a source, and written from a page.

mod blocks;
mod dialects;
mod front_matter;
mod inline;
mod mdx;
mod source;
mod tags;

pub use blocks::render;
pub use front_matter::FrontMatter;
pub use inline::{escape, link};
pub(crate) use source::read;
