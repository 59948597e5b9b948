//! Resuming a web crawl: queueing again the URLs whose earlier answer must not be trusted.
//!
//! The site may have been broken while the earlier run read it, and mended since. So every failure
//! is asked again, and so is every answer that would take a published page out of search.

use foldhash::{HashMap, HashSet};
use trawline_model::{
    Capture, CrawlId, CrawlRecord, FrontierEntry, PageMetadata, Published, Site, Status,
    StoreError, StoreWriter, UrlKey,
};

/// Puts the doubtful URLs of a staged crawl back in its queue. `previous` is the published site.
///
/// # Errors
/// If the store fails.
pub fn requeue_doubtful(
    writer: &mut dyn StoreWriter,
    crawl: CrawlId,
    previous: Option<&Site>,
) -> Result<(), StoreError> {
    let published = previous.map(|site| writer.entries(&site.spec.name)).transpose()?;
    let published: HashMap<_, _> =
        published.into_iter().flatten().map(|it| (UrlKey::of(&it.url), it.record)).collect();
    let (mut doubtful, mut edited) = (Vec::new(), Vec::new());
    let mut pages_per_text = HashMap::<u64, u32>::default();
    writer.frontier_entries(crawl, &mut |entry, record| {
        let Some(record) = record else { return Ok(()) };
        let old = published.get(&UrlKey::of(&entry.url));
        if let Some(copy) = &record.capture {
            *pages_per_text.entry(copy.validators.text_hash).or_default() += 1;
        }
        if is_doubtful(&record, old) {
            doubtful.push(entry);
        } else if let Some((old, new)) = old.and_then(|it| it.capture.as_ref()).zip(record.capture)
            && old.content != new.content
        {
            edited.push((entry, old, new));
        }
        Ok(())
    })?;
    for (entry, old, new) in edited {
        let text = new.validators.text_hash;
        let became_duplicate = text != old.validators.text_hash && pages_per_text[&text] > 1;
        if became_duplicate || has_lost_links(writer, old, &new)? {
            doubtful.push(entry);
        }
    }

    let mut frontier = writer.open_crawl(crawl)?;
    for entry in doubtful {
        frontier.forget(&entry.url)?;
        frontier.offer(&FrontierEntry { refusal: None, ..entry })?;
    }
    frontier.commit()
}

/// Whether `record` is a failure, a sitemap, or an answer of another kind than the `old` one.
fn is_doubtful(record: &CrawlRecord, old: Option<&CrawlRecord>) -> bool {
    use Status::{
        Empty, Indexed, Listing, NeedsJavaScript, NoIndex, Redirect, Robots, Unsupported,
    };
    match record.fetch_status.status {
        Listing => true,
        Indexed | Redirect | Robots | NoIndex | Unsupported | NeedsJavaScript | Empty => {
            old.is_some_and(|old| old.fetch_status != record.fetch_status)
        }
        // The other reasons to skip a URL come from the crawl's own rules, and not from an answer.
        status => status.is_problem(),
    }
}

/// Whether the `new` copy of a page lacks a link of the `old`, whose target may then go unreached.
fn has_lost_links(store: &dyn Published, old: &Capture, new: &Capture) -> Result<bool, StoreError> {
    let followed = |copy: &Capture| -> Result<HashSet<UrlKey>, StoreError> {
        let links = PageMetadata::unpack(&store.metadata(copy.content)?)?.links;
        let followed = links.items.iter().filter(|link| link.follow);
        let targets = followed.filter_map(|link| links.targets.get(link.target as usize));
        Ok(targets.map(|url| UrlKey::of(url)).collect())
    };
    Ok(!followed(old)?.is_subset(&followed(new)?))
}
