//! Keeping out of search the pages that a topic crawl only passed through.

use trawline_model::{Entry, FetchStatus, Status, StoreError, StoreWriter};
use trawline_topic::{RELEVANT, Topic};

use super::{PreviousSnapshot, Reconciliation};

impl Reconciliation {
    /// Marks the new pages that are not about `topic`. One that is searchable already stays so,
    /// since a crawl of the whole site may have put it there.
    pub(super) fn leave_out_off_topic(
        &mut self,
        store: &dyn StoreWriter,
        topic: &Topic,
        previous: &PreviousSnapshot,
    ) -> Result<(), StoreError> {
        const DETAIL: &str = "its text is not about the topic";
        let mut entries: Vec<Entry> = std::mem::take(&mut self.entries);
        for entry in &mut entries {
            let Some(copy) = entry.text().filter(|_| previous.page(&entry.url).is_none()) else {
                continue;
            };
            if topic.relevance(&store.content(copy.content)?.unpack()?) < RELEVANT {
                entry.record.fetch_status = FetchStatus::new(Status::OffTopic, DETAIL);
                self.off_topic += 1;
                self.add_example(Status::OffTopic, &entry.url, DETAIL);
            }
        }
        self.entries = entries;
        Ok(())
    }
}
