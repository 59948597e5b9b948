//! The limits at which a crawl stops reading. The manual states each of them.

use std::time::Duration;

/// The most bytes of a page, a sitemap or a line of JSON, before and after unpacking.
pub const PAGE_BYTES: usize = 64 << 20;
/// The bytes of a robots.txt that are read. RFC 9309 asks for at least 500 KiB.
pub const ROBOTS_BYTES: usize = 512 << 10;
/// How long a robots.txt is relied on before it is read again, as RFC 9309 asks.
pub const ROBOTS_AGE: Duration = Duration::from_hours(24);
/// The most bytes of a URL that is followed.
pub const URL_BYTES: usize = 2048;
/// The most redirects in a row, as in browsers.
pub const REDIRECTS: u8 = 20;
/// The most sitemap indexes above a sitemap.
pub const SITEMAP_NESTING: u8 = 5;
/// The most results of a search that become start pages.
pub const START_PAGES: usize = 20;
/// The most connections to one host that can be asked for.
pub const CONNECTIONS: usize = 256;
/// The time for one request, from connecting to the last byte, unless the operator sets another.
pub const TIMEOUT: Duration = Duration::from_secs(30);
/// A longer `Crawl-delay` is cut to this.
pub const CRAWL_DELAY: Duration = Duration::from_secs(30);
/// The longest `Retry-After` that is waited for. A host that asks for more is left alone.
pub const RETRY_AFTER: Duration = Duration::from_mins(2);
/// The pages that the browser has open at a time.
pub const TABS: u8 = 4;
/// The most memory of the process behind one of them.
pub const TAB_BYTES: u64 = 1 << 30;
/// The most URLs that one of them may ask for.
pub const TAB_REQUESTS: usize = 2000;

/// The fetch status of input past [`PAGE_BYTES`].
pub(crate) fn too_large() -> trawline_model::FetchStatus {
    let detail = format!("larger than the limit of {} MiB", PAGE_BYTES >> 20);
    trawline_model::FetchStatus::new(trawline_model::Status::TooLarge, detail)
}
/// The most header lines of a response.
pub const HEADERS: usize = 2048;
