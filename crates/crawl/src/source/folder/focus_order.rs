//! The order in which a focused crawl with a budget reads a folder's files.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::HashMap;

use super::items::Item;
use crate::frontier::focus::priority;

/// The unread files, by their score, then nearest the top of the folder, then by path.
#[derive(Default)]
pub(crate) struct FocusOrder {
    order: BTreeSet<SortKey>,
    files: HashMap<String, (i64, Item)>,
}

type SortKey = (Reverse<i64>, u32, String);

impl FocusOrder {
    pub fn add(&mut self, item: Item, link_score: f64) {
        self.put(item, priority(link_score));
    }

    /// Adds to the score of the file at `url`, if it is unread.
    pub fn raise(&mut self, url: &str, gain: f64) {
        if let Some((url, (before, item))) = self.files.remove_entry(url) {
            self.order.remove(&(Reverse(before), item.depth, url));
            self.put(item, before.saturating_add(priority(gain)));
        }
    }

    pub fn pop(&mut self) -> Option<Item> {
        let (.., url) = self.order.pop_first()?;
        self.files.remove(&url).map(|(_, item)| item)
    }

    fn put(&mut self, item: Item, priority: i64) {
        self.order.insert((Reverse(priority), item.depth, item.url.clone()));
        self.files.insert(item.url.clone(), (priority, item));
    }
}
