//! How pages without a web address are named.

/// The scheme of the URLs that stand for the pages of a folder or file: `local://SITE/PATH`.
///
/// They let one resolver and one link graph serve every source. They are never shown to users.
pub const LOCAL_SCHEME: &str = "local";

/// Whether a stored URL stands for a page that has no web address.
#[must_use]
pub fn is_local(url: &str) -> bool {
    url.strip_prefix(LOCAL_SCHEME).is_some_and(|rest| rest.starts_with("://"))
}

/// The fixed-size key of a normalised URL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UrlKey(pub i64);

impl UrlKey {
    /// The key of `url`.
    #[must_use]
    pub fn of(url: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(url.as_bytes()).cast_signed())
    }
}

/// The fixed-size key of a scheme, host and port, which is what politeness is owed to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HostKey(pub i64);

impl HostKey {
    /// The key of the origin of a normalised URL.
    #[must_use]
    pub fn of(url: &str) -> Self {
        let end = url.match_indices('/').nth(2).map_or(url.len(), |(at, _)| at);
        Self(UrlKey::of(&url[..end]).0)
    }
}
