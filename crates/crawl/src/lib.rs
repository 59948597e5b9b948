//! Reads web sites, folders and files into a [`Frontier`](trawline_model::Frontier).
//!
//! One thread talks to the network and the store. All that costs processor time (unpacking,
//! hashing, extraction, resolving and judging links, packing) runs on rayon's pool.
//!
//! | Question | Module |
//! |---|---|
//! | What did the operator name? | `source`, `credentials`, `endpoint` |
//! | How is a URL spelt, and does it belong to the site? | `address`, `scope`, [`robots`] |
//! | How do bytes arrive? | [`fetch`], `local`, `warc` |
//! | What does a page show once its scripts have run? | `render` |
//! | How do bytes become a stored page? | `reader`, `ledger` |
//! | What is read next? | `web`, [`sitemap`], `resume` |
//! | How do workers share a crawl? | `web/shift`, [`fetch::Connections`] |
//! | What may a crawl have missed? | `gaps` |

mod address;
mod crawl;
mod credentials;
mod each;
mod endpoint;
mod error;
pub mod fetch;
mod gaps;
mod gzip;
mod ledger;
pub mod limits;
mod local;
mod reader;
mod render;
mod resume;
pub mod robots;
mod scope;
pub mod sitemap;
mod source;
mod tools;
mod visitor;
mod warc;
mod web;

pub use address::{normalise, page_id, url_of};
pub use crawl::{Crawl, Ending, Focus, Progress};
pub use credentials::Credentials;
pub use each::read_each;
pub use error::CrawlError;
pub use gaps::Gaps;
pub use local::{is_hidden, is_readable};
pub use render::route_url;
pub use resume::requeue_failures;
pub use scope::{GlobList, judge};
pub use source::Source;
pub use tools::Tools;
pub use visitor::Visitor;
pub use warc::WarcWriter;
