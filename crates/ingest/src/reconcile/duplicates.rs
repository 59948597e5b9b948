//! Merging the pages of a site that have the same main text.

use trawline_model::{CrawlNotes, Entry, PageMetadata, Published, StoreError};

/// Sets [`Entry::merged_into`] on every copy of a text but one.
///
/// The one that stays is the one that the copies call canonical, else the start page, else the
/// one with the plainest URL: a choice that does not depend on the order of the crawl.
pub(super) fn merge_duplicates(
    store: &dyn Published,
    entries: &mut [Entry],
    notes: &CrawlNotes,
) -> Result<(), StoreError> {
    let mut texts = Vec::new();
    for (at, entry) in entries.iter_mut().enumerate() {
        entry.merged_into = None;
        texts.extend(
            entry.text().map(|capture| (capture.validators.text_hash, at, capture.content)),
        );
    }
    texts.sort_unstable_by_key(|&(hash, at, _)| (hash, at));

    for same in texts.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1) {
        let (mut copies, mut canonicals) = (Vec::new(), foldhash::HashSet::default());
        for &(_, at, content) in same {
            let metadata = PageMetadata::unpack(&store.metadata(content)?)?;
            if metadata.own_id.is_none() {
                copies.push(at);
                canonicals.extend(metadata.canonical);
            }
        }
        let urls = copies.iter().map(|&at| &entries[at].url);
        let chosen = urls.min_by_key(|&url| {
            (
                !canonicals.contains(url),
                notes.start.as_ref() != Some(url),
                url.contains('?'),
                url.len(),
            )
        });
        let Some(chosen) = chosen.cloned() else { continue };
        for at in copies {
            entries[at].merged_into = (entries[at].url != chosen).then(|| chosen.clone());
        }
    }
    Ok(())
}
