//! Markdown and plain text: any bytes give a sound page.
#![no_main]

use trawline_extract::{Extractor, Format};
use trawline_fuzz::check_page;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check_page(&Extractor::default(), bytes, Format::Markdown);
    check_page(&Extractor::default(), bytes, Format::Text);
});
