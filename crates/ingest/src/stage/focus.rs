//! What a topic adds to a crawl: a link scorer, start pages, and the reasons for each score.

use std::sync::Arc;

use trawline_crawl::{CrawlError, Focus, limits};
use trawline_model::{CrawlOptions, Published, SiteSpec, StoreError, StoreWriter, Strategy};
use trawline_topic::{RELEVANT, Topic};

use crate::commit::republish;
use crate::{CrawlSummary, IngestError, PageRelevance, ReadPath};

/// The topic that `options` name, if they name one.
pub fn topic_of(options: &CrawlOptions) -> Result<Option<Topic>, IngestError> {
    if let Some(text) = &options.topic {
        return Ok(Some(Topic::new(text, options.rules.as_deref())?));
    }
    let dependants = [
        (options.search_api.is_some(), "a search endpoint"),
        (options.from_hits.is_some(), "--from-hits"),
        (options.rules.is_some(), "--rules"),
        (options.strategy == Strategy::Best, "--strategy best"),
    ];
    match dependants.into_iter().find(|&(is_given, _)| is_given) {
        Some((_, option)) => {
            let problem = "it needs a topic; add --topic TEXT".to_owned();
            Err(CrawlError::BadOption { option, problem }.into())
        }
        None => Ok(None),
    }
}

/// What steers a crawl of `spec` towards `topic`.
pub(super) fn focus(
    read_path: &dyn ReadPath,
    writer: &mut dyn StoreWriter,
    spec: &SiteSpec,
    topic: &Topic,
) -> Result<Focus, IngestError> {
    let hits = spec.options.from_hits.as_ref().map(|query| hits(read_path, writer, spec, query));
    let start_pages = hits.transpose()?.unwrap_or_default();
    Ok(Focus { scorer: Arc::new(topic.clone()), start_pages })
}

/// The best stored pages for `query`, among the sites that a crawl of `spec` can reach.
fn hits(
    read_path: &dyn ReadPath,
    writer: &mut dyn StoreWriter,
    spec: &SiteSpec,
    query: &str,
) -> Result<Vec<String>, IngestError> {
    let origin = |spec: &SiteSpec| spec.source.split('/').nth(2).map(str::to_owned);
    let is_reachable = |other: &SiteSpec| {
        let is_near = spec.options.follow_external || origin(other) == origin(spec);
        other.source == spec.source || (other.is_web() && spec.is_web() && is_near)
    };
    let sites = writer.sites()?.into_iter().map(|site| site.spec);
    let sites: Vec<_> = sites.filter(is_reachable).map(|spec| spec.name).collect();
    if sites.is_empty() {
        let problem = "no page of this source is stored yet; crawl it once without".to_owned();
        return Err(CrawlError::BadOption { option: "--from-hits", problem }.into());
    }
    // A search may need the write lock to rebuild the index, and this crawl holds it.
    let backend = read_path.backend();
    if matches!(backend.index()?.open(writer.generation()?), Err(StoreError::StaleIndex(_))) {
        republish(writer, backend)?;
    }
    read_path.top_pages(query, sites, limits::START_PAGES)
}

/// Warns if a crawl found no relevant page. With `explain` it lists those found, the best first.
pub(super) fn report(
    store: &dyn Published,
    topic: &Topic,
    explain: bool,
    summary: &mut CrawlSummary,
) -> Result<(), IngestError> {
    for entry in store.entries(&summary.site)? {
        let Some(copy) = entry.page() else { continue };
        let page = PageRelevance::of(store, topic, &entry.url, copy.content)?;
        if page.relevance < RELEVANT {
            continue;
        }
        if !explain {
            return Ok(());
        }
        summary.relevant.push(page);
    }
    if summary.relevant.is_empty() {
        let warning =
            "no page that was read is about the topic; try other words, or start nearer to it";
        summary.warnings.push(warning.to_owned());
    }
    summary
        .relevant
        .sort_by(|a, b| b.relevance.total_cmp(&a.relevance).then_with(|| a.url.cmp(&b.url)));
    Ok(())
}
