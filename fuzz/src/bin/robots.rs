//! robots.txt: whatever stands before it, a ban that names this crawler holds.
#![no_main]

use trawline_crawl::robots::{PRODUCT, Robots};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let robots = Robots::parse(bytes, PRODUCT);
    assert!(robots.ban("/robots.txt").is_none());
    for path in ["/", "/a/b.html?c=%7E$*", "/%C3%A9"] {
        assert!(robots.ban(path).is_none_or(|rule| !rule.to_string().contains(char::is_control)));
    }
    // The longest rule decides, and a byte takes at most three to spell.
    let path = format!("/{}", "a".repeat(3 * bytes.len()));
    let group = format!("\nUser-agent: {PRODUCT}\nDisallow: {path}\n");
    assert!(Robots::parse(&[bytes, group.as_bytes()].concat(), PRODUCT).ban(&path).is_some());
});
