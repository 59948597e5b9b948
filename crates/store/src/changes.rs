//! The rows that a publish has to write, which both stores work out in the same way.

use foldhash::HashMap;
use trawline_model::{Entry, UrlKey};

/// How a site's new entries differ from those that are published.
#[derive(Default)]
pub(crate) struct EntryChanges<'a> {
    pub added: Vec<&'a Entry>,
    pub changed: Vec<&'a Entry>,
    pub removed: Vec<UrlKey>,
}

impl<'a> EntryChanges<'a> {
    pub fn between(published: Vec<Entry>, entries: &'a [Entry]) -> Self {
        let mut published: HashMap<_, _> =
            published.into_iter().map(|entry| (UrlKey::of(&entry.url), entry)).collect();
        let mut changes = Self::default();
        for entry in entries {
            match published.remove(&UrlKey::of(&entry.url)) {
                None => changes.added.push(entry),
                Some(before) if before != *entry => changes.changed.push(entry),
                Some(_) => {}
            }
        }
        Self { removed: published.into_keys().collect(), ..changes }
    }
}
