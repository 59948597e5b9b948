//! Turns the bytes of a response or file into a page, or into a list of URLs.

pub(crate) mod by_product;
pub(crate) mod content_check;
mod expiry;
pub(crate) mod file_kind;
pub(crate) mod generator;
pub(crate) mod media;
pub(crate) mod page;
pub mod sitemap;
pub(crate) mod soft_404;
pub(crate) mod words;
