//! Topics, on pages as the extractor reads them.

mod links;
mod relevance;

use trawline_extract::{Extractor, Format};
use trawline_model::Page;

fn page(html: &str) -> Page {
    let extractor = Extractor::new(None, &[]).unwrap();
    extractor.extract(html.as_bytes(), Format::Html, None).unwrap().page
}
