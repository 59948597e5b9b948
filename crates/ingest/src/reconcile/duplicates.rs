//! Merging the pages of a site that have the same main text.

use foldhash::{HashMap, HashSet};
use trawline_model::{CrawlNotes, Entry, PageMetadata, Published, StoreError};

use super::editions::Editions;

/// Sets [`Entry::merged_into`] on every copy of a text but one in each version and language.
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
        texts.extend(entry.text().map(|copy| (copy.validators.text_hash, at, copy.content)));
    }
    texts.sort_unstable_by_key(|&(hash, at, _)| (hash, at));

    let (editions, mut merges) = (Editions::of_site(entries), Vec::new());
    for same in texts.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1) {
        let (mut copies, mut canonicals) = (HashMap::<_, Vec<_>>::default(), HashSet::default());
        for &(_, at, content) in same {
            let metadata = PageMetadata::unpack(&store.metadata(content)?)?;
            if metadata.own_id.is_none() {
                copies.entry(editions.of_page(&entries[at].url, &metadata)).or_default().push(at);
                canonicals.extend(metadata.canonical);
            }
        }
        let preference = |&at: &usize| {
            let url = &entries[at].url;
            (
                !canonicals.contains(url),
                notes.start.as_ref() != Some(url),
                url.contains('?'),
                url.len(),
            )
        };
        for copies in copies.into_values() {
            let Some(chosen) = copies.iter().copied().min_by_key(preference) else { continue };
            merges.extend(copies.into_iter().filter(|&at| at != chosen).map(|at| (at, chosen)));
        }
    }
    for (at, chosen) in merges {
        entries[at].merged_into = Some(entries[chosen].url.clone());
    }
    Ok(())
}
