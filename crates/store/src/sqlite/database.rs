//! The databases of a data folder.

/// One SQLite file.
pub(super) struct Database {
    pub file: &'static str,
    /// What is lost with it, for the message about damage.
    pub contents: &'static str,
    /// The script at position `n` takes it from format `n` to `n + 1`, and an empty file has format
    /// 0. A script that has been released never changes.
    pub migrations: &'static [&'static str],
}

pub(super) const STORE: Database = Database {
    file: "store.sqlite",
    contents: "the crawled sites and their options (crawl them again)",
    migrations: &[include_str!("migrations/store-1.sql"), include_str!("migrations/store-2.sql")],
};

pub(super) const KEY_VALUES: Database = Database {
    file: "shelf.sqlite",
    contents: "uploaded posts, the search log and the sites' topic trees",
    migrations: &[
        include_str!("migrations/key-values-1.sql"),
        include_str!("migrations/key-values-2.sql"),
    ],
};

pub(super) const VECTORS: Database = Database {
    file: "vectors.sqlite",
    contents: "the sentence vectors (`crawl --semantic` makes them again)",
    migrations: &[include_str!("migrations/vectors-1.sql")],
};

impl Database {
    /// The format that this release writes.
    pub fn format(&self) -> u32 {
        trawline_model::narrow(self.migrations.len())
    }
}
