//! Reads web sites, folders and files into a [`Frontier`](trawline_model::Frontier).
//!
//! The calling thread schedules requests and writes to the store. All that costs processor time
//! (unpacking, hashing, extraction, resolving and filtering links, packing) runs on rayon's pool.
//!
//! Each module imports only from those above it in this table.
//!
//! | Module | Question |
//! |---|---|
//! | `uri` | What is the canonical form of a URL? |
//! | [`fetch`] | How do bytes arrive, politely and safely? May they be fetched ([`robots`])? |
//! | `parse` | Which page or [`sitemap`] do these bytes hold? |
//! | `frontier` | Which URLs are in scope, in what order are they read, and what became of them? |
//! | `render` | What does a page show once its scripts have run? |
//! | `source` | How is a web site, a folder or a WARC file crawled? |
//! | [`link_check`] | Does an address that no crawl reads lead anywhere? |

mod crawl;
mod error;
pub mod fetch;
mod frontier;
pub mod limits;
pub mod link_check;
pub mod own_output;
mod parse;
mod progress;
mod render;
mod run;
mod source;
mod stop;
mod uri;

pub use crawl::{Crawl, CrawlResources};
pub use error::CrawlError;
pub use fetch::credentials::Credentials;
pub use fetch::robots;
pub use fetch::warc_writer::WarcWriter;
pub use frontier::focus::Focus;
pub use frontier::resume::requeue_doubtful;
pub use parse::file_kind::is_page_file;
pub use parse::generator::is_generator_config;
pub use parse::sitemap;
pub use progress::{Progress, RunOutcome};
pub use render::routes::route_url;
pub use source::extract_pages::read_each;
pub use source::folder::publish_rules::PublishRules;
pub use source::folder::published_urls::PublishedUrls;
pub use source::gaps::{Unreached, judge};
pub use source::location::Source;
pub use source::web::page_fetcher::PageFetcher;
pub use uri::globs::GlobList;
pub use uri::resolver::Resolver;
pub use uri::{normalise, page_id, url_of};
