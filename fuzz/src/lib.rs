//! What the targets that read pages share.

#[path = "../../crates/extract/tests/extract/soundness.rs"]
mod soundness;

use trawline_extract::{Extractor, Format, boilerplate, markdown};
use trawline_model::Page;

/// Reads a page, and checks it as it is stored and as it is indexed, without what it marks.
pub fn check_page(extractor: &Extractor, bytes: &[u8], format: Format) {
    let Ok(extracted) = extractor.extract(bytes, format, None) else { return };
    let mut page = extracted.page;
    check(&page);
    let mut marked: Vec<u32> = page.metadata.marks.iter().map(|mark| mark.block).collect();
    marked.retain(|block| block % 2 == 0);
    boilerplate::strip(&mut page, &marked);
    check(&page);
}

fn check(page: &Page) {
    soundness::assert_sound(page);
    let links = &page.metadata.links;
    let blocks = 0..page.body.blocks.len();
    let rendered = markdown::render(page, blocks, |link| Some(links.target(link).to_owned()));
    assert!(!rendered.contains(['\0', '\x1B']), "{rendered:?} could drive a terminal");
}
