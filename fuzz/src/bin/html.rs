//! HTML: any bytes give a sound page, whatever the selectors.
#![no_main]

use std::sync::LazyLock;

use trawline_extract::{Extractor, Format};
use trawline_fuzz::check_page;

static SELECTIVE: LazyLock<Extractor> =
    LazyLock::new(|| Extractor::new(Some("div > p, .note"), &["b".to_owned()]).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check_page(&Extractor::default(), bytes, Format::Html);
    check_page(&SELECTIVE, bytes, Format::Html);
});
