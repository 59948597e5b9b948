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
    /// `each_published` visits the published entries, which need not be in memory together.
    pub fn between<E>(
        each_published: impl FnOnce(&mut dyn FnMut(Entry)) -> Result<(), E>,
        entries: &'a [Entry],
    ) -> Result<Self, E> {
        let mut unmet: HashMap<_, _> = entries.iter().map(|it| (UrlKey::of(&it.url), it)).collect();
        let mut changes = Self::default();
        each_published(&mut |before| {
            let key = UrlKey::of(&before.url);
            match unmet.remove(&key) {
                Some(entry) => changes.changed.extend((before != *entry).then_some(entry)),
                None => changes.removed.push(key),
            }
        })?;
        let added = entries.iter().filter(|entry| unmet.contains_key(&UrlKey::of(&entry.url)));
        Ok(Self { added: added.collect(), ..changes })
    }
}
