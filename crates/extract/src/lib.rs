//! Reads HTML, Markdown, text and documents into pages: content, sections, links and directives.
//!
//! ```
//! use trawline_extract::{Extractor, Format};
//!
//! let html = b"<nav><a href=/>Home</a></nav><h2 id=tls>TLS</h2><p>Rotate keys.";
//! let page = Extractor::default().extract(html, Format::Html, None)?.page;
//! assert_eq!(page.body.text, "TLS\nRotate keys.\n");
//! assert_eq!(page.body.sections()[0].anchor, Some("tls"));
//! assert_eq!(page.metadata.links.targets, ["/"]);
//! # Ok::<(), trawline_extract::ExtractError>(())
//! ```

pub mod boilerplate;
mod clean;
mod decode;
mod documents;
mod error;
mod extracted;
mod extractor;
mod format;
mod html;
mod language;
mod limits;
pub mod markdown;
mod plain;
mod prune;
mod redact;
mod selector;
mod slugs;
mod writer;

pub use decode::decode;
pub use error::ExtractError;
pub use extracted::{Directives, Extracted};
pub use extractor::{Extractor, document};
pub use format::Format;
pub use html::prompt_refresh;
pub use limits::{MAX_BYTES, MAX_DEPTH};
pub use selector::SelectorError;
pub use slugs::AnchorStyle;
