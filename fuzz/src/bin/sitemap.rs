//! Sitemaps and feeds: a file that is cut short lists nothing that the whole one does not.
#![no_main]

use trawline_crawl::sitemap::Sitemap;

const URL: &str = "https://a.test/sitemap.xml";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(whole) = Sitemap::parse(bytes.to_vec(), URL) else { return };
    // XML can be told to end early, and a line of text can't.
    if bytes.starts_with(b"<")
        && !bytes.starts_with(b"<!--")
        && let Ok(half) = Sitemap::parse(bytes[..bytes.len() / 2].to_vec(), URL)
    {
        assert!(whole.pages.starts_with(&half.pages) && whole.sitemaps.starts_with(&half.sitemaps));
    }
});
